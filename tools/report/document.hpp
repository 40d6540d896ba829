#pragma once

// A run as JSON. Every report is made from that, so one can be made later from a stored run.

#include <boost/json/value.hpp>

#include "support/fingerprint.hpp"
#include "tools/record/run_record.hpp"

namespace rvdla::tools {

namespace json = boost::json;

inline constexpr std::string_view kRunSchema = "rvdla.run/";
inline constexpr int kRunVersion = 1;

// docs/formats.md describes the keys.
json::object to_document(const RunRecord& record);
// The part of that which explains the cycles: each layer's causes, estimates, timeline and memory
// plan.
void add_analysis(const RunRecord& record, json::object& top);
void add_provenance(const std::vector<std::string>& arguments, const ReadLog& inputs,
                    json::object& top);

// A line for each key, and for each object of a list, so that runs can be compared with diff.
std::string format_document(const json::object& top);

struct StoredRun {
  std::string name;
  json::object document;
};

StoredRun parse_run(const std::string& text, const std::string& path);

// These read what may be missing, null or of another type, and give an empty value for it.
const json::value& field(const json::value& object, std::string_view key);
const json::value& field(const json::object& object, std::string_view key);
const json::array& list_of(const json::value& value);
const json::object& object_of(const json::value& value);
double number_of(const json::value& value);
// A number as it would be typed.
std::string text_of(const json::value& value);

// 0 if there is no such phase.
double phase_cycles(const json::object& run, std::string_view name);
double inference_cycles(const json::object& run);

// As a shell would need them.
std::string format_command(const json::array& arguments);

}  // namespace rvdla::tools
