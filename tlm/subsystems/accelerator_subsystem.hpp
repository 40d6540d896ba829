#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tlm/accelerator_control.hpp"
#include "tlm/devices/loader.hpp"
#include "tlm/subsystems/core_complex.hpp"

namespace rvdla::sim {

// The accelerator's engines, as models or as RTL, and the loader that reconfigures the first.
class AcceleratorSubsystem {
 public:
  explicit AcceleratorSubsystem(CoreComplex& complex) : complex_(complex) {}

  // Makes the engines and the loader, and attaches them to the core complex.
  void attach(const PlatformConfig& config);

  // Totals since power-on. Nothing while the engine is busy, or if there is none.
  std::optional<rvdla_dla_counters> counters(std::size_t engine);
  // The next command list of any engine never ends.
  void hang_next_list() { hanging_list_ = lists_started_ + 1; }

 private:
  void add_engine(const PlatformConfig& config, std::size_t index);
  void add_loader(const AcceleratorConfig& config);

  CoreComplex& complex_;
  std::vector<std::unique_ptr<AcceleratorControl>> engines_;
  std::unique_ptr<Loader> loader_;
  rvdla_dla_counters unloaded_{};    // Of the first engine's earlier bitstreams.
  std::uint64_t lists_started_ = 0;  // On any engine.
  std::uint64_t hanging_list_ = 0;
};

}  // namespace rvdla::sim
