#include "tools/optimize/proposals.hpp"

#include <limits>
#include <map>
#include <set>

#include "compiler/dla/sizing.hpp"

namespace rvdla::tools {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

// Along an axis, only a size at which some layer saves a step is worth building.
std::set<std::uint32_t> useful_sizes(const Space& space, std::size_t axis, std::uint32_t stated) {
  if (stated != 0) return {stated};
  std::set<std::uint32_t> sizes{1};
  for (std::size_t layer = 0; layer < space.graph.nodes.size(); ++layer) {
    if (!space.convolves(layer)) continue;
    const std::uint32_t most = space.most(layer)[axis];
    for (std::uint32_t built = 1; built <= most; ++built)
      sizes.insert(compiler::smallest_factor(most, built));
  }
  return sizes;
}

// The smallest is always among them.
std::vector<Factors> arrays_of(const Space& space) {
  const rvdla_dla_build& stated = space.target.accelerator;
  const std::set<std::uint32_t> all_workers = useful_sizes(space, 0, stated.workers);
  const std::set<std::uint32_t> all_convolvers = useful_sizes(space, 1, stated.convolvers);
  const std::set<std::uint32_t> all_multipliers = useful_sizes(space, 2, stated.multipliers);
  const double limit =
      std::min(space.target.device.multipliers(), static_cast<double>(space.max_multipliers));
  std::vector<Factors> arrays;
  for (const std::uint32_t workers : all_workers) {
    for (const std::uint32_t convolvers : all_convolvers) {
      for (const std::uint32_t multipliers : all_multipliers) {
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
      : space_(space),
        estimator_(space.graph, space.target, space.for_throughput),
        layers_(space.graph.nodes.size()),
        paced_(space.for_throughput && !space.graph.reconfigured) {
    constexpr std::size_t kMaxCuts = 32;
    const std::size_t parts = space.max_stages > 1 ? std::min(layers_, kMaxCuts) : 1;
    for (std::size_t i = 0; i <= parts; ++i) cuts_.push_back(i * layers_ / parts);
  }

  std::vector<Design> run() {
    for (const Factors& array : arrays_of(space_)) estimate_stages_on(array);
    if (cuts_.size() > 2) propose_partitions();
    return ranked_designs();
  }

 private:
  // A stage's layers, as the cuts at which they start and end.
  using Range = std::pair<std::size_t, std::size_t>;

  // One way to build a stage.
  struct StageOption {
    Factors array{};
    double cycles = kInfinite;
    std::uint64_t multipliers = 0;
  };
  using Partition = std::vector<std::pair<Range, StageOption>>;

  void estimate_stages_on(const Factors& array) {
    const std::uint64_t multipliers = std::uint64_t{array[0]} * array[1] * array[2];
    Design design(layers_);
    for (std::size_t from = 0; from < cuts_.size(); ++from) {
      for (std::size_t to = from + 1; to < cuts_.size(); ++to) {
        const std::optional<double> cycles =
            estimator_.choose(cuts_[from], cuts_[to], array, design);
        if (!cycles) continue;
        const bool is_whole_network = from == 0 && to + 1 == cuts_.size();
        if (is_whole_network) offer(design, *cycles);
        StageOption& best = options_[{from, to}][multipliers];
        if (*cycles < best.cycles) best = {array, *cycles, multipliers};
      }
    }
  }

  void offer(const Design& design, double cycles) {
    if (!space_.has_multipliers_for(design)) return;
    double& known = designs_.try_emplace(design, cycles).first->second;
    known = std::min(known, cycles);
  }

  // The fastest first and, of equals, the smallest.
  std::vector<Design> ranked_designs() const {
    std::vector<std::tuple<double, std::uint64_t, Design>> ranked;
    ranked.reserve(designs_.size());
    for (const auto& [design, cycles] : designs_)
      ranked.emplace_back(cycles, space_.multipliers_of(design), design);
    std::sort(ranked.begin(), ranked.end());
    std::vector<Design> result;
    result.reserve(ranked.size());
    for (auto& entry : ranked) result.push_back(std::move(std::get<Design>(entry)));
    return result;
  }

  // Each level trades cycles against multipliers in another way, and so favours other partitions.
  void propose_partitions() {
    double level = 1e-3;
    while (level < 1e12) {
      for (const Partition& partition : cheapest_partitions(level)) offer(partition);
      // A pace must be met closely, so those that a stage could have are tried in small steps.
      level *= paced_ && level >= 100 ? 1.03 : 1.5;
    }
  }

  // In a pipeline, `level` is the cycles that no stage may exceed, and the price is in multipliers.
  // Where stages add up, `level` is how many cycles a multiplier is worth.
  double price(const StageOption& option, double level) const {
    const auto multipliers = static_cast<double>(option.multipliers);
    if (!paced_) return option.cycles + space_.reconfiguration + level * multipliers;
    if (option.cycles > level) return kInfinite;
    return multipliers;
  }

  // For each number of stages above one, by dynamic programming over the cuts.
  std::vector<Partition> cheapest_partitions(double level) const {
    const auto is_cheaper = [&](const auto& a, const auto& b) {
      return price(a.second, level) < price(b.second, level);
    };
    std::map<Range, StageOption> cheapest;
    for (const auto& [range, options] : options_)
      cheapest[range] = std::min_element(options.begin(), options.end(), is_cheaper)->second;

    struct Path {
      double price = kInfinite;
      Partition stages;
    };
    // By cut: the cheapest way there, in as many stages as there have been rounds.
    std::vector<Path> paths(cuts_.size());
    paths[0].price = 0;
    std::vector<Partition> result;
    const std::size_t most_stages = std::min(space_.max_stages, cuts_.size() - 1);
    for (std::size_t stages = 1; stages <= most_stages; ++stages) {
      std::vector<Path> longer(cuts_.size());
      for (const auto& [range, option] : cheapest) {
        const Path& before = paths[range.first];
        Path& after = longer[range.second];
        const double total = before.price + price(option, level);
        if (total >= after.price) continue;
        after = {total, before.stages};
        after.stages.emplace_back(range, option);
      }
      paths = std::move(longer);
      if (stages > 1 && paths.back().price != kInfinite) result.push_back(paths.back().stages);
    }
    return result;
  }

  void offer(const Partition& partition) {
    std::vector<std::pair<Range, Factors>> key;
    for (const auto& [range, option] : partition) key.emplace_back(range, option.array);
    const bool is_new = offered_.insert(key).second;
    if (!is_new) return;

    // Handing an input to another engine costs the firmware about this much more.
    constexpr double kHandOver = 200;
    Design design(layers_);
    double cycles = 0;
    for (std::uint32_t stage = 0; stage < partition.size(); ++stage) {
      const auto& [range, option] = partition[stage];
      const std::size_t first = cuts_[range.first];
      const std::size_t end = cuts_[range.second];
      estimator_.choose(first, end, option.array, design);
      for (std::size_t i = first; i < end; ++i) design[i].stage = stage;
      if (paced_) {
        cycles = std::max(cycles, option.cycles + kHandOver);
      } else {
        cycles = cycles + option.cycles + kHandOver + space_.reconfiguration;
      }
    }
    offer(design, cycles);
  }

  const Space& space_;
  compiler::StageEstimator estimator_;
  const std::size_t layers_;
  const bool paced_;               // By the slowest stage, as the throughput of a pipeline is.
  std::vector<std::size_t> cuts_;  // The layers at which a stage may start, and the end.
  // For each stage, the fastest option with each number of multipliers.
  std::map<Range, std::map<std::uint64_t, StageOption>> options_;
  std::set<std::vector<std::pair<Range, Factors>>> offered_;
  std::map<Design, double> designs_;
};

// Every choice of the convolutions' factors from `position` on, which counts three to a layer.
// False if there are more than `few`.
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
    // A layer that streams has a bram_factor that was chosen for its factors.
    if (design[layer].bram_factor != 0) continue;
    const Factors most = space.most(layer);
    for (std::size_t axis = 0; axis < most.size(); ++axis) {
      const std::uint64_t factor = design[layer].factors[axis];
      const std::uint64_t steps = ceil_div(most[axis], factor);
      const std::uint64_t for_a_step_fewer =
          ceil_div(most[axis], std::max<std::uint64_t>(steps - 1, 1));
      const std::uint64_t for_a_step_more = ceil_div(most[axis], steps + 1);
      for (const std::uint64_t other :
           {for_a_step_fewer, for_a_step_more, factor + 1, factor - 1}) {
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
