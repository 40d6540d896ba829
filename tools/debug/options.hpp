#pragma once

#include <optional>
#include <string>

#include "spec/units.hpp"

namespace rvdla::tools {

struct TraceOptions {
  bool instructions = false;
  bool devices = false;
  bool commands = false;
  Cycles first = 0;
  Cycles last = kNever;
  std::string function;  // With its callees.
  std::string file;      // Empty: standard error.

  bool any() const { return instructions || devices || commands; }
};

struct GdbAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  // 0: any that is free.
};

struct DebugOptions {
  std::optional<GdbAddress> gdb;
  bool check = false;
  TraceOptions trace;
  bool profile = false;
  bool profile_exact = false;
  bool print_profile = false;
  std::string callgrind;
  std::string folded;
  std::string coverage;

  bool any() const { return gdb || check || trace.any() || profile || !coverage.empty(); }
};

}  // namespace rvdla::tools
