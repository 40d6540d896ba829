#include "models/dla/validation.hpp"

#include <initializer_list>

#include "models/memory/strided_walk.hpp"
#include "spec/registers.h"

namespace rvdla::dla {
namespace {

using Cause = std::uint32_t;

constexpr Cause kNone = RVDLA_DLA_ERROR_CAUSE_NONE;
constexpr Cause kUnsupported = RVDLA_DLA_ERROR_CAUSE_UNSUPPORTED;
constexpr Cause kShape = RVDLA_DLA_ERROR_CAUSE_SHAPE;
constexpr Cause kFolding = RVDLA_DLA_ERROR_CAUSE_FOLDING;
constexpr Cause kRange = RVDLA_DLA_ERROR_CAUSE_RANGE;
constexpr Cause kAlignment = RVDLA_DLA_ERROR_CAUSE_ALIGNMENT;

constexpr unsigned kMaxShift = 47;

Cause first_of(std::initializer_list<Cause> causes) {
  for (const Cause cause : causes) {
    if (cause != kNone) return cause;
  }
  return kNone;
}

Cause require(bool condition, Cause cause) { return condition ? kNone : cause; }

Cause only_if(bool applies, Cause cause) { return applies ? cause : kNone; }

template <typename Command>
bool only_known_bits(const Command& command, unsigned flags) {
  return (command.flags & ~flags) == 0 &&
         std::all_of(std::begin(command.reserved), std::end(command.reserved),
                     [](std::uint8_t byte) { return byte == 0; });
}

// A type that the engine takes, with values that it can hold.
bool suits_type(std::uint8_t type, std::initializer_list<int> zero_points,
                std::initializer_list<int> bounds) {
  const auto all_within = [](std::initializer_list<int> values, int low, int high) {
    return std::all_of(values.begin(), values.end(),
                       [=](int value) { return value >= low && value <= high; });
  };
  if (type == RVDLA_TYPE_FX16) return all_within(zero_points, 0, 0);
  return type == RVDLA_TYPE_SA8 && all_within(zero_points, INT8_MIN, INT8_MAX) &&
         all_within(bounds, INT8_MIN, INT8_MAX);
}

bool has_outputs(const Axis& axis) {
  return axis.kernel > 0 && axis.stride > 0 && axis.dilation > 0 && axis.outputs() > 0;
}

bool within(std::uint32_t factor, std::uint32_t built) { return factor >= 1 && factor <= built; }

Cause check_view(const rvdla_dla_view& view, Bytes height, Bytes width, Bytes channels,
                 Bytes element, Bytes capacity) {
  // A slice can lie wholly in the padding.
  if (height == 0 || width == 0) return kNone;
  const Bytes row = (width - 1) * view.pixel_stride + channels * element;
  const bool overlaps = (width > 1 && view.pixel_stride < channels * element) ||
                        (height > 1 && view.row_stride < row);
  return first_of({
      require((view.offset | view.pixel_stride | view.row_stride) % element == 0, kAlignment),
      require(!overlaps, kShape),
      require(view.offset + (height - 1) * view.row_stride + row <= capacity, kRange),
  });
}

// For the commands that make an image of as many channels as they read.
template <typename Command>
Cause check_views(const rvdla_dla_build& build, const Command& command) {
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  const Bytes element = element_bytes(command.element_type);
  return first_of({
      check_view(command.input, y.input, x.input, command.channels, element, build.input_bytes),
      check_view(command.output, y.outputs(), x.outputs(), command.channels, element,
                 build.output_bytes),
  });
}

Cause check_channel_records(const rvdla_dla_build& build, Bytes offset, Bytes bytes) {
  return first_of({require(offset % sizeof(std::int32_t) == 0, kAlignment),
                   require(offset + bytes <= build.channel_bytes, kRange)});
}

}  // namespace

Cause validate(const Scratchpads& pads, const rvdla_dla_move& command) {
  const bool is_store = command.opcode == RVDLA_DLA_OP_STORE;
  const bool pad_suits = is_store ? command.scratchpad == RVDLA_DLA_PAD_OUTPUT
                                  : command.scratchpad < RVDLA_DLA_PAD_OUTPUT;
  const memory::Extent extent{command.run_bytes, command.rows, command.planes};
  const memory::StridedWalk walk(extent, {command.scratchpad_offset, command.scratchpad_row_stride,
                                          command.scratchpad_plane_stride});
  return first_of({
      require(only_known_bits(command, RVDLA_DLA_FLAG_WAIT_ENGINE) &&
                  command.region < RVDLA_DLA_REGION_COUNT && pad_suits,
              kUnsupported),
      require(!extent.empty(), kShape),
      require(command.scratchpad_offset + walk.span().bytes <= pads[command.scratchpad].size(),
              kRange),
  });
}

Cause validate(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  constexpr unsigned kFlags = RVDLA_DLA_FLAG_WAIT_ENGINE | RVDLA_DLA_FLAG_ADD_BIAS |
                              RVDLA_DLA_FLAG_ADD_SUMS | RVDLA_DLA_FLAG_DEPTHWISE;
  const bool is_sa8 = command.element_type == RVDLA_TYPE_SA8;
  const bool depthwise = (command.flags & RVDLA_DLA_FLAG_DEPTHWISE) != 0;
  const Cause basics = first_of({
      require(only_known_bits(command, kFlags) &&
                  suits_type(command.element_type,
                             {command.input_zero_point, command.weight_zero_point,
                              command.output_zero_point},
                             {command.output_min, command.output_max}) &&
                  command.result <= RVDLA_DLA_RESULT_LOW32 &&
                  command.shift <= (is_sa8 ? 0 : kMaxShift) &&
                  !(depthwise && command.packed_steps != 0),
              kUnsupported),
      require(has_outputs(y) && has_outputs(x) && command.groups > 0 &&
                  command.input_channels > 0 && command.output_channels > 0 &&
                  command.output_min <= command.output_max &&
                  !(depthwise && command.input_channels != command.output_channels),
              kShape),
      require(within(command.workers, build.workers) &&
                  within(command.convolvers, build.convolvers) &&
                  within(command.multipliers, build.multipliers) &&
                  !(depthwise && command.workers != command.convolvers),
              kFolding),
  });
  if (basics != kNone) return basics;

  const Steps steps(command);
  if (2 * steps.window_entries() > build.window_entries) return RVDLA_DLA_ERROR_CAUSE_WINDOW;
  if (steps.packed && steps.reduction != ceil_div(steps.window_entries(), command.multipliers)) {
    return kFolding;
  }

  const Bytes channels = steps.groups * command.output_channels;
  const bool keeps_sums = command.result == RVDLA_DLA_RESULT_SUMS;
  const bool uses_sums = keeps_sums || (command.flags & RVDLA_DLA_FLAG_ADD_SUMS) != 0;
  const bool uses_records = (command.flags & RVDLA_DLA_FLAG_ADD_BIAS) != 0 ||
                            (is_sa8 && command.result == RVDLA_DLA_RESULT_ELEMENTS);
  const __uint128_t sums = __uint128_t{channels} * y.outputs() * x.outputs();
  const Bytes element = element_bytes(command.element_type);
  const Bytes result = has_wide_results(command) ? sizeof(std::int32_t) : element;
  const Bytes records = channels * channel_record_bytes(command.element_type);
  return first_of({
      check_view(command.input, y.input, x.input, steps.groups * command.input_channels, element,
                 build.input_bytes),
      only_if(!keeps_sums, check_view(command.output, y.outputs(), x.outputs(), channels, result,
                                      build.output_bytes)),
      require(command.weight_line + steps.weight_lines() <= build.weight_lines, kRange),
      require(!uses_sums || command.sum_index + sums <= build.sum_entries, kRange),
      only_if(uses_records, check_channel_records(build, command.bias_offset, records)),
  });
}

Cause validate(const rvdla_dla_build& build, const rvdla_dla_pool& command) {
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  const auto no_window_is_empty = [](const Axis& axis) {
    return has_outputs(axis) && axis.end_inside(0) > 0 &&
           axis.first_inside(axis.outputs() - 1) < axis.input;
  };
  const Cause basics = first_of({
      require(only_known_bits(command, RVDLA_DLA_FLAG_WAIT_ENGINE) &&
                  suits_type(command.element_type, {}, {command.output_min, command.output_max}) &&
                  command.kind <= RVDLA_POOL_AVERAGE && y.dilation == 1 && x.dilation == 1,
              kUnsupported),
      require(no_window_is_empty(y) && no_window_is_empty(x) && command.channels > 0 &&
                  command.output_min <= command.output_max,
              kShape),
      require(within(command.lanes, build.pool_lanes), kFolding),
  });
  if (basics != kNone) return basics;
  return check_views(build, command);
}

Cause validate(const rvdla_dla_build& build, const rvdla_dla_normalise& command) {
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  const rvdla_lrn& lrn = command.lrn;
  const Cause basics = first_of({
      require(only_known_bits(command, RVDLA_DLA_FLAG_WAIT_ENGINE) && command.zero == 0 &&
                  command.element_type == RVDLA_TYPE_FX16 && y.dilation == 1 && x.dilation == 1 &&
                  lrn.segmented <= 1 &&
                  within(lrn.degree, lrn.segmented != 0 ? 1 : RVDLA_DLA_MAX_DEGREE) &&
                  within(lrn.coefficients, RVDLA_DLA_MAX_COEFFICIENTS) &&
                  lrn.argument_shift <= kMaxShift && lrn.result_shift <= kMaxShift,
              kUnsupported),
      require(has_outputs(y) && has_outputs(x) && command.channels > 0 && lrn.span > 0 &&
                  y.kernel * x.kernel * lrn.span <= UINT16_MAX &&
                  command.output_min <= command.output_max,
              kShape),
      require(within(command.lanes, build.pool_lanes), kFolding),
  });
  if (basics != kNone) return basics;
  return first_of({
      check_views(build, command),
      check_channel_records(build, command.table_offset, lrn.coefficients * sizeof(std::int32_t)),
  });
}

Cause validate(const rvdla_dla_build& build, const rvdla_dla_add& command) {
  const Bytes element = element_bytes(command.element_type);
  const Bytes bytes = command.elements * element;
  return first_of({
      require(only_known_bits(command, RVDLA_DLA_FLAG_WAIT_ENGINE) && command.zero == 0 &&
                  suits_type(command.element_type,
                             {command.first_zero_point, command.second_zero_point,
                              command.output_zero_point},
                             {command.output_min, command.output_max}),
              kUnsupported),
      require(command.elements > 0 && command.output_min <= command.output_max, kShape),
      require(within(command.lanes, build.pool_lanes), kFolding),
      require(std::max(command.first_offset, command.second_offset) + bytes <= build.input_bytes &&
                  command.output_offset + bytes <= build.output_bytes,
              kRange),
      require((command.first_offset | command.second_offset | command.output_offset) % element == 0,
              kAlignment),
  });
}

}  // namespace rvdla::dla
