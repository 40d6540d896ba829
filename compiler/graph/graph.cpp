#include "compiler/graph/graph.hpp"

#include <fmt/format.h>

#include <numeric>

#include "compiler/graph/kernel_names.hpp"
#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {
namespace {

std::string describe(const Graph& graph, TensorId id) {
  const Tensor& tensor = graph.tensors[id];
  return fmt::format("{}{}[{}{}]", tensor.is_constant() ? 'c' : 't', id,
                     fmt::join(tensor.shape, "x"),
                     tensor.format ? " " + to_string(*tensor.format) : "");
}

std::string describe(const rvdla_window& w) {
  return fmt::format(" kernel {}x{} stride {}x{} dilation {}x{} pads {},{},{},{}", w.kernel_height,
                     w.kernel_width, w.stride_y, w.stride_x, w.dilation_y, w.dilation_x, w.pad_top,
                     w.pad_left, w.pad_bottom, w.pad_right);
}

}  // namespace

std::string name_of(const Operation& operation) {
  return std::visit(Overloaded{[](const Convolution&) -> std::string_view { return "conv"; },
                               [](const Pooling& pool) -> std::string_view {
                                 return pool.kind == RVDLA_POOL_MAX ? "maxpool" : "avepool";
                               },
                               [](const Mean&) -> std::string_view { return "mean"; },
                               [](const Lrn&) -> std::string_view { return "lrn"; },
                               [](const Permute&) -> std::string_view { return "permute"; },
                               [](const Reshape&) -> std::string_view { return "reshape"; },
                               [](const Pad&) -> std::string_view { return "pad"; },
                               [](const Concatenate&) -> std::string_view { return "concatenate"; },
                               [](const auto& other) -> std::string_view {
                                 return kernel_names(other.kernel).operation;
                               }},
                    operation)
      .data();
}

rvdla_window window_of(const Lrn& lrn, const Shape& image) {
  const std::int64_t size = lrn.within_channel ? lrn.size : 1;
  return dla::window_of({image[kHeight], size, 1, 1, (size - 1) / 2, size / 2},
                        {image[kWidth], size, 1, 1, (size - 1) / 2, size / 2});
}

TensorId Graph::add_tensor(const Shape& shape, const std::optional<Format>& format) {
  tensors.push_back({shape, format, {}, {}, {}});
  return tensors.size() - 1;
}

TensorId Graph::add_constant(const Shape& shape, std::vector<float> values, std::string origin) {
  tensors.push_back({shape, std::nullopt, std::move(values), {}, std::move(origin)});
  return tensors.size() - 1;
}

std::uint32_t Graph::rows() const {
  const bool has_batch =
      input.shape.size() > 1 && output.shape.size() > 1 && input.shape[0] == output.shape[0];
  return has_batch ? output.shape[0] : 1;
}

std::vector<std::size_t> Graph::count_uses() const {
  std::vector<std::size_t> uses(tensors.size());
  for (const Node& node : nodes) {
    for (const TensorId id : node.inputs) ++uses[id];
  }
  ++uses[output.tensor];
  return uses;
}

std::vector<TensorId> Graph::find_owners() const {
  std::vector<TensorId> owners(tensors.size());
  std::iota(owners.begin(), owners.end(), 0);
  for (const Node& node : nodes) {
    if (node.as<Reshape>() != nullptr) owners[node.output] = owners[node.inputs[0]];
  }
  return owners;
}

std::string to_string(const Graph& graph) {
  std::string text = fmt::format("input {}\n", describe(graph, graph.input.tensor));
  for (const Node& node : graph.nodes) {
    text += fmt::format("{}: {} = {}", node.name, describe(graph, node.output),
                        name_of(node.operation));
    for (const TensorId id : node.inputs) text += " " + describe(graph, id);
    if (const auto* conv = node.as<Convolution>())
      text += fmt::format("{} groups {}", describe(conv->window), conv->groups);
    if (const auto* pool = node.as<Pooling>()) text += describe(pool->window);
    if (!node.range.is_open()) text += fmt::format(" clamp {} {}", node.range.min, node.range.max);
    text += graph.stages() > 1 ? fmt::format(" stage {}\n", node.stage) : "\n";
  }
  return text + fmt::format("output {}\n", describe(graph, graph.output.tensor));
}

}  // namespace rvdla::compiler
