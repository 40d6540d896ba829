#pragma once

#include "tools/cli/command_table.hpp"

namespace rvdla::tools {

std::unique_ptr<CommandWords> make_optimize_words();

}  // namespace rvdla::tools
