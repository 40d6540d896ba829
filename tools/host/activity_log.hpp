#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "spec/registers.h"
#include "tlm/probe.hpp"
#include "tools/record/marks.hpp"

namespace rvdla::tools {

// What each part of the system did when, for a timeline. It never slows the core to steps.
class ActivityLog : public sim::Probe {
 public:
  void add(const std::string& track, std::string_view name, Cycles start, Cycles end);
  // Since the last call: the cycles in which an engine moved data and did not compute.
  Cycles take_exposed_moves(std::size_t engine) {
    return std::exchange(overlaps_[engine].exposed, 0);
  }
  std::map<std::string, Track> finish(Cycles end);

  Cycles next_look(const core::Hart& /*hart*/) override { return kNever; }
  void after_step(const core::Hart& hart) override { ran(hart); }
  void ran(const core::Hart& hart) override;
  void slept(const core::Hart& hart) override;
  void worked(std::string_view device, Cycles start, Cycles end) override;
  void command(std::size_t engine, const dla::CommandEvent& event) override;

 private:
  struct Overlap {
    Cycles computing_until = 0;
    Cycles exposed = 0;
  };

  std::map<std::string, Track> tracks_;
  std::array<Overlap, RVDLA_MARKER_ENGINE_LAYER_COUNT> overlaps_;  // By engine.
  Cycles now_ = 0;
  Cycles awake_since_ = 0;
  // Readings of the count of cycles asleep.
  Cycles sleep_by_now_ = 0;
  Cycles sleep_logged_ = 0;
};

}  // namespace rvdla::tools
