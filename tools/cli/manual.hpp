#pragma once

// What --help, the man page, the completion for Bash and docs/commands.md are all made from.

#include <string>
#include <vector>

namespace rvdla::tools {

struct OptionHelp {
  std::string name;    // As --output.
  std::string letter;  // As -o, or empty.
  std::string value;   // As FILE or dla|cpu. Empty for a flag.
  std::string meaning;
};

struct CommandHelp {
  std::string name;
  std::string usage;  // What follows the name.
  std::string purpose;
  std::string example;  // What follows the name.
  std::vector<OptionHelp> options;
};

// With the options that the parser takes, but for --help.
std::vector<CommandHelp> describe_commands();

std::string format_help();
std::string format_man_page();
std::string format_markdown();
std::string format_completion();

}  // namespace rvdla::tools
