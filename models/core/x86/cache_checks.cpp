#include "models/core/x86/cache_checks.hpp"

#include <vector>

#include "models/core/instruction.hpp"

namespace rvdla::core::x64 {
namespace {

using x86::eax;
using x86::ecx;
using x86::rax;
using x86::rcx;

constexpr std::int32_t kWayBytes = sizeof(InstructionCache::Way);
static_assert(kWayBytes == 8 && offsetof(InstructionCache::Way, line) == 0);

}  // namespace

void CacheChecks::compare_first(Address line) {
  as_.mov(rcx, RVDLA_FRAME(cache_ways));
  as_.cmp(x86::dword_ptr(rcx, s32(cache_->first_way(line)) * kWayBytes), s32(line));
}

void CacheChecks::use(Address line, const asmjit::Label& miss) {
  as_.mov(ecx, line);
  use_line_in_ecx(miss);
}

void CacheChecks::use_words_at_eax(unsigned words, const asmjit::Label& miss) {
  for (unsigned word = 0; word < words; ++word) {
    const std::uint32_t line_bytes = cache_->shape().line_bytes;
    const asmjit::Label same_line = as_.newLabel();
    as_.lea(ecx, x86::ptr(rax, s32(4 * word)));
    if (word != 0) {
      as_.test(ecx, line_bytes - 4);
      as_.jnz(same_line);
    }
    as_.and_(ecx, s32(-line_bytes));
    use_line_in_ecx(miss);
    as_.bind(same_line);
  }
}

void CacheChecks::use_line_in_ecx(const asmjit::Label& miss) {
  if (!subroutine_.isValid()) subroutine_ = as_.newLabel();
  as_.call(subroutine_);
  as_.jne(miss);
}

// It returns with the zero flag set for a hit.
void CacheChecks::emit_subroutine() {
  if (!subroutine_.isValid()) return;
  const CacheShape& shape = cache_->shape();
  const auto way = [](std::uint32_t index) { return x86::qword_ptr(rax, s32(index) * kWayBytes); };
  const asmjit::Label done = as_.newLabel();
  as_.bind(subroutine_);
  as_.push(rax);
  as_.mov(eax, ecx);
  as_.shr(eax, __builtin_ctz(shape.line_bytes));
  as_.and_(eax, cache_->sets() - 1);
  as_.shl(eax, __builtin_ctz(shape.ways * kWayBytes));
  as_.add(rax, RVDLA_FRAME(cache_ways));

  std::vector<asmjit::Label> found(shape.ways, done);
  for (std::uint32_t i = 0; i < shape.ways; ++i) {
    if (i != 0) found[i] = as_.newLabel();
    as_.cmp(x86::dword_ptr(rax, s32(i) * kWayBytes), ecx);
    as_.je(found[i]);
  }
  as_.jmp(done);
  // Each of these swaps a way with the one before it, and goes on to do the same for that one.
  for (std::uint32_t i = shape.ways - 1; i > 0; --i) {
    as_.bind(found[i]);
    as_.movq(x86::xmm1, way(i - 1));
    as_.mov(rcx, way(i));
    as_.mov(way(i - 1), rcx);
    as_.movq(way(i), x86::xmm1);
  }
  as_.bind(done);
  as_.pop(rax);
  as_.ret();
}

}  // namespace rvdla::core::x64
