#include "tools/optimize/proposals.hpp"

#include <map>
#include <numeric>
#include <set>

#include "compiler/dla/plan.hpp"
#include "compiler/dla/tiling_search.hpp"

namespace rvdla::tools {
namespace {

using compiler::Convolution;

constexpr double kNone = std::numeric_limits<double>::infinity();

// The smallest factor that takes as few steps as `built` would.
std::uint32_t fold(std::uint32_t size, std::uint32_t built) {
  return ceil_div(size, ceil_div(size, built));
}

// Layers `first` to `end` on one array.
struct StageOption {
  Factors array{};
  double cycles = kNone;
  std::uint64_t multipliers = 0;
};

class Estimator {
 public:
  explicit Estimator(const Space& space) : space_(space), graph_(space.graph) {
    for (compiler::Node& node : graph_.nodes) {
      // A layer's problem needs constants, but none of their values.
      if (node.as<Convolution>() != nullptr)
        graph_.tensors[node.inputs[Convolution::kWeights]].elements = " ";
      if (auto* lrn = node.as<compiler::Lrn>()) {
        lrn->fixed = {0,
                      2,
                      static_cast<std::uint16_t>(lrn->within_channel ? 1 : lrn->size),
                      static_cast<std::uint8_t>(std::max(lrn->degree, 1U)),
                      0,
                      0,
                      0};
      }
    }
  }

  // Fills in the choices of a stage's layers. Returns its cycles, or kNone if it does not fit.
  double choose(std::size_t first, std::size_t end, const Factors& array, LayerChoice* choices) {
    const std::vector<Layer>& layers = layers_on(array);
    const compiler::Fpga& device = space_.target.device;
    const rvdla_dla_build build = build_for(array);
    std::vector<std::size_t> order;
    std::uint64_t lines = 0;
    double cycles = 0;
    double multipliers = 0;
    for (std::size_t i = first; i < end; ++i) {
      choices[i - first] = {layers[i].factors};
      lines += layers[i].lines;
      cycles += cost(layers[i].resident);
      if (space_.convolves(i)) order.push_back(i);
      if (graph_.nodes[i].as<compiler::Lrn>() != nullptr)
        multipliers = std::max(multipliers, 3.0 * layers[i].factors[0]);
    }
    if (!order.empty()) multipliers += static_cast<double>(dla::array_size(build));
    const std::uint64_t fixed = space_.target.accelerator.weight_lines;
    const std::uint64_t room = device.lines_for(build);
    if (multipliers > device.dsp_blocks * device.multipliers_per_dsp || room < build.weight_lines)
      return kNone;
    if (lines <= (fixed != 0 ? fixed : room)) return cycles;

    // Half of the memory then goes to streaming. Those that would lose the least give up their
    // lines.
    const auto loss = [&](std::size_t i) {
      return compiler::folding_in(graph_.nodes[i].annotation).storage.residency ==
                     compiler::Residency::OnChip
                 ? kNone
                 : (layers[i].streamed - cost(layers[i].resident)) /
                       static_cast<double>(layers[i].lines);
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return loss(a) < loss(b); });
    for (auto i = order.begin(); lines > (fixed != 0 ? fixed : room) / 2;
         lines -= layers[*i++].lines) {
      if (loss(*i) == kNone) return kNone;
      choices[*i - first].bram_factor = layers[*i].bram_factor;
      choices[*i - first].look_ahead = layers[*i].look_ahead;
      cycles += layers[*i].streamed - cost(layers[*i].resident);
    }
    return cycles;
  }

 private:
  struct Layer {
    Factors factors{1, 1, 1};
    compiler::LayerEstimate resident;
    std::uint64_t lines = 0;
    double streamed = kNone;
    std::uint32_t bram_factor = 0;
    std::uint32_t look_ahead = 1;
  };

  // Later inputs count a little for latency too, so that of equals the better for a batch wins.
  double cost(const compiler::LayerEstimate& estimate) const {
    constexpr double kLater = 0.1;
    return space_.for_throughput ? estimate.warm
                                 : (1 - kLater) * estimate.first + kLater * estimate.warm;
  }

  rvdla_dla_build build_for(const Factors& array) const {
    rvdla_dla_build build = compiler::with_defaults(space_.target.accelerator);
    std::tie(build.workers, build.convolvers, build.multipliers) =
        std::tie(array[0], array[1], array[2]);
    build.pool_lanes = UINT16_MAX;
    return build;
  }

  // Lanes beyond a few ports' worth gain nothing. LRN's cost multipliers, so it gets a share of
  // those.
  std::uint32_t lanes_for(std::size_t layer) const {
    const compiler::Fpga& device = space_.target.device;
    std::uint32_t lanes = std::max(64U, 4 * space_.target.bus.port_bytes);
    if (graph_.nodes[layer].as<compiler::Lrn>() != nullptr) {
      lanes = static_cast<std::uint32_t>(
          std::clamp<double>(device.dsp_blocks * device.multipliers_per_dsp / 48, 1, lanes));
    }
    return fold(space_.most(layer)[0], lanes);
  }

  const std::vector<Layer>& layers_on(const Factors& array) {
    if (array == array_) return layers_;
    array_ = array;
    layers_.assign(graph_.nodes.size(), {});
    const compiler::Target& target = space_.target;
    const rvdla_dla_build build = build_for(array);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      Layer& layer = layers_[i];
      compiler::Node& node = graph_.nodes[i];
      const Factors most = space_.most(i);
      auto* conv = node.as<Convolution>();
      compiler::Folding folding = compiler::folding_in(node.annotation);
      if (conv != nullptr) {
        for (std::size_t axis = 0; axis < most.size(); ++axis)
          layer.factors[axis] = fold(most[axis], array[axis]);
        folding.workers.value = layer.factors[0];
        folding.convolvers.value = layer.factors[1];
        folding.multipliers.value = layer.factors[2];
      } else {
        layer.factors[0] = lanes_for(i);
        folding.lanes.value = layer.factors[0];
      }
      node.annotation = folding;
      const auto problem = std::get<compiler::Problem>(problem_of(graph_, node, build));
      layer.resident =
          quick_estimate(problem, {build, target, target.arena_memory, target.arena_memory});
      if (conv != nullptr) plan_streaming(problem, build, layer);
    }
    return layers_;
  }

  // A slice is one step of the inputs for all the outputs. look_ahead is the largest block that
  // divides the image, and whose sums and results fit a quarter of the memory.
  void plan_streaming(const compiler::Problem& problem, const rvdla_dla_build& build,
                      Layer& layer) const {
    constexpr double kBytesForEachResult = 12;
    const compiler::Sizes size = problem.sizes();
    const compiler::Fpga& device = space_.target.device;
    layer.lines = weight_lines(problem, size);
    const std::uint64_t all = std::uint64_t{problem.groups} * problem.inputs * problem.outputs;
    const std::uint64_t step = std::uint64_t{layer.factors[0]} * layer.factors[1];
    const std::uint64_t steps =
        std::min(ceil_div(problem.outputs, layer.factors[1]), (all - 1) / step);
    if (steps == 0) return;
    layer.bram_factor = step * steps;
    const double results =
        static_cast<double>(device.memory_blocks * device.block_bits) / 8 / 4 / kBytesForEachResult;
    const std::uint64_t pixels = std::uint64_t{size[compiler::kRows]} * size[compiler::kColumns];
    const std::uint32_t sums = space_.target.accelerator.sum_entries;
    layer.look_ahead = static_cast<std::uint32_t>(std::clamp<double>(
        (sums != 0 ? sums : results) / static_cast<double>(steps * layer.factors[1]), 1,
        static_cast<double>(pixels)));
    while (pixels % layer.look_ahead != 0) --layer.look_ahead;
    const std::uint64_t fetches = pixels / layer.look_ahead;
    const auto moves = static_cast<double>(
        fetches * dla::estimate_move_cycles(space_.target.bus, space_.target.loadable_memory,
                                            dla::line_bytes(build), layer.lines));
    layer.streamed =
        std::max(layer.resident.warm, moves) + std::min(layer.resident.warm, moves) / 5;
  }

  const Space& space_;
  compiler::Graph graph_;
  Factors array_{};
  std::vector<Layer> layers_;
};

// Along each axis, only a size at which some layer saves a step is worth building.
std::vector<Factors> arrays_of(const Space& space) {
  const rvdla_dla_build& stated = space.target.accelerator;
  const Factors fixed{stated.workers, stated.convolvers, stated.multipliers};
  std::array<std::set<std::uint32_t>, 3> sizes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    sizes[axis] = {std::max(fixed[axis], 1U)};
    for (std::size_t layer = 0; layer < space.graph.nodes.size() && fixed[axis] == 0; ++layer) {
      const std::uint32_t most = space.convolves(layer) ? space.most(layer)[axis] : 0;
      for (std::uint32_t built = 1; built <= most; ++built) sizes[axis].insert(fold(most, built));
    }
  }
  const double limit =
      std::min(space.target.device.dsp_blocks * space.target.device.multipliers_per_dsp,
               static_cast<double>(space.max_multipliers));
  std::vector<Factors> arrays;
  for (const std::uint32_t workers : sizes[0]) {
    for (const std::uint32_t convolvers : sizes[1]) {
      for (const std::uint32_t multipliers : sizes[2]) {
        if (arrays.empty() || 1.0 * workers * convolvers * multipliers <= limit)
          arrays.push_back({workers, convolvers, multipliers});
      }
    }
  }
  return arrays;
}

class Proposer {
 public:
  explicit Proposer(const Space& space)
      : space_(space), estimator_(space), layers_(space.graph.nodes.size()) {
    constexpr std::size_t kMaxCuts = 32;
    const std::size_t parts = space.max_stages > 1 ? std::min(layers_, kMaxCuts) : 1;
    for (std::size_t i = 0; i <= parts; ++i) cuts_.push_back(i * layers_ / parts);
  }

  std::vector<Design> run() {
    Design scratch(layers_);
    for (const Factors& array : arrays_of(space_)) {
      const std::uint64_t multipliers = std::uint64_t{array[0]} * array[1] * array[2];
      for (std::size_t from = 0; from < cuts_.size(); ++from) {
        for (std::size_t to = from + 1; to < cuts_.size(); ++to) {
          const double cycles = estimator_.choose(cuts_[from], cuts_[to], array, scratch.data());
          if (cycles == kNone) continue;
          if (to - from + 1 == cuts_.size()) offer(scratch, cycles);
          StageOption& best = options_[{from, to}][multipliers];
          if (cycles < best.cycles) best = {array, cycles, multipliers};
        }
      }
    }
    if (cuts_.size() > 2) propose_partitions();

    std::vector<std::pair<std::pair<double, std::uint64_t>, Design>> ranked;
    ranked.reserve(designs_.size());
    for (const auto& [design, cycles] : designs_)
      ranked.push_back({{cycles, space_.multipliers_of(design)}, design});
    std::sort(ranked.begin(), ranked.end());
    std::vector<Design> result;
    result.reserve(ranked.size());
    for (auto& entry : ranked) result.push_back(std::move(entry.second));
    return result;
  }

 private:
  using Range = std::pair<std::size_t, std::size_t>;  // Of cuts.
  using Partition = std::vector<std::pair<Range, StageOption>>;

  void offer(const Design& design, double cycles) {
    if (!space_.has_multipliers_for(design)) return;
    double& known = designs_.try_emplace(design, cycles).first->second;
    known = std::min(known, cycles);
  }

  // A pipeline's pace is that of its slowest stage, so for each pace it seeks the fewest
  // multipliers. Otherwise stages add up, so for each price of a multiplier it seeks the least
  // cost.
  void propose_partitions() {
    const bool paced = space_.for_throughput && !space_.graph.reconfigured;
    double level = 1e-3;
    while (level < 1e12) {
      const auto price = [&](const StageOption& option) {
        const auto multipliers = static_cast<double>(option.multipliers);
        return paced ? (option.cycles <= level ? multipliers : kNone)
                     : option.cycles + space_.reconfiguration + level * multipliers;
      };
      for (const Partition& partition : cheapest_partitions(price)) offer(partition, paced);
      level *= level < 100 || !paced ? 1.5 : 1.03;
    }
  }

  // For each number of stages above one.
  template <typename Price>
  std::vector<Partition> cheapest_partitions(Price price) const {
    std::map<Range, StageOption> cheapest;
    for (const auto& [range, options] : options_) {
      cheapest[range] =
          std::min_element(options.begin(), options.end(), [&](const auto& a, const auto& b) {
            return price(a.second) < price(b.second);
          })->second;
    }
    // By cut: the best way there, in as many stages as the round.
    std::vector<std::pair<double, Partition>> ways(cuts_.size(), {kNone, {}});
    ways[0].first = 0;
    std::vector<Partition> result;
    for (std::size_t stages = 1; stages <= std::min(space_.max_stages, cuts_.size() - 1);
         ++stages) {
      decltype(ways) next(cuts_.size(), {kNone, {}});
      for (const auto& [range, option] : cheapest) {
        const double total = ways[range.first].first + price(option);
        if (total >= next[range.second].first) continue;
        next[range.second] = {total, ways[range.first].second};
        next[range.second].second.emplace_back(range, option);
      }
      ways = std::move(next);
      if (stages > 1 && ways.back().first != kNone) result.push_back(ways.back().second);
    }
    return result;
  }

  void offer(const Partition& partition, bool paced) {
    std::vector<std::pair<Range, Factors>> key;
    for (const auto& [range, option] : partition) key.emplace_back(range, option.array);
    if (!offered_.insert(key).second) return;
    Design design(layers_);
    double cycles = 0;
    for (std::uint32_t stage = 0; stage < partition.size(); ++stage) {
      const auto& [range, option] = partition[stage];
      estimator_.choose(cuts_[range.first], cuts_[range.second], option.array,
                        &design[cuts_[range.first]]);
      for (std::size_t i = cuts_[range.first]; i < cuts_[range.second]; ++i)
        design[i].stage = stage;
      // Handing an input to another engine costs the firmware about this much more.
      constexpr double kHandOver = 200;
      cycles = paced ? std::max(cycles, option.cycles + kHandOver)
                     : cycles + option.cycles + kHandOver + space_.reconfiguration;
    }
    offer(design, cycles);
  }

  const Space& space_;
  Estimator estimator_;
  const std::size_t layers_;
  std::vector<std::size_t> cuts_;  // The layers at which a stage may start, and the end.
  std::map<Range, std::map<std::uint64_t, StageOption>>
      options_;  // The best for each size of array.
  std::set<std::vector<std::pair<Range, Factors>>> offered_;
  std::map<Design, double> designs_;
};

// Every choice of the convolutions' factors from `position` on. False if there are more than `few`.
bool enumerate(const Space& space, Design& design, std::size_t position, std::size_t few,
               std::vector<Design>& all) {
  const std::size_t layer = position / 3;
  if (layer == design.size()) {
    all.push_back(design);
    return all.size() <= few;
  }
  if (!space.convolves(layer)) return enumerate(space, design, position + 3, few, all);
  std::uint32_t& factor = design[layer].factors[position % 3];
  for (factor = 1; factor <= space.most(layer)[position % 3] && space.has_multipliers_for(design);
       ++factor) {
    if (!enumerate(space, design, position + 1, few, all)) return false;
  }
  factor = 1;
  return true;
}

}  // namespace

std::vector<Design> propose_designs(const Space& space, std::size_t few) {
  std::vector<Design> designs = Proposer(space).run();
  const auto streams = [](const LayerChoice& choice) { return choice.bram_factor != 0; };
  constexpr std::size_t kFewLayers = 16;
  if (designs.empty() || designs[0].size() > kFewLayers ||
      std::any_of(designs[0].begin(), designs[0].end(), streams))
    return designs;
  Design design = designs[0];
  for (std::size_t i = 0; i < design.size(); ++i) {
    if (space.convolves(i)) design[i].factors = {1, 1, 1};
  }
  if (std::vector<Design> all; enumerate(space, design, 0, few, all))
    designs.insert(designs.end(), all.begin(), all.end());
  return designs;
}

std::vector<Design> neighbours_of(const Space& space, const Design& design) {
  std::vector<Design> result;
  for (std::size_t layer = 0; layer < design.size(); ++layer) {
    const Factors most = space.most(layer);
    for (std::size_t axis = 0; axis < most.size() && design[layer].bram_factor == 0; ++axis) {
      const std::uint32_t factor = design[layer].factors[axis];
      const std::uint64_t steps = ceil_div(most[axis], factor);
      for (const std::uint64_t other : {ceil_div(most[axis], std::max<std::uint64_t>(steps - 1, 1)),
                                        ceil_div(most[axis], steps + 1), factor + std::uint64_t{1},
                                        factor - std::uint64_t{1}}) {
        if (other < 1 || other > most[axis] || other == factor) continue;
        Design changed = design;
        changed[layer].factors[axis] = other;
        if (space.has_multipliers_for(changed)) result.push_back(std::move(changed));
      }
    }
  }
  return result;
}

}  // namespace rvdla::tools
