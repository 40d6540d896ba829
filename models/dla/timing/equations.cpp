#include "models/dla/timing/equations.hpp"

namespace rvdla::dla {
namespace {

// After the last step is issued: address, window write, window read, multiply, [adder tree],
// accumulate, bias, round, clamp, and two cycles to write.
constexpr Cycles kConvolutionStages = 10;
// Address, scratchpad read, compare or add, [divider], clamp, write.
constexpr Cycles kPoolingStages = 5;
// One for each bit of the quotient, and one to round.
constexpr Cycles kDividerStages = 17;

Cycles adder_tree_stages(const rvdla_dla_build& build) {
  Cycles stages = 0;
  while (std::uint64_t{1} << stages < std::uint64_t{build.workers} * build.multipliers) ++stages;
  return stages;
}

Cycles positions_inside(const Axis& axis) {
  Cycles count = 0;
  const std::int64_t outputs = axis.outputs();
  for (std::int64_t i = 0; i < outputs; ++i) count += axis.end_inside(i) - axis.first_inside(i);
  return count;
}

}  // namespace

Cycles engine_cycles(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  const Steps steps(command);
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  const Cycles drain = command.result == RVDLA_DLA_RESULT_RAW32 ? 2 : 1;
  const Cycles compute = steps.output * std::max(steps.input * steps.tap, drain);
  const Cycles full = steps.window_entries();
  const Cycles new_columns = x.dilation == 1 ? std::min(x.stride, x.kernel) : x.kernel;
  const Cycles slide = y.kernel * new_columns * steps.input;
  const Cycles rows = steps.groups * y.outputs();
  return full + (rows - 1) * std::max(full, compute) +
         rows * (x.outputs() - 1) * std::max(slide, compute) + compute + kConvolutionStages +
         adder_tree_stages(build);
}

Cycles engine_cycles(const rvdla_dla_pool& command) {
  const Cycles pixels =
      positions_inside(vertical(command.window)) * positions_inside(horizontal(command.window));
  return ceil_div(command.channels, command.lanes) * pixels + kPoolingStages +
         (command.kind == RVDLA_POOL_AVERAGE ? kDividerStages : 0);
}

Cycles estimate_fetch_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                             Cycles decode) {
  return estimate_move_cycles(bus, memory, RVDLA_DLA_COMMAND_BYTES, 1) + decode;
}

Cycles estimate_move_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                            Bytes run_bytes, std::uint64_t runs) {
  const auto rest = static_cast<std::uint32_t>(run_bytes % bus.burst_bytes);
  return kIssueCycles + kResponseCycles +
         runs * (run_bytes / bus.burst_bytes * memory.cycles(bus, 0, bus.burst_bytes) +
                 (rest != 0 ? memory.cycles(bus, 0, rest) : 0));
}

}  // namespace rvdla::dla
