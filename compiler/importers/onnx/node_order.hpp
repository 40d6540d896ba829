#pragma once

// What a graph's nodes read, and so in which order they can run.

#include <onnx/onnx_pb.h>

#include <set>

namespace rvdla::compiler::from_onnx {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

// Adds the names that the nodes read, in the graphs that they hold too.
void note_uses(const Nodes& nodes, std::set<std::string>& used);

// The nodes' indices, each after those that it reads from. ONNX asks for that order, but some tools
// append the casts that they add. Nodes that wait for each other come last.
std::vector<int> running_order(const Nodes& nodes);

}  // namespace rvdla::compiler::from_onnx
