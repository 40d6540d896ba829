#include "models/core/core.hpp"

#include <algorithm>
#include <utility>

#include "models/core/csr.hpp"
#include "models/core/interpreter.hpp"
#include "models/core/privileged.hpp"
#include "models/core/step.hpp"

namespace rvdla::core {

Core::Core(const Config& config, Bus& bus, const DirectMemory& ram, Address entry)
    : context_(config, bus, ram, entry),
      translator_(config.engine == Engine::Translator ? Translator::create(context_) : nullptr) {}

void Core::start(Cycles deadline) {
  context_.hart.deadline = deadline;
  if (!booted_) context_.pipeline.boot(context_.hart.pc);
  booted_ = true;
}

void Core::prepare_step(Cycles deadline) {
  start(deadline);
  context_.hart.interrupt_is_next = !await_instruction(context_);
  if (!context_.hart.interrupt_is_next) context_.breakpoints.stop(context_.hart);
}

void Core::run(Cycles deadline) {
  Hart& hart = context_.hart;
  start(deadline);
  hart.interrupt_is_next = false;
  const auto may_run = [&hart] {
    return hart.state == State::Running && hart.counters.cycles < hart.deadline;
  };
  while (may_run()) {
    if (hart.may_interrupt()) {
      context_.stable_until = 0;
      step(context_);
    } else if (context_.stable_until != 0) {
      poll_skipper_.after_load(context_, std::exchange(context_.stable_until, 0));
    } else if (translator_) {
      if (hart.at_target) translator_->run();
      if (may_run()) interpret(context_, Stop::AtJump);
    } else {
      interpret(context_, Stop::AtDeadline);
    }
  }
  // Promises end at the deadline.
  context_.stable_until = 0;
}

void Core::reset(Address entry) {
  Hart& hart = context_.hart;
  Hart fresh;
  fresh.pc = entry;
  fresh.counters = hart.counters;
  fresh.csr.mip = hart.csr.mip;  // It shows the wires.
  fresh.unprotected_at = hart.unprotected_at;
  hart = fresh;
  zero_counters(hart);
  context_.update_permissions();
  context_.fetcher.invalidate();
  context_.pipeline.restore({}, entry);
  booted_ = false;
}

void Core::shorten_deadline(Cycles deadline) {
  context_.hart.deadline = std::min(context_.hart.deadline, deadline);
}

void Core::sleep_until(Cycles cycle) {
  Hart& hart = context_.hart;
  context_.pipeline.sleep(cycle - hart.counters.cycles);
  if ((hart.pending_at(cycle) & hart.csr.mie) != 0) wake(context_);
}

void Core::watch(Address address) {
  if (context_.ram.holds(address, 1)) context_.code.watch(address);
  if (context_.external.holds(address, 1)) context_.external_code().watch(address);
}

void Core::written(Address address, Bytes bytes) {
  context_.written(address, bytes);
  context_.hart.break_reservation(address, bytes);
}

TranslatorStatistics Core::translator_statistics() const {
  return translator_ ? translator_->statistics() : TranslatorStatistics{};
}

}  // namespace rvdla::core
