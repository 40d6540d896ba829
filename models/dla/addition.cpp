#include "models/dla/engine.hpp"
#include "models/dla/rounding.hpp"

namespace rvdla::dla {
namespace {

template <typename Element>
std::uint64_t add(const rvdla_dla_add& command, unsigned headroom, Scratchpads& pads) {
  const Clamp clamp =
      Clamp::of<Element>(command.output_min, command.output_max, command.output_zero_point);
  const auto operand = [&](Bytes offset, std::size_t i, int zero_point, const rvdla_scale& scale) {
    return rescale((load<Element>(&pads.input[offset], i) - zero_point) * (1 << headroom), scale);
  };
  std::uint64_t saturations = 0;
  for (std::size_t i = 0; i < command.elements; ++i) {
    const std::int64_t sum =
        operand(command.first_offset, i, command.first_zero_point, command.first_scale) +
        operand(command.second_offset, i, command.second_zero_point, command.second_scale);
    const std::int64_t result =
        rescale(static_cast<std::int32_t>(sum), command.output_scale) + command.output_zero_point;
    saturations += clamp.saturates(result);
    store<Element>(&pads.output[command.output_offset], i, clamp(result));
  }
  return saturations;
}

}  // namespace

std::uint64_t execute(const rvdla_dla_build& /*build*/, const rvdla_dla_add& command,
                      Scratchpads& pads) {
  if (command.element_type == RVDLA_TYPE_SA8) {
    return add<std::int8_t>(command, RVDLA_HEADROOM_SA8, pads);
  }
  return add<std::int16_t>(command, RVDLA_HEADROOM_FX16, pads);
}

}  // namespace rvdla::dla
