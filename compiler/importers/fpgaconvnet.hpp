#pragma once

#include <string>

#include "compiler/graph/graph.hpp"
#include "compiler/importers/weights.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

// Reads the text of a `Network` descriptor. `clock_hz` is the clock that the accelerator will have.
Graph import_fpgaconvnet(const std::string& text, const std::string& path, WeightSource& weights,
                         Hertz clock_hz, const Warn& warn);

}  // namespace rvdla::compiler
