// fpgaConvNet reads a model through a converter that renames and reorders its layers. So a layer of
// the file is matched by its shapes, among the nodes whose inputs the file has already computed.

#include "compiler/importers/partitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/importers/builder.hpp"
#include "compiler/target/folding.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using Kind = PartitionLayer::Kind;

ImageSize image_of(const Shape& shape) { return {shape[kHeight], shape[kWidth], shape[kChannels]}; }

std::string describe(const PartitionLayer& layer) {
  const auto size = [](const ImageSize& image) {
    return fmt::format("{} x {} x {}", image.rows, image.columns, image.channels);
  };
  if (layer.kind == Kind::Elementwise) return "an element-wise layer of " + size(layer.out);
  std::string text = "pooling";
  if (layer.kind == Kind::InnerProduct) text = "an inner product";
  if (layer.kind == Kind::Convolution)
    text = fmt::format("a convolution of {} x {}", layer.kernel[0], layer.kernel[1]);
  if (layer.groups > 1) text += fmt::format(" in {} groups", layer.groups);
  if (layer.stride[0] > 1 || layer.stride[1] > 1)
    text += fmt::format(" with strides of {} x {}", layer.stride[0], layer.stride[1]);
  return fmt::format("{} from {} to {}", text, size(layer.in), size(layer.out));
}

// A node as a partition file would state it.
PartitionLayer as_layer(const Graph& graph, const Node& node) {
  PartitionLayer layer;
  if (node.inputs.empty()) return layer;
  layer.in = image_of(graph.input_of(node).shape);
  layer.out = image_of(graph.tensors[node.output].shape);
  const auto* conv = node.as<Convolution>();
  // By now a mean has become a convolution, and only its name tells.
  if (node.as<Pooling>() != nullptr || starts_with(node.name, name_of(Mean{}))) {
    layer.kind = Kind::Pooling;
  } else if (node.as<Elementwise>() != nullptr) {
    layer.kind = Kind::Elementwise;
  } else if (conv != nullptr && graph.input_of(node, Convolution::kWeights).is_constant()) {
    layer.kind = Kind::Convolution;
    layer.kernel = {conv->window.kernel_height, conv->window.kernel_width};
    layer.stride = {conv->window.stride_y, conv->window.stride_x};
    layer.groups = conv->groups;
  }
  return layer;
}

// `runs` multiplies the channels that the file states.
bool same_size(const ImageSize& stated, const ImageSize& actual, std::uint64_t runs) {
  return stated.rows == actual.rows && stated.columns == actual.columns &&
         stated.channels * runs == actual.channels;
}

bool has_shapes_of(const PartitionLayer& stated, const PartitionLayer& actual, std::uint64_t runs) {
  if (stated.kind == Kind::InnerProduct) {
    return actual.kind == Kind::Convolution && actual.groups == 1 &&
           stated.in.elements() == actual.in.elements() && same_size(stated.out, actual.out, runs);
  }
  if (stated.kind != actual.kind || !same_size(stated.out, actual.out, runs)) return false;
  if (stated.kind == Kind::Elementwise) return true;
  if (stated.kind == Kind::Pooling) return same_size(stated.in, actual.in, runs);
  const bool same_stride = stated.stride[0] == 0 || stated.stride == actual.stride;
  return same_size(stated.in, actual.in, 1) && stated.kernel == actual.kernel && same_stride &&
         stated.groups == actual.groups;
}

// Whether the model's name for the node, which is in its place, ends as one of the layer's does.
bool is_named_by(const PartitionLayer& layer, const Node& node) {
  constexpr std::size_t kEnding = 40;
  return std::any_of(layer.hints.begin(), layer.hints.end(), [&](const std::string& hint) {
    const std::string ending = hint.substr(hint.size() - std::min(hint.size(), kEnding));
    return !hint.empty() && node.place.find(ending + '"') != std::string::npos;
  });
}

class Matcher {
 public:
  Matcher(const PartitionFile& file, Graph& graph, const Warn& warn)
      : file_(file), graph_(graph), warn_(warn), matched_(graph.nodes.size()) {
    for (const Node& node : graph.nodes) layers_.push_back(as_layer(graph, node));
  }

  void run() {
    for (std::size_t stage = 0; stage < file_.partitions.size(); ++stage) add_partition(stage);
    if (const std::optional<std::size_t> left = next_convolution()) {
      throw InputError("{}: it was made for another model: it has no layer for {}, {}", file_.path,
                       graph_.nodes[*left].name, describe(layers_[*left]));
    }
    place_the_rest();
  }

 private:
  void add_partition(std::size_t stage) {
    const Partition& partition = file_.partitions[stage];
    Folding* latest = nullptr;
    Cycles slowest_matched = 0;
    // The slowest of the layers that have no node, and the node in which its work is done.
    std::pair<Cycles, Folding*> slowest_other{0, nullptr};
    for (std::size_t i = 0; i < partition.layers.size(); ++i) {
      const PartitionLayer& layer = partition.layers[i];
      const Cycles estimate = layer.estimate() * partition.runs;
      if (layer.kind == Kind::Other) {
        warn_(fmt::format("{}: the folding of a layer of type {} is not applied", layer.place,
                          printable(layer.type)));
      }
      if (layer.kind == Kind::Other || layer.kind == Kind::Fused) {
        if (estimate > slowest_other.first) slowest_other = {estimate, latest};
        continue;
      }
      Node& node = match(partition, i);
      node.stage = stage;
      latest = &node.annotation.emplace<Folding>(folding_of(layer, node));
      latest->estimate = estimate;
      if (partition.runs > 1 && i == partition.reloaded) stream_weights(node, partition, *latest);
      if (slowest_other.second == nullptr) slowest_other.second = latest;
      slowest_matched = std::max(slowest_matched, estimate);
    }
    if (latest == nullptr) {
      throw InputError("{}: it needs a convolution, an inner product, pooling or an addition",
                       partition.place);
    }
    // The partition's interval must be some node's estimate.
    if (slowest_other.first > slowest_matched) slowest_other.second->estimate = slowest_other.first;
  }

  // The nodes that have no layer yet, and wait for no convolution that has none.
  std::vector<std::size_t> ready_nodes() const {
    std::vector<bool> waits(graph_.tensors.size());
    std::vector<std::size_t> ready;
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      const Node& node = graph_.nodes[i];
      const bool is_waiting = std::any_of(node.inputs.begin(), node.inputs.end(),
                                          [&waits](TensorId id) { return waits[id]; });
      if (!is_waiting && !matched_[i]) ready.push_back(i);
      const bool needs_layer = layers_[i].has_weights() && !matched_[i];
      for (const TensorId id : node.outputs()) waits[id] = is_waiting || needs_layer;
    }
    return ready;
  }

  std::optional<std::size_t> next_convolution() const {
    for (const std::size_t i : ready_nodes()) {
      if (layers_[i].has_weights()) return i;
    }
    return std::nullopt;
  }

  Node& match(const Partition& partition, std::size_t index) {
    const PartitionLayer& layer = partition.layers[index];
    const bool is_divided = partition.runs > 1 && index == partition.reloaded;
    const bool may_be_divided = partition.runs > 1 && index >= partition.reloaded;
    std::optional<std::size_t> found;
    for (const std::size_t i : ready_nodes()) {
      const bool suits = (!is_divided && has_shapes_of(layer, layers_[i], 1)) ||
                         (may_be_divided && has_shapes_of(layer, layers_[i], partition.runs));
      if (!suits) continue;
      const bool is_named = is_named_by(layer, graph_.nodes[i]);
      if (!found || is_named) found = i;
      if (is_named) break;
    }
    if (!found) refuse(layer, is_divided ? partition.runs : 1);
    matched_[*found] = true;
    return graph_.nodes[*found];
  }

  [[noreturn]] void refuse(PartitionLayer layer, std::uint32_t runs) const {
    layer.out.channels *= runs;
    std::string instead = "the model has no such layer left";
    if (const std::optional<std::size_t> next = next_convolution()) {
      instead = fmt::format("the model's next layer with weights, {}, is {}",
                            graph_.nodes[*next].name, describe(layers_[*next]));
    }
    throw InputError("{} does not match the model: it is {}{}, but {}", layer.place,
                     describe(layer), runs > 1 ? " over all its reloadings" : "", instead);
  }

  Folding folding_of(const PartitionLayer& layer, const Node& node) const {
    const auto factor = [&layer](std::uint32_t value, std::string_view field) {
      return Factor{value, fmt::format("{} of {}", field, printable(layer.name))};
    };
    Folding folding;
    if (!layer.has_weights()) {
      folding.lanes = factor(layer.coarse, "coarse");
      if (node.as<Convolution>() == nullptr) return folding;
      folding.workers = folding.convolvers = folding.lanes;
      folding.multipliers = factor(1, "coarse");
      folding.depthwise = layer.coarse > 1;
    } else if (layer.coarse_group > 1 && layer.in.channels == layer.groups &&
               layer.out.channels == layer.groups) {
      folding.workers = folding.convolvers = factor(layer.coarse_group, "coarse_group");
      folding.multipliers = factor(layer.fine, "fine");
      folding.depthwise = true;
    } else {
      folding.workers = factor(layer.coarse_in, "coarse_in");
      folding.convolvers = factor(layer.coarse_out, "coarse_out");
      folding.multipliers = factor(layer.fine, "fine");
    }
    if (layer.coarse_group > 1 && !folding.depthwise) {
      warn_(fmt::format(
          "{}: coarse_group is {}, but the array takes several groups at once only if each has one "
          "input and one output",
          layer.place, layer.coarse_group));
    }
    folding.storage.residency = Residency::OnChipIfRoom;
    return folding;
  }

  void stream_weights(const Node& node, const Partition& partition, Folding& folding) const {
    const Shape& weights = graph_.input_of(node, Convolution::kWeights).shape;
    const std::uint64_t kernels = std::uint64_t{weights[0]} * weights[kChannels];
    folding.storage = {Residency::Streamed, kernels / partition.runs, 0};
  }

  // A node that the file lacks, such as a softmax, goes with the latest of those that it reads.
  void place_the_rest() {
    std::vector<std::size_t> stages(graph_.tensors.size());
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      Node& node = graph_.nodes[i];
      for (const TensorId id : node.inputs) {
        if (matched_[i] && stages[id] > node.stage) {
          throw InputError("{}: its {} needs a result of the later partition {}",
                           file_.partitions[node.stage].place, node.name, stages[id]);
        }
        node.stage = std::max(node.stage, stages[id]);
      }
      for (const TensorId id : node.outputs()) stages[id] = node.stage;
    }
    std::stable_sort(graph_.nodes.begin(), graph_.nodes.end(),
                     [](const Node& a, const Node& b) { return a.stage < b.stage; });
  }

  const PartitionFile& file_;
  Graph& graph_;
  const Warn& warn_;
  std::vector<PartitionLayer> layers_;  // By node, as is the next.
  std::vector<bool> matched_;
};

// A stage has one buffer for its input, and one for its output.
void check_stages(const PartitionFile& file, const Graph& graph) {
  if (!graph.other_inputs.empty() || !graph.other_outputs.empty() || !graph.states.empty()) {
    throw InputError("{}: several partitions need a model of one input, one output and no state",
                     file.path);
  }
  if (!graph.reconfigured && graph.stages() > RVDLA_LINK_MAX_ENGINES) {
    throw InputError("{}: it has {} partitions, and a pipeline can have {} engines", file.path,
                     graph.stages(), RVDLA_LINK_MAX_ENGINES);
  }
  const std::vector<TensorId> owners = graph.find_owners();
  std::vector<std::size_t> made_in(graph.tensors.size());
  std::vector<std::set<TensorId>> leaving(graph.stages());
  const auto use = [&](TensorId id, std::size_t stage) {
    if (graph.tensors[id].is_constant()) return;
    for (std::size_t from = made_in[owners[id]]; from < stage; ++from)
      leaving[from].insert(owners[id]);
  };
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) use(id, node.stage);
    for (const TensorId id : node.outputs()) made_in[id] = node.stage;
  }
  use(graph.output.tensor, graph.stages());
  for (std::size_t stage = 0; stage < leaving.size(); ++stage) {
    if (leaving[stage].size() == 1) continue;
    throw InputError(
        "{}: {} tensors leave it, but only one can; end it where the network has no branch",
        file.partitions[stage].place, leaving[stage].size());
  }
}

}  // namespace

void apply_partitions(const PartitionFile& file, bool reconfigured, Graph& graph,
                      const Warn& warn) {
  Matcher(file, graph, warn).run();
  if (graph.stages() == 1) return;
  graph.reconfigured = reconfigured;
  check_stages(file, graph);
}

}  // namespace rvdla::compiler
