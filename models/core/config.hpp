#pragma once

#include <cstdint>

#include "models/core/isa.hpp"
#include "spec/units.hpp"

namespace rvdla::core {

inline constexpr std::uint32_t kMaxFetchWords = 8;

// A timing profile, in cycles. The message Timing in spec/platform.proto describes each field.
struct Timing {
  std::uint32_t load = 1;
  std::uint32_t load_use = 0;
  std::uint32_t store = 1;
  std::uint32_t split_access = 0;
  std::uint32_t atomic = 1;
  std::uint32_t multiply = 1;
  std::uint32_t multiply_high = 1;
  std::uint32_t multiply_bits_per_cycle = 0;
  std::uint32_t divide = 1;
  std::uint32_t divide_by_zero = 1;
  std::uint32_t dot_product = 1;
  std::uint32_t jump = 1;
  std::uint32_t branch_taken = 1;
  std::uint32_t branch_not_taken = 1;
  std::uint32_t split_target = 0;
  std::uint32_t csr = 1;
  std::uint32_t fence_i = 1;
  std::uint32_t trap = 1;
  std::uint32_t mret = 1;
  std::uint32_t wake = 0;
  std::uint32_t stages = 2;
  std::uint32_t fetch_words = 3;
  std::uint32_t fetch_requests = 2;
  std::uint32_t fetch_aligner = 0;
  std::uint32_t divide_per_leading_bit = 0;
  std::uint32_t csr_write_flush = 0;
  std::uint32_t csr_status_flush = 0;
  std::uint32_t illegal_instruction = 0;
  std::uint32_t fence_refetches = 0;
  std::uint32_t wfi = 1;

  // What an iterative multiplier adds for an operand of this many significant bits.
  std::uint32_t multiply_steps(unsigned bits) const {
    return multiply_bits_per_cycle == 0 ? 0 : ceil_div(bits, multiply_bits_per_cycle);
  }
};

struct CacheShape {
  std::uint32_t bytes = 0;  // No cache.
  std::uint32_t line_bytes = 0;
  std::uint32_t ways = 0;
};

enum class Engine : std::uint8_t { Interpreter, Translator };

enum class UserMode : std::uint8_t {
  Never,    // There is no PMP either.
  WithPmp,  // An mret stays in machine mode until a PMP register has been written.
  Always,
};

struct TranslatorTuning {
  // Jumps to an address before it is translated: code that runs less often is cheaper interpreted.
  std::uint8_t hot_visits = 32;
  Bytes buffer_bytes = Bytes{32} << 20;
};

struct Config {
  Isa isa;
  Timing timing;
  CacheShape instruction_cache;
  Engine engine = Engine::Interpreter;
  TranslatorTuning translator;
  UserMode user_mode = UserMode::Never;
};

// Whether Engine::Translator exists for this host.
bool translator_available();

}  // namespace rvdla::core
