// RNN, GRU and LSTM. Their weights have the direction as their first axis.

#include <fmt/format.h>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/onnx/families.hpp"
#include "compiler/importers/onnx/scales.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

enum Input : std::size_t { kX, kW, kR, kBias, kLengths, kHidden, kCell, kPeepholes, kWScale };

// All of the first direction's, and then the second's. Each takes the next alpha or beta if it has
// one.
std::vector<rvdla_function_config> activations_of(const OnnxNode& node,
                                                  const std::vector<std::string>& defaults,
                                                  std::size_t directions) {
  struct Known {
    rvdla_function_config config;
    int parameters;
  };
  static const std::map<std::string, Known> kKnown{
      {"elu", {{RVDLA_FUNCTION_ELU, 1, 1}, 1}},
      {"hardsigmoid", {{RVDLA_FUNCTION_HARD_SIGMOID, 0.2F, 0.5F}, 2}},
      {"leakyrelu", {{RVDLA_FUNCTION_LEAKY_RELU, 0.01F, 0}, 1}},
      {"relu", {{RVDLA_FUNCTION_CLAMP, 0, Range().max}, 0}},
      {"sigmoid", {{RVDLA_FUNCTION_SIGMOID, 0, 0}, 0}},
      {"softplus", {{RVDLA_FUNCTION_SOFTPLUS, 0, 0}, 0}},
      {"softsign", {{RVDLA_FUNCTION_SOFTSIGN, 0, 0}, 0}},
      {"tanh", {{RVDLA_FUNCTION_TANH, 0, 0}, 0}}};
  std::vector<std::string> names = defaults;
  if (directions == 2) names.insert(names.end(), defaults.begin(), defaults.end());
  const std::size_t needed = names.size();
  names = node.texts("activations").value_or(names);
  // An RNN's own default names two, whatever its directions.
  node.build.require(names.size() == needed || (needed == 1 && names.size() == 2),
                     "it has {} activations, and needs {}", names.size(), needed);
  std::vector<float> alphas = node.floats("activation_alpha").value_or(std::vector<float>());
  std::vector<float> betas = node.floats("activation_beta").value_or(std::vector<float>());
  const auto take = [](std::vector<float>& from, float& parameter) {
    if (from.empty()) return;
    parameter = from.front();
    from.erase(from.begin());
  };
  std::vector<rvdla_function_config> functions;
  functions.reserve(names.size());
  for (const std::string& name : names) {
    std::string lower = name;
    for (char& letter : lower) letter = static_cast<char>(std::tolower(letter & 0x7f));
    if (kKnown.count(lower) == 0) throw Unsupported("it has the activation " + printable(name));
    functions.push_back(kKnown.at(lower).config);
    if (kKnown.at(lower).parameters >= 1) take(alphas, functions.back().a);
    if (kKnown.at(lower).parameters == 2) take(betas, functions.back().b);
  }
  return functions;
}

class Layer {
 public:
  Layer(const OnnxNode& node, std::uint32_t cell, Value input_weights, Value recurrent_weights)
      : node_(node),
        build_(node.build),
        cell_(cell),
        input_weights_(std::move(input_weights)),
        recurrent_weights_(std::move(recurrent_weights)),
        direction_(node.choice("direction", {"forward", "reverse", "bidirectional"})),
        directions_(direction_ == "bidirectional" ? 2 : 1),
        batch_first_(node.flag("layout")) {
    if (node.opset < 7) node.ignore("output_sequence");  // It only says whether Y is optional.
    build_.require(recurrent_weights_.rank() == 3, "its weights need 3 dimensions");
    const std::int64_t units = recurrent_weights_.dims[2];
    build_.require(node.integer("hidden_size", units) == units,
                   "its hidden_size is not the {} of its weights", units);
  }

  Operands import() {
    const Value x = sequence_first(kX);
    std::vector<Operand> sequences;
    std::vector<Operand> hidden;
    std::vector<Operand> cells;
    for (std::int64_t direction = 0; direction < directions_; ++direction) {
      const RecurrentResult result = run(x, direction);
      sequences.emplace_back(with_axis(result.sequence, 1));
      hidden.emplace_back(with_axis(result.last.hidden.value(), 0));
      if (result.last.cell) cells.emplace_back(with_axis(*result.last.cell, 0));
    }
    const Dims state_axes = batch_first_ ? Dims{1, 0, 2} : Dims{0, 1, 2};
    Operands outputs{transposed(build_, joined(build_, sequences, 1),
                                batch_first_ ? Dims{2, 0, 1, 3} : Dims{0, 1, 2, 3})};
    outputs.push_back(transposed(build_, joined(build_, hidden, 0), state_axes));
    if (!cells.empty()) outputs.push_back(transposed(build_, joined(build_, cells, 0), state_axes));
    return outputs;
  }

 private:
  Value sequence_first(Input input) const {
    const Value value = node_.reals(input);
    build_.require(value.rank() == 3, "input {} needs 3 dimensions, and has ({})",
                   static_cast<std::size_t>(input), fmt::join(value.dims, ", "));
    return batch_first_ ? build_.transpose(value, {1, 0, 2}) : value;
  }

  Value with_axis(const Value& x, std::int64_t axis) const {
    Dims dims = x.dims;
    dims.insert(dims.begin() + axis, 1);
    return build_.reshape(x, dims);
  }

  Value part(const Value& both, std::int64_t direction) const {
    build_.require(both.rank() >= 2 && both.dims[0] == directions_,
                   "an input of shape ({}) is not for {} directions", fmt::join(both.dims, ", "),
                   directions_);
    return build_.reshape(build_.slice(both, 0, {direction, 1, 1}),
                          {both.dims.begin() + 1, both.dims.end()});
  }

  RecurrentLayer layer_for(std::int64_t direction) const {
    RecurrentLayer layer;
    layer.cell = cell_;
    layer.input_weights = part(input_weights_, direction);
    layer.recurrent_weights = part(recurrent_weights_, direction);
    layer.reversed = direction == 1 || direction_ == "reverse";
    layer.sum_limit = node_.real("clip", Range().max);
    build_.require(layer.sum_limit > 0, "its clip must be above 0");
    if (std::isinf(layer.sum_limit)) layer.sum_limit = 0;
    if (node_.has(kBias)) {
      const Value biases = part(node_.reals(kBias), direction);
      const std::int64_t rows = layer.recurrent_weights.dims[0];
      build_.require(biases.dims == Dims{2 * rows}, "it has a bias of ({}), and needs {}",
                     fmt::join(biases.dims, ", "), 2 * rows);
      layer.input_bias = build_.slice(biases, 0, {0, 1, rows});
      layer.recurrent_bias = build_.slice(biases, 0, {rows, 1, rows});
    }
    if (cell_ == RVDLA_CELL_RNN) {
      layer.candidate = activations_of(node_, {"Tanh"}, directions_)[direction];
      return layer;
    }
    std::vector<std::string> defaults{"Sigmoid", "Tanh"};
    if (cell_ == RVDLA_CELL_LSTM) defaults.emplace_back("Tanh");
    const std::vector<rvdla_function_config> functions =
        activations_of(node_, defaults, directions_);
    const std::size_t first = direction * defaults.size();
    layer.gate = functions[first];
    layer.candidate = functions[first + 1];
    if (cell_ != RVDLA_CELL_LSTM) return layer;
    layer.output = functions[first + 2];
    layer.forgets_what_enters = node_.flag("input_forget");
    if (node_.has(kPeepholes)) layer.peepholes = part(node_.reals(kPeepholes), direction);
    return layer;
  }

  RecurrentResult run(const Value& x, std::int64_t direction) const {
    const RecurrentLayer layer = layer_for(direction);
    RecurrentState first;
    if (node_.has(kHidden)) first.hidden = part(sequence_first(kHidden), direction);
    if (cell_ == RVDLA_CELL_LSTM && node_.has(kCell))
      first.cell = part(sequence_first(kCell), direction);
    const Dims whole(x.dims[1], x.dims[0]);
    const Dims lengths = node_.has(kLengths) ? node_.literal(kLengths).integers() : whole;
    build_.require(lengths.size() == whole.size(), "it has {} lengths for a batch of {}",
                   lengths.size(), whole.size());
    return lengths == whole ? recurrent(build_, layer, x, first)
                            : run_each(layer, x, first, lengths);
  }

  // Beyond its length, a sequence's outputs are zero.
  RecurrentResult run_each(const RecurrentLayer& layer, const Value& x, const RecurrentState& first,
                           const Dims& lengths) const {
    std::vector<Value> sequences;
    std::vector<Value> hidden;
    std::vector<Value> cells;
    for (const std::optional<Value>& state : {first.hidden, first.cell})
      build_.require(!state || state->dims[0] == x.dims[1], "its states are for another batch");
    for (std::int64_t i = 0; i < x.dims[1]; ++i) {
      RecurrentState own;
      if (first.hidden) own.hidden = build_.slice(*first.hidden, 0, {i, 1, 1});
      if (first.cell) own.cell = build_.slice(*first.cell, 0, {i, 1, 1});
      const Value steps = build_.slice(x, {{0, 1, lengths[i]}, {i, 1, 1}, {0, 1, x.dims[2]}});
      const RecurrentResult result = recurrent(build_, layer, steps, own);
      sequences.push_back(
          build_.pad(result.sequence, {0, 0, 0}, {x.dims[0] - lengths[i], 0, 0}, 0));
      hidden.push_back(result.last.hidden.value());
      if (result.last.cell) cells.push_back(*result.last.cell);
    }
    RecurrentResult all{build_.concatenate(sequences, 1), {}};
    all.last.hidden = build_.concatenate(hidden, 0);
    if (!cells.empty()) all.last.cell = build_.concatenate(cells, 0);
    return all;
  }

  const OnnxNode& node_;
  Builder& build_;
  std::uint32_t cell_;
  Value input_weights_;
  Value recurrent_weights_;
  std::string direction_;
  std::int64_t directions_;
  bool batch_first_;
};

Operands on_reals(const OnnxNode& node, std::uint32_t cell) {
  const Value input_weights = node.reals(kW);
  return Layer(node, cell, input_weights, node.reals(kR)).import();
}

Operands gru(const OnnxNode& node) {
  return on_reals(node,
                  node.flag("linear_before_reset") ? RVDLA_CELL_GRU : RVDLA_CELL_GRU_RESET_FIRST);
}

// Its weights are integers, [direction][input][row], with a scale for each direction or each row.
Operands dynamic_lstm(const OnnxNode& node) {
  Builder& build = node.build;
  const auto weights = [&](std::size_t position, std::size_t scale) {
    const Dims& dims = node.dims(position);
    build.require(dims.size() == 3, "its weights need 3 dimensions");
    const auto spread = [&](std::size_t parameter) {
      const bool by_row = node.dims(parameter).size() == 2;
      return reshaped(build, node.operand(parameter), {dims[0], 1, by_row ? dims[2] : 1});
    };
    const Operand reals =
        reals_from(build, node.operand(position), {spread(scale), spread(scale + 1)});
    return value_of(build, transposed(build, reals, {0, 2, 1}));
  };
  const Value input_weights = weights(kW, kWScale);
  return Layer(node, RVDLA_CELL_LSTM, input_weights, weights(kR, kWScale + 2)).import();
}

}  // namespace

OnnxFamily recurrent_layers() {
  return {"recurrent",
          {
              {"GRU", gru},
              {"LSTM", [](const OnnxNode& node) { return on_reals(node, RVDLA_CELL_LSTM); }},
              {"RNN", [](const OnnxNode& node) { return on_reals(node, RVDLA_CELL_RNN); }},
              {"com.microsoft.DynamicQuantizeLSTM", dynamic_lstm},
          }};
}

}  // namespace rvdla::compiler::from_onnx
