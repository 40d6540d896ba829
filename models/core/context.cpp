#include "models/core/context.hpp"

#include <cstring>

namespace rvdla::core {

Context::Context(const Config& settings, Bus& system, const DirectMemory& memory, Address entry)
    : config(settings),
      bus(system),
      ram(memory),
      direct_access(bus.direct_access()),
      external(direct_access != nullptr ? direct_access->external() : ExternalMemory{}),
      fetcher(config.instruction_cache, bus, ram),
      pipeline(config.timing, fetcher, hart.counters),
      transitions(config.timing, ram),
      code(config, ram, entry),
      entry_(entry) {
  hart.pc = entry;
  if (InstructionCache* cache = fetcher.cache()) {
    cache->on_evict = [this](Address line, const std::uint8_t* bytes) { evicted(line, bytes); };
  }
}

CodeCache& Context::external_code() {
  if (!external_code_) external_code_.emplace(config, external, entry_, fetcher.cache());
  return *external_code_;
}

CodeCache* Context::code_at(Address pc) {
  if (code.covers(pc)) return &code;
  if (external.holds(pc, 2) && external_code().covers(pc)) return &external_code();
  return nullptr;
}

Instruction Context::instruction_at(Address pc) {
  if (CodeCache* cache = code_at(pc)) return cache->decoded(pc);
  if (ram.holds(pc, 2)) return code.decode_now(pc);
  return fetch_and_decode(pc);
}

Instruction Context::fetch_and_decode(Address pc) {
  const std::optional<std::uint16_t> low = fetcher.peek(pc);
  if (!low) return fetch_fault(pc);
  if (length_of(*low) == 2) return decode(*low, pc, config.isa);
  const std::optional<std::uint16_t> high = fetcher.peek(pc + 2);
  if (!high) return fetch_fault(pc + 2, 4);
  return decode(*low | std::uint32_t{*high} << 16, pc, config.isa);
}

void Context::written(Address address, Bytes bytes) {
  code.written(address, bytes);
  if (external_code_) external_code_->written(address, bytes);
}

// Code was decoded from the cache's copy. From now on it is memory's, which may have been written.
void Context::evicted(Address line, const std::uint8_t* bytes) {
  const std::uint32_t line_bytes = config.instruction_cache.line_bytes;
  if (!external_code_ || !external.holds(line, line_bytes)) return;
  const std::uint8_t* in_memory = external.data + (line - external.base);
  for (std::uint32_t offset = 0; offset < line_bytes; offset += 4) {
    if (std::memcmp(bytes + offset, in_memory + offset, 4) != 0)
      external_code_->written(line + offset, 4);
  }
}

std::uint32_t Context::interrupts_at(Cycles cycle) {
  if (hart.csr.mie == 0) return 0;
  catch_up(cycle);
  return hart.pending_at(cycle) & hart.csr.mie;
}

}  // namespace rvdla::core
