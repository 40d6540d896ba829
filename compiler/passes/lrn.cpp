// The coefficients of local response normalisation. With t = alpha / (n k) * the sum of squares,
// the factor is k^-beta (1 + t)^-beta.

#include <algorithm>

#include "compiler/passes/passes.hpp"
#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

constexpr int kSegments = 16;  // In each octave.
constexpr int kMaxShift = 47;

struct Approximation {
  std::vector<double> coefficients;
  double bound = 0;  // Of any value on the way to the factor.
};

// The series converges only for t up to 1, so that is the limit. `unit` is t for a sum of 1.
Approximation binomial(const Lrn& lrn, double unit, rvdla_lrn& fixed) {
  const double span = std::ldexp(1.0, fixed.argument_shift);
  fixed.limit = static_cast<std::uint64_t>(std::min(1 / unit, 2 * span - 1));
  fixed.degree = lrn.degree;
  Approximation result;
  const double largest_argument = std::max(static_cast<double>(fixed.limit) / span, 1.0);
  double term = std::pow(lrn.k, -lrn.beta);
  for (std::uint32_t power = 0; power <= lrn.degree; ++power) {
    result.coefficients.insert(result.coefficients.begin(), term);
    result.bound += std::abs(term) * std::pow(largest_argument, power);
    term *= (-lrn.beta - power) / (power + 1) * unit * span;
  }
  return result;
}

// Lines over the sums up to about t = 1, and then over each octave.
Approximation table(const Lrn& lrn, double unit, double largest_sum, rvdla_lrn& fixed) {
  fixed.argument_shift = std::max<int>(fixed.argument_shift, std::ilogb(kSegments));
  fixed.degree = fixed.segmented = 1;
  const int octaves = std::clamp<int>(std::ilogb(largest_sum) + 2 - fixed.argument_shift, 1,
                                      RVDLA_DLA_MAX_COEFFICIENTS / 2 / kSegments);
  fixed.limit = (std::uint64_t{1} << (fixed.argument_shift + octaves - 1)) - 1;
  const auto factor = [&](double sum) { return std::pow(lrn.k * (1 + unit * sum), -lrn.beta); };
  Approximation result;
  double sum = 0;
  for (int segment = 0; segment < octaves * kSegments; ++segment) {
    const double width =
        std::ldexp(1.0 / kSegments, fixed.argument_shift + std::max(segment / kSegments - 1, 0));
    const double start = factor(sum);
    const double end = factor(sum + width);
    // A chord lies on one side of the curve, so moving it by half its gap halves the error.
    const double gap = width > 1 ? (start + end) / 2 - factor(sum + width / 2) : 0;
    result.coefficients.insert(result.coefficients.end(), {end - start, start - gap / 2});
    result.bound = std::max(result.bound, std::max(start, end) + std::abs(gap));
    sum += width;
  }
  return result;
}

}  // namespace

void approximate_lrn(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Node& node : graph.nodes) {
    auto* lrn = node.as<Lrn>();
    if (lrn == nullptr || graph.format_of(node.output).is_f32()) continue;
    const int in_bits = graph.format_of(node.inputs[0]).fractional_bits;
    const int out_bits = graph.format_of(node.output).fractional_bits;
    const double count = lrn->within_channel ? lrn->size * lrn->size : lrn->size;
    const double unit = std::ldexp(lrn->alpha / count / lrn->k, -2 * in_bits);

    rvdla_lrn& fixed = lrn->fixed;
    fixed.span = lrn->within_channel ? 1 : lrn->size;
    fixed.argument_shift =
        static_cast<std::uint8_t>(std::clamp<double>(std::floor(-std::log2(unit)), 0, kMaxShift));
    const Approximation real =
        lrn->degree != 0 ? binomial(*lrn, unit, fixed) : table(*lrn, unit, count * 0x1p30, fixed);
    // One bit is left for the errors of rounding.
    const double shift = std::floor(30 - std::log2(real.bound)) + in_bits - out_bits;
    if (!(shift >= 0))
      throw InputError("{}: alpha, beta and k give factors that are too large for the precision",
                       node.place);
    fixed.result_shift = static_cast<std::uint8_t>(std::min<double>(shift, kMaxShift));
    fixed.coefficients = real.coefficients.size();

    std::vector<std::int32_t> coefficients;
    for (const double value : real.coefficients) {
      coefficients.push_back(static_cast<std::int32_t>(
          std::lround(std::ldexp(value, fixed.result_shift + out_bits - in_bits))));
    }
    node.inputs.push_back(graph.add_tensor({fixed.coefficients, 1, 1, 1}, Format::int32()));
    graph.tensors.back().elements = bytes_of(coefficients);
  }
}

}  // namespace rvdla::compiler
