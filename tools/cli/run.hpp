#pragma once

namespace rvdla::tools {

// The whole rvdla command. Returns its exit status.
int run_command_line(int argc, char** argv);

}  // namespace rvdla::tools
