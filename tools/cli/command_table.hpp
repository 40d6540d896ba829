#pragma once

// Each command with its options, for the parser and for the manual.

#include <memory>

#include "tools/cli/parser.hpp"

namespace rvdla::tools {

using Words = std::vector<std::string>;

// The words of one command, as typed.
class CommandWords {
 public:
  virtual ~CommandWords() = default;

  virtual void add_to(Parser& parser) = 0;
  // Checks them, after parsing. `typed` is the whole command line, from the command's name on.
  virtual Command finish(const std::string& operand, const Words& typed) = 0;
};

struct Syntax {
  const char* name;
  const char* operand;
  const char* after_operand;
  const char* purpose;
  const char* example;  // What follows the name.
  std::unique_ptr<CommandWords> (*make_words)();
};

const std::vector<Syntax>& command_table();

}  // namespace rvdla::tools
