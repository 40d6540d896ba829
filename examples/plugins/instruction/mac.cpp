// The model of mac.sv.

#include "tlm/plugin.hpp"

namespace {

using rvdla::core::CustomCall;
using rvdla::core::CustomResult;

class Mac {
 public:
  explicit Mac(std::uint32_t latency) : latency_(latency) {}

  std::optional<CustomResult> operator()(const CustomCall& call) {
    switch (call.function) {
      case kStart: sum_ = static_cast<std::int32_t>(call.rs1); return CustomResult{0, 1};
      case kAdd: add(call.rs1, call.rs2); return CustomResult{0, latency_};
      case kRound: return CustomResult{rounded(call.rs1 % 32), 1};
      default: return std::nullopt;
    }
  }

 private:
  enum Function { kStart, kAdd, kRound };

  void add(std::uint32_t a, std::uint32_t b) {
    for (const unsigned low : {0, 16})
      sum_ += static_cast<std::int16_t>(a >> low) * static_cast<std::int16_t>(b >> low);
    sum_ = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum_) << 16) >> 16;
  }

  std::uint32_t rounded(unsigned shift) const {
    const std::int64_t half = std::int64_t{1} << shift >> 1;
    return std::clamp<std::int64_t>((sum_ + half) >> shift, INT32_MIN, INT32_MAX);
  }

  std::uint32_t latency_;
  std::int64_t sum_ = 0;  // It wraps at 48 bits.
};

}  // namespace

RVDLA_PLUGIN(slot) { slot.add_instructions(Mac(slot.number("Latency", 1))); }
