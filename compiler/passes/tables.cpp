// Functions of 8 or 16 bits, as tables of their results.

#include "compiler/passes/tables.hpp"

#include "compiler/operators/host_kernels.hpp"
#include "compiler/operators/traits.hpp"
#include "compiler/passes/passes.hpp"

namespace rvdla::compiler {
namespace {

// The real values of every so many elements, from the least.
Reals arguments(const Format& format, std::size_t count, std::int32_t spacing) {
  Reals values(count);
  std::int32_t element = format.min();
  for (float& value : values) {
    value = static_cast<float>(element - format.zero_point) * static_cast<float>(format.step());
    element += spacing;
  }
  return values;
}

Reals table_arguments(const Format& format) {
  if (format.is_sa8()) return arguments(format, RVDLA_TABLE_ENTRIES_8, 1);
  return arguments(format, RVDLA_TABLE_ENTRIES_16, 1 << RVDLA_TABLE_SPACING_BITS);
}

bool needs_table(const Compilation& compilation, const Node& node) {
  const Graph& graph = compilation.graph;
  const Format& in = graph.format_of(node.inputs[0]);
  const Format& out = graph.format_of(node.output);
  if (const auto* call = node.as<Call>())
    return call->kernel == RVDLA_KERNEL_FUNCTION && !out.is_f32();
  return is_conversion(node) && converts_by_table(compilation, in, out);
}

}  // namespace

// The kernel that converts rounds halves away from zero, and rounds twice if it shifts. The second
// matters only for formats that are the model's own.
bool converts_by_table(const Compilation& compilation, const Format& in, const Format& out) {
  if (compilation.graph.ties != Ties::ToEven || compilation.target.newest_loadable == 1)
    return false;
  if (!in.is_sa8() || !out.is_sa8()) return false;
  const bool rounds_twice = 2 * in.scale < out.scale;
  return has_ties(in, out) || (rounds_twice && compilation.ranges.empty());
}

bool is_smooth_enough(const rvdla_function_config& function, const Format& in, const Range& range,
                      const Format& out) {
  constexpr double kMostSteps = 6;
  // The entries are at the even positions, and the middles of their lines at the odd ones.
  const Reals x =
      arguments(in, 2 * RVDLA_TABLE_ENTRIES_16 - 1, 1 << (RVDLA_TABLE_SPACING_BITS - 1));
  const Reals y = evaluate_function(function, x);
  const double largest = out.step() * out.max();
  for (std::size_t middle = 1; middle < x.size(); middle += 2) {
    if (x[middle + 1] <= range.min || x[middle - 1] >= range.max) continue;
    const double start = std::clamp<double>(y[middle - 1], -largest, largest);
    const double end = std::clamp<double>(y[middle + 1], -largest, largest);
    if (!(std::abs((start + end) / 2 - y[middle]) <= kMostSteps * out.step())) return false;
  }
  return true;
}

void tabulate_functions(Compilation& compilation) {
  Graph& graph = compilation.graph;
  for (Node& node : graph.nodes) {
    if (!needs_table(compilation, node)) continue;
    const Reals results = evaluate_function(function_of(node).value(),
                                            table_arguments(graph.format_of(node.inputs[0])));
    const Format format = graph.format_of(node.output);
    const TensorId table =
        graph.add_tensor({1, 1, 1, static_cast<std::uint32_t>(results.size())}, format);
    quantise(results.data(), results.size(), format, graph.ties, graph.tensors[table].elements);
    node.operation = Call{RVDLA_KERNEL_TABLE, {}, name_of(node.operation)};
    node.inputs.push_back(table);
    node.range = {};
  }
}

}  // namespace rvdla::compiler
