#pragma once

#include <cstring>
#include <map>
#include <random>
#include <set>

#include "tlm/plugin_config.hpp"
#include "tlm/rtl/block.hpp"

namespace rvdla::sim {

// A port of a Verilated module. One that the module lacks reads as zero, and ignores writes.
struct Pin {
  explicit operator bool() const { return data != nullptr; }
  unsigned bytes() const { return (bits + 7) / 8; }
  // Of its low 64 bits.
  std::uint64_t get() const;
  void set(std::uint64_t value) const;
  bool high() const { return data != nullptr && (*data & 1) != 0; }
  bool bit(unsigned index) const { return (data[index / 8] >> index % 8 & 1) != 0; }

  std::string name;
  std::uint8_t* data = nullptr;
  unsigned bits = 0;
};

enum class Direction : std::uint8_t { In, Out };

// The user's Verilated module, whose ports are found by their usual names. A name is compared in
// lower case, with no underscores and no mark of its direction, so M_AXI_ARVALID and
// m_axi_ar_valid_o are both "maxiarvalid".
class Pins {
 public:
  // Verilates it if need be, and finds its clock and its reset.
  Pins(const PluginConfig& plugin, const RtlConfig& config);

  // What stands before this ending in the names of ports.
  std::set<std::string> prefixes(Direction direction, std::string_view ending) const;
  bool has(Direction direction, const std::string& name) const;
  // The first of these names that it has.
  Pin find(Direction direction, const std::vector<std::string>& names);
  // `group` says what the port is a part of. If `bits` is not zero, the port must be that wide.
  Pin need(Direction direction, const std::string& prefix, const std::string& signal,
           std::string_view group, unsigned bits = 0);
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void fail(Cycles cycle, std::string_view message) const;

  // Call it when all the ports have been found. It says which inputs are left at zero.
  void reset();
  // Whether rtl_stalls withholds a ready or a grant in this cycle.
  bool stalls();
  Block& block() { return block_; }

 private:
  Pins(const PluginConfig& plugin, const RtlConfig& config, const UserBlock& built);

  std::string plugin_;
  std::string top_;
  RtlConfig config_;
  Block block_;
  std::map<std::pair<Direction, std::string>, Pin> pins_;
  std::set<std::string> connected_;
  std::vector<std::pair<Pin, bool>> resets_;  // Each with its active level.
  std::mt19937 stall_random_;
};

// A channel on which the module offers something. Once it has raised `valid`, that and the payload
// must stay as they are until `ready`.
class Handshake {
 public:
  Handshake(Pin valid, Pin ready, const std::vector<Pin>& payload);

  // Call it once in each cycle, when the pins have settled. Returns whether the payload passes.
  bool sample(const Pins& pins, Cycles cycle);

  Pin valid;
  Pin ready;

 private:
  std::vector<std::pair<Pin, std::vector<std::uint8_t>>> payload_;  // Each with its last value.
  bool waiting_ = false;
};

}  // namespace rvdla::sim
