#include "compiler/operators/kernel_calls.hpp"

#include <algorithm>
#include <stdexcept>

#include "compiler/operators/copies.hpp"
#include "compiler/operators/traits.hpp"

namespace rvdla::compiler {
namespace {

View slice(View view, std::size_t dimension, std::uint32_t first, std::uint32_t count) {
  rvdla_loadable_tensor& record = view.record;
  record.offset += first * record.mem_stride[dimension] * Format{record.element_type}.bytes();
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

// The types that the tuned kernels have.
bool is_fx16_or_sa8(const Format& format) {
  return format.type == RVDLA_TYPE_FX16 || format.is_sa8();
}

class Lowering {
 public:
  Lowering(const Graph& graph, const Node& node)
      : graph_(graph),
        node_(node),
        format_(graph.format_of(node.output)),
        output_(whole_view(graph, node.output)),
        range_(format_.bytes() <= 2 ? in_format(node.range, format_) : rvdla_range{}) {}

  std::vector<KernelCall> run() {
    const std::optional<Call> in_f32 = call_in_f32(node_);
    if (format_.is_f32() && in_f32 && !is_conversion(node_)) {
      (*this)(*in_f32);
    } else {
      std::visit(*this, node_.operation);
    }
    // No f32 kernel has a range of its own.
    if (format_.is_f32() && !node_.range.is_open()) {
      const rvdla_function_config clamp{RVDLA_FUNCTION_CLAMP, node_.range.min, node_.range.max};
      calls_.push_back({RVDLA_KERNEL_FUNCTION, {output_, output_}, clamp});
    }
    return std::move(calls_);
  }

  void operator()(const Convolution& conv) {
    const View weights = input(Convolution::kWeights);
    const View bias = input(Convolution::kBias);
    const rvdla_window_config config{conv.window, range_};
    if (format_.is_f32())
      return for_each_image(RVDLA_KERNEL_CONV2D_F32, {weights, keeping(bias, {0})}, conv.window);
    if (format_.type == RVDLA_TYPE_SA16) {
      return for_each_image(RVDLA_KERNEL_CONV2D_SA16, {weights, bias, input(Convolution::kScales)},
                            config);
    }
    std::vector<View> constants{weights, keeping(bias, {0})};
    if (format_.is_sa8()) constants.push_back(keeping(input(Convolution::kScales), {0, 3}));
    for_each_image(convolution_kernel(conv), constants, config);
  }

  void operator()(const Pooling& pool) {
    const bool is_max = pool.kind == RVDLA_POOL_MAX;
    if (format_.is_f32()) {
      return for_each_image(is_max ? RVDLA_KERNEL_MAXPOOL_F32 : RVDLA_KERNEL_AVEPOOL_F32, {},
                            pool.window);
    }
    for_each_image(is_max ? RVDLA_KERNEL_MAXPOOL : RVDLA_KERNEL_AVEPOOL, {},
                   rvdla_window_config{pool.window, range_});
    if (format_.type != RVDLA_TYPE_SA16) return;
    for (KernelCall& call : calls_) {
      for (View& operand : call.operands) operand = as_fx16(operand);
    }
  }

  void operator()(const Lrn& lrn) {
    const rvdla_window window = window_of(lrn, graph_.input_of(node_).shape);
    if (!format_.is_f32()) {
      return for_each_image(RVDLA_KERNEL_LRN, {keeping(input(1), {0})},
                            rvdla_lrn_config{lrn.fixed, window, range_, {}});
    }
    const std::uint32_t span = lrn.within_channel ? 1 : lrn.size;
    const double terms = span * window.kernel_height * window.kernel_width;
    for_each_image(
        RVDLA_KERNEL_LRN_F32, {},
        rvdla_lrn_f32_config{window, span, static_cast<float>(lrn.k),
                             static_cast<float>(lrn.alpha / terms), static_cast<float>(lrn.beta)});
  }

  void operator()(const Elementwise& elementwise) { (*this)(Call{elementwise.kernel, range_}); }

  void operator()(const Transform& transform) {
    switch (transform.kernel) {
      case RVDLA_KERNEL_CONVERT: return convert(0, output_);
      case RVDLA_KERNEL_LEAKY_RELU:
      case RVDLA_KERNEL_SOFTMAX:
        return (*this)(Call{transform.kernel, rvdla_gain_config{transform.gain}});
      default: return (*this)(Call{transform.kernel});
    }
  }

  void operator()(const Call& call) {
    const std::vector<TensorId> outputs = node_.outputs();
    std::vector<View> operands;
    operands.reserve(node_.inputs.size() + outputs.size());
    for (const TensorId id : node_.inputs) operands.push_back(whole_view(graph_, id));
    for (const TensorId id : outputs) operands.push_back(whole_view(graph_, id));
    calls_.push_back({call.kernel, std::move(operands), call.config, outputs.size()});
  }

  void operator()(const Permute& permute) {
    const auto& order = permute.order;
    if (is_fx16_or_sa8(format_)) {
      return (*this)(Call{RVDLA_KERNEL_PERMUTE,
                          rvdla_permute_config{{order[0], order[1], order[2], order[3]}}});
    }
    StridedCopy copy;
    const Shape& from = graph_.input_of(node_).shape;
    for (const std::uint8_t axis : order)
      copy.axes.push_back({from[axis], static_cast<std::int64_t>(from.stride(axis))});
    (*this)(copy);
  }

  void operator()(const StridedCopy& copy) {
    std::vector<CopyAxis> axes(copy.axes.size());
    std::int64_t dense_stride = 1;
    for (std::size_t i = axes.size(); i-- > 0;) {
      axes[i] = {copy.axes[i].size, copy.axes[i].stride, dense_stride};
      dense_stride *= axes[i].size;
    }
    View from = input(0);
    from.record.offset = copy.offset * format_.bytes();
    append_copy(from, output_, axes, calls_);
  }

  void operator()(const Pad& pad) {
    View inside = output_;
    for (std::size_t dimension = 0; dimension < pad.before.size(); ++dimension) {
      const std::uint32_t size = graph_.input_of(node_).shape[dimension];
      const std::uint32_t end = pad.before[dimension] + size;
      convert(1, slice(inside, dimension, 0, pad.before[dimension]));
      convert(1, slice(inside, dimension, end, inside.record.shape[dimension] - end));
      inside = slice(inside, dimension, pad.before[dimension], size);
    }
    convert(0, inside);
  }

  void operator()(const Concatenate& concatenate) {
    std::uint32_t first = 0;
    for (std::size_t i = 0; i < node_.inputs.size(); ++i) {
      const std::uint32_t size = graph_.input_of(node_, i).shape[concatenate.dimension];
      convert(i, slice(output_, concatenate.dimension, first, size));
      first += size;
    }
  }

  void operator()(const Reshape& /*reshape*/) {}
  void operator()(const Mean& /*mean*/) {
    throw std::logic_error("a mean has no kernel; lower-means must run first");
  }

 private:
  View input(std::size_t index) const { return whole_view(graph_, node_.inputs[index]); }

  std::uint32_t convolution_kernel(const Convolution& conv) const {
    if (conv.groups == 1) return RVDLA_KERNEL_CONV2D;
    // With several outputs for each input, the grouped kernel's blocks are faster.
    const bool depthwise = conv.groups == graph_.input_of(node_).shape[kChannels] &&
                           output_.record.shape[kChannels] / conv.groups < 4;
    return depthwise ? RVDLA_KERNEL_DEPTHWISE_CONV2D : RVDLA_KERNEL_GROUP_CONV2D;
  }

  // Broadcasts an input into a part of the output.
  void convert(std::size_t index, const View& to) {
    if (std::count(std::begin(to.record.shape), std::end(to.record.shape), 0) != 0) return;
    const View from = input(index);
    const Format& format = graph_.format_of(from.tensor);
    if (is_fx16_or_sa8(format) && is_fx16_or_sa8(format_)) {
      calls_.push_back({RVDLA_KERNEL_CONVERT, {from, to}, range_});
    } else if (format != format_) {
      calls_.push_back(
          {RVDLA_KERNEL_CAST, {from, to}, rvdla_cast_config{graph_.ties == Ties::ToEven}});
    } else {
      std::vector<CopyAxis> axes(RVDLA_TENSOR_MAX_RANK);
      for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i] = {to.record.shape[i], from.record.shape[i] == 1 ? 0 : from.record.mem_stride[i],
                   to.record.mem_stride[i]};
      }
      append_copy(from, to, axes, calls_);
    }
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
  const Format format_;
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
  return Lowering(graph, node).run();
}

}  // namespace rvdla::compiler
