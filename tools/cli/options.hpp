#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tools/crosscheck/crosscheck.hpp"
#include "tools/host/simulation.hpp"
#include "tools/optimize/optimize.hpp"
#include "tools/settings/rtl.hpp"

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
  RtlOptions rtl;
  InferenceOptions inference;
  std::optional<Tolerances> crosscheck;  // Set for that command.
  std::string output;
  std::string json;
};

struct RunCommand {
  PlatformOptions platform;
  RtlOptions rtl;
  std::string firmware;
  std::vector<std::string> camera;
  RunOptions run;
  std::string json;
};

struct CompileCommand {
  PlatformOptions platform;
  NetworkOptions network;
  std::string output;
  bool emit_c = false;
  bool emit_llvm = false;
  std::string target;
};

struct OptimizeCommand {
  PlatformOptions platform;
  OptimizeOptions optimize;
  std::string output;
  std::string json;
};

using Command =
    std::variant<PrintCommand, InferCommand, RunCommand, CompileCommand, OptimizeCommand>;

// Without the program's name.
Command parse_command_line(std::vector<std::string> arguments);

}  // namespace rvdla::tools
