#pragma once

#include <memory>

#include "models/core/context.hpp"
#include "models/core/poll_skipper.hpp"
#include "models/core/processor.hpp"
#include "models/core/translator.hpp"

namespace rvdla::core {

// The model of a RISC-V core: function and timing, with no notion of the simulation kernel.
class Core final : public Processor {
 public:
  Core(const Config& config, Bus& bus, const DirectMemory& ram, Address entry);

  void run(Cycles deadline) override;
  void prepare_step(Cycles deadline) override;
  void shorten_deadline(Cycles deadline) override;
  void halt() override { context_.hart.state = State::Halted; }
  void set_interrupt(Cause interrupt, bool pending) override {
    context_.hart.set_interrupt(interrupt, pending);
  }
  void set_interrupt_at(Cause interrupt, bool pending, Cycles at) override {
    context_.hart.set_interrupt(interrupt, pending, at);
  }
  void sleep_until(Cycles cycle) override;
  void allow_direct_data(bool allowed) override { context_.direct_data = allowed; }
  void forbid_direct_external() override { context_.direct_external = false; }
  void watch(Address address) override;
  void written(Address address, Bytes bytes) override;
  void set_breakpoints(const std::vector<Address>& addresses) override {
    context_.set_breakpoints(addresses);
  }
  bool take_stop() override { return context_.breakpoints.take_stop(); }
  void reset(Address entry) override;
  const Hart& hart() const override { return context_.hart; }
  Context* context() override { return &context_; }
  TranslatorStatistics translator_statistics() const override;

 private:
  void start(Cycles deadline);

  Context context_;
  bool booted_ = false;
  PollSkipper poll_skipper_;
  std::unique_ptr<Translator> translator_;
};

}  // namespace rvdla::core
