#pragma once

#include <set>

#include "tlm/extension.hpp"
#include "tlm/plugin.hpp"
#include "tlm/plugins/bus_port.hpp"
#include "tlm/subsystems/core_complex.hpp"

namespace rvdla::sim {

// The platform's side of one device or instruction unit: its wiring, and what it has done.
class Site final : public Slot {
 public:
  // A device that the platform always has is given no board, and may then lie at any address.
  Site(PluginConfig plugin, const PlatformConfig& platform, CoreComplex& complex, Board* board);

  const std::string& name() const override { return config.name; }
  const Clock& clock() const override { return complex.clock; }
  const memory::BusShape& bus() const override { return bus_; }
  std::string text(const std::string& setting, const std::string& otherwise) override;
  std::uint64_t number(const std::string& setting, std::uint64_t otherwise) override;
  void keep(std::shared_ptr<void> object) override { kept_.push_back(std::move(object)); }
  void map(tlm::tlm_base_target_socket_b<>& target) override;
  void add_master(tlm::tlm_base_initiator_socket_b<>& initiator) override;
  sc_core::sc_signal<bool>& interrupt() override;
  void add_instructions(Instructions instructions) override;
  void on_restart(std::function<void()> action) override { restarts_.push_back(std::move(action)); }
  void set_busy(bool busy) override;
  [[noreturn]] void fail(const std::string& message) override;

  // Makes its one port to memory.
  BusPort& add_port();
  // It is busy while any reason for that is left.
  void count_reason_to_be_busy(bool added);
  void worked(Cycles start, Cycles end);

  // After the model has been made: all that the platform file states must have been used.
  void check_settings() const;
  void check_wiring() const;
  std::optional<core::CustomResult> execute(const core::CustomCall& call);
  void restart() const;
  PluginTotals finish(Cycles end);

  const PluginConfig config;
  CoreComplex& complex;
  PluginTotals totals;

 private:
  void require(bool condition, std::string_view cause) const;

  memory::BusShape bus_;
  Board* board_;
  std::set<std::string> asked_;
  bool mapped_ = false;
  sc_core::sc_signal<bool>* interrupt_ = nullptr;
  std::unique_ptr<BusPort> port_;
  Instructions instructions_;
  std::vector<std::function<void()>> restarts_;
  bool says_busy_ = false;
  int reasons_to_be_busy_ = 0;
  Cycles busy_since_ = 0;
  std::vector<std::shared_ptr<void>> kept_;
};

// Ends the run, and the waves that lead up to this cycle.
[[noreturn]] void fail_plugin(const std::string& name, Cycles cycle, std::string_view message);

}  // namespace rvdla::sim
