// Decides what to translate and when, and carries state in and out of translated code.

#include "models/core/translator.hpp"

#include <algorithm>
#include <stdexcept>

#include "models/core/x86/emitter.hpp"

namespace rvdla::core {
namespace x64 {
namespace {

// Keeps the 32-bit lanes of the counts from overflowing.
constexpr Cycles kLongestRun = Cycles{1} << 30;
// Entering and leaving costs about as much as interpreting this many instructions.
constexpr std::int32_t kShortRun = 12;

class X64Translator final : public Translator {
 public:
  explicit X64Translator(Context& context)
      : context_(context),
        buffer_(context.config.translator.buffer_bytes, context.code.window_base(),
                context.code.window_bytes()),
        visits_(context.code.window_bytes() / 2) {
    frame_.ram = context.ram.data;
    frame_.flags = context.code.flags();
    frame_.entries = buffer_.entries();
    frame_.code_base = buffer_.base();
    for (unsigned bits = 0; bits < frame_.multiply_steps.size(); ++bits) {
      frame_.multiply_steps[bits][kMultiplyStalls] =
          s32(context.config.timing.multiply_steps(bits));
    }
  }

  void run() override {
    const Hart& hart = context_.hart;
    if (context_.code.translations_stale()) flush();
    while (context_.code.covers(hart.pc) && hart.counters.cycles < hart.deadline) {
      const std::size_t slot = (hart.pc - context_.code.window_base()) / 2;
      if (visits_[slot] < context_.config.translator.hot_visits) {
        ++visits_[slot];
        return;
      }
      if (enter(translation(hart.pc)) == Exit::Jump) continue;
      // Code that soon needs the interpreter, such as a device driver, is left to it for a while.
      if (frame_.counts[kInstructions] < kShortRun) visits_[slot] = 0;
      return;
    }
  }

  const TranslatorStatistics& statistics() const override { return statistics_; }

 private:
  const std::uint8_t* translation(Address pc) {
    if (const std::uint8_t* code = buffer_.find(pc)) return code;
    if (!translate(pc)) {
      flush();
      if (!translate(pc)) throw std::logic_error("a region is larger than the code buffer");
    }
    return buffer_.find(pc);
  }

  bool translate(Address pc) {
    ++statistics_.regions;
    Assembly assembly(buffer_.next_address());
    const auto links = emit_region(context_, Region(context_, pc), buffer_, assembly.as);
    return buffer_.add(pc, assembly, links);
  }

  // Regions jump straight to each other, so they all go together.
  void flush() {
    ++statistics_.flushes;
    buffer_.clear();
    visits_.clear();
    context_.code.forget_translations();
  }

  Exit enter(const std::uint8_t* code) {
    Hart& hart = context_.hart;
    Counters& counters = hart.counters;
    const Cycles end = std::min(hart.deadline, counters.cycles + kLongestRun);
    // The region charges the cost of its entry as a target, which has been counted already.
    const TargetCost paid = context_.code.target_cost(hart.pc);
    frame_.budget = static_cast<std::int64_t>(end - counters.cycles + paid.stall + paid.wait);
    std::copy_n(hart.x.begin(), frame_.x.size(), frame_.x.begin());

    const Exit exit = buffer_.enter(frame_, code);

    std::copy(frame_.x.begin(), frame_.x.end(), hart.x.begin());
    counters.cycles = end - frame_.budget;
    counters.instructions += frame_.counts[kInstructions];
    counters.load_stalls += frame_.counts[kLoadStalls];
    counters.multiply_stalls += frame_.counts[kMultiplyStalls];
    counters.branch_stalls += frame_.counts[kBranchStalls] - paid.stall;
    statistics_.instructions += frame_.counts[kInstructions];
    hart.pc = frame_.pc;
    hart.at_target = false;
    if (exit == Exit::Jump) context_.jump_to(frame_.pc);
    return exit;
  }

  Frame frame_{};
  Context& context_;
  CodeBuffer buffer_;
  memory::ZeroPages<std::uint8_t> visits_;
  TranslatorStatistics statistics_;
};

}  // namespace
}  // namespace x64

bool translator_available() { return true; }

std::unique_ptr<Translator> Translator::create(Context& context) {
  return std::make_unique<x64::X64Translator>(context);
}

}  // namespace rvdla::core
