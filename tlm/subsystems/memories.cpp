#include "tlm/subsystems/memories.hpp"

#include <fmt/core.h>

#include "spec/registers.h"

namespace rvdla::sim {
namespace {

std::uint8_t* locate_in(const Memory& memory, Bytes offset, Bytes bytes) {
  if (offset + bytes > memory.size()) return nullptr;
  return memory.data() + offset;
}

}  // namespace

Memories::Memories(const PlatformConfig& config)
    : ram("ram", config.ram.bytes), external("external", config.external.bytes) {}

void Memories::add_local_memories(const AcceleratorConfig& config, Interconnect& bus) {
  for (std::size_t engine = 1; engine < config.engines(); ++engine) {
    const std::string name = fmt::format("accelerator{}_memory", engine);
    Memory& local = local_.emplace_back(name.c_str(), RVDLA_LINK_BYTES);
    const Address offset = engine * RVDLA_LINK_BYTES;
    bus.map_memory(local.socket, {RVDLA_LINK_LOCAL_BASE + offset, local.size()}, {});
    bus.map_memory(local.second_port, {RVDLA_LINK_REMOTE_BASE + offset, local.size()}, config.link);
  }
}

std::uint8_t* Memories::locate(Address address, Bytes bytes) const {
  if (address >= RVDLA_EXTERNAL_BASE)
    return locate_in(external, address - RVDLA_EXTERNAL_BASE, bytes);
  if (address >= RVDLA_RAM_BASE) return locate_in(ram, address - RVDLA_RAM_BASE, bytes);
  if (address < RVDLA_LINK_LOCAL_BASE) return nullptr;
  // The local and the remote window show the same memories, in the same order.
  const std::size_t engine = address / RVDLA_LINK_BYTES % RVDLA_LINK_MAX_ENGINES;
  if (engine == 0 || engine > local_.size()) return nullptr;
  return locate_in(local_[engine - 1], address % RVDLA_LINK_BYTES, bytes);
}

}  // namespace rvdla::sim
