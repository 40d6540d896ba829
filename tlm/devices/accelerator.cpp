#include "tlm/devices/accelerator.hpp"

namespace rvdla::sim {

static_assert(sizeof(rvdla_dla_build) == sizeof(std::uint32_t) * RVDLA_DLA_BUILD_COUNT);

Accelerator::Accelerator(const sc_core::sc_module_name& name, const Clock& clock,
                         const memory::BusShape& bus, const rvdla_dla_build& build)
    : MasterDevice(name, clock), model_(build, bus, *this, finisher()) {
  add(RVDLA_DLA_LIST_ADDRESS).holds(&list_.address);
  add(RVDLA_DLA_LIST_LENGTH).holds(&list_.length);
  add(RVDLA_DLA_REGION, list_.regions.size()).holds(list_.regions.data());
  // The model knows how a list ends before it does.
  add(RVDLA_DLA_ERROR_CAUSE).reads([this](Access&) { return busy() ? 0 : model_.error_cause(); });
  add(RVDLA_DLA_ERROR_INDEX).reads([this](Access&) { return busy() ? 0 : model_.error_index(); });
  add(RVDLA_DLA_BUILD, RVDLA_DLA_BUILD_COUNT).reads([this](Access& access) {
    return dla::load<std::uint32_t>(reinterpret_cast<const std::uint8_t*>(&model_.build()),
                                    access.index);
  });
}

}  // namespace rvdla::sim
