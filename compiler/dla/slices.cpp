#include "compiler/dla/slices.hpp"

#include "compiler/graph/operations.hpp"

namespace rvdla::compiler {
namespace {

rvdla_dla_view dense_view(std::uint32_t width, std::uint32_t pixel_bytes) {
  return {0, pixel_bytes, width * pixel_bytes};
}

// Lanes that the slice cannot fill change no cycle, and need no weights.
void fold_slice(const Problem& problem, const Sizes& size, rvdla_dla_convolve& command) {
  const bool depthwise = problem.is_depthwise();
  command.groups = depthwise ? 1 : size[kGroups];
  command.input_channels = size[depthwise ? kGroups : kInputs];
  command.output_channels = size[depthwise ? kGroups : kOutputs];
  command.convolvers = std::min(command.convolvers, command.output_channels);
  if (depthwise) command.workers = command.convolvers;
  command.multipliers =
      std::min<std::uint32_t>(command.multipliers, size[kKernelRows] * size[kKernelColumns]);
  if (problem.packing == 0) return;
  const dla::Steps steps(command);
  const std::uint64_t packed = ceil_div(steps.window_entries(), problem.packing);
  if (packed >= steps.reduction || packed > UINT16_MAX) return;
  command.packed_steps = packed;
  command.multipliers = ceil_div(steps.window_entries(), packed);
}

rvdla_dla_move with_fewest_runs(rvdla_dla_move move) {
  for (int dimension = 0; dimension < 2; ++dimension) {
    const bool contiguous =
        move.memory_row_stride == move.run_bytes && move.scratchpad_row_stride == move.run_bytes;
    if (move.rows != 1 && !contiguous) break;
    move.run_bytes *= move.rows;
    move.rows = move.planes;
    move.memory_row_stride = move.memory_plane_stride;
    move.scratchpad_row_stride = move.scratchpad_plane_stride;
    move.planes = 1;
  }
  return move;
}

}  // namespace

bool Problem::is_depthwise() const {
  return convolution() != nullptr && (convolution()->flags & RVDLA_DLA_FLAG_DEPTHWISE) != 0;
}

Bytes Problem::element_bytes() const {
  return dla::element_bytes(
      std::visit([](const auto& command) { return command.element_type; }, prototype));
}

Bytes Problem::record_bytes(std::uint64_t channels) const {
  if (const auto* lrn = std::get_if<rvdla_dla_normalise>(&prototype))
    return lrn->lrn.coefficients * sizeof(std::int32_t);
  return convolution() != nullptr
             ? channels * dla::channel_record_bytes(convolution()->element_type)
             : 0;
}

Sizes Problem::units() const {
  return std::visit(
      Overloaded{[this](const rvdla_dla_convolve& command) {
                   return is_depthwise()
                              ? Sizes{command.convolvers, 1, 1, 1, 1, 1, 1}
                              : Sizes{1, command.convolvers, 1, 1, command.workers, 1, 1};
                 },
                 [](const auto& command) { return Sizes{command.lanes, 1, 1, 1, 1, 1, 1}; }},
      prototype);
}

// Only a convolution has partial results.
Sizes Problem::least() const {
  if (convolution() != nullptr) return {1, 1, 1, 1, 1, 1, 1};
  const auto* lrn = std::get_if<rvdla_dla_normalise>(&prototype);
  return {lrn != nullptr && lrn->lrn.span > 1 ? groups : 1,
          1,
          1,
          1,
          1,
          sizes()[kKernelRows],
          sizes()[kKernelColumns]};
}

Sizes Problem::sizes() const {
  const auto u32 = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  return {groups, outputs,       u32(y.outputs()), u32(x.outputs()),
          inputs, u32(y.kernel), u32(x.kernel)};
}

SliceCounts::SliceCounts(const Sizes& whole, const Sizes& tile) {
  const auto count = [&](Dim dim) { return (whole[dim] - 1) / tile[dim] + std::uint64_t{1}; };
  groups = count(kGroups);
  outputs = count(kOutputs);
  pixels = count(kRows) * count(kColumns);
  reductions = count(kInputs) * count(kKernelRows) * count(kKernelColumns);
}

AxisSlice::AxisSlice(const dla::Axis& whole, std::int64_t first_output, std::int64_t outputs,
                     std::int64_t first_tap, std::int64_t taps)
    : axis(whole) {
  const std::int64_t first = whole.position(first_output, first_tap);
  const std::int64_t end = whole.position(first_output + outputs - 1, first_tap + taps - 1) + 1;
  first_input = std::clamp<std::int64_t>(first, 0, whole.input);
  axis.kernel = taps;
  axis.input = std::clamp<std::int64_t>(end, 0, whole.input) - first_input;
  axis.pad_before = std::clamp<std::int64_t>(-first, 0, end - first);
  axis.pad_after = end - first - axis.input - axis.pad_before;
}

Command command_for(const Problem& problem, const Sizes& size, const rvdla_window& window) {
  const auto element = static_cast<std::uint32_t>(problem.element_bytes());
  const auto set_views = [&](auto& command) {
    command.window = window;
    command.input = dense_view(window.input_width, size[kGroups] * size[kInputs] * element);
    command.output = dense_view(size[kColumns], size[kGroups] * size[kOutputs] * element);
  };
  Command result = problem.prototype;
  std::visit(Overloaded{[&](rvdla_dla_convolve& command) {
                          set_views(command);
                          fold_slice(problem, size, command);
                        },
                        [&](rvdla_dla_add& command) {
                          command.elements = size[kGroups];
                          command.second_offset = size[kGroups] * element;
                        },
                        [&](auto& command) {
                          set_views(command);
                          command.channels = size[kGroups];
                        }},
             result);
  return result;
}

std::uint64_t weight_lines(const Problem& problem, const Sizes& size) {
  const rvdla_window window = dla::window_of({1, size[kKernelRows]}, {1, size[kKernelColumns]});
  return dla::Steps(std::get<rvdla_dla_convolve>(command_for(problem, size, window)))
      .weight_lines();
}

// Along each of five loops, a slice is either a full tile or what is left over.
std::uint64_t total_weight_lines(const Problem& problem, const Sizes& tile) {
  constexpr std::array kLoops{kGroups, kOutputs, kInputs, kKernelRows, kKernelColumns};
  const Sizes whole = problem.sizes();
  std::uint64_t lines = 0;
  for (unsigned short_ones = 0; short_ones < 1U << kLoops.size(); ++short_ones) {
    Sizes size = tile;
    std::uint64_t count = 1;
    for (std::size_t i = 0; i < kLoops.size(); ++i) {
      const Dim dim = kLoops[i];
      const bool is_short = (short_ones >> i & 1) != 0;
      if (is_short) size[dim] = whole[dim] % tile[dim];
      count *= is_short ? size[dim] != 0 : whole[dim] / tile[dim];
    }
    if (count != 0) lines += count * weight_lines(problem, size);
  }
  return lines;
}

rvdla_dla_move run_move(std::uint32_t bytes) { return box_move(1, 1, bytes, 1, bytes); }

rvdla_dla_move box_move(std::uint32_t height, std::uint32_t width, std::uint32_t pixel,
                        std::uint32_t tensor_width, std::uint32_t tensor_pixel) {
  rvdla_dla_move move{};
  move.run_bytes = pixel;
  move.rows = width;
  move.planes = height;
  move.memory_row_stride = tensor_pixel;
  move.memory_plane_stride = tensor_width * tensor_pixel;
  move.scratchpad_row_stride = pixel;
  move.scratchpad_plane_stride = width * pixel;
  return with_fewest_runs(move);
}

rvdla_dla_move weight_move(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  const dla::Steps steps(command);
  const dla::LineLayout layout(build, steps);
  const Bytes element = dla::element_bytes(command.element_type);
  rvdla_dla_move move{};
  move.run_bytes = layout.place(0, command.convolvers) * element;
  move.rows = command.multipliers;
  move.planes = steps.weight_lines();
  move.memory_row_stride = move.run_bytes;
  move.memory_plane_stride = move.rows * move.run_bytes;
  move.scratchpad_row_stride = layout.place(1, 0) * element;
  move.scratchpad_plane_stride = dla::line_stride(build);
  return with_fewest_runs(move);
}

}  // namespace rvdla::compiler
