#pragma once

#include <string>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

// ONNX has no signature, but a model starts with its ir_version.
bool looks_like_onnx(std::string_view bytes);
Graph import_onnx(const std::string& bytes, const std::string& path);

}  // namespace rvdla::compiler
