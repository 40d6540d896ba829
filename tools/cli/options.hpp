#pragma once

#include <string>
#include <variant>
#include <vector>

#include "tools/host/simulation.hpp"
#include "tools/infer/inference.hpp"

namespace rvdla::tools {

struct PlatformOptions {
  std::string file;
  std::vector<std::string> overrides;
};

// Help, or the version.
struct PrintCommand {
  std::string text;
};

struct InferCommand {
  PlatformOptions platform;
  InferenceOptions inference;
  std::string output;
  std::string json;
};

struct RunCommand {
  PlatformOptions platform;
  std::string firmware;
  RunOptions run;
  std::string json;
};

struct CompileCommand {
  PlatformOptions platform;
  NetworkOptions network;
  std::string output;
};

using Command = std::variant<PrintCommand, InferCommand, RunCommand, CompileCommand>;

// Without the program's name.
Command parse_command_line(std::vector<std::string> arguments);

}  // namespace rvdla::tools
