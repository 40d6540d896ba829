// Gives each tensor that the network computes a format, and converts between those of neighbours.

#include <fmt/format.h>

#include <map>
#include <utility>

#include "compiler/passes/choosing.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/running_formats.hpp"
#include "compiler/passes/tables.hpp"

namespace rvdla::compiler {
namespace {

// With nothing left open, a precision could only be ignored.
void check_precision(const Compilation& compilation) {
  const Graph& graph = compilation.graph;
  if (!compilation.element_type || leaves_formats_open(graph)) return;
  const std::uint32_t stated = graph.format_of(graph.input.tensor).type;
  if (stated != compilation.element_type) {
    throw InputError("the network is already quantised as {}; leave out --precision",
                     type_name(stated));
  }
}

class Chooser {
 public:
  explicit Chooser(Compilation& compilation)
      : compilation_(compilation), graph_(compilation.graph), rules_(compilation) {}

  void run() {
    for (const TensorId id : graph_.sources()) {
      if (!graph_.tensors[id].format) graph_.tensors[id].format = rules_.for_source(id);
    }
    for (Node& node : std::exchange(graph_.nodes, {})) add(std::move(node));
    if (wide_layers_.empty()) return;
    compilation_.warn(
        fmt::format("{} cannot hold the values of these layers, which stay in f32: {}",
                    type_name(compilation_.element_type.value_or(RVDLA_TYPE_FX16)),
                    fmt::join(wide_layers_, ", ")));
  }

 private:
  // Firmware of version 1 has no kernels for these roundings of TensorFlow Lite's, but can come
  // close.
  void spare_old_firmware(Node& node) {
    const auto* call = node.as<Call>();
    if (call == nullptr || compilation_.target.newest_loadable > 1) return;
    switch (call->kernel) {
      case RVDLA_KERNEL_ROUND_SYMMETRIC:
      case RVDLA_KERNEL_ROUND_ASYMMETRIC: node.operation = Reshape{}; break;
      case RVDLA_KERNEL_UNIT_ROWS: node.operation = Transform{RVDLA_KERNEL_L2_NORMALIZE}; break;
      case RVDLA_KERNEL_TABLE: {
        if (!call->older) return;
        const OlderForm older = *call->older;
        node.operation = older.transform;
        node.range = older.range;
        node.inputs.pop_back();
        break;
      }
      case RVDLA_KERNEL_RESCALED:
        if (std::get<rvdla_rescaled_config>(call->config).operation != RVDLA_RESCALED_PRELU) return;
        node.operation = Transform{RVDLA_KERNEL_PRELU};
        break;
      default: return;
    }
    compilation_.warn(
        node.place +
        ": it is rounded otherwise than in the model, since the firmware runs only version 1");
  }

  void add(Node node) {
    spare_old_firmware(node);
    RunningFormats running = rules_.choose(node);
    if (running.output.is_f32() && rules_.is_wide(node) && node.as<Reshape>() == nullptr)
      wide_layers_.push_back(node.name);
    if (node.as<Lrn>() != nullptr && running.output.is_sa8())
      running = {{widened(running.inputs[0].value())},
                 widened(settled(node.output, running.output))};
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      if (running.inputs[i]) convert_input(node, i, *running.inputs[i]);
      if (must_round_first(node, i, running.output)) convert_input(node, i, running.output);
    }
    for (const TensorId id : node.other_outputs) settled(id, Format::f32());

    const TensorId output = node.output;
    if (settled(output, running.output) != running.output)
      node.output = graph_.add_tensor(graph_.tensors[output].shape, running.output);
    if (averages_unsigned(node)) {
      add_unsigned_average(node);
    } else {
      graph_.nodes.push_back(node);
    }
    if (node.output != output) add_beside(node, "rescale", Transform{}, node.output, output);
  }

  // The tensor's format, which becomes this one if it has none.
  Format settled(TensorId id, const Format& otherwise) {
    std::optional<Format>& format = graph_.tensors[id].format;
    if (!format) format = otherwise;
    return *format;
  }

  // A concatenation's own conversions are those of the kernel.
  bool must_round_first(const Node& node, std::size_t input, const Format& output) const {
    const Tensor& part = graph_.input_of(node, input);
    return node.as<Concatenate>() != nullptr && !part.is_constant() &&
           converts_by_table(compilation_, part.format.value(), output);
  }

  // Readers that want the same format share one conversion.
  void convert_input(Node& node, std::size_t input, const Format& format) {
    const TensorId from = node.inputs[input];
    if (graph_.format_of(from) == format) return;
    std::vector<TensorId>& made = conversions_[from];
    const auto same = std::find_if(made.begin(), made.end(),
                                   [&](TensorId id) { return graph_.format_of(id) == format; });
    if (same != made.end()) {
      node.inputs[input] = *same;
      return;
    }
    const bool widens = format.bytes() > graph_.format_of(from).bytes();
    const std::string suffix = widens ? "widen" : "convert";
    node.inputs[input] = add_step(node, input == 0 ? suffix : suffix + std::to_string(input),
                                  Transform{}, from, format);
    made.push_back(node.inputs[input]);
  }

  bool averages_unsigned(const Node& node) const {
    const auto* pool = node.as<Pooling>();
    return pool != nullptr && pool->kind == RVDLA_POOL_AVERAGE && pool->ties_up &&
           graph_.ties == Ties::AwayFromZero && graph_.format_of(node.output).is_sa8();
  }

  // Halves go away from zero, which is upwards once the elements are the model's own 0 to 255.
  // Those need fx16. A reshape gives the same bytes another format.
  void add_unsigned_average(Node node) {
    const Format as_unsigned = Format::sa8(1, INT8_MIN);
    const Format whole_numbers = Format::fx16(0);
    const TensorId output = node.output;
    const rvdla_range range = in_format(node.range, graph_.format_of(output));
    node.range = {static_cast<float>(range.min - INT8_MIN),
                  static_cast<float>(range.max - INT8_MIN)};
    const TensorId bytes = add_step(node, "unsigned", Reshape{}, node.inputs[0], as_unsigned);
    node.inputs[0] = add_step(node, "widen", Transform{}, bytes, whole_numbers);
    node.output = graph_.add_tensor(graph_.tensors[output].shape, whole_numbers);
    graph_.nodes.push_back(node);
    const TensorId narrow = add_step(node, "narrow", Transform{}, node.output, as_unsigned);
    add_beside(node, "signed", Reshape{}, narrow, output);
  }

  TensorId add_step(const Node& beside, const std::string& suffix, Operation operation,
                    TensorId from, const Format& format) {
    const TensorId to = graph_.add_tensor(graph_.tensors[from].shape, format);
    add_beside(beside, suffix, std::move(operation), from, to);
    return to;
  }

  void add_beside(const Node& beside, const std::string& suffix, Operation operation, TensorId from,
                  TensorId to) {
    graph_.nodes.push_back({beside.name + '.' + suffix,
                            beside.place,
                            std::move(operation),
                            {from},
                            to,
                            {},
                            beside.stage});
  }

  Compilation& compilation_;
  Graph& graph_;
  const FormatRules rules_;
  std::map<TensorId, std::vector<TensorId>> conversions_;  // By the tensor that they read.
  std::vector<std::string> wide_layers_;
};

}  // namespace

void choose_formats(Compilation& compilation) {
  check_precision(compilation);
  if (open_type(compilation) == RVDLA_TYPE_SA8 && !compilation.element_type &&
      compilation.reference) {
    compilation.warn(
        "what the model leaves in floating point runs in sa8, since the firmware has no f32");
  }
  Chooser(compilation).run();
}

}  // namespace rvdla::compiler
