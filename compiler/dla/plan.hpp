#pragma once

#include <string>
#include <vector>

#include "compiler/dla/slices.hpp"
#include "compiler/passes/compilation.hpp"
#include "compiler/target/folding.hpp"

namespace rvdla::compiler {

inline constexpr const char* kNoSliceFits = "no slice of it fits the scratchpads";

// What the loadable's backend has decided about a node.
struct LayerPlan {
  Unit unit = Unit::Cpu;
  std::string reason;   // Why it is on the core.
  Cycles estimate = 0;  // fpgaConvNet's.
  Problem problem;
  Tiling tiling;

  // The weight scratchpad starts with the lines through which weights stream, a slice at a time.
  // After those come the resident ones, which are loaded once.
  bool resident = false;
  std::uint32_t first_line = 0;
  std::uint32_t streaming_lines = 0;

  std::string plugin{};  // The one that has claimed it.
};

struct Plan {
  std::vector<rvdla_dla_build> builds;  // By stage.
  std::vector<LayerPlan> layers;        // By the tensor that a node writes.
};

// The passes of the loadable's backend.
void size_arrays(const Compilation& compilation, Plan& plan);
void assign_units(const Compilation& compilation, Plan& plan);
void slice_layers(const Compilation& compilation, Plan& plan);
void emit_loadable(Compilation& compilation, const Plan& plan);

// The name of the first plug-in that claims the node. Empty if none does.
std::string claimant_of(const Compilation& compilation, const Node& node);

// The accelerator takes one from version 2 of the loadable on.
bool has_weight_zero_point(const Graph& graph, const Node& node);

// The node in the accelerator's terms, or else why it cannot be.
std::variant<Problem, std::string> problem_of(const Graph& graph, const Node& node,
                                              const rvdla_dla_build& build);
// The same with another folding, from shapes and formats alone: the graph needs no weights.
std::variant<Problem, std::string> problem_with(const Graph& graph, const Node& node,
                                                const Folding& folding,
                                                const rvdla_dla_build& build);

}  // namespace rvdla::compiler
