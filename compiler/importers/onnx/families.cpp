#include "compiler/importers/onnx/families.hpp"

namespace rvdla::compiler {

const std::vector<OnnxFamily>& onnx_families() {
  using namespace from_onnx;
  static const std::vector<OnnxFamily> kFamilies{
      convolutions(), matrices(),      recurrent_layers(), pooling(),
      resizing(),     normalisation(), reductions(),       arithmetic(),
      functions(),    moves(),         indexing(),         constants(),
      control_flow(), quantising(),    quantised_layers(), integer_products()};
  return kFamilies;
}

namespace from_onnx {

const Translation* find_operator(const std::string& kind) {
  for (const OnnxFamily& family : onnx_families()) {
    const auto found = family.operators.find(kind);
    if (found != family.operators.end()) return &found->second;
  }
  return nullptr;
}

bool keeps_elements(const std::string& kind) {
  static const OnnxFamily kMoves = moves();
  return kMoves.operators.count(kind) != 0 || kind == "MaxPool" || kind == "Gather";
}

bool dequantises(const std::string& kind) {
  static const OnnxFamily kLayers = quantised_layers();
  return kLayers.operators.count(kind) != 0 || kind == "DequantizeLinear" ||
         kind == "com.microsoft.DequantizeLinear";
}

}  // namespace from_onnx
}  // namespace rvdla::compiler
