#pragma once

#include <string>

#include "compiler/graph/graph.hpp"
#include "compiler/importers/import_options.hpp"

namespace rvdla::compiler {

bool is_tflite(std::string_view bytes);
Graph import_tflite(const std::string& bytes, const std::string& path,
                    const ImportOptions& options = {});

}  // namespace rvdla::compiler
