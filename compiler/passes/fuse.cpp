// Nodes that their neighbours can do at no cost.

#include <algorithm>

#include "compiler/operators/traits.hpp"
#include "compiler/passes/merging.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

// Whether leaving out a tensor loses no rounding that the model asks for.
bool adds_no_rounding(const Graph& graph, TensorId between, TensorId other) {
  const std::optional<Format>& format = graph.tensors[between].format;
  return !format || format == graph.tensors[other].format;
}

}  // namespace

void fuse_padding(Compilation& compilation) {
  Graph& graph = compilation.graph;
  merge_pairs(graph, [&graph](Node& producer, Node& consumer) {
    const auto* pad = producer.as<Pad>();
    auto* conv = consumer.as<Convolution>();
    if (pad == nullptr || conv == nullptr || consumer.inputs[0] != producer.output)
      return Merge::Neither;
    const Shape& from = graph.input_of(producer).shape;
    const Shape& to = graph.tensors[producer.output].shape;
    rvdla_window& w = conv->window;
    const bool fits = to[kHeight] + w.pad_top + w.pad_bottom <= kMaxSize &&
                      to[kWidth] + w.pad_left + w.pad_right <= kMaxSize;
    if (!fits || from[kBatch] != to[kBatch] || from[kChannels] != to[kChannels] ||
        graph.input_of(producer, 1).real != Reals{0} ||
        !adds_no_rounding(graph, producer.output, producer.inputs[0])) {
      return Merge::Neither;
    }
    w.input_height = from[kHeight];
    w.input_width = from[kWidth];
    w.pad_top += pad->before[kHeight];
    w.pad_left += pad->before[kWidth];
    w.pad_bottom += to[kHeight] - from[kHeight] - pad->before[kHeight];
    w.pad_right += to[kWidth] - from[kWidth] - pad->before[kWidth];
    return Merge::IntoConsumer;
  });
}

void fuse_activations(Compilation& compilation) {
  Graph& graph = compilation.graph;
  merge_pairs(graph, [&graph](Node& producer, Node& consumer) {
    const bool clamps = producer.as<Convolution>() != nullptr ||
                        producer.as<Pooling>() != nullptr || producer.as<Lrn>() != nullptr ||
                        producer.as<Elementwise>() != nullptr || is_conversion(producer);
    if (!clamps || !is_conversion(consumer) ||
        !adds_no_rounding(graph, producer.output, consumer.output))
      return Merge::Neither;
    producer.range = {std::clamp(producer.range.min, consumer.range.min, consumer.range.max),
                      std::clamp(producer.range.max, consumer.range.min, consumer.range.max)};
    return Merge::IntoProducer;
  });
}

}  // namespace rvdla::compiler
