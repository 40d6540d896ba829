#include "compiler/passes/running_formats.hpp"

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/tables.hpp"

namespace rvdla::compiler {
namespace {

// Its kernel converts each input on the way.
bool takes_any_format(const Node& node) {
  return is_conversion(node) || node.as<Concatenate>() != nullptr;
}

bool is_average(const Node& node) { return node.as<Pooling>() != nullptr && !only_selects(node); }

bool is_fx16_or_sa8(const Format& format) {
  return format.type == RVDLA_TYPE_FX16 || format.is_sa8();
}

// Only an even number of integers can have a mean that lies halfway between two.
bool may_average_an_even_count(const rvdla_window& w) {
  const bool is_padded = w.pad_top + w.pad_left + w.pad_bottom + w.pad_right != 0;
  return is_padded || w.kernel_height * w.kernel_width % 2 == 0;
}

bool covers(const Format& format, float value) {
  const double element = value / format.step() + format.zero_point;
  return element >= format.min() && element <= format.max();
}

}  // namespace

Format widened(const Format& format) {
  const double steps = static_cast<double>(format.max()) - format.min();
  return Format::fx16(fractional_bits_for(format.step() * steps, 16));
}

FormatRules::FormatRules(const Compilation& compilation)
    : compilation_(compilation), graph_(compilation.graph), open_type_(open_type(compilation)) {
  for (const Tensor& tensor : graph_.tensors) stated_.push_back(tensor.format.has_value());
}

Format FormatRules::for_source(TensorId id) const {
  const bool is_wide = !compilation_.wide.empty() && compilation_.wide[id];
  if (open_type_ == RVDLA_TYPE_F32 || is_wide) return Format::f32();
  return measured_format(compilation_, id, open_type_);
}

bool FormatRules::is_wide(const Node& node) const {
  const std::vector<bool>& wide = compilation_.wide;
  const auto is_marked = [&wide](TensorId id) { return id < wide.size() && wide[id]; };
  return is_marked(node.output) || std::any_of(node.inputs.begin(), node.inputs.end(), is_marked);
}

RunningFormats FormatRules::choose(const Node& node) const {
  if (has_given_formats(node)) return as_given(node);
  const std::optional<Format>& first = graph_.input_of(node).format;
  if ((only_selects(node) || gives_indices(node)) && first && runs_in(node, first->type))
    return as_they_come(node);
  if (can_run_as_stated(node)) {
    RunningFormats running = in_type(node, graph_.format_of(node.output).type);
    if (has_kernel_for(node, running)) return running;
  }
  if (can_run_in_open_type(node)) {
    RunningFormats running = in_type(node, open_type_);
    if (has_kernel_for(node, running)) return running;
  }
  return in_type(node, RVDLA_TYPE_F32);
}

RunningFormats FormatRules::as_given(const Node& node) const {
  const auto given = [this](TensorId id) {
    return stated_[id] ? graph_.format_of(id) : Format::f32();
  };
  RunningFormats running{{}, given(node.output)};
  for (const TensorId id : node.inputs) {
    running.inputs.emplace_back();
    if (!graph_.tensors[id].is_constant()) running.inputs.back() = given(id);
  }
  return running;
}

RunningFormats FormatRules::as_they_come(const Node& node) const {
  const Format& format = graph_.format_of(node.inputs[0]);
  RunningFormats running{{}, gives_indices(node) ? Format::int32() : format};
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    running.inputs.emplace_back();
    if (graph_.input_of(node, i).is_constant()) continue;
    running.inputs.back() = takes_indices(node, i) ? Format::int32() : format;
  }
  return running;
}

RunningFormats FormatRules::in_type(const Node& node, std::uint32_t type) const {
  RunningFormats running;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    std::optional<Format>& format = running.inputs.emplace_back();
    const Tensor& input = graph_.input_of(node, i);
    if (input.is_constant()) continue;
    if (takes_indices(node, i)) {
      format = Format::int32();
    } else {
      format = takes_any_format(node) ? input.format : converted(node.inputs[i], type);
    }
  }
  running.output = for_output(node, running, type);
  if (keeps_format(node) && running.inputs[0]) running.inputs[0] = running.output;
  return running;
}

Format FormatRules::converted(TensorId id, std::uint32_t type) const {
  const Format& format = graph_.format_of(id);
  if (format.type == type) return format;
  if (type == RVDLA_TYPE_F32) return Format::f32();
  if (type == RVDLA_TYPE_FX16 && format.has_scale()) return widened(format);
  return measured_format(compilation_, id, type);
}

Format FormatRules::for_output(const Node& node, const RunningFormats& running,
                               std::uint32_t type) const {
  if (gives_indices(node)) return Format::int32();
  if (type == RVDLA_TYPE_F32) return Format::f32();
  const std::optional<Format>& first = running.inputs[0];
  if (is_average(node)) return first.value();
  const std::optional<Format>& stated = graph_.tensors[node.output].format;
  if (stated && stated->type == type) return *stated;
  if (keeps_format(node) && first) {
    const bool pads_too_far = node.as<Pad>() != nullptr && !compilation_.ranges.empty() &&
                              !covers(*first, graph_.input_of(node, 1).real.at(0));
    if (!pads_too_far) return *first;
  }
  if (const std::optional<Format> fixed = fixed_format(node, type)) return *fixed;
  return measured_format(compilation_, node.output, type);
}

bool FormatRules::inputs_are(const Node& node, std::uint32_t type) const {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Tensor& input = graph_.input_of(node, i);
    if (input.is_constant() || takes_indices(node, i)) continue;
    if (input.format.value().type != type) return false;
  }
  return true;
}

bool FormatRules::can_run_as_stated(const Node& node) const {
  if (!stated_[node.output]) return false;
  if (takes_any_format(node)) return true;
  const std::uint32_t type = graph_.format_of(node.output).type;
  if (!runs_in(node, type) || !inputs_are(node, type)) return false;
  if (gives_the_models_results(node)) return true;
  if (compilation_.target.newest_loadable > 1) return false;
  compilation_.warn(fmt::format(
      "{}: it is rounded otherwise than in the model, since the firmware has no f32", node.place));
  return true;
}

bool FormatRules::can_run_in_open_type(const Node& node) const {
  if (open_type_ == RVDLA_TYPE_F32 || is_wide(node)) return false;
  if (!runs_in(node, open_type_)) return false;
  // Integers stay exact.
  const auto is_integer = [this](TensorId id) {
    return graph_.tensors[id].format == Format::int32();
  };
  if (is_integer(node.output)) return false;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_bias = node.as<Convolution>() != nullptr && i >= Convolution::kBias;
    if (is_integer(node.inputs[i]) && !takes_indices(node, i) && !is_bias) return false;
  }
  const bool is_calibrated = !compilation_.ranges.empty();
  return is_calibrated || (!stated_[node.output] && inputs_are(node, open_type_));
}

// Whether the integer kernel does what the model says, given that its operands are as stated.
bool FormatRules::gives_the_models_results(const Node& node) const {
  const Format& output = graph_.format_of(node.output);
  if (!output.has_scale() || only_selects(node) || node.as<Pad>() != nullptr) return true;
  if (is_average(node)) {
    // TensorFlow Lite's averages are of the stored integers, and round as the kernel does.
    if (graph_.ties == Ties::AwayFromZero) return true;
    return graph_.input_of(node).format == output &&
           !may_average_an_even_count(node.as<Pooling>()->window);
  }
  // A constant that the model leaves real would be rounded, unless it is one value.
  const std::size_t operands =
      node.as<Convolution>() != nullptr ? Convolution::kBias : node.inputs.size();
  const std::uint32_t weight_type =
      node.as<Convolution>() != nullptr ? RVDLA_TYPE_SA8 : output.type;
  for (std::size_t i = 0; i < operands; ++i) {
    const Tensor& input = graph_.input_of(node, i);
    if (input.real.empty()) continue;
    const bool is_held = input.format && input.format->type == weight_type;
    const bool is_one_value = input.real.size() == 1 && std::isfinite(input.real[0]);
    if (!is_held && !(is_one_value && output.is_sa8())) return false;
  }
  return true;
}

bool FormatRules::has_kernel_for(const Node& node, const RunningFormats& running) const {
  const Format& output = running.output;
  const std::optional<Format>& first = running.inputs[0];
  if (is_conversion(node) && !node.range.is_open()) {
    if (!first || !is_fx16_or_sa8(*first) || !is_fx16_or_sa8(output)) return false;
  }
  const auto* call = node.as<Call>();
  if (call != nullptr && call->kernel == RVDLA_KERNEL_FUNCTION && !output.is_sa8()) {
    return is_smooth_enough(function_of(node).value(), first.value(),
                            compilation_.ranges.at(node.inputs[0]), output);
  }
  if (node.as<Convolution>() == nullptr) return true;
  const Tensor& weights = graph_.input_of(node, Convolution::kWeights);
  if (output.type == RVDLA_TYPE_SA16) {
    return weights.is_constant() && weights.format.value().zero_point == 0 && first &&
           first->zero_point == 0 && output.zero_point == 0;
  }
  // Otherwise quantise_constants() says what is wrong.
  const bool may_fall_back = !stated_[node.output] && compilation_.target.newest_loadable > 1;
  if (output.type != RVDLA_TYPE_FX16 || !first || !weights.is_constant() || !may_fall_back)
    return true;
  return fx16_weight_format(graph_, node, *first, output).has_value();
}

}  // namespace rvdla::compiler
