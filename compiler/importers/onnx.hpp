#pragma once

#include <string>

#include "compiler/graph/graph.hpp"
#include "compiler/importers/import_options.hpp"

namespace rvdla::compiler {

// ONNX has no signature, but a model starts with its ir_version.
bool looks_like_onnx(std::string_view bytes);
// Tensors that the model keeps in other files are read from the folder of `path`.
Graph import_onnx(const std::string& bytes, const std::string& path,
                  const ImportOptions& options = {});
// The paths of those files. A model that cannot be parsed has none.
std::vector<std::string> onnx_external_files(const std::string& bytes, const std::string& path);

}  // namespace rvdla::compiler
