#pragma once

// What passes need to know of a node, whatever its operation.

#include "compiler/graph/graph.hpp"

namespace rvdla::compiler {

// Whether its output must have the format of its first input.
bool keeps_format(const Node& node);
// Whether each element of its output is one of its first input's, so that it rounds nothing.
bool only_selects(const Node& node);
// Whether it does nothing but change the format and clamp.
bool is_conversion(const Node& node);
// Whether its kernel takes this input as int32, whatever type the node runs in.
bool takes_indices(const Node& node, std::size_t input);
// Whether its output is int32, whatever type it runs in.
bool gives_indices(const Node& node);
// Whether its kernel takes each operand as the model states it, or else in f32.
bool has_given_formats(const Node& node);
// Whether it can run in this element type. What cannot runs in f32.
bool runs_in(const Node& node, std::uint32_t type);

// Of the nodes whose results have one format whatever their input.
std::optional<Format> fixed_format(const Node& node, std::uint32_t type);

// What it does to each element, if it is a function of one.
std::optional<rvdla_function_config> function_of(const Node& node);
// The one call that does it in f32, but for its range, if there is one.
std::optional<Call> call_in_f32(const Node& node);

}  // namespace rvdla::compiler
