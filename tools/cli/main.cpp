#include "tools/cli/run.hpp"

int main(int argc, char** argv) { return rvdla::tools::run_command_line(argc, argv); }
