#pragma once

#include "compiler/compilation.hpp"

namespace rvdla::compiler {

// Select.
void quantise_constants(Compilation& compilation);
// States each node in the accelerator's terms, and fills in the folding factors that were left out.
void choose_folding(Compilation& compilation);
void assign_units(Compilation& compilation);

// Schedule.
void order_layers(Compilation& compilation);
void slice_layers(Compilation& compilation);

// Allocate. Tensors that are not alive together share memory.
void plan_arena(Compilation& compilation);

// Emit.
void emit_loadable(Compilation& compilation);

}  // namespace rvdla::compiler
