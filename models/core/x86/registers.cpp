#include "models/core/x86/registers.hpp"

#include <algorithm>

#include "models/core/instruction.hpp"

namespace rvdla::core::x64 {
namespace {

constexpr std::array<x86::Gpd, 10> kHosts{x86::ebx,  x86::esi,  x86::edi,  x86::r8d,  x86::r9d,
                                          x86::r10d, x86::r11d, x86::r12d, x86::r13d, x86::edx};

// A trade costs a load and a store on the way in, and again on the way out.
constexpr std::uint32_t kTradeCost = 2;

x86::Mem home(std::uint8_t guest) {
  if (guest == kSink) return RVDLA_FRAME(discard);
  return frame_at(offsetof(Frame, x) + sizeof(std::uint32_t) * guest, sizeof(std::uint32_t));
}

}  // namespace

RegisterMap::RegisterMap(const std::array<std::uint32_t, 33>& uses) {
  const auto less_used = [&uses](std::uint8_t a, std::uint8_t b) { return uses[a] < uses[b]; };
  for (std::uint8_t guest = 1; guest < kSink; ++guest) {
    if (std::count(guests_.begin(), guests_.end(), guest) != 0) continue;
    std::uint8_t& victim = *std::min_element(guests_.begin(), guests_.end(), less_used);
    if (uses[guest] > uses[victim] + kTradeCost) victim = guest;
  }
}

asmjit::Operand RegisterMap::operator[](std::uint8_t guest) const {
  const auto* found = std::find(guests_.begin(), guests_.end(), guest);
  if (found == guests_.end()) return home(guest);
  return kHosts[found - guests_.begin()];
}

void RegisterMap::load_all(x86::Assembler& as) const {
  for (std::size_t i = 0; i < kHosts.size(); ++i) as.mov(kHosts[i], home(guests_[i]));
}

void RegisterMap::store_all(x86::Assembler& as) const {
  for (std::size_t i = 0; i < kHosts.size(); ++i) as.mov(home(guests_[i]), kHosts[i]);
}

void RegisterMap::switch_from(const RegisterMap& from, x86::Assembler& as) const {
  // All stores come first, because a guest register may only be changing hosts.
  for (std::size_t i = 0; i < kHosts.size(); ++i) {
    if (guests_[i] != from.guests_[i]) as.mov(home(from.guests_[i]), kHosts[i]);
  }
  for (std::size_t i = 0; i < kHosts.size(); ++i) {
    if (guests_[i] != from.guests_[i]) as.mov(kHosts[i], home(guests_[i]));
  }
}

}  // namespace rvdla::core::x64
