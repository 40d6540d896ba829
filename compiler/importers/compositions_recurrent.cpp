// Recurrent layers on reals. firmware/kernels/float_recurrent.c has the same cells as a loop.

#include <fmt/format.h>

#include "compiler/importers/compositions.hpp"

namespace rvdla::compiler {
namespace {

enum LstmGate : std::int64_t { kInputGate, kOutputGate, kForgetGate, kLstmCandidate };
enum GruGate : std::int64_t { kUpdateGate, kResetGate, kGruCandidate };

std::int64_t gates_of(std::uint32_t cell) {
  if (cell == RVDLA_CELL_RNN) return 1;
  return cell == RVDLA_CELL_LSTM ? 4 : 3;
}

// Unrolling costs a dozen layers and a copy of the recurrent weights for each step, which does not
// pay if they are so few that the core multiplies them sooner than it starts those layers.
bool is_worth_unrolling(std::int64_t steps, std::int64_t weights) {
  constexpr std::int64_t kMostSteps = 128;
  constexpr std::int64_t kFewestWeights = 256;
  constexpr std::int64_t kMostCopiedWeights = 1 << 22;
  if (steps == 1) return true;
  return steps <= kMostSteps && weights >= kFewestWeights && steps * weights <= kMostCopiedWeights;
}

Value or_zeros(Builder& build, const std::optional<Value>& value, const Dims& dims) {
  return value ? *value : build.constant(dims, std::vector<float>(build.count(dims)));
}

Value affine(Builder& build, const Value& x, const Value& weights,
             const std::optional<Value>& bias) {
  return build.matmul(x, build.transpose(weights, {1, 0}), bias);
}

class Cell {
 public:
  Cell(Builder& build, const RecurrentLayer& layer)
      : build_(build), layer_(layer), units_(layer.recurrent_weights.dims[1]) {}

  // `sums` is [batch][gates * units], from the step's input.
  void step(const Value& sums, Value& hidden, Value& cell) {
    if (layer_.cell == RVDLA_CELL_RNN) {
      hidden = activated(layer_.candidate, add(sums, recurrent_sums(hidden)));
    } else if (layer_.cell == RVDLA_CELL_LSTM) {
      step_lstm(add(sums, recurrent_sums(hidden)), hidden, cell);
    } else {
      hidden = step_gru(sums, hidden);
    }
  }

 private:
  Value add(const Value& a, const Value& b) {
    return build_.elementwise(RVDLA_KERNEL_ELTWISE_ADD, a, b);
  }
  Value subtract(const Value& a, const Value& b) {
    return build_.elementwise(RVDLA_KERNEL_ELTWISE_SUB, a, b);
  }
  Value multiply(const Value& a, const Value& b) {
    return build_.elementwise(RVDLA_KERNEL_ELTWISE_MUL, a, b);
  }

  Value gates(const Value& all, std::int64_t first, std::int64_t count = 1,
              std::int64_t along = -1) {
    return build_.slice(all, build_.axis(along, all.rank()), {first * units_, 1, count * units_});
  }

  Value limited(const Value& x, float limit) {
    return limit > 0 ? build_.clamp(x, {-limit, limit}) : x;
  }

  Value activated(const rvdla_function_config& function, const Value& sum) {
    return apply_function(build_, function, limited(sum, layer_.sum_limit));
  }

  Value recurrent_sums(const Value& hidden) {
    return affine(build_, hidden, layer_.recurrent_weights, layer_.recurrent_bias);
  }

  Value recurrent_sums(const Value& hidden, std::int64_t first, std::int64_t count) {
    std::optional<Value> bias;
    if (layer_.recurrent_bias) bias = gates(*layer_.recurrent_bias, first, count);
    return affine(build_, hidden, gates(layer_.recurrent_weights, first, count, 0), bias);
  }

  Value lstm_gate(const Value& sums, LstmGate gate, const Value& cell) {
    Value sum = gates(sums, gate);
    if (layer_.peepholes) sum = add(sum, multiply(cell, gates(*layer_.peepholes, gate)));
    return activated(layer_.gate, sum);
  }

  void step_lstm(const Value& sums, Value& hidden, Value& cell) {
    const Value input = lstm_gate(sums, kInputGate, cell);
    const Value forget = layer_.forgets_what_enters ? subtract(build_.constant({}, {1}), input)
                                                    : lstm_gate(sums, kForgetGate, cell);
    const Value candidate = activated(layer_.candidate, gates(sums, kLstmCandidate));
    const Value kept = multiply(forget, cell);
    cell = limited(add(kept, multiply(input, candidate)), layer_.cell_limit);
    const Value output = lstm_gate(sums, kOutputGate, cell);
    hidden = multiply(output, apply_function(build_, layer_.output, cell));
  }

  Value step_gru(const Value& sums, const Value& hidden) {
    const Value first_two = gates(sums, kUpdateGate, 2);
    const Value both =
        activated(layer_.gate, add(first_two, recurrent_sums(hidden, kUpdateGate, 2)));
    const Value reset = gates(both, kResetGate);
    const Value carried = layer_.cell == RVDLA_CELL_GRU_RESET_FIRST
                              ? recurrent_sums(multiply(reset, hidden), kGruCandidate, 1)
                              : multiply(reset, recurrent_sums(hidden, kGruCandidate, 1));
    const Value candidate = activated(layer_.candidate, add(gates(sums, kGruCandidate), carried));
    const Value update = gates(both, kUpdateGate);
    return add(candidate, multiply(update, subtract(hidden, candidate)));
  }

  Builder& build_;
  const RecurrentLayer& layer_;
  std::int64_t units_;
};

void check_shapes(const Builder& build, const RecurrentLayer& layer, const Value& x,
                  const RecurrentState& first) {
  build.require(x.rank() == 3 && layer.recurrent_weights.rank() == 2,
                "it needs a sequence of 3 dimensions, and matrices of weights");
  const std::int64_t units = layer.recurrent_weights.dims[1];
  const std::int64_t rows = gates_of(layer.cell) * units;
  const auto check = [&build](const char* what, const std::optional<Value>& value,
                              const Dims& dims) {
    if (!value) return;
    build.require(value->dims == dims, "it has {} of shape ({}), and needs ({})", what,
                  fmt::join(value->dims, ", "), fmt::join(dims, ", "));
  };
  check("input weights", layer.input_weights, {rows, x.dims[2]});
  check("recurrent weights", layer.recurrent_weights, {rows, units});
  check("an input bias", layer.input_bias, {rows});
  check("a recurrent bias", layer.recurrent_bias, {rows});
  check("peepholes", layer.peepholes, {3 * units});
  check("a hidden state", first.hidden, {x.dims[1], units});
  check("a cell state", first.cell, {x.dims[1], units});
}

Value at_step(Builder& build, const Value& sequence, std::int64_t step) {
  return build.reshape(build.slice(sequence, 0, {step, 1, 1}),
                       {sequence.dims[1], sequence.dims[2]});
}

// These two replace the states by the last ones, and return the sequence.
Value unrolled(Builder& build, const RecurrentLayer& layer, const Value& sums, Value& hidden,
               Value& cell) {
  const std::int64_t steps = sums.dims[0];
  Cell stepper(build, layer);
  std::vector<Value> results(steps);
  for (std::int64_t n = 0; n < steps; ++n) {
    const std::int64_t step = layer.reversed ? steps - 1 - n : n;
    stepper.step(at_step(build, sums, step), hidden, cell);
    results[step] = build.reshape(hidden, {1, hidden.dims[0], hidden.dims[1]});
  }
  return steps == 1 ? results[0] : build.concatenate(results, 0);
}

Value looped(Builder& build, const RecurrentLayer& layer, const Value& sums, Value& hidden,
             Value& cell) {
  const std::int64_t steps = sums.dims[0];
  const std::int64_t units = hidden.dims[1];
  const rvdla_cell_config config{static_cast<std::uint16_t>(layer.cell),
                                 layer.reversed,
                                 layer.forgets_what_enters,
                                 layer.sum_limit,
                                 layer.cell_limit,
                                 layer.gate,
                                 layer.candidate,
                                 layer.output};
  const std::vector<Value> results = build.call(
      {RVDLA_KERNEL_RECURRENT, config},
      {sums, layer.recurrent_weights, or_zeros(build, layer.recurrent_bias, {sums.dims[2]}),
       or_zeros(build, layer.peepholes, {3 * units}), hidden, cell},
      {{{steps, hidden.dims[0], units}, std::nullopt}, {cell.dims, std::nullopt}});
  hidden = at_step(build, results[0], layer.reversed ? 0 : steps - 1);
  cell = results[1];
  return results[0];
}

}  // namespace

Value apply_function(Builder& build, const rvdla_function_config& function, const Value& x) {
  switch (function.function) {
    case RVDLA_FUNCTION_CLAMP: return build.clamp(x, {function.a, function.b});
    case RVDLA_FUNCTION_SIGMOID: return build.transform(RVDLA_KERNEL_SIGM, x);
    case RVDLA_FUNCTION_TANH: return build.transform(RVDLA_KERNEL_TANH, x);
    case RVDLA_FUNCTION_LEAKY_RELU: return build.transform(RVDLA_KERNEL_LEAKY_RELU, x, function.a);
    default: return build.function(function, x);
  }
}

RecurrentResult recurrent(Builder& build, const RecurrentLayer& layer, const Value& x,
                          const RecurrentState& first) {
  check_shapes(build, layer, x, first);
  const Dims& weights = layer.recurrent_weights.dims;
  const Value sums = affine(build, x, layer.input_weights, layer.input_bias);
  Value hidden = or_zeros(build, first.hidden, {x.dims[1], weights[1]});
  Value cell = or_zeros(build, first.cell, hidden.dims);
  RecurrentResult result;
  result.sequence = is_worth_unrolling(x.dims[0], weights[0] * weights[1])
                        ? unrolled(build, layer, sums, hidden, cell)
                        : looped(build, layer, sums, hidden, cell);
  result.last.hidden = hidden;
  if (layer.cell == RVDLA_CELL_LSTM) result.last.cell = cell;
  return result;
}

}  // namespace rvdla::compiler
