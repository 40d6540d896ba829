#include "models/dla/timing/equations.hpp"

#include <deque>

namespace rvdla::dla {
namespace {

// After the last step is issued: address, window write, window read, multiply, [adder tree],
// accumulate, bias, three to rescale, clamp, and two to write.
constexpr Cycles kConvolutionStages = 12;
// Address, read, square, add, limit, two to find the segment, its first coefficient, the last step
// of the polynomial, multiply, clamp, write.
constexpr Cycles kNormalisationStages = 12;
// Address, read, zero point, three to rescale, add, three to rescale, clamp, write.
constexpr Cycles kAdditionStages = 12;
// Each way between two clocks.
constexpr Cycles kSynchroniserStages = 2;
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

// A convolution's work for each pixel.
struct PixelWork {
  explicit PixelWork(const rvdla_dla_convolve& command) {
    const Steps steps(command);
    const Axis y = vertical(command.window);
    const Axis x = horizontal(command.window);
    rows = steps.groups * y.outputs();
    columns = x.outputs();
    const Cycles write = has_wide_results(command) ? 2 : 1;
    compute = steps.output * std::max<Cycles>(steps.reduction, write);
    window = steps.window_entries();
    // Only undilated windows share columns with the one before.
    const std::int64_t new_columns = x.dilation == 1 ? std::min(x.stride, x.kernel) : x.kernel;
    slide = y.kernel * new_columns * steps.input;
  }

  std::uint64_t rows;
  std::uint64_t columns;
  Cycles compute;  // In the array.
  Cycles window;   // To gather a row's first window.
  Cycles slide;    // To gather what is new in each later one.
};

}  // namespace

Cycles engine_cycles(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  const PixelWork work(command);
  // Entries are counted from the command's first. Those from `blocked` on wait for a pixel's end.
  struct Unfinished {
    std::uint64_t blocked;
    Cycles end;
  };
  std::deque<Unfinished> pixels;
  std::uint64_t entries = 0;
  Cycles waited = 0;  // By the gatherer, in all.
  Cycles end = 0;
  for (std::uint64_t row = 0; row < work.rows; ++row) {
    for (std::uint64_t column = 0; column < work.columns; ++column) {
      entries += column == 0 ? work.window : work.slide;
      for (; !pixels.empty() && pixels.front().blocked < entries; pixels.pop_front()) {
        const Unfinished& oldest = pixels.front();
        if (oldest.end > oldest.blocked + waited) waited = oldest.end - oldest.blocked;
      }
      end = std::max(end, entries + waited) + work.compute;
      pixels.push_back({entries - work.window + build.window_entries, end});
    }
  }
  return end + kConvolutionStages + adder_tree_stages(build);
}

Cycles estimate_engine_cycles(const rvdla_dla_build& build, const rvdla_dla_convolve& command) {
  const PixelWork work(command);
  const Cycles gather = work.rows * (work.window + (work.columns - 1) * work.slide);
  return std::max(work.window + work.rows * work.columns * work.compute, gather + work.compute) +
         kConvolutionStages + adder_tree_stages(build);
}

Cycles engine_cycles(const rvdla_dla_build& /*build*/, const rvdla_dla_pool& command) {
  const Cycles pixels =
      positions_inside(vertical(command.window)) * positions_inside(horizontal(command.window));
  Cycles stages = kPoolingStages;
  if (command.kind == RVDLA_POOL_AVERAGE) stages += kDividerStages;
  return ceil_div(command.channels, command.lanes) * pixels + stages;
}

Cycles engine_cycles(const rvdla_dla_build& /*build*/, const rvdla_dla_normalise& command) {
  const Axis y = vertical(command.window);
  const Axis x = horizontal(command.window);
  const Cycles each =
      std::max<Cycles>(y.kernel * x.kernel * command.lrn.span, command.lrn.degree + 1);
  return command.lrn.coefficients +
         ceil_div(command.channels, command.lanes) * y.outputs() * x.outputs() * each +
         command.lrn.degree + kNormalisationStages;
}

Cycles engine_cycles(const rvdla_dla_build& /*build*/, const rvdla_dla_add& command) {
  return 2 * ceil_div(command.elements, command.lanes) + kAdditionStages;
}

// Of two edges that fall together, the engine's counts as the earlier.
Cycles Clocks::engine_free(Cycles start, Cycles work) const {
  if (!differ()) return start + work;
  const Cycles begun = convert_ticks(start + 1, system, engine) + kSynchroniserStages;
  return first_tick_at(begun + work + 1, engine, system) + kSynchroniserStages - 1;
}

Cycles estimate_fetch_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                             Cycles decode) {
  return estimate_move_cycles(bus, memory, RVDLA_DLA_COMMAND_BYTES, 1) + decode;
}

Cycles estimate_move_cycles(const memory::BusShape& bus, const memory::PortTiming& memory,
                            Bytes run_bytes, std::uint64_t runs) {
  const auto rest = static_cast<std::uint32_t>(run_bytes % bus.burst_bytes);
  Cycles each_run = run_bytes / bus.burst_bytes * memory.cycles(bus, 0, bus.burst_bytes);
  if (rest != 0) each_run += memory.cycles(bus, 0, rest);
  return kIssueCycles + runs * each_run + kResponseCycles;
}

}  // namespace rvdla::dla
