#pragma once

#include <boost/json/object.hpp>

#include "tools/record/run_record.hpp"

namespace rvdla::tools {

// What each plug-in did, under the key "plugins" and as a line of the summary.
void add_plugin_totals(const RunRecord& record, boost::json::object& top);
std::string format_plugins(const RunRecord& record);

}  // namespace rvdla::tools
