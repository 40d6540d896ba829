// Nodes in the accelerator's terms.

#include "compiler/dla/plan.hpp"
#include "compiler/dla/sizing.hpp"

namespace rvdla::compiler {
namespace {

class ProblemBuilder {
 public:
  using Result = std::variant<Problem, std::string>;

  ProblemBuilder(const Graph& graph, const Node& node, const Folding& folding,
                 const rvdla_dla_build& build)
      : graph_(graph),
        node_(node),
        folding_(folding),
        build_(build),
        from_(graph.input_of(node).shape),
        in_(graph.format_of(node.inputs[0])),
        out_(graph.format_of(node.output)) {}

  Result operator()(const Convolution& conv) const {
    const Tensor& weights = graph_.input_of(node_, Convolution::kWeights);
    Problem problem = over(conv.window, conv.groups);
    problem.inputs = from_[kChannels] / conv.groups;
    problem.outputs = weights.shape[0] / conv.groups;
    auto command = prototype<rvdla_dla_convolve>(RVDLA_DLA_OP_CONVOLVE);
    command.workers = fold(folding_.workers, problem.inputs, build_.workers, "workers");
    command.convolvers =
        fold(folding_.convolvers, problem.outputs, build_.convolvers, "convolvers");
    command.multipliers = fold(folding_.multipliers, problem.y.kernel * problem.x.kernel,
                               build_.multipliers, "multipliers");
    command.weight_zero_point = static_cast<std::int16_t>(weights.format.value().zero_point);

    const std::uint32_t lanes = std::min(build_.workers, build_.convolvers);
    if (folding_.depthwise) {
      command.flags = RVDLA_DLA_FLAG_DEPTHWISE;
    } else if (problem.inputs == 1 && problem.outputs == 1 && lanes > 1 &&
               !folding_.workers.value && !folding_.convolvers.value) {
      command.flags = RVDLA_DLA_FLAG_DEPTHWISE;
      command.workers = command.convolvers = lanes;
    } else if (!folding_.multipliers.value) {
      problem.packing = build_.multipliers;
    }
    if (!in_.is_sa8())
      command.shift =
          in_.fractional_bits + weights.format.value().fractional_bits - out_.fractional_bits;
    command.input_zero_point = static_cast<std::int16_t>(in_.zero_point);
    command.output_zero_point = static_cast<std::int16_t>(out_.zero_point);
    problem.prototype = command;
    return problem;
  }

  Result operator()(const Pooling& pool) const {
    if (pool.window.dilation_y != 1 || pool.window.dilation_x != 1) return "its window is dilated";
    auto command = prototype<rvdla_dla_pool>(RVDLA_DLA_OP_POOL);
    command.kind = pool.kind;
    return by_channel(command, pool.window, from_[kChannels], folding_.lanes);
  }

  Result operator()(const Lrn& lrn) const {
    auto command = prototype<rvdla_dla_normalise>(RVDLA_DLA_OP_NORMALISE);
    command.lrn = lrn.fixed;
    return by_channel(command, window_of(lrn, from_), from_[kChannels], folding_.lanes);
  }

  Result operator()(const Elementwise& elementwise) const {
    if (elementwise.kernel != RVDLA_KERNEL_ELTWISE_ADD) return no_unit();
    if (from_ != graph_.input_of(node_, 1).shape) return "an operand is broadcast";
    const Format& second = graph_.format_of(node_.inputs[1]);
    auto command = prototype<rvdla_dla_add>(RVDLA_DLA_OP_ADD);
    if (in_.is_sa8()) {
      const double common = 2 * std::max(in_.step(), second.step());
      command.first_scale = scale_of(in_.step() / common);
      command.second_scale = scale_of(second.step() / common);
      command.output_scale = scale_of(common / out_.step() / (1 << RVDLA_HEADROOM_SA8));
    } else {
      const int common = std::min(in_.fractional_bits, second.fractional_bits);
      command.first_scale = power_of_two(common - in_.fractional_bits);
      command.second_scale = power_of_two(common - second.fractional_bits);
      command.output_scale =
          power_of_two(out_.fractional_bits - common - static_cast<int>(RVDLA_HEADROOM_FX16));
    }
    command.first_zero_point = static_cast<std::int16_t>(in_.zero_point);
    command.second_zero_point = static_cast<std::int16_t>(second.zero_point);
    command.output_zero_point = static_cast<std::int16_t>(out_.zero_point);
    return by_channel(command, dla::window_of({}, {}), from_.stride(kBatch), folding_.lanes);
  }

  // A clamp is pooling over one pixel.
  Result operator()(const Transform& transform) const {
    if (transform.kernel != RVDLA_KERNEL_CONVERT || in_ != out_) return no_unit();
    return by_channel(prototype<rvdla_dla_pool>(RVDLA_DLA_OP_POOL), dla::window_of({}, {}),
                      from_.stride(kBatch), {});
  }

  template <typename Other>
  Result operator()(const Other& /*other*/) const {
    return no_unit();
  }

 private:
  std::string no_unit() const { return "the accelerator has no " + name_of(node_.operation); }

  std::uint16_t fold(const Factor& factor, std::uint64_t size, std::uint32_t built,
                     std::string_view setting) const {
    if (!factor.value) return smallest_factor(size, built);
    if (*factor.value > built) {
      throw InputError("{}: {} is {}, but must be from 1 to {}, the platform's accelerator.{}",
                       node_.place, factor.field, *factor.value, built, setting);
    }
    return *factor.value;
  }

  template <typename Record>
  Record prototype(std::uint8_t opcode) const {
    const rvdla_range range = in_format(node_.range, out_);
    Record command{};
    command.opcode = opcode;
    command.element_type = in_.type;
    command.output_min = range.min;
    command.output_max = range.max;
    return command;
  }

  static Problem over(const rvdla_window& window, std::uint32_t groups) {
    return {{}, dla::vertical(window), dla::horizontal(window), groups};
  }

  template <typename Record>
  Problem by_channel(Record command, const rvdla_window& window, std::uint32_t channels,
                     const Factor& lanes) const {
    command.lanes = fold(lanes, channels, build_.pool_lanes, "pool_lanes");
    Problem problem = over(window, channels);
    problem.prototype = command;
    return problem;
  }

  const Graph& graph_;
  const Node& node_;
  const Folding& folding_;
  const rvdla_dla_build& build_;
  const Shape& from_;
  const Format& in_;
  const Format& out_;
};

}  // namespace

std::variant<Problem, std::string> problem_with(const Graph& graph, const Node& node,
                                                const Folding& folding,
                                                const rvdla_dla_build& build) {
  return std::visit(ProblemBuilder(graph, node, folding, build), node.operation);
}

bool has_weight_zero_point(const Graph& graph, const Node& node) {
  return node.as<Convolution>() != nullptr &&
         graph.format_of(node.inputs[Convolution::kWeights]).zero_point != 0;
}

std::variant<Problem, std::string> problem_of(const Graph& graph, const Node& node,
                                              const rvdla_dla_build& build) {
  auto problem = problem_with(graph, node, folding_in(node.annotation), build);
  const bool convolves = node.as<Convolution>() != nullptr;
  if (convolves && !graph.input_of(node, Convolution::kWeights).is_constant())
    return "its weights are computed";
  return problem;
}

}  // namespace rvdla::compiler
