#pragma once

// A node as calls of the kernel library. The loadable and emitted C make the same ones.

#include <vector>

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

// Part of a tensor. The record's offset counts from the tensor's first byte, and its region is
// unset.
struct View {
  TensorId tensor;
  rvdla_loadable_tensor record;
};

struct KernelCall {
  std::uint32_t kernel;
  std::vector<View> operands;  // The inputs, and then the outputs.
  KernelConfig config;
  std::size_t outputs = 1;
};

View whole_view(const Graph& graph, TensorId id);

// None for a reshape.
std::vector<KernelCall> kernel_calls(const Graph& graph, const Node& node);

}  // namespace rvdla::compiler
