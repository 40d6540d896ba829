#pragma once

#include <cstdint>
#include <string>

#include "support/output.hpp"
#include "tlm/rtl/builder.hpp"

namespace rvdla::sim {

// One instance of a Verilated module. Its flip-flops start with random
// values, so that a missing reset shows. Whatever evaluates it throws RtlFailure if an assertion
// fails.
class Block {
 public:
  // `name` goes into the name of its wave file; the block that has none gets the file itself. Our
  // own modules have clk_i and rst_ni.
  Block(const BlockSpec& spec, const RtlConfig& config, const std::string& name);
  // For a library that has been built. Its clocks are still to be added.
  Block(const std::string& path, const std::string& top, const RtlConfig& config,
        const std::string& name);
  ~Block();
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // T is the smallest unsigned type that holds the port.
  template <typename T>
  T& port(const char* name) const {
    return *reinterpret_cast<T*>(find(name, sizeof(T)));
  }
  // A port of any width, least significant byte first.
  std::uint8_t* bytes(const char* name) const { return find(name, 0); }

  void add_clock(std::uint8_t* input) { clocks_.push_back(input); }
  void reset();
  // Brings the outputs up to date with the inputs.
  void settle();
  // Ends a cycle with a rising edge. The inputs must have settled.
  void clock(Cycles cycle);
  // An edge outside simulated time.
  void clock_unseen();

  // Of every block there is.
  static void end_waves();
  // SystemC turns what a process throws into a report. If that was an RtlFailure, this ends the
  // waves, which lead up to it, and throws it again.
  static void rethrow_failure();
  // Throws an RtlFailure that rethrow_failure() knows of.
  [[noreturn]] static void fail(const std::string& message);

  bool heeds_assertions = true;

 private:
  std::uint8_t* find(const char* name, std::size_t bytes) const;
  void evaluate();

  WaveConfig waves_;
  Cycles cycle_ = 0;  // Of the latest edge.
  std::optional<OutputFile> wave_file_;
  std::optional<Temporary> hierarchy_file_;  // What FST's writer keeps beside it.
  void* instance_ = nullptr;
  void (*destroy_)(void*) = nullptr;
  const char* (*eval_)(void*) = nullptr;
  void* (*port_)(void*, const char*, std::size_t*) = nullptr;
  void (*dump_)(void*, std::uint64_t) = nullptr;
  void (*close_waves_)(void*) = nullptr;
  std::vector<std::uint8_t*> clocks_;
};

}  // namespace rvdla::sim
