#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/importers/descriptor_file.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

// Checks the whole descriptor. The graph has a node for each layer, and no values in its weights
// yet.
Graph import_fpgaconvnet(const Descriptor& descriptor, const Warn& warn);

}  // namespace rvdla::compiler
