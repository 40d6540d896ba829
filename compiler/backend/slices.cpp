#include "compiler/backend/slices.hpp"

namespace rvdla::compiler {
namespace {

constexpr std::uint32_t kElement = dla::kElementBytes;

rvdla_dla_view dense_view(std::uint32_t width, std::uint32_t channels) {
  return {0, channels * kElement, width * channels * kElement};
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

Sizes Problem::sizes() const {
  const auto u32 = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  return {groups, outputs,       u32(y.outputs()), u32(x.outputs()),
          inputs, u32(y.kernel), u32(x.kernel)};
}

SliceCounts::SliceCounts(const Problem& problem, const Sizes& tile) {
  const auto count = [&tile, sizes = problem.sizes()](Dim dim) {
    return ceil_div(sizes[dim], tile[dim]);
  };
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

rvdla_dla_convolve convolve_command(const Problem& problem, const Sizes& size,
                                    const rvdla_window& window) {
  rvdla_dla_convolve command{};
  command.opcode = RVDLA_DLA_OP_CONVOLVE;
  command.element_type = RVDLA_TYPE_FX16;
  command.window = window;
  command.input = dense_view(window.input_width, size[kGroups] * size[kInputs]);
  command.output = dense_view(size[kColumns], size[kGroups] * size[kOutputs]);
  command.groups = size[kGroups];
  command.input_channels = size[kInputs];
  command.output_channels = size[kOutputs];
  // Lanes that the slice cannot fill change no cycle, and need no weights.
  command.workers = problem.workers;
  command.convolvers = std::min<std::uint32_t>(problem.convolvers, size[kOutputs]);
  command.multipliers =
      std::min<std::uint32_t>(problem.multipliers, size[kKernelRows] * size[kKernelColumns]);
  command.shift = problem.shift;
  command.output_min = problem.output_min;
  command.output_max = problem.output_max;
  return command;
}

rvdla_dla_pool pool_command(const Problem& problem, const Sizes& size, const rvdla_window& window) {
  rvdla_dla_pool command{};
  command.opcode = RVDLA_DLA_OP_POOL;
  command.element_type = RVDLA_TYPE_FX16;
  command.kind = problem.pool_kind.value();
  command.window = window;
  command.input = dense_view(window.input_width, size[kGroups]);
  command.output = dense_view(size[kColumns], size[kGroups]);
  command.channels = size[kGroups];
  command.lanes = problem.lanes;
  command.output_min = problem.output_min;
  command.output_max = problem.output_max;
  return command;
}

rvdla_dla_move box_move(std::uint32_t height, std::uint32_t width, std::uint32_t channels,
                        std::uint32_t tensor_width, std::uint32_t tensor_channels) {
  rvdla_dla_move move{};
  move.run_bytes = channels * kElement;
  move.rows = width;
  move.planes = height;
  move.memory_row_stride = tensor_channels * kElement;
  move.memory_plane_stride = tensor_width * move.memory_row_stride;
  move.scratchpad_row_stride = move.run_bytes;
  move.scratchpad_plane_stride = width * move.run_bytes;
  return with_fewest_runs(move);
}

rvdla_dla_move weight_move(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  rvdla_dla_move move{};
  move.run_bytes = dla::lane(build, 0, command.convolvers, 0) * kElement;
  move.rows = command.multipliers;
  move.planes = dla::Steps(command).weight_lines();
  move.memory_row_stride = move.run_bytes;
  move.memory_plane_stride = move.rows * move.run_bytes;
  move.scratchpad_row_stride = dla::lane(build, 1, 0, 0) * kElement;
  move.scratchpad_plane_stride = dla::line_stride(build);
  return with_fewest_runs(move);
}

}  // namespace rvdla::compiler
