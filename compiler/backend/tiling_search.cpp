#include "compiler/backend/tiling_search.hpp"

#include <limits>
#include <vector>

#include "models/dla/timing/equations.hpp"

namespace rvdla::compiler {
namespace {

constexpr std::int64_t kMaxSpan = std::numeric_limits<std::uint16_t>::max();

// An axis of a tile that touches no padding, which needs the most input.
dla::Axis widest(const dla::Axis& whole, std::int64_t outputs, std::int64_t taps) {
  dla::Axis axis{0, taps, whole.stride, whole.dilation, 0, 0};
  const std::int64_t span = (outputs - 1) * axis.stride + axis.reach();
  axis.input = std::min(span, whole.input);
  axis.pad_after = span - axis.input;
  return axis;
}

// A full tile of a tiling.
struct Tile {
  Tile(const Problem& problem, const Sizes& sizes)
      : size(sizes),
        counts(problem, sizes),
        y(widest(problem.y, sizes[kRows], sizes[kKernelRows])),
        x(widest(problem.x, sizes[kColumns], sizes[kKernelColumns])),
        input_channels(std::uint64_t{sizes[kGroups]} * sizes[kInputs]),
        output_channels(std::uint64_t{sizes[kGroups]} * sizes[kOutputs]) {}

  const Sizes& size;
  SliceCounts counts;
  dla::Axis y;
  dla::Axis x;
  std::uint64_t input_channels;
  std::uint64_t output_channels;
};

bool fits(const Problem& problem, const rvdla_dla_build& build, const Tile& tile) {
  const auto room = [](std::uint32_t bytes, std::uint64_t slices) {
    return slices > 1 ? half_of(bytes) : bytes;
  };
  const std::uint64_t results = tile.output_channels * tile.size[kRows] * tile.size[kColumns];
  const std::uint64_t inputs = tile.input_channels * tile.y.input * tile.x.input;
  if (tile.y.input + tile.y.pad_after > kMaxSpan || tile.x.input + tile.x.pad_after > kMaxSpan ||
      inputs * dla::kElementBytes > room(build.input_bytes, tile.counts.of_input()) ||
      results * dla::kElementBytes > room(build.output_bytes, tile.counts.of_output())) {
    return false;
  }
  if (problem.pool_kind) return true;
  const dla::Steps steps(convolve_command(problem, tile.size, dla::window_of(tile.y, tile.x)));
  return steps.weight_lines() <= build.weight_lines / (tile.counts.of_weights() > 1 ? 2 : 1) &&
         2 * steps.window_entries() <= build.window_entries &&
         tile.output_channels * dla::kBiasBytes <=
             room(build.channel_bytes, tile.counts.of_bias()) &&
         (tile.counts.reductions == 1 || results <= build.sum_entries);
}

// From 1 to `size`: tiles that divide it about evenly, in multiples of `unit` where they can be.
std::vector<std::uint32_t> tile_sizes(std::uint32_t size, std::uint32_t unit) {
  std::vector<std::uint32_t> result;
  for (std::uint32_t small = 1; small < std::min(size, unit); small *= 2) result.push_back(small);
  const std::uint64_t units = ceil_div(size, unit);
  for (std::uint64_t parts = units; parts > 0; parts = std::min(parts - 1, parts * 4 / 5)) {
    const auto tile = std::min<std::uint32_t>(ceil_div(units, parts) * unit, size);
    if (result.empty() || result.back() != tile) result.push_back(tile);
  }
  return result;
}

class Search {
 public:
  Search(const Problem& problem, const Target& target)
      : problem_(problem),
        target_(target),
        sizes_(problem.sizes()),
        units_{problem.lanes, problem.convolvers, 1, 1, problem.workers, 1, 1} {}

  Tiling run() {
    for (std::size_t dim = 0; dim < kDims; ++dim) {
      const bool is_kernel = dim >= kKernelRows;
      choices_[dim] = is_kernel ? std::vector{sizes_[dim]} : tile_sizes(sizes_[dim], units_[dim]);
    }
    // Cutting the kernel leaves multipliers idle, so it is the last resort.
    explore(0);
    for (const Dim dim : {kKernelRows, kKernelColumns}) {
      if (best_) break;
      choices_[dim] = tile_sizes(sizes_[dim], 1);
      explore(0);
    }
    return best_.value();
  }

 private:
  void explore(std::size_t dim) {
    if (dim == kDims) return consider();
    for (const std::uint32_t size : choices_[dim]) {
      const bool cuts_group = (dim == kOutputs || dim == kInputs) && size != sizes_[dim];
      if (cuts_group && tile_[kGroups] > 1) continue;
      tile_[dim] = size;
      explore(dim + 1);
    }
  }

  void consider() {
    const Tile tile(problem_, tile_);
    if (!fits(problem_, target_.accelerator, tile)) return;
    for (const bool weights_outermost : {true, false}) {
      if (const double cycles = estimate(tile, weights_outermost); cycles < best_cycles_) {
        best_cycles_ = cycles;
        best_ = {tile_, weights_outermost};
      }
    }
  }

  double move_cycles(const rvdla_dla_move& move, const memory::PortTiming& memory) const {
    // A run may start in the middle of a beat, and then needs one more.
    constexpr double kBeatsLostEachRun = 0.5;
    const std::uint64_t runs = std::uint64_t{move.rows} * move.planes;
    return kBeatsLostEachRun * static_cast<double>(runs) +
           static_cast<double>(
               dla::estimate_fetch_cycles(target_.bus, target_.loadable_memory,
                                          dla::kMoveDecodeCycles) +
               dla::estimate_move_cycles(target_.bus, memory, move.run_bytes, runs));
  }

  // The first loads and the last store overlap nothing. In between, the slower of the engine and
  // the sequencer sets the pace.
  double estimate(const Tile& tile, bool weights_outermost) const {
    const SliceCounts& n = tile.counts;
    const rvdla_window window = dla::window_of(tile.y, tile.x);
    const double input = move_cycles(box_move(tile.y.input, tile.x.input, tile.input_channels,
                                              problem_.x.input, problem_.groups * problem_.inputs),
                                     target_.arena_memory);
    const double output =
        move_cycles(box_move(tile_[kRows], tile_[kColumns], tile.output_channels, sizes_[kColumns],
                             problem_.groups * problem_.outputs),
                    target_.arena_memory);
    double weights = 0;
    double bias = 0;
    Cycles engine = 0;
    if (problem_.pool_kind) {
      engine = dla::engine_cycles(pool_command(problem_, tile_, window));
    } else {
      const rvdla_dla_convolve command = convolve_command(problem_, tile_, window);
      engine = dla::engine_cycles(target_.accelerator, command);
      weights = move_cycles(weight_move(target_.accelerator, command), target_.loadable_memory);
      rvdla_dla_move biases = box_move(1, 1, 1, 1, 1);
      biases.run_bytes = tile.output_channels * dla::kBiasBytes;
      bias = move_cycles(biases, target_.loadable_memory);
    }

    // The last tile along a loop may be short.
    double full_tiles = 1;
    for (std::size_t dim = 0; dim < kDims; ++dim) {
      const std::uint32_t whole = sizes_[dim] / tile_[dim];
      full_tiles *= whole + static_cast<double>(ceil_div(sizes_[dim] % tile_[dim], units_[dim])) /
                                static_cast<double>(ceil_div(tile_[dim], units_[dim]));
    }
    const std::uint64_t steps = n.of_output() * n.reductions;
    const bool input_stays = n.reductions == 1 && (!weights_outermost || n.pixels == 1);
    const bool outputs_stay = weights_outermost || n.outputs == 1;
    const auto times = [](std::uint64_t count, double each) {
      return static_cast<double>(count - 1) * each;
    };
    const auto fetch = static_cast<double>(dla::estimate_fetch_cycles(
        target_.bus, target_.loadable_memory, dla::kComputationDecodeCycles));
    const double sequencer =
        times(input_stays ? n.of_input() : steps, input) +
        times(outputs_stay && n.reductions == 1 ? n.of_weights() : steps, weights) +
        times(outputs_stay ? n.of_bias() : n.of_output(), bias) + times(n.of_output(), output) +
        times(steps, fetch);
    // The engine works alone for the last step, and no overlap is perfect.
    const double busy = full_tiles * static_cast<double>(engine);
    const double last = busy / static_cast<double>(steps);
    constexpr double kUnhidden = 0.02;
    return input + weights + bias + fetch + std::max(busy - last, sequencer) +
           kUnhidden * std::min(busy - last, sequencer) + last + output;
  }

  const Problem& problem_;
  const Target& target_;
  const Sizes sizes_;
  const Sizes units_;
  std::array<std::vector<std::uint32_t>, kDims> choices_;
  Sizes tile_{};
  std::optional<Tiling> best_;
  double best_cycles_ = std::numeric_limits<double>::infinity();
};

}  // namespace

bool can_be_sliced(const Problem& problem, const rvdla_dla_build& build) {
  Sizes smallest{1, 1, 1, 1, 1, 1, 1};
  if (problem.pool_kind) {
    // There are no partial results of pooling, so its window stays whole.
    smallest[kKernelRows] = problem.y.kernel;
    smallest[kKernelColumns] = problem.x.kernel;
  }
  return fits(problem, build, Tile(problem, smallest));
}

Tiling best_tiling(const Problem& problem, const Target& target) {
  return Search(problem, target).run();
}

}  // namespace rvdla::compiler
