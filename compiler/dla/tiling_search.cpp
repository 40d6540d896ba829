#include "compiler/dla/tiling_search.hpp"

#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include "compiler/graph/operations.hpp"

namespace rvdla::compiler {
namespace {

constexpr std::int64_t kMaxField = std::numeric_limits<std::uint16_t>::max();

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
  Tile(const Problem& problem, const Sizes& whole, const Sizes& sizes)
      : size(sizes),
        counts(whole, sizes),
        y(widest(problem.y, sizes[kRows], sizes[kKernelRows])),
        x(widest(problem.x, sizes[kColumns], sizes[kKernelColumns])),
        input_channels(std::uint64_t{sizes[kGroups]} * sizes[kInputs]),
        output_channels(std::uint64_t{sizes[kGroups]} * sizes[kOutputs]) {}

  Command command(const Problem& problem) const {
    return command_for(problem, size, dla::window_of(y, x));
  }

  const Sizes& size;
  SliceCounts counts;
  dla::Axis y;
  dla::Axis x;
  std::uint64_t input_channels;
  std::uint64_t output_channels;
};

bool all_records_fit(const Problem& problem, const rvdla_dla_build& build) {
  return problem.record_bytes(std::uint64_t{problem.groups} * problem.outputs) <=
         build.channel_bytes;
}

bool fits(const Problem& problem, const WeightRules& rules, const rvdla_dla_build& build,
          const Tile& tile) {
  const auto room = [](std::uint32_t bytes, std::uint64_t slices) {
    return slices > 1 ? half_of(bytes) : bytes;
  };
  const Bytes element = problem.element_bytes();
  const std::uint64_t results = tile.output_channels * tile.size[kRows] * tile.size[kColumns];
  const std::uint64_t inputs =
      tile.input_channels * tile.y.input * tile.x.input * problem.operands();
  if (tile.y.input + tile.y.pad_after > kMaxField || tile.x.input + tile.x.pad_after > kMaxField ||
      std::max(tile.input_channels, tile.output_channels) > kMaxField ||
      inputs * element > room(build.input_bytes, tile.counts.of_input()) ||
      results * element > room(build.output_bytes, tile.counts.of_output())) {
    return false;
  }
  if (problem.convolution() == nullptr) return all_records_fit(problem, build);
  if ((tile.counts.reductions > 1 && results > build.sum_entries) ||
      (rules.kernels != 0 && tile.output_channels * tile.size[kInputs] > rules.kernels) ||
      (!all_records_fit(problem, build) &&
       problem.record_bytes(tile.output_channels) > half_of(build.channel_bytes))) {
    return false;
  }
  const dla::Steps steps(std::get<rvdla_dla_convolve>(tile.command(problem)));
  return 2 * steps.window_entries() <= build.window_entries &&
         (rules.resident ||
          steps.weight_lines() <= rules.lines / (tile.counts.of_weights() > 1 ? 2 : 1));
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

// The cycles of each part of one slice, and the bytes of its loads.
struct Costs {
  Costs(const Problem& problem, const LayerHardware& around, const Tile& tile) {
    const Target& target = around.target;
    const auto fetch_cycles = [&](Cycles decode) {
      return static_cast<double>(
          dla::estimate_fetch_cycles(target.bus, target.loadable_memory, decode));
    };
    const double move_fetch = fetch_cycles(dla::kMoveDecodeCycles);
    const auto cycles = [&](const rvdla_dla_move& move, const memory::PortTiming& memory) {
      // A run that is no whole number of beats may start in the middle of one, and then needs one
      // more.
      const double beats_lost = move.run_bytes % target.bus.port_bytes != 0 ? 0.5 : 0;
      const std::uint64_t runs = std::uint64_t{move.rows} * move.planes;
      return move_fetch + beats_lost * static_cast<double>(runs) +
             static_cast<double>(
                 dla::estimate_move_cycles(target.bus, memory, move.run_bytes, runs));
    };
    const Bytes element = problem.element_bytes();
    fetch = fetch_cycles(dla::kComputationDecodeCycles);
    input = problem.operands() *
            cycles(box_move(tile.y.input, tile.x.input, element * tile.input_channels,
                            problem.x.input, element * problem.groups * problem.inputs),
                   around.input_memory);
    output = cycles(box_move(tile.size[kRows], tile.size[kColumns], element * tile.output_channels,
                             problem.x.outputs(), element * problem.groups * problem.outputs),
                    around.output_memory);
    if (const Bytes bytes = problem.record_bytes(tile.output_channels))
      records = cycles(run_move(bytes), target.loadable_memory);
    input_bytes = element * problem.operands() * tile.input_channels * tile.y.input * tile.x.input;
    const Cycles work = std::visit(
        Overloaded{[&](const rvdla_dla_convolve& command) {
                     const rvdla_dla_move move = weight_move(around.build, command);
                     weights = cycles(move, target.loadable_memory);
                     weight_bytes = Bytes{move.run_bytes} * move.rows * move.planes;
                     return dla::estimate_engine_cycles(around.build, command);
                   },
                   [&](const auto& command) { return dla::engine_cycles(around.build, command); }},
        tile.command(problem));
    engine = static_cast<double>(target.clocks.engine_free(0, work));
  }

  double fetch = 0;
  double input = 0;
  double output = 0;
  double records = 0;
  double weights = 0;
  double engine = 0;
  Bytes input_bytes = 0;
  Bytes weight_bytes = 0;
};

class Search {
 public:
  Search(const Problem& problem, const WeightRules& rules, const LayerHardware& around)
      : problem_(problem),
        rules_(rules),
        around_(around),
        sizes_(problem.sizes()),
        units_(problem.units()) {}

  Tiling run() {
    const Sizes least = problem_.least();
    for (std::size_t dim = 0; dim < kDims; ++dim) {
      const bool whole = dim >= kKernelRows || least[dim] == sizes_[dim];
      choices_[dim] = whole ? std::vector{sizes_[dim]} : tile_sizes(sizes_[dim], units_[dim]);
    }
    if (rules_.pixels != 0) {
      const auto [rows, columns] = block_of_pixels(sizes_[kRows], sizes_[kColumns], rules_.pixels);
      choices_[kRows].insert(choices_[kRows].begin(), rows);
      choices_[kColumns].insert(choices_[kColumns].begin(), columns);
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
      if (dim == kColumns && rules_.pixels != 0 &&
          std::uint64_t{tile_[kRows]} * size > rules_.pixels)
        continue;
      tile_[dim] = size;
      // Lanes that are left idle are worth trying only while nothing else fits.
      if (dim == kInputs && best_ && rules_.pixels == 0 && wastes_lanes() && !best_wastes_lanes_)
        continue;
      explore(dim + 1);
    }
  }

  bool wastes_lanes() const {
    return tile_[kOutputs] < std::min(units_[kOutputs], sizes_[kOutputs]) ||
           tile_[kInputs] < std::min(units_[kInputs], sizes_[kInputs]);
  }

  void consider() {
    const Tile tile(problem_, sizes_, tile_);
    // look_ahead says how often the weights are fetched, so coming near that counts before cycles.
    const std::uint64_t fetches = rules_.pixels != 0 ? tile.counts.pixels : 0;
    if (fetches > best_score_.first || !fits(problem_, rules_, around_.build, tile)) return;
    const Costs costs(problem_, around_, tile);
    for (const bool weights_outermost : {true, false}) {
      if (weights_outermost && rules_.pixels != 0) continue;
      const TilingCost cycles = estimate(tile, costs, weights_outermost);
      const std::pair score(fetches, cycles.first + cycles.warm);
      if (score >= best_score_) continue;
      best_score_ = score;
      best_ = {tile_, weights_outermost, cycles};
      best_wastes_lanes_ = wastes_lanes();
    }
  }

  // The first loads and the last store overlap nothing. In between, the slower of the engine and
  // the sequencer sets the pace.
  TilingCost estimate(const Tile& tile, const Costs& each, bool weights_outermost) const {
    const SliceCounts& n = tile.counts;
    // The last tile along a loop may be short.
    double full_tiles = 1;
    for (std::size_t dim = 0; dim < kDims; ++dim) {
      const std::uint32_t whole = sizes_[dim] / tile_[dim];
      const std::uint32_t rest = sizes_[dim] % tile_[dim];
      full_tiles *=
          whole + (rest == 0 ? 0
                             : static_cast<double>(ceil_div(rest, units_[dim])) /
                                   static_cast<double>(ceil_div(tile_[dim], units_[dim])));
    }
    const std::uint64_t steps = n.of_output() * n.reductions;
    const bool input_stays = n.reductions == 1 && (!weights_outermost || n.pixels == 1);
    const bool outputs_stay = weights_outermost || n.of_bias() == 1;
    const bool weights_stay = rules_.resident || (outputs_stay && n.reductions == 1);
    const auto times = [](std::uint64_t count, double cycles) {
      return static_cast<double>(count - 1) * cycles;
    };
    const std::uint64_t input_loads = input_stays ? n.of_input() : steps;
    const std::uint64_t weight_loads = weights_stay ? n.of_weights() : steps;
    const double others = times(input_loads, each.input) + times(n.of_output(), each.output) +
                          times(steps, each.fetch) +
                          (all_records_fit(problem_, around_.build)
                               ? 0
                               : times(outputs_stay ? n.of_bias() : n.of_output(), each.records));
    // The engine works alone for the last step, and no overlap is perfect.
    const double busy = full_tiles * each.engine;
    const double last = busy / static_cast<double>(steps);
    const auto total = [&](double weights) {
      constexpr double kUnhidden = 0.02;
      const double sequencer = others + times(weight_loads, weights);
      return each.input + weights + each.fetch + std::max(busy - last, sequencer) +
             kUnhidden * std::min(busy - last, sequencer) + last + each.output;
    };
    const Bytes output_bytes = problem_.element_bytes() * sizes_[kGroups] * sizes_[kOutputs] *
                               sizes_[kRows] * sizes_[kColumns];
    return {total(each.weights), total(rules_.resident ? 0 : each.weights),
            static_cast<double>(input_loads * each.input_bytes + output_bytes),
            static_cast<double>(weight_loads * each.weight_bytes)};
  }

  const Problem& problem_;
  const WeightRules& rules_;
  const LayerHardware& around_;
  const Sizes sizes_;
  const Sizes units_;
  std::array<std::vector<std::uint32_t>, kDims> choices_;
  Sizes tile_{};
  std::optional<Tiling> best_;
  bool best_wastes_lanes_ = false;
  std::pair<std::uint64_t, double> best_score_{UINT64_MAX, 0};
};

}  // namespace

std::pair<std::uint32_t, std::uint32_t> block_of_pixels(std::uint32_t height, std::uint32_t width,
                                                        std::uint64_t pixels) {
  // Of equals, the squarest has the least border to load.
  std::tuple<std::uint64_t, std::uint32_t, std::uint32_t> best{UINT64_MAX, 0, 0};
  for (std::uint32_t rows = 1; rows <= std::min<std::uint64_t>(height, pixels); ++rows) {
    const std::uint64_t across = ceil_div(width, pixels / rows);
    best = std::min(best, {ceil_div(height, rows) * across, rows + ceil_div(width, across), rows});
  }
  return {std::get<2>(best), std::get<1>(best) - std::get<2>(best)};
}

bool can_be_sliced(const Problem& problem, const rvdla_dla_build& build) {
  const Sizes least = problem.least();
  return fits(problem, {true}, build, Tile(problem, problem.sizes(), least));
}

Tiling best_tiling(const Problem& problem, const WeightRules& rules, const LayerHardware& around) {
  return Search(problem, rules, around).run();
}

double overlapped_cycles(double computing, double moving) {
  constexpr double kUnhidden = 0.2;
  return std::max(computing, moving) + kUnhidden * std::min(computing, moving);
}

LayerEstimate quick_estimate(const Problem& problem, const LayerHardware& around) {
  const Sizes whole = problem.sizes();
  const Costs costs(problem, around, Tile(problem, whole, whole));
  const double moves = costs.input + costs.output + costs.records;
  return {costs.fetch + overlapped_cycles(costs.engine, moves + costs.weights),
          costs.fetch + overlapped_cycles(costs.engine, moves)};
}

}  // namespace rvdla::compiler
