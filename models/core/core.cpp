#include "models/core/core.hpp"

#include <algorithm>
#include <utility>

#include "models/core/interpreter.hpp"
#include "models/core/privileged.hpp"

namespace rvdla::core {

Core::Core(const Config& config, Bus& bus, const DirectMemory& ram, Address entry)
    : context_(config, bus, ram, entry),
      translator_(config.engine == Engine::Translator ? Translator::create(context_) : nullptr) {}

void Core::run(Cycles deadline) {
  Hart& hart = context_.hart;
  hart.deadline = deadline;
  const auto may_run = [&hart] {
    return hart.state == State::Running && hart.counters.cycles < hart.deadline;
  };
  while (may_run()) {
    if (hart.csr.interrupts_enabled && (hart.csr.mip & hart.csr.mie) != 0) {
      take_interrupt(context_);
    } else if (context_.stable_until != 0) {
      poll_skipper_.after_load(context_, std::exchange(context_.stable_until, 0));
    } else if (translator_ && context_.direct_data) {
      if (hart.at_target) translator_->run();
      if (may_run()) interpret(context_, Stop::AtJump);
    } else {
      interpret(context_, Stop::AtDeadline);
    }
  }
  // Promises end at the deadline.
  context_.stable_until = 0;
}

void Core::shorten_deadline(Cycles deadline) {
  context_.hart.deadline = std::min(context_.hart.deadline, deadline);
}

void Core::sleep_until(Cycles cycle) {
  Hart& hart = context_.hart;
  hart.counters.sleep += cycle - std::exchange(hart.counters.cycles, cycle);
  if ((hart.csr.mip & hart.csr.mie) == 0) return;
  hart.counters.cycles += context_.config.timing.wake;
  hart.counters.system_stalls += context_.config.timing.wake;
  hart.state = State::Running;
}

void Core::watch(Address address) {
  if (context_.ram.holds(address, 1)) context_.code.watch(address);
}

void Core::written(Address address, Bytes bytes) {
  context_.code.written(address, bytes);
  context_.hart.break_reservation(address, bytes);
}

TranslatorStatistics Core::translator_statistics() const {
  return translator_ ? translator_->statistics() : TranslatorStatistics{};
}

}  // namespace rvdla::core
