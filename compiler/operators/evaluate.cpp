#include "compiler/operators/evaluate.hpp"

#include <algorithm>
#include <numeric>

#include "compiler/operators/host_kernels.hpp"
#include "compiler/operators/traits.hpp"
#include "models/dla/timing/geometry.hpp"

namespace rvdla::compiler {
namespace {

// Calls visit(position, index) for each element, in order.
template <typename Visit>
void for_each_element(const Shape& shape, Visit visit) {
  std::size_t index = 0;
  Shape at;
  for (at[0] = 0; at[0] < shape[0]; ++at[0]) {
    for (at[1] = 0; at[1] < shape[1]; ++at[1]) {
      for (at[2] = 0; at[2] < shape[2]; ++at[2]) {
        for (at[3] = 0; at[3] < shape[3]; ++at[3]) visit(at, index++);
      }
    }
  }
}

// A dimension of 1 is broadcast.
std::size_t index_in(const Shape& shape, const Shape& at) {
  std::size_t index = 0;
  for (std::size_t i = 0; i < shape.size(); ++i)
    index = index * shape[i] + (shape[i] == 1 ? 0 : at[i]);
  return index;
}

class Evaluator {
 public:
  Evaluator(const Graph& graph, const Node& node, const std::vector<const Reals*>& inputs)
      : graph_(graph),
        node_(node),
        inputs_(inputs),
        x_(*inputs[0]),
        from_(graph.input_of(node).shape),
        to_(graph.tensors[node.output].shape),
        result_(to_.elements()) {}

  Reals take() { return std::move(result_); }

  void operator()(const Convolution& conv) {
    const std::size_t inputs = from_[kChannels] / conv.groups;
    const std::size_t outputs = to_[kChannels];
    const std::size_t each = outputs / conv.groups;
    // With the outputs innermost, the host's vector instructions can share each input.
    const Reals& original = *inputs_[Convolution::kWeights];
    const std::size_t terms = original.size() / outputs;
    Reals weights(original.size());
    for (std::size_t i = 0; i < original.size(); ++i)
      weights[i % terms * outputs + i / terms] = original[i];
    for_each_pixel([&](const Shape& at, float* sums) {
      std::copy_n(inputs_[Convolution::kBias]->begin(), outputs, sums);
      for_each_tap(conv.window, at, [&](std::size_t tap, const float* pixel) {
        for (std::size_t group = 0; group < conv.groups; ++group) {
          for (std::size_t i = 0; i < inputs; ++i) {
            const float value = pixel[group * inputs + i];
            const float* row = &weights[(tap * inputs + i) * outputs];
            for (std::size_t o = group * each; o < (group + 1) * each; ++o)
              sums[o] += value * row[o];
          }
        }
      });
    });
  }

  void operator()(const Pooling& pool) {
    const bool average = pool.kind == RVDLA_POOL_AVERAGE;
    for_each_pixel([&](const Shape& at, float* totals) {
      float count = 0;
      for_each_tap(pool.window, at, [&](std::size_t /*tap*/, const float* pixel) {
        count += 1;
        for (std::size_t c = 0; c < to_[kChannels]; ++c) {
          if (average) {
            totals[c] += pixel[c];
          } else if (count == 1 || pixel[c] > totals[c]) {
            totals[c] = pixel[c];
          }
        }
      });
      for (std::size_t c = 0; average && c < to_[kChannels]; ++c) totals[c] /= count;
    });
  }

  void operator()(const Mean& mean) {
    const auto count = static_cast<float>(mean.sums ? 1 : from_[kHeight] * from_[kWidth]);
    for_each_element(from_, [&](const Shape& at, std::size_t i) {
      result_[index_in(to_, at)] += x_[i] / count;
    });
  }

  void operator()(const Lrn& lrn) {
    const std::int64_t span = lrn.within_channel ? 1 : lrn.size;
    const double count = lrn.within_channel ? lrn.size * lrn.size : lrn.size;
    const rvdla_window window = window_of(lrn, from_);
    for_each_element(to_, [&](const Shape& at, std::size_t i) {
      const std::int64_t first = std::max<std::int64_t>(at[kChannels] - (span - 1) / 2, 0);
      const std::int64_t end = std::min<std::int64_t>(at[kChannels] + span / 2 + 1, to_[kChannels]);
      double sum = 0;
      for_each_tap(window, at, [&](std::size_t /*tap*/, const float* pixel) {
        sum = std::inner_product(pixel + first, pixel + end, pixel + first, sum);
      });
      result_[i] = static_cast<float>(x_[i] * std::pow(lrn.k + lrn.alpha / count * sum, -lrn.beta));
    });
  }

  void operator()(const Elementwise& elementwise) {
    switch (elementwise.kernel) {
      case RVDLA_KERNEL_ELTWISE_ADD: return with_second(std::plus<>());
      case RVDLA_KERNEL_ELTWISE_SUB: return with_second(std::minus<>());
      case RVDLA_KERNEL_ELTWISE_MUL: return with_second(std::multiplies<>());
      default: return by_kernel();
    }
  }

  void operator()(const Transform& /*transform*/) {
    if (is_conversion(node_)) {
      result_ = x_;
    } else {
      by_kernel();
    }
  }

  void operator()(const Call& /*call*/) { by_kernel(); }

  void operator()(const StridedCopy& copy) {
    std::vector<std::int64_t> position(copy.axes.size());
    std::int64_t source = copy.offset;
    for (float& value : result_) {
      value = x_[source];
      for (std::size_t i = position.size(); i-- > 0;) {
        source += copy.axes[i].stride;
        if (++position[i] < copy.axes[i].size) break;
        source -= copy.axes[i].size * copy.axes[i].stride;
        position[i] = 0;
      }
    }
  }

  void operator()(const Permute& permute) {
    for_each_element(to_, [&](const Shape& at, std::size_t i) {
      Shape source;
      for (std::size_t d = 0; d < source.size(); ++d) source[permute.order[d]] = at[d];
      result_[i] = x_[index_in(from_, source)];
    });
  }

  void operator()(const Reshape& /*reshape*/) { result_ = x_; }

  void operator()(const Pad& pad) {
    std::fill(result_.begin(), result_.end(), inputs_[1]->front());
    place(0, pad.before);
  }

  void operator()(const Concatenate& concatenate) {
    Shape corner{0, 0, 0, 0};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      place(i, corner);
      corner[concatenate.dimension] += graph_.input_of(node_, i).shape[concatenate.dimension];
    }
  }

 private:
  void by_kernel() {
    Node as_call = node_;
    as_call.operation = call_in_f32(node_).value();
    result_ = std::move(evaluate_call(graph_, as_call, inputs_).front());
  }

  template <typename Visit>
  void for_each_pixel(Visit visit) {
    for_each_element(
        {to_[kBatch], to_[kHeight], to_[kWidth], 1},
        [&](const Shape& at, std::size_t i) { visit(at, &result_[i * to_[kChannels]]); });
  }

  template <typename Visit>
  void for_each_tap(const rvdla_window& window, const Shape& at, Visit visit) const {
    const dla::Axis y = dla::vertical(window);
    const dla::Axis x = dla::horizontal(window);
    for (std::int64_t ky = 0; ky < y.kernel; ++ky) {
      for (std::int64_t kx = 0; kx < x.kernel; ++kx) {
        const std::int64_t row = y.position(at[kHeight], ky);
        const std::int64_t column = x.position(at[kWidth], kx);
        if (!y.holds(row) || !x.holds(column)) continue;
        visit(ky * x.kernel + kx,
              &x_[((at[kBatch] * y.input + row) * x.input + column) * from_[kChannels]]);
      }
    }
  }

  template <typename Function>
  void with_second(Function function) {
    const Shape& second = graph_.input_of(node_, 1).shape;
    for_each_element(to_, [&](const Shape& at, std::size_t i) {
      result_[i] = function(x_[index_in(from_, at)], (*inputs_[1])[index_in(second, at)]);
    });
  }

  void place(std::size_t input, const Shape& corner) {
    for_each_element(graph_.input_of(node_, input).shape, [&](Shape at, std::size_t i) {
      for (std::size_t d = 0; d < at.size(); ++d) at[d] += corner[d];
      result_[index_in(to_, at)] = (*inputs_[input])[i];
    });
  }

  const Graph& graph_;
  const Node& node_;
  const std::vector<const Reals*>& inputs_;
  const Reals& x_;
  const Shape from_;
  const Shape to_;
  Reals result_;
};

}  // namespace

std::vector<Reals> evaluate_all(const Graph& graph, const Node& node,
                                const std::vector<const Reals*>& inputs) {
  if (!node.other_outputs.empty()) return evaluate_call(graph, node, inputs);
  std::vector<Reals> results;
  results.push_back(evaluate(graph, node, inputs));
  return results;
}

Reals evaluate(const Graph& graph, const Node& node, const std::vector<const Reals*>& inputs) {
  Evaluator evaluator(graph, node, inputs);
  std::visit(evaluator, node.operation);
  Reals result = evaluator.take();
  for (float& value : result) value = std::clamp(value, node.range.min, node.range.max);
  return result;
}

bool fold_if_constant(Graph& graph, const Node& node) {
  std::vector<const Reals*> inputs;
  for (const TensorId id : node.inputs) {
    if (graph.tensors[id].real.empty()) return false;
    inputs.push_back(&graph.tensors[id].real);
  }
  const Tensor& source = graph.input_of(node);
  const std::vector<TensorId> outputs = node.outputs();
  std::vector<Reals> results = evaluate_all(graph, node, inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Tensor& result = graph.tensors[outputs[i]];
    result.real = std::move(results[i]);
    result.origin = source.origin;
    if (!result.format && only_selects(node)) result.format = source.format;
    const bool is_rounded = only_selects(node) && result.format == source.format;
    if (result.format && !is_rounded) round_to(*result.format, graph.ties, result.real);
  }
  return true;
}

Evaluation::Evaluation(const Graph& graph, Adjust adjust, Substitute substitute)
    : graph_(graph), adjust_(std::move(adjust)), substitute_(std::move(substitute)) {
  for (const State& state : graph.states) states_.push_back(state.initial);
}

std::vector<Reals> Evaluation::step(const Reals& inputs) {
  std::vector<Reals> values(graph_.tensors.size());
  const auto define = [&](TensorId id, Reals given) {
    if (adjust_) adjust_(id, given);
    values[id] = std::move(given);
  };
  const auto values_of = [&](TensorId id) {
    return graph_.tensors[id].is_constant() ? &graph_.tensors[id].real : &values[id];
  };

  auto next = inputs.begin();
  for (const Port& port : graph_.inputs()) {
    const auto count = static_cast<std::ptrdiff_t>(graph_.tensors[port.tensor].shape.elements());
    define(port.tensor, {next, next + count});
    next += count;
  }
  for (std::size_t i = 0; i < states_.size(); ++i) define(graph_.states[i].current, states_[i]);

  for (const Node& node : graph_.nodes) {
    std::vector<const Reals*> operands;
    operands.reserve(node.inputs.size());
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const Reals* other = substitute_ ? substitute_(node, i) : nullptr;
      operands.push_back(other != nullptr ? other : values_of(node.inputs[i]));
    }
    std::vector<Reals> results = evaluate_all(graph_, node, operands);
    const std::vector<TensorId> outputs = node.outputs();
    for (std::size_t i = 0; i < outputs.size(); ++i) define(outputs[i], std::move(results[i]));
  }
  for (std::size_t i = 0; i < states_.size(); ++i) states_[i] = *values_of(graph_.states[i].next);
  return values;
}

Evaluation::Adjust stated_roundings(const Graph& graph) {
  return [&graph](TensorId id, Reals& values) {
    const std::optional<Format>& format = graph.tensors[id].format;
    if (format) round_to(*format, graph.ties, values);
  };
}

std::vector<Reals> evaluate(const Graph& graph, const Reals& inputs) {
  return Evaluation(graph).step(inputs);
}

}  // namespace rvdla::compiler
