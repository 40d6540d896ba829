// A network is one fixed list of layers, so conditions and trip counts must be known when
// compiling.

#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler::from_onnx {
namespace {

bool holds(const Operand& condition) {
  const auto* known = std::get_if<Literal>(&condition);
  if (known == nullptr || known->values.size() != 1)
    throw Unsupported("its condition is not one constant");
  return known->values[0] != 0;
}

Operands branch(const OnnxNode& node) {
  const bool takes_first = holds(node.is_known(0) ? node.literal(0) : node.operand(0));
  node.ignore(takes_first ? "else_branch" : "then_branch");
  return node.run(takes_first ? "then_branch" : "else_branch");
}

// The body takes the count, the condition and what is carried. It gives the condition, what is
// carried, and then what each trip adds to a stack.
Operands loop(const OnnxNode& node) {
  Builder& build = node.build;
  const double trips = node.has(0) ? node.scalar(0) : HUGE_VAL;
  Operands inputs{scalar(0, kInt64), node.has(1) ? node.operand(1) : scalar(1, kBool)};
  for (std::size_t i = 2; i < node.input_count(); ++i) inputs.push_back(node.operand(i));
  const std::size_t carried = inputs.size() - 2;
  std::vector<std::vector<Operand>> stacks;
  node.ignore("body");  // If there is no trip.
  for (std::size_t trip = 0; static_cast<double>(trip) < trips && holds(inputs[1]); ++trip) {
    build.require(trip < kMaxNodes, "it goes round more than {} times", kMaxNodes);
    inputs[0] = scalar(trip, kInt64);
    const Operands results = node.run("body", inputs);
    build.require(results.size() > carried, "its body has too few outputs");
    std::copy_n(results.begin(), 1 + carried, inputs.begin() + 1);
    stacks.resize(results.size() - 1 - carried);
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      const Operand& entry = results[1 + carried + i];
      stacks[i].push_back(
          reshaped(build, entry, with_rank(dims_of(entry), dims_of(entry).size() + 1)));
    }
  }
  Operands outputs;
  outputs.assign(inputs.begin() + 2, inputs.end());
  outputs.reserve(carried + stacks.size());
  for (const std::vector<Operand>& stack : stacks) outputs.push_back(joined(build, stack, 0));
  return outputs;
}

}  // namespace

OnnxFamily control_flow() { return {"control", {{"If", branch}, {"Loop", loop}}}; }

}  // namespace rvdla::compiler::from_onnx
