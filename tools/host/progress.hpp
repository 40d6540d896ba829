#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "spec/units.hpp"

namespace rvdla::tools {

// Shows on standard error that a long run is getting on: in place on a terminal, and otherwise as a
// line now and then.
class Progress {
 public:
  // `inputs` is zero if the run's length is unknown.
  explicit Progress(std::uint64_t inputs, const char* noun = "inputs");
  ~Progress() { erase(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void input_done() { ++done_; }
  // One that took no time, so it says nothing of the time left.
  void input_skipped() { ++skipped_; }
  void update(std::optional<Cycles> now);
  // Makes way for other output on the terminal.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::uint64_t inputs_;
  const char* noun_;
  std::uint64_t done_ = 0;
  std::uint64_t skipped_ = 0;
  bool on_terminal_;
  bool showing_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_flush_ = start_;
  Clock::time_point next_report_;
};

}  // namespace rvdla::tools
