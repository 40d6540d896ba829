#include "compiler/backend/command_writer.hpp"
#include "compiler/loadable_file.hpp"
#include "compiler/passes/passes.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

rvdla_loadable_tensor tensor_record(const Compilation& compilation, TensorId id) {
  const Tensor& tensor = compilation.graph.tensors[id];
  rvdla_loadable_tensor record{};
  record.arena_offset = compilation.arena_offsets[id];
  record.height = tensor.shape.height;
  record.width = tensor.shape.width;
  record.channels = tensor.shape.channels;
  record.element_type = tensor.quantisation.type;
  record.fractional_bits = tensor.quantisation.fractional_bits;
  return record;
}

std::uint32_t emit_kernel(const Problem& problem, const Convolution* conv, Image& image) {
  rvdla_loadable_kernel kernel{};
  kernel.window = dla::window_of(problem.y, problem.x);
  kernel.output_min = problem.output_min;
  kernel.output_max = problem.output_max;
  kernel.pool_kind = problem.pool_kind.value_or(0);
  if (conv != nullptr) {
    kernel.weights_offset = image.append(bytes_of(conv->weights.quantised));
    kernel.bias_offset = image.append(bytes_of(conv->bias.quantised));
    kernel.weight_fractional_bits = conv->weight_fractional_bits;
    kernel.groups = conv->groups;
  }
  return image.append(bytes_of(kernel));
}

rvdla_loadable_layer emit_layer(const Compilation& compilation, std::size_t index, Image& image) {
  const Node& node = compilation.graph.nodes[index];
  const LayerPlan& plan = compilation.plans[index];
  const auto* conv = std::get_if<Convolution>(&node.operation);

  rvdla_loadable_layer layer{};
  layer.name_offset = image.append_name(node.name);
  layer.operation = conv != nullptr ? RVDLA_OPERATION_CONVOLUTION : RVDLA_OPERATION_POOLING;
  layer.input = tensor_record(compilation, node.inputs[0]);
  layer.output = tensor_record(compilation, node.output);
  if (conv != nullptr) {
    layer.macs = conv->weights.quantised.size() * layer.output.height * layer.output.width;
  }
  if (plan.unit == Unit::Cpu) {
    layer.unit = RVDLA_UNIT_CPU;
    layer.body_offset = emit_kernel(plan.problem, conv, image);
    return layer;
  }
  const std::string commands =
      write_commands({plan.problem, plan.tiling, compilation.target.accelerator, conv,
                      layer.input.arena_offset, layer.output.arena_offset},
                     image);
  layer.unit = RVDLA_UNIT_DLA;
  layer.body_offset = image.append(commands);
  layer.command_count = commands.size() / RVDLA_DLA_COMMAND_BYTES;
  return layer;
}

}  // namespace

void emit_loadable(Compilation& compilation) {
  Image::check_size(compilation.arena_bytes);
  rvdla_loadable header{};
  Image image;
  image.append(bytes_of(header));

  std::vector<rvdla_loadable_layer> layers;
  layers.reserve(compilation.order.size());
  for (const std::size_t index : compilation.order) {
    layers.push_back(emit_layer(compilation, index, image));
  }
  std::vector<std::uint32_t> classes;
  classes.reserve(compilation.graph.class_names.size());
  for (const std::string& name : compilation.graph.class_names) {
    classes.push_back(image.append_name(name));
  }

  header.build = compilation.target.accelerator;
  header.input = tensor_record(compilation, compilation.graph.input);
  header.output = tensor_record(compilation, compilation.graph.output);
  header.arena_bytes = compilation.arena_bytes;
  header.layer_count = layers.size();
  header.layers_offset = image.append(bytes_of(layers));
  header.class_count = classes.size();
  header.classes_offset = image.append(bytes_of(classes));
  compilation.loadable = image.take();
  seal_loadable(header, compilation.loadable);
}

}  // namespace rvdla::compiler
