#pragma once

#include <string>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

bool is_tflite(std::string_view bytes);
Graph import_tflite(const std::string& bytes, const std::string& path);

}  // namespace rvdla::compiler
