#pragma once

#include <string>
#include <vector>

#include "compiler/backend/slices.hpp"
#include "compiler/graph/graph.hpp"
#include "compiler/target.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

// What the passes have decided about a node.
struct LayerPlan {
  Unit unit = Unit::Cpu;
  Problem problem;
  Tiling tiling;
};

// The state that passes hand on.
struct Compilation {
  Graph graph;
  Target target;
  Warn warn;

  std::vector<LayerPlan> plans;      // By node.
  std::vector<std::size_t> order;    // Of the nodes.
  std::vector<Bytes> arena_offsets;  // By tensor.
  Bytes arena_bytes = 0;
  std::string loadable;
};

}  // namespace rvdla::compiler
