#include "tools/infer/memory_plan.hpp"

#include <algorithm>

#include "spec/registers.h"

namespace rvdla::tools {
namespace {

void size_memory(Bytes used, Bytes usual, Bytes largest, std::string_view setting, Bytes& bytes) {
  if (bytes != 0 && used > bytes) {
    throw InputError("{} is {}, but this run needs {}", setting, bytes, round_up(used, 1024));
  }
  if (used > largest) {
    throw InputError("this run needs {} of {}, but the most there can be is {}; use fewer inputs",
                     setting, used, largest);
  }
  if (bytes != 0) return;
  for (bytes = usual; bytes < used;) bytes = std::min(2 * bytes, largest);
}

}  // namespace

Bytes shared_arena_bytes(const compiler::Loadable& loadable) {
  Bytes bytes = loadable.stages.front().arena_bytes;
  for (const rvdla_loadable_stage& stage : loadable.stages) {
    if (loadable.header.reconfigured != 0) bytes = std::max<Bytes>(bytes, stage.arena_bytes);
  }
  return bytes;
}

Placement choose_placement(const Settings& settings, Bytes reserved_ram,
                           const compiler::Loadable& loadable, const Warn& warn) {
  const Bytes fixed = settings.platform.ram.bytes;
  const Bytes ram = fixed != 0 ? fixed : RVDLA_RAM_MAX_BYTES;
  Bytes used = MemoryPlan::block_bytes(reserved_ram);
  if (settings.weights_in == MemoryKind::Ram)
    used += MemoryPlan::block_bytes(loadable.header.total_bytes);

  const auto place = [&](std::optional<MemoryKind> stated, Bytes bytes, std::string_view what) {
    const MemoryKind kind =
        stated.value_or(used + bytes <= ram ? MemoryKind::Ram : MemoryKind::External);
    if (kind == MemoryKind::Ram) used += MemoryPlan::block_bytes(bytes);
    if (kind == MemoryKind::External && !stated) {
      warn(fmt::format("the {} do not fit the {} bytes of RAM, so they are in external memory",
                       what, ram));
    }
    return kind;
  };
  Placement placement;
  placement.arena = place(settings.activations_in, shared_arena_bytes(loadable), "activations");
  placement.loadable = place(settings.weights_in, loadable.header.total_bytes, "weights");
  return placement;
}

Address MemoryPlan::allocate(const char* name, MemoryKind memory, Bytes bytes) {
  Bytes& used = memory == MemoryKind::Ram ? ram_used_ : external_used_;
  const Bytes offset = block_bytes(used);
  used = offset + bytes;
  const Address address =
      (memory == MemoryKind::Ram ? RVDLA_RAM_BASE : RVDLA_EXTERNAL_BASE) + offset;
  blocks_.push_back({name, address, bytes});
  return address;
}

Bytes MemoryPlan::room(MemoryKind memory, Bytes size) const {
  const bool is_ram = memory == MemoryKind::Ram;
  if (size == 0) size = is_ram ? RVDLA_RAM_MAX_BYTES : RVDLA_EXTERNAL_MAX_BYTES;
  return size - std::min(size, block_bytes(is_ram ? ram_used_ : external_used_));
}

void MemoryPlan::size_memories(sim::PlatformConfig& platform) const {
  size_memory(ram_used_, kDefaultRamBytes, RVDLA_RAM_MAX_BYTES, "ram.bytes", platform.ram.bytes);
  size_memory(external_used_, kDefaultExternalBytes, RVDLA_EXTERNAL_MAX_BYTES,
              "external_memory.bytes", platform.external.bytes);
}

}  // namespace rvdla::tools
