#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/importers/partition_file.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

// Gives a model's nodes the folding and the estimates of the file's layers, and a stage for each
// partition. The stages are bitstreams of one engine if `reconfigured`, and otherwise a pipeline.
// The graph's activations must have been fused, and its means lowered.
void apply_partitions(const PartitionFile& file, bool reconfigured, Graph& graph, const Warn& warn);

}  // namespace rvdla::compiler
