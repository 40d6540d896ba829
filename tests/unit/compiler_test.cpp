#include <gtest/gtest.h>

#include "compiler/passes/passes.hpp"
#include "tests/support/accelerator_rig.hpp"
#include "tests/support/random_layer.hpp"

namespace rvdla::test {
namespace {

using compiler::Phase;

void no_warning(const std::string& message) { ADD_FAILURE() << message; }

compiler::Loadable compile(const Layer& layer, const rvdla_dla_build& build) {
  compiler::Target target;
  target.accelerator = build;
  return compiler::compile(layer.graph, target, no_warning);
}

// Often so small that every loop of a layer has to be cut.
rvdla_dla_build random_build(Random& random) {
  return {random.between(1, 6),
          random.between(1, 6),
          random.between(1, 6),
          random.between(1, 6),
          random.pick({128U, 256U, 1000U, 32768U}),
          random.pick({2U, 5U, 16U, 128U}),
          random.pick({16U, 4096U}),
          random.pick({64U, 200U, 16384U}),
          random.pick({3U, 40U, 2048U}),
          random.pick({2U, 9U, 40U, 256U})};
}

TEST(Compiler, SlicesNeverChangeAResult) {
  for (unsigned seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const Layer layer = random_layer(random);
    LoadableRig rig(compile(layer, random_build(random)));
    ASSERT_EQ(rig.infer(layer.input), layer.expected())
        << "seed " << seed << ", error " << rig.accelerator.error_cause();
  }
}

Cycles cycles_of(const Layer& layer, const rvdla_dla_build& build = kDefaultBuild) {
  LoadableRig rig(compile(layer, build));
  EXPECT_EQ(rig.infer(layer.input), layer.expected());
  return rig.cycles;
}

TEST(Compiler, CyclesFollowTheFoldingFactors) {
  Random random(1);
  Layer layer = convolution_layer(square_window(24, 3, 1), 1, 12, 30, random);
  for (const auto& [workers, convolvers, multipliers] :
       {std::tuple(1U, 1U, 1U), {5U, 1U, 1U}, {1U, 7U, 1U}, {1U, 1U, 4U}, {5U, 7U, 2U}}) {
    layer.convolution().workers.value = workers;
    layer.convolution().convolvers.value = convolvers;
    layer.convolution().multipliers.value = multipliers;
    // fpgaConvNet's estimate, which leaves out moves and the pipeline's fill.
    const Cycles estimate =
        ceil_div(12, workers) * ceil_div(30, convolvers) * ceil_div(9, multipliers) * 24 * 24;
    const Cycles cycles = cycles_of(layer);
    EXPECT_GT(cycles, estimate);
    EXPECT_LT(cycles, estimate * 105 / 100);
  }
}

TEST(Compiler, HidesMovesBehindComputation) {
  // 147 KiB of activations and 16 multiply steps a pixel: far too large for the scratchpads, and
  // as many cycles of moves as of computation.
  Random random(1);
  const Layer layer = convolution_layer(square_window(48, 1, 0), 1, 32, 32, random);
  constexpr Cycles kEach = Cycles{48} * 48 * 16;
  EXPECT_LT(cycles_of(layer), 2 * kEach * 60 / 100);
}

TEST(Compiler, SaysWhenALayerHasToRunOnTheCore) {
  Random random(1);
  Layer layer(square_window(200, 200, 0), 2, 2, random);
  layer.graph.nodes[0].operation =
      compiler::Pooling{square_window(200, 200, 0), RVDLA_POOL_MAX, {}};
  compiler::Target target;
  target.accelerator = kDefaultBuild;
  std::string warning;
  const auto loadable = compiler::compile(layer.graph, target, [&](auto& text) { warning = text; });
  EXPECT_FALSE(loadable.layers[0].on_accelerator);
  EXPECT_NE(warning.find("runs on the core"), std::string::npos);
}

TEST(PassManager, RunsPhasesInOrderWhateverTheOrderOfAdding) {
  compiler::PassManager passes;
  std::string order;
  for (const auto& [phase, name] : {std::pair(Phase::Emit, "e"),
                                    {Phase::Select, "a"},
                                    {Phase::Allocate, "d"},
                                    {Phase::Select, "b"},
                                    {Phase::Schedule, "c"}}) {
    passes.add({phase, name, [&order, letter = name](auto&) { order += letter; }});
  }
  compiler::Compilation compilation;
  passes.run(compilation);
  EXPECT_EQ(order, "abcde");
}

TEST(Passes, OrderABranchingGraphAndReuseOnlyDeadTensors) {
  // 0 -> 1 -> 2 -> 3, then 1 and 3 -> 4; listed backwards.
  compiler::Compilation compilation;
  compiler::Graph& graph = compilation.graph;
  for (int i = 0; i < 5; ++i) graph.add_tensor({{4, 4, 4}, {}});
  graph.output = 4;
  graph.nodes = {{"", "", {}, {}, {1, 3}, 4},
                 {"", "", {}, {}, {2}, 3},
                 {"", "", {}, {}, {1}, 2},
                 {"", "", {}, {}, {0}, 1}};
  compiler::order_layers(compilation);
  compiler::plan_arena(compilation);
  EXPECT_EQ(compilation.order, (std::vector<std::size_t>{3, 2, 1, 0}));
  EXPECT_EQ(compilation.arena_offsets, (std::vector<Bytes>{0, 128, 0, 256, 0}));
  EXPECT_EQ(compilation.arena_bytes, 384U);
}

}  // namespace
}  // namespace rvdla::test
