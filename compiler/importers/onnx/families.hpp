#pragma once

// The table of operators. Each family's rows stand at the end of the file of its name, and a new
// operator is one more row there.

#include "compiler/importers/onnx/operands.hpp"

namespace rvdla::compiler::from_onnx {

OnnxFamily convolutions();
OnnxFamily matrices();
OnnxFamily recurrent_layers();
OnnxFamily pooling();
OnnxFamily resizing();
OnnxFamily normalisation();
OnnxFamily reductions();
OnnxFamily arithmetic();
OnnxFamily functions();
OnnxFamily moves();
OnnxFamily indexing();
OnnxFamily constants();
OnnxFamily control_flow();
OnnxFamily quantising();
OnnxFamily quantised_layers();
OnnxFamily integer_products();

using Translation = std::function<Operands(const OnnxNode&)>;

// Null if it is not supported.
const Translation* find_operator(const std::string& kind);
// Whether its results hold only elements of its first input.
bool keeps_elements(const std::string& kind);
// Whether each of its integer inputs is followed by a scale and a zero point.
bool dequantises(const std::string& kind);

}  // namespace rvdla::compiler::from_onnx
