// Decides which weights stay on chip, sizes the weight scratchpad if that was left open, and cuts
// each layer into slices.

#include <fmt/format.h>

#include <tuple>

#include "compiler/dla/plan.hpp"
#include "compiler/dla/sizing.hpp"
#include "compiler/dla/tiling_search.hpp"

namespace rvdla::compiler {
namespace {

class StageScheduler {
 public:
  StageScheduler(const Compilation& compilation, Plan& plan, std::size_t stage)
      : compilation_(compilation),
        plan_(plan),
        build_(plan.builds[stage]),
        fixed_lines_(compilation.target.accelerator.weight_lines) {
    for (const Node& node : compilation.graph.nodes) {
      if (node.stage != stage || layer(node).unit != Unit::Dla) continue;
      if (node.as<Convolution>() != nullptr) {
        convolutions_.push_back(&node);
      } else {
        layer(node).tiling = search(node, {});
      }
    }
  }

  void run() {
    const std::uint64_t resident_lines = choose_residents();
    std::uint64_t streaming_lines = fixed_lines_ != 0 ? fixed_lines_ - resident_lines : 0;
    for (const Node* node : convolutions_) {
      if (!layer(*node).resident)
        streaming_lines = std::max(streaming_lines, stream(*node, resident_lines));
    }
    std::uint64_t line = streaming_lines;
    for (const Node* node : convolutions_) {
      LayerPlan& plan = layer(*node);
      plan.streaming_lines = streaming_lines;
      plan.first_line = line;
      if (plan.resident) line += total_weight_lines(plan.problem, plan.tiling.tile);
    }
    if (fixed_lines_ == 0)
      build_.weight_lines = round_up(std::max<std::uint64_t>(line, 1), kDefaultBuild.weight_lines);
  }

 private:
  LayerPlan& layer(const Node& node) const { return plan_.layers[node.output]; }
  static const WeightStorage& storage(const Node* node) {
    return folding_in(node->annotation).storage;
  }

  Tiling search(const Node& node, const WeightRules& rules) const {
    const Target& target = compilation_.target;
    const Graph& graph = compilation_.graph;
    // Between engines, data cross a link into a memory that is as fast as its port.
    const bool pipelined = graph.stages() > 1 && !graph.reconfigured;
    const memory::PortTiming own =
        pipelined && node.stage != 0 ? memory::PortTiming{} : target.arena_memory;
    const bool hands_on =
        pipelined && &node != &graph.nodes.back() && (&node + 1)->stage != node.stage;
    return best_tiling(layer(node).problem, rules,
                       {build_, target, own, hands_on ? target.link : own});
  }

  // Makes a layer resident if its lines fit, and counts them.
  bool keep(const Node& node, std::uint64_t room, std::uint64_t& used) {
    LayerPlan& plan = layer(node);
    if (used + least_lines(&node) > room) return false;
    plan.tiling = search(node, {true});
    const std::uint64_t lines = total_weight_lines(plan.problem, plan.tiling.tile);
    plan.resident = used + lines <= room;
    if (plan.resident) used += lines;
    return plan.resident;
  }

  std::uint64_t least_lines(const Node* node) const {
    const Problem& problem = layer(*node).problem;
    Sizes tile = problem.sizes();
    for (std::uint32_t& size : tile) size = std::min(size, kMaxSize);
    return total_weight_lines(problem, tile);
  }

  bool any_asks_for(Residency residency) const {
    return std::any_of(convolutions_.begin(), convolutions_.end(), [residency](const Node* node) {
      return storage(node).residency == residency;
    });
  }

  // The scratchpad grows only if every layer says where its weights are to be.
  std::uint64_t available_lines() const {
    if (fixed_lines_ == 0 && any_asks_for(Residency::None)) return kDefaultBuild.weight_lines;
    return weight_line_budget(compilation_.target, build_);
  }

  // Returns the lines that they take, if every layer's weights can stay on chip.
  std::optional<std::uint64_t> keep_all(std::uint64_t room) {
    std::uint64_t least = 0;
    for (const Node* node : convolutions_) least += least_lines(node);
    if (least > room || any_asks_for(Residency::Streamed)) return std::nullopt;
    std::uint64_t used = 0;
    for (const Node* node : convolutions_) {
      if (!keep(*node, room, used)) return std::nullopt;
    }
    return used;
  }

  // Returns the lines that resident weights take.
  std::uint64_t choose_residents() {
    const std::uint64_t room = available_lines();
    if (const std::optional<std::uint64_t> all = keep_all(room)) return *all;

    // Some may have to stream. They get half of a fixed scratchpad, unless should_fit_on_chip needs
    // it.
    const bool may_stream = any_asks_for(Residency::None) ||
                            any_asks_for(Residency::OnChipIfRoom) ||
                            any_asks_for(Residency::Streamed);
    std::uint64_t most = UINT32_MAX;
    if (fixed_lines_ != 0) most = may_stream ? room - kLeastStreamingLines : room;
    std::uint64_t used = 0;
    for (const Node* node : convolutions_) {
      layer(*node).resident = false;
      if (storage(node).residency != Residency::OnChip) continue;
      if (keep(*node, most, used)) continue;
      throw InputError(
          "{}: to stay on chip, as should_fit_on_chip or bram_factor asks, it needs {} weight "
          "lines or more, but accelerator.weight_lines = {} leaves it {}",
          node->place, least_lines(node), fixed_lines_, most - used);
    }
    const std::uint64_t shared =
        fixed_lines_ != 0 ? lines_beside_streaming(room) : room - kDefaultBuild.weight_lines;
    std::vector<std::string> evicted;
    for (const Node* node : convolutions_) {
      if (storage(node).residency != Residency::OnChipIfRoom) continue;
      if (!keep(*node, shared, used)) evicted.push_back(node->name);
    }
    if (!evicted.empty()) {
      compilation_.warn(
          fmt::format("the weights of {} are fetched for each input: they {}do not fit {}",
                      fmt::join(evicted, ", "),
                      compilation_.graph.is_descriptor ? "have no bram_factor, but " : "",
                      fixed_lines_ != 0 ? "accelerator.weight_lines" : "the device's memory"));
    }
    return used;
  }

  // Returns the lines that it streams through.
  std::uint64_t stream(const Node& node, std::uint64_t resident_lines) {
    const WeightStorage& asked = storage(&node);
    const bool grows = fixed_lines_ == 0 && asked.kernels != 0;
    std::uint64_t lines = grows ? UINT32_MAX : kDefaultBuild.weight_lines;
    if (fixed_lines_ != 0) lines = fixed_lines_ - resident_lines;
    LayerPlan& plan = layer(node);
    plan.tiling = search(node, {false, lines, asked.kernels, asked.pixels});

    const Sizes whole = plan.problem.sizes();
    const std::uint64_t fetches = SliceCounts(whole, plan.tiling.tile).pixels;
    if (asked.pixels != 0) {
      Sizes block = whole;
      std::tie(block[kRows], block[kColumns]) =
          block_of_pixels(whole[kRows], whole[kColumns], asked.pixels);
      if (const std::uint64_t wanted = SliceCounts(whole, block).pixels; fetches > wanted) {
        compilation_.warn(
            fmt::format("{}: look_ahead is {}, but that many outputs do not fit the scratchpads, "
                        "so the weights are fetched {} times, not {}",
                        node.place, asked.pixels, fetches, wanted));
      }
    }
    return grows ? 2 * weight_lines(plan.problem, plan.tiling.tile) : lines;
  }

  const Compilation& compilation_;
  Plan& plan_;
  rvdla_dla_build& build_;
  const std::uint64_t fixed_lines_;
  std::vector<const Node*> convolutions_;
};

}  // namespace

void slice_layers(const Compilation& compilation, Plan& plan) {
  for (std::size_t stage = 0; stage < plan.builds.size(); ++stage)
    StageScheduler(compilation, plan, stage).run();
  for (const Node& node : compilation.graph.nodes) {
    const bool looks_ahead = folding_in(node.annotation).storage.pixels != 0;
    if (!looks_ahead || !plan.layers[node.output].resident) continue;
    compilation.warn(
        fmt::format("{}: look_ahead has no effect, because the weights stay on chip", node.place));
  }
}

}  // namespace rvdla::compiler
