#pragma once

// A plug-in, as the platform file describes it. All of its paths are absolute.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/memory/master.hpp"

namespace rvdla::sim {

using NamedValues = std::map<std::string, std::string>;

struct VerilogConfig {
  std::string top;
  std::vector<std::string> files;  // In the order in which they are compiled.
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;
  NamedValues parameters;
  std::vector<std::string> inputs;  // Every file that a build may read.
};

enum class PluginKind : std::uint8_t { Device, Instruction, Core };
enum class Lockstep : std::uint8_t { Off, Results, Cycles };

struct PluginConfig {
  std::string name;
  PluginKind kind = PluginKind::Device;
  std::string library;
  std::string builtin;
  NamedValues settings;
  std::optional<VerilogConfig> verilog;
  bool prefers_verilog = false;
  std::string firmware;
  Cycles timeout = kNever;
  std::optional<double> busy_cycle_pj;
  double static_mw = 0;

  memory::Span registers;
  unsigned interrupt = 0;  // None.
  unsigned custom = 0;     // The number of its opcode.
  // Of registers by their offset, or of instructions by their function.
  std::map<std::uint32_t, std::string> names;
  std::optional<Address> boot_address;
  std::optional<Lockstep> lockstep;

  // A core's is our own.
  bool has_model() const {
    return kind == PluginKind::Core || !library.empty() || !builtin.empty();
  }
};

}  // namespace rvdla::sim
