#include "compiler/operators/kernel_calls.hpp"

#include <algorithm>
#include <stdexcept>

#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {
namespace {

View slice(View view, std::size_t dimension, std::uint32_t first, std::uint32_t count) {
  rvdla_loadable_tensor& record = view.record;
  record.offset += first * record.mem_stride[dimension] * dla::element_bytes(record.element_type);
  record.shape[dimension] = count;
  return view;
}

// With only these dimensions.
View keeping(const View& view, std::initializer_list<std::size_t> dimensions) {
  View result = view;
  result.record.rank = 0;
  for (const std::size_t dimension : dimensions) {
    result.record.shape[result.record.rank] = view.record.shape[dimension];
    result.record.mem_stride[result.record.rank++] = view.record.mem_stride[dimension];
  }
  return result;
}

class Lowering {
 public:
  Lowering(const Graph& graph, const Node& node)
      : graph_(graph),
        node_(node),
        output_(whole_view(graph, node.output)),
        range_(in_format(node.range, graph.format_of(node.output))) {}

  std::vector<KernelCall> take() { return std::move(calls_); }

  void operator()(const Convolution& conv) {
    std::vector<View> constants{input(Convolution::kWeights),
                                keeping(input(Convolution::kBias), {0})};
    if (node_.inputs.size() > Convolution::kScales)
      constants.push_back(keeping(input(Convolution::kScales), {0, 3}));
    // With several outputs for each input, the grouped kernel's blocks are faster.
    const bool depthwise = conv.groups == graph_.input_of(node_).shape[kChannels] &&
                           output_.record.shape[kChannels] / conv.groups < 4;
    for_each_image(conv.groups == 1 ? RVDLA_KERNEL_CONV2D
                   : depthwise      ? RVDLA_KERNEL_DEPTHWISE_CONV2D
                                    : RVDLA_KERNEL_GROUP_CONV2D,
                   constants, rvdla_window_config{conv.window, range_});
  }

  void operator()(const Pooling& pool) {
    for_each_image(pool.kind == RVDLA_POOL_MAX ? RVDLA_KERNEL_MAXPOOL : RVDLA_KERNEL_AVEPOOL, {},
                   rvdla_window_config{pool.window, range_});
  }

  void operator()(const Lrn& lrn) {
    for_each_image(
        RVDLA_KERNEL_LRN, {keeping(input(1), {0})},
        rvdla_lrn_config{lrn.fixed, window_of(lrn, graph_.input_of(node_).shape), range_, {}});
  }

  void operator()(const Elementwise& elementwise) {
    calls_.push_back({elementwise.kernel, {input(0), input(1), output_}, range_});
  }

  void operator()(const Transform& transform) {
    KernelCall& call = calls_.emplace_back(KernelCall{transform.kernel, {}, {}});
    for (std::size_t i = 0; i < node_.inputs.size(); ++i) call.operands.push_back(input(i));
    call.operands.push_back(output_);
    if (transform.kernel == RVDLA_KERNEL_CONVERT) call.config = range_;
    if (transform.kernel == RVDLA_KERNEL_LEAKY_RELU || transform.kernel == RVDLA_KERNEL_SOFTMAX)
      call.config = rvdla_gain_config{transform.gain};
  }

  void operator()(const Permute& permute) {
    const auto& order = permute.order;
    calls_.push_back({RVDLA_KERNEL_PERMUTE,
                      {input(0), output_},
                      rvdla_permute_config{{order[0], order[1], order[2], order[3]}}});
  }

  void operator()(const Pad& pad) {
    View inside = output_;
    for (std::size_t dimension = 0; dimension < pad.before.size(); ++dimension) {
      const std::uint32_t size = graph_.input_of(node_).shape[dimension];
      const std::uint32_t end = pad.before[dimension] + size;
      copy(1, slice(inside, dimension, 0, pad.before[dimension]));
      copy(1, slice(inside, dimension, end, inside.record.shape[dimension] - end));
      inside = slice(inside, dimension, pad.before[dimension], size);
    }
    copy(0, inside);
  }

  void operator()(const Concatenate& concatenate) {
    std::uint32_t first = 0;
    for (std::size_t i = 0; i < node_.inputs.size(); ++i) {
      const std::uint32_t size = graph_.input_of(node_, i).shape[concatenate.dimension];
      copy(i, slice(output_, concatenate.dimension, first, size));
      first += size;
    }
  }

  void operator()(const Reshape& /*reshape*/) {}
  void operator()(const Mean& /*mean*/) {
    throw std::logic_error("a mean has no kernel; lower-means must run first");
  }

 private:
  View input(std::size_t index) const { return whole_view(graph_, node_.inputs[index]); }

  void copy(std::size_t index, const View& to) {
    if (std::count(std::begin(to.record.shape), std::end(to.record.shape), 0) != 0) return;
    calls_.push_back({RVDLA_KERNEL_CONVERT, {input(index), to}, range_});
  }

  void for_each_image(std::uint32_t kernel, const std::vector<View>& constants,
                      const KernelConfig& config) {
    for (std::uint32_t i = 0; i < output_.record.shape[kBatch]; ++i) {
      const auto image = [i](const View& view) {
        return keeping(slice(view, kBatch, i, 1), {kHeight, kWidth, kChannels});
      };
      KernelCall& call = calls_.emplace_back(KernelCall{kernel, constants, config});
      call.operands.insert(call.operands.begin(), image(input(0)));
      call.operands.push_back(image(output_));
    }
  }

  const Graph& graph_;
  const Node& node_;
  const View output_;
  const rvdla_range range_;
  std::vector<KernelCall> calls_;
};

}  // namespace

View whole_view(const Graph& graph, TensorId id) {
  const Shape& shape = graph.tensors[id].shape;
  const Format& format = graph.format_of(id);
  rvdla_loadable_tensor record{0,
                               0,
                               RVDLA_TENSOR_MAX_RANK,
                               {},
                               {},
                               format.type,
                               format.fractional_bits,
                               format.scale,
                               format.zero_point};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    record.shape[i] = shape[i];
    record.mem_stride[i] = static_cast<std::int32_t>(shape.stride(i));
  }
  return {id, record};
}

std::vector<KernelCall> kernel_calls(const Graph& graph, const Node& node) {
  Lowering lowering(graph, node);
  std::visit(lowering, node.operation);
  return lowering.take();
}

}  // namespace rvdla::compiler
