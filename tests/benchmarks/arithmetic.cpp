// Convolution on the accelerator model, with its commands, slices and moves, beside the scalar
// reference. scripts/benchmark runs this and works out the ratios.

#include <benchmark/benchmark.h>

#include <deque>

#include "tests/support/accelerator_rig.hpp"
#include "tests/support/random_layer.hpp"

namespace rvdla::test {
namespace {

Layer layer_of(const benchmark::State& state) {
  const auto argument = [&state](int index) {
    return static_cast<std::uint16_t>(state.range(index));
  };
  Random random(1);
  return convolution_layer(square_window(argument(0), argument(1), argument(1) / 2), 1, argument(2),
                           argument(3), random);
}

void count_macs(benchmark::State& state) {
  const std::int64_t taps = state.range(0) * state.range(1);
  state.SetItemsProcessed(state.iterations() * taps * taps * state.range(2) * state.range(3));
}

void model(benchmark::State& state) {
  const Layer layer = layer_of(state);
  LoadableRig rig(compile(layer.graph, kDefaultBuild, [](const std::string&) {}));
  if (rig.infer(layer.input) != layer.expected()) state.SkipWithError("the results differ");
  while (state.KeepRunning()) benchmark::DoNotOptimize(rig.infer(layer.input));
  count_macs(state);
}

void scalar(benchmark::State& state) {
  const Layer layer = layer_of(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(layer.expected());
  count_macs(state);
}

// AlexNet's five convolutions, once each.
void alexnet(benchmark::State& state) {
  Random random(1);
  std::deque<std::pair<LoadableRig, Values>> layers;
  for (const auto& [window, groups, inputs, outputs] :
       {std::tuple(rvdla_window{227, 227, 11, 11, 4, 4, 1, 1, 0, 0, 0, 0}, 1, 3, 96),
        {square_window(27, 5, 2), 2, 48, 128},
        {square_window(13, 3, 1), 1, 256, 384},
        {square_window(13, 3, 1), 2, 192, 192},
        {square_window(13, 3, 1), 2, 192, 128}}) {
    const Layer layer = convolution_layer(window, groups, inputs, outputs, random);
    layers.emplace_back(compile(layer.graph, kDefaultBuild, [](const std::string&) {}),
                        layer.input);
  }
  while (state.KeepRunning()) {
    for (auto& [rig, input] : layers) benchmark::DoNotOptimize(rig.infer(input));
  }
}

// Layers like those of the example, LeNet, CIFAR-10 and VGG.
void shapes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"size", "kernel", "in", "out"})
      ->Args({28, 3, 1, 16})
      ->Args({14, 3, 16, 32})
      ->Args({12, 5, 20, 50})
      ->Args({32, 5, 3, 32})
      ->Args({28, 3, 256, 256});
}

BENCHMARK(alexnet)->Unit(benchmark::kSecond);
BENCHMARK(model)->Apply(shapes);
BENCHMARK(scalar)->Apply(shapes);

}  // namespace
}  // namespace rvdla::test
