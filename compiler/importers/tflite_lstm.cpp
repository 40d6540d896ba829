// The LSTM of one step, and of a sequence.

#include <fmt/format.h>

#include "compiler/importers/compositions.hpp"
#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

enum Gate : std::size_t { kInputGate, kForgetGate, kCandidate, kOutputGate, kGates };

// Where the inputs are. Most are the first of one for each gate; the candidate has no peephole.
enum Position : std::size_t {
  kInputWeights = 1,
  kRecurrentWeights = 5,
  kPeepholes = 9,
  kBiases = 12,
  kProjection = 16,
  kProjectionBias = 17,
  kHidden = 18,
  kCell = 19,
  kNormWeights = 20,
};

std::size_t peephole_of(std::size_t gate) { return kPeepholes + std::min<std::size_t>(gate, 2); }

std::int32_t wrapping_sum(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(std::int64_t{a} + b);
}

// Of a clip in real terms, where 0 is none.
rvdla_range clip_of(float limit, const Format& format) {
  if (!(limit > 0)) return in_format({}, format);
  const auto most =
      static_cast<std::int16_t>(std::min(limit / format.scale, static_cast<float>(format.max())));
  if (most == 0) return in_format({}, format);
  return {static_cast<std::int16_t>(-most), most};
}

// 8-bit weights and activations, with 16-bit gates and cell state.
class IntegerLstm {
 public:
  IntegerLstm(Operator& op, std::int64_t inputs)
      : op_(op),
        in_(op.format(0)),
        hidden_(op.format(kHidden)),
        cell_(op.format(kCell)),
        inputs_(inputs) {
    op.require_type(0, Type::INT8);
    op.require_type(kHidden, Type::INT8);
    op.require_type(kCell, Type::INT16);
    const Dims& dims = op.stated(kRecurrentWeights + kOutputGate).dims;
    op.build.count(dims);
    op.build.require(dims.size() == 2, "its recurrent weights are no matrix");
    cells_ = dims[0];
    outputs_ = dims[1];
    if (op.fields.count("intermediates") != kGates + 1)
      throw Unsupported("it is quantised, and does not have 5 intermediate tensors");
    config_.couples_gates = op.has(kInputWeights) ? 0 : 1;
    config_.normalises = op.has(kNormWeights + kForgetGate) ? 1 : 0;
    config_.projects = op.has(kProjection) ? 1 : 0;
    op.build.require(config_.projects != 0 || cells_ == outputs_,
                     "it has {} cells and {} outputs, but no projection", cells_, outputs_);
  }

  // x is [batch][steps][inputs].
  Value run(const Value& x) {
    Builder& build = op_.build;
    const std::int64_t batch = x.dims[0];
    const std::int64_t steps = x.dims[1];
    const Value hidden = build.reshape(op_.any(kHidden), {batch, outputs_});
    const Value cell = build.reshape(op_.any(kCell), {batch, cells_});
    configure_cell();
    for (std::size_t gate = 0; gate < kGates; ++gate) {
      // The kernel skips a coupled input gate, so any weights can keep its place.
      add_gate(gate == kInputGate && config_.couples_gates != 0 ? kForgetGate : gate);
    }
    const IntegerMatrix projection = configure_output();
    const std::vector<Value> results = build.call(
        {RVDLA_KERNEL_INTEGER_LSTM, config_},
        {x, hidden, cell, bytes(input_weights_), bytes(recurrent_weights_), records(build, rows_),
         records(build, gates_), bytes(projection.elements), records(build, projection.offsets)},
        {{{batch, steps, outputs_}, hidden_}, {cell.dims, cell_}, {{kGates, cells_}, cell_}});
    op_.update(kHidden, build.slice(results[0], 1, {steps - 1, 1, 1}));
    op_.update(kCell, results[1]);
    return relabelled(build, results[0], hidden_, op_.result_format());
  }

 private:
  Value bytes(const std::string& elements) {
    return op_.build.elements({static_cast<std::int64_t>(elements.size())}, Format::sa8(1, 0),
                              elements);
  }

  rvdla_scale scale(double factor) const { return signed_scale(op_.build, factor); }

  void configure_cell() {
    const float exponent = std::log2(cell_.scale);
    const std::int64_t bits = -std::lround(exponent);
    op_.build.require(std::abs(exponent - std::round(exponent)) < 1e-3F && bits >= 9 && bits <= 15,
                      "its cell state's scale must be a power of two from 2^-15 to 2^-9");
    config_.cell_bits = static_cast<std::int32_t>(bits);
    config_.cell_range = clip_of(op_.options.real("cell_clip"), cell_);
  }

  // The factors are worked out in single precision, as in the reference.
  void add_gate(std::size_t gate) {
    const bool normalises = config_.normalises != 0;
    const float sum_scale = normalises ? op_.intermediate_format(gate).scale : 0x1p-12F;
    const IntegerMatrix input =
        integer_matrix(op_, kInputWeights + gate, {cells_, inputs_}, in_.zero_point);
    const IntegerMatrix recurrent =
        integer_matrix(op_, kRecurrentWeights + gate, {cells_, outputs_}, hidden_.zero_point);
    input_weights_ += input.elements;
    recurrent_weights_ += recurrent.elements;

    rvdla_lstm_gate factors{};
    factors.input = scale(input.scale * in_.scale / sum_scale);
    factors.recurrent = scale(recurrent.scale * hidden_.scale / sum_scale);
    std::vector<std::int32_t> peepholes(cells_);
    if (gate != kCandidate && op_.has(peephole_of(gate))) {
      peepholes = integer_vector(op_, peephole_of(gate), cells_, Type::INT16);
      const double product = std::ldexp(op_.format(peephole_of(gate)).step(), -config_.cell_bits);
      factors.peephole = scale(static_cast<float>(product / sum_scale));
    }
    std::vector<std::int32_t> norm_weights(cells_);
    if (normalises) {
      const float norm_scale = op_.format(kNormWeights + gate).scale;
      norm_weights = integer_vector(op_, kNormWeights + gate, cells_, Type::INT16);
      factors.norm = scale(std::ldexp(norm_scale, 12));
      factors.least_variance =
          static_cast<std::int32_t>(std::clamp(10000 * norm_scale, 1.0F, 1e9F));
    }
    gates_.push_back(factors);

    // With normalisation, the bias comes after it.
    const std::vector<std::int32_t> bias = integer_vector(op_, kBiases + gate, cells_, Type::INT32);
    for (std::int64_t i = 0; i < cells_; ++i) {
      const std::int32_t early_bias = normalises ? 0 : bias[i];
      rows_.push_back({wrapping_sum(input.offsets[i], early_bias), recurrent.offsets[i],
                       peepholes[i], norm_weights[i], bias[i]});
    }
  }

  // Returns the projection, with its bias in its offsets. Without one, that is a single zero.
  IntegerMatrix configure_output() {
    const Format gated = op_.intermediate_format(kGates);
    const float limit = op_.options.real("proj_clip");
    config_.gated = scale(static_cast<float>(0x1p-30 / gated.step()));
    config_.gated_zero_point = gated.zero_point;
    if (config_.projects == 0) return {std::string(1, '\0'), {0}};

    // The reference gives the projection's input the opposite zero point.
    config_.gated_zero_point = -gated.zero_point;
    IntegerMatrix projection =
        integer_matrix(op_, kProjection, {outputs_, cells_}, -gated.zero_point);
    const std::vector<std::int32_t> bias =
        integer_vector(op_, kProjectionBias, outputs_, Type::INT32);
    std::transform(bias.begin(), bias.end(), projection.offsets.begin(), projection.offsets.begin(),
                   wrapping_sum);
    config_.projected = scale(projection.scale * gated.scale / hidden_.scale);
    config_.projected_range = clip_of(limit, op_.result_format());
    return projection;
  }

  Operator& op_;
  Format in_;
  Format hidden_;
  Format cell_;
  std::int64_t inputs_;
  std::int64_t cells_ = 0;
  std::int64_t outputs_ = 0;
  rvdla_integer_lstm_config config_{};
  std::string input_weights_;
  std::string recurrent_weights_;
  std::vector<rvdla_lstm_row> rows_;
  std::vector<rvdla_lstm_gate> gates_;
};

// The gates' constants one after the other, in the order of RecurrentLayer. A coupled input gate is
// 1 minus the forget gate, which is the sigmoid of the opposite sum.
Value stacked(Operator& op, std::size_t input, std::size_t forget,
              const std::vector<std::size_t>& rest) {
  std::vector<Value> parts;
  if (op.has(kInputWeights)) {
    parts.push_back(op.reals(input));
  } else {
    parts.push_back(op.build.function({RVDLA_FUNCTION_NEG, 0, 0}, op.reals(forget)));
  }
  for (const std::size_t position : rest) parts.push_back(op.reals(position));
  return op.build.concatenate(parts, 0);
}

Value of_all_gates(Operator& op, std::size_t first) {
  return stacked(op, first, first + kForgetGate,
                 {first + kOutputGate, first + kForgetGate, first + kCandidate});
}

// x is [batch][steps][inputs].
Value real_lstm(Operator& op, const Value& x) {
  Builder& build = op.build;
  op.require_type(kHidden, Type::FLOAT32);
  op.require_type(kCell, Type::FLOAT32);
  if (op.has(kProjection) || op.has(kNormWeights + kForgetGate))
    throw Unsupported("it has a projection or layer normalisation, and is not quantised");
  // It bounds only a projection.
  op.options.ignore({"proj_clip"});
  RecurrentLayer layer;
  layer.input_weights = of_all_gates(op, kInputWeights);
  layer.recurrent_weights = of_all_gates(op, kRecurrentWeights);
  layer.input_bias = of_all_gates(op, kBiases);
  if (op.has(peephole_of(kOutputGate))) {
    layer.peepholes = stacked(op, peephole_of(kInputGate), peephole_of(kForgetGate),
                              {peephole_of(kOutputGate), peephole_of(kForgetGate)});
  }
  layer.candidate = recurrent_activation(op);
  layer.output = layer.candidate;
  layer.cell_limit = op.options.real("cell_clip");
  build.require(layer.cell_limit >= 0, "its cell_clip is negative");
  const RecurrentState first{op.any(kHidden), op.any(kCell)};
  const RecurrentResult result = recurrent(build, layer, build.transpose(x, {1, 0, 2}), first);
  op.update(kHidden, result.last.hidden.value());
  op.update(kCell, result.last.cell.value());
  return build.transpose(result.sequence, {1, 0, 2});
}

// x is [batch][steps][inputs].
Value any_lstm(Operator& op, const Value& x) {
  if (!op.is_quantised()) return real_lstm(op, x);
  if (recurrent_activation(op).function != RVDLA_FUNCTION_TANH)
    throw Unsupported("it is quantised, and its fused_activation_function is not TANH");
  return IntegerLstm(op, x.dims[2]).run(x);
}

}  // namespace

Results lstm(Operator& op) {
  Builder& build = op.build;
  // With 8-bit weights the reference rounds its input and state as it runs, and rvdla does not.
  op.options.ignore({"asymmetric_quantize_inputs"});
  const bool is_sequence = op.code != Code::LSTM;
  if (!is_sequence && op.options.flag("kernel_type"))
    throw Unsupported("its kernel_type is not FULL");
  const bool time_first = !is_sequence || op.options.flag("time_major");
  const Value x = op.input(0);
  if (x.rank() == 2) {
    const Value result = any_lstm(op, build.reshape(x, {x.dims[0], 1, x.dims[1]}));
    return {build.reshape(result, {x.dims[0], result.dims[2]})};
  }
  op.require_rank(x, 3);
  if (!time_first) return {any_lstm(op, x)};
  return {build.transpose(any_lstm(op, build.transpose(x, {1, 0, 2})), {1, 0, 2})};
}

}  // namespace rvdla::compiler::lite
