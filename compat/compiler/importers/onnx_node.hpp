
#include <onnx/onnx_pb.h>

namespace rvdla::compiler {

using OnnxOperators = std::map<std::string, std::function<Operand(const OnnxNode&)>>;

// The table is no longer in these two halves, so each adds all of it.
inline void add_arithmetic_operators(OnnxOperators& operators) {
  for (const OnnxFamily& family : onnx_families()) {
    for (const auto& row : family.operators)
      operators.emplace(row.first, [&row](const OnnxNode& node) { return row.second(node).at(0); });
  }
}
inline void add_array_operators(OnnxOperators& operators) { add_arithmetic_operators(operators); }

}  // namespace rvdla::compiler
