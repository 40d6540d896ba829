// Functions of one element. In 8 bits each becomes a table of TensorFlow Lite's own results.

#include "compiler/importers/tflite_integers.hpp"
#include "compiler/importers/tflite_translators.hpp"

namespace rvdla::compiler::lite {
namespace {

constexpr int kElementsIn16Bits = 1 << 16;

std::int8_t saturated_byte(double element) {
  return static_cast<std::int8_t>(std::clamp<double>(element, INT8_MIN, INT8_MAX));
}

// In single precision, and in the reference's order of operations. Where a logarithm or a root has
// no value, it gives an end of the output's range.
float real_result(std::uint32_t function, float x, const Format& out) {
  switch (function) {
    case RVDLA_FUNCTION_SIGMOID: return 1 / (1 + std::exp(-x));
    case RVDLA_FUNCTION_TANH: return std::tanh(x);
    case RVDLA_FUNCTION_ELU: return x < 0 ? std::expm1(x) : x;
    case RVDLA_FUNCTION_GELU: return 0.5F * x * std::erfc(x * static_cast<float>(-M_SQRT1_2));
    case RVDLA_FUNCTION_GELU_TANH: {
      const auto gain = static_cast<float>(M_2_SQRTPI * M_SQRT1_2);
      return 0.5F * x * (1 + std::tanh(gain * std::fma(0.044715F * x * x, x, x)));
    }
    case RVDLA_FUNCTION_LOG:
      return x > 0 ? std::log(x) : static_cast<float>(out.min() - out.zero_point) * out.scale;
    case RVDLA_FUNCTION_RSQRT: return x > 0 ? 1 / std::sqrt(x) : INT16_MAX * out.scale;
    default: return std::exp(x);
  }
}

Table rounded_results(std::uint32_t function, const Format& in, const Format& out) {
  const float steps_in_one = 1 / out.scale;
  Table table = every_element();
  for (std::int8_t& element : table) {
    const float x = in.scale * static_cast<float>(element - in.zero_point);
    const float steps = std::round(real_result(function, x, out) * steps_in_one);
    element = saturated_byte(std::isnan(steps) ? 0 : steps + static_cast<float>(out.zero_point));
  }
  return table;
}

// The knots of a 16-bit table. Each moves by half the error that a straight line would leave
// halfway to the next.
template <typename Real, typename Function>
void add_knots(std::vector<std::int16_t>& knots, Real in_scale, std::int32_t in_zero_point,
               Real out_scale, const Function& function) {
  constexpr int kSpans = RVDLA_TABLE_ENTRIES_16 - 1;
  const Real first = in_scale * static_cast<Real>(INT16_MIN - in_zero_point);
  const Real last = in_scale * static_cast<Real>(INT16_MAX - in_zero_point);
  const Real span = (last - first) / kSpans;
  const Real most = out_scale * INT16_MAX;
  const Real least = out_scale * INT16_MIN;
  const Real steps_in_one = kElementsIn16Bits / (most - least);
  const auto steps_at = [&](Real x) { return function(x) * steps_in_one; };
  const auto add = [&knots](Real steps) {
    const Real limited =
        std::isnan(steps) ? INT16_MAX : std::clamp<Real>(steps, INT16_MIN, INT16_MAX);
    knots.push_back(static_cast<std::int16_t>(limited));
  };
  for (int i = 0; i < kSpans; ++i) {
    const Real start = std::fma(static_cast<Real>(i), span, first);
    const Real end = std::fma(static_cast<Real>(i + 1), span, first);
    const Real knot = std::round(steps_at(start));
    const Real line = std::round(std::fma(function(end), steps_in_one, knot) / 2);
    const Real error = line - std::round(steps_at(start + span / 2));
    add(knot - std::round(error / 2));
  }
  add(std::round(steps_at(last)));
}

Value halfwords(Builder& build, const std::vector<std::int16_t>& values, const Format& format) {
  return build.elements({static_cast<std::int64_t>(values.size())}, format,
                        std::string(bytes_of(values)));
}

// A kernel that takes each element alone, with a table beside it.
Value with_knots(Operator& op, const Call& call, const Value& x, const Value& knots) {
  const Dims flat{static_cast<std::int64_t>(op.build.count(x.dims))};
  const Value row = op.build.reshape(x, flat);
  return op.build.reshape(op.build.call(call, {row, knots}, {{flat, op.result_format()}})[0],
                          x.dims);
}

void require_no_zero_points(const Operator& op) {
  if (op.format(0).zero_point != 0 || op.result_format().zero_point != 0)
    throw Unsupported("its 16-bit activations have a zero point");
}

// The sigmoid at steps of 1/24, with 16 fractional bits. Each knot moves as those above do.
Value sigmoid_knots(Builder& build) {
  const auto sigmoid = [](double step) { return kElementsIn16Bits / (1 + std::exp(-step / 24)); };
  std::vector<std::uint16_t> knots(RVDLA_CURVE_KNOTS, UINT16_MAX);
  for (int i = 0; i + 1 < static_cast<int>(knots.size()); ++i) {
    const double error = sigmoid(i + 0.5) - (sigmoid(i) + sigmoid(i + 1)) / 2;
    knots[i] = static_cast<std::uint16_t>(std::lround(sigmoid(i) + error / 2));
  }
  return build.elements({RVDLA_CURVE_KNOTS}, Format::sa16(1, 0), std::string(bytes_of(knots)));
}

// The kernel's argument is three times the input, with 12 fractional bits.
Value wide_squash(Operator& op, const Value& x) {
  require_no_zero_points(op);
  const bool is_tanh = op.code == Code::TANH;
  rvdla_curve_config config{is_tanh ? RVDLA_CURVE_TANH : RVDLA_CURVE_SIGMOID, 0, 0};
  const float bits = std::log2(op.format(0).scale) + 12;
  double factor = op.format(0).step() * 3 * 4096;
  // A scale that is all but one of these two counts as it.
  if (std::abs(bits) < 1e-3F) factor = 3;
  if (is_tanh && std::abs(bits - 1) < 1e-3F) factor = 6;
  op.build.require(factor <= INT16_MAX, "its input's scale is too large");
  for (; factor <= INT16_MAX / 2.0 && config.shift < 31; factor *= 2) ++config.shift;
  config.multiplier = static_cast<std::int32_t>(factor);
  const Call call{RVDLA_KERNEL_CURVE, config, is_tanh ? "tanh" : "sigmoid"};
  return with_knots(op, call, x, sigmoid_knots(op.build));
}

// Kernels of version 1 round in their own way. Where that comes to the same, they are preferred to
// a table, so that firmware that knows no other kernels can run the network.
bool agrees(Operator& op, const Call& kernel, const Table& table) {
  return table_of(op.build, kernel, op.format(0), op.result_format()) == table;
}

float ratio_of_scales(const Operator& op) { return op.format(0).scale / op.result_format().scale; }

Value rectify(Operator& op, const std::string& name, const Value& x, const Rectifier& lines,
              const OlderForm& older) {
  const Format out = op.result_format();
  if (!out.is_sa8()) return rectified(op.build, x, lines, out);
  return op.build.table(name, x, table_of(op.build, lines, op.format(0), out), out, older);
}

// Whether the graph's own rescaling and clamp give the reference's elements.
bool converts_alike(Operator& op, const Range& range) {
  const Format out = op.result_format();
  if (!out.is_sa8()) return false;
  const Rectifier lines{ratio_of_scales(op), ratio_of_scales(op), range};
  return agrees(op, {RVDLA_KERNEL_CONVERT, in_format(range, out)},
                table_of(op.build, lines, op.format(0), out));
}

Range range_of(Code code) {
  switch (code) {
    case Code::RELU6: return {0, 6};
    case Code::RELU_N1_TO_1: return {-1, 1};
    case Code::RELU_0_TO_1: return {0, 1};
    default: return Range::relu();
  }
}

// A factor with a multiplier of 15 fractional bits.
struct ShortScale {
  std::int64_t multiplier;
  int exponent;

  explicit ShortScale(const rvdla_scale& wide)
      : multiplier(std::min<std::int64_t>((wide.multiplier + INT64_C(0x8000)) >> 16, INT16_MAX)),
        exponent(wide.exponent) {}
  std::int64_t times(std::int64_t value) const { return (value * multiplier + (1 << 14)) >> 15; }
};

// To the left it saturates at 16 bits, and to the right halves go away from zero.
std::int64_t shifted(std::int64_t value, int left) {
  const double result = std::round(std::ldexp(static_cast<double>(value), left));
  return std::llround(std::clamp<double>(result, INT16_MIN, INT16_MAX));
}

// x times a ramp from 0 at -3 to 1 at 3, in 16-bit fixed point.
Table hard_swish_results(const Builder& build, const Format& in, const Format& out) {
  const float fine_step = in.scale / 128;
  const ShortScale to_output(signed_scale(build, fine_step / out.scale));
  const ShortScale to_ramp(signed_scale(build, fine_step / (3.0F / 32768)));
  build.require(to_output.exponent <= 0, "its output's scale is too fine");
  Table table = every_element();
  for (std::int8_t& element : table) {
    const std::int64_t fine = std::int64_t{element - in.zero_point} * 128;
    const int early = std::max(to_ramp.exponent - 1, 0);
    const std::int64_t third =
        shifted(to_ramp.times(shifted(fine, early)), to_ramp.exponent - early);
    const std::int64_t ramp = (third - INT16_MIN) / 2;
    const std::int64_t product = ramp * to_output.times(fine) / -INT16_MIN;
    element =
        saturated_byte(static_cast<double>(shifted(product, to_output.exponent) + out.zero_point));
  }
  return table;
}

}  // namespace

Value softmax_knots(Builder& build) {
  constexpr double kSteps = UINT16_MAX;
  std::vector<std::int16_t> knots;
  add_knots(knots, 10 / kSteps, INT16_MAX, 2 / kSteps, [](double x) { return std::exp(x); });
  add_knots(knots, 1 / kSteps, INT16_MIN, 2 / kSteps, [](double x) { return 1 / (1 + x); });
  return halfwords(build, knots, Format::sa16(1, 0));
}

Results real_function(Operator& op) {
  if (op.is_quantised()) throw Unsupported("it is quantised");
  return {op.build.function({op.variant, 0, 0}, op.argument(0))};
}

Results curve(Operator& op) {
  const bool approximates = op.code == Code::GELU && op.options.flag("approximate");
  const rvdla_function_config config{approximates ? RVDLA_FUNCTION_GELU_TANH : op.variant, 1, 1};
  const Value x = op.argument(0);
  if (!op.is_quantised()) return {op.build.function(config, x)};

  const std::string name(compiler::name_of(RVDLA_KERNEL_FUNCTION, config));
  const Format in = op.format(0);
  const Format out = op.result_format();
  if (out.is_sa8())
    return {op.build.table(name, x, rounded_results(config.function, in, out), out)};
  require_no_zero_points(op);
  std::vector<std::int16_t> knots;
  add_knots(knots, in.scale, 0, out.scale,
            [&](float real) { return real_result(config.function, real, out); });
  return {with_knots(op, {RVDLA_KERNEL_TABLE, {}, name}, x, halfwords(op.build, knots, out))};
}

Results squash(Operator& op) {
  const Value x = op.input(0);
  if (!op.is_quantised()) return {op.build.transform(op.variant, x)};
  const Format out = op.result_format();
  if (!out.is_sa8()) return {wide_squash(op, x)};
  const bool is_tanh = op.code == Code::TANH;
  const Table table =
      rounded_results(is_tanh ? RVDLA_FUNCTION_TANH : RVDLA_FUNCTION_SIGMOID, op.format(0), out);
  if (agrees(op, {op.variant}, table)) return {op.build.transform(op.variant, x)};
  return {op.build.table(is_tanh ? "tanh" : "sigmoid", x, table, out, OlderForm{{op.variant}})};
}

Results relu(Operator& op) {
  const Value x = op.input(0);
  const Range range = range_of(op.code);
  if (!op.is_quantised() || converts_alike(op, range)) return {op.build.clamp(x, range)};
  return {rectify(op, "clamp", x, {ratio_of_scales(op), ratio_of_scales(op), range}, {{}, range})};
}

Results leaky_relu(Operator& op) {
  const Value x = op.input(0);
  const float slope = op.options.real("alpha");
  if (!op.is_quantised()) return {op.build.transform(RVDLA_KERNEL_LEAKY_RELU, x, slope)};
  const Format out = op.result_format();
  const Rectifier lines{ratio_of_scales(op), op.format(0).scale * slope / out.scale, {}};
  if (out.is_sa8() && agrees(op, {RVDLA_KERNEL_LEAKY_RELU, rvdla_gain_config{slope}},
                             table_of(op.build, lines, op.format(0), out)))
    return {op.build.transform(RVDLA_KERNEL_LEAKY_RELU, x, slope)};
  return {rectify(op, "leaky_relu", x, lines, {{RVDLA_KERNEL_LEAKY_RELU, slope}})};
}

Results prelu(Operator& op) {
  const Value x = op.input(0);
  if (!op.is_quantised()) return {op.build.prelu(x, op.input(1))};
  const Format out = op.result_format();
  const float below = op.format(0).scale * op.format(1).scale / out.scale;
  const Value slopes = op.any(1);
  if (op.format(1).type == out.type && converts_alike(op, {})) return {op.build.prelu(x, slopes)};
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_PRELU;
  config.first = signed_scale(op.build, ratio_of_scales(op));
  config.second = signed_scale(op.build, below);
  config.range = in_format({}, out);
  return {rescaled(op.build, config, x, slopes, out)};
}

Results absolute(Operator& op) {
  const Value x = op.argument(0);
  if (!op.is_quantised()) return {op.build.function({RVDLA_FUNCTION_ABS, 0, 0}, x)};
  // The sign goes before the rounding, so the slope is that of the element's size.
  const Format in = op.format(0);
  const Format out = op.result_format();
  const Value minus_one = op.build.quantised(op.build.constant({}, {-1}), Format::sa8(1, 0));
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_PRELU;
  config.first = signed_scale(op.build, in.scale / out.scale);
  config.second = config.first;
  config.range = in_format({}, out);
  if (!out.is_sa8()) return {rescaled(op.build, config, x, minus_one, out)};
  return {op.build.table("abs", x, table_of(op.build, {RVDLA_KERNEL_RESCALED, config}, in, out, -1),
                         out)};
}

Results reciprocal_root(Operator& op) {
  if (!op.is_quantised() || !op.result_format().is_sa8()) return curve(op);
  const Value x = op.input(0);
  const Format in = op.format(0);
  const Format out = op.result_format();
  rvdla_rescaled_config config{};
  config.operation = RVDLA_RESCALED_RSQRT;
  const double factor = 1.0 / (std::sqrt(in.scale) * out.scale);
  config.result = signed_scale(op.build, std::ldexp(factor, -int{RVDLA_RESCALED_ROOT_BITS}));
  config.range = in_format({}, out);
  return {op.build.table("rsqrt", x, table_of(op.build, {RVDLA_KERNEL_RESCALED, config}, in, out),
                         out)};
}

Results hard_swish(Operator& op) {
  const Value x = op.argument(0);
  if (!op.is_quantised()) return {op.build.function({RVDLA_FUNCTION_HARD_SWISH, 0, 0}, x)};
  const Format out = op.result_format();
  if (!out.is_sa8()) throw Unsupported("it has 16-bit activations");
  return {op.build.table("hard_swish", x, hard_swish_results(op.build, op.format(0), out), out)};
}

}  // namespace rvdla::compiler::lite
