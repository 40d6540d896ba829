#pragma once

// The passes that suit any backend. docs/compiler.md says what each does.

#include "compiler/passes/compilation.hpp"

namespace rvdla::compiler {

// Select, on real numbers.
void drop_unused(Compilation& compilation);
void fold_constants(Compilation& compilation);
void fold_batch_norm(Compilation& compilation);
void fold_permutes(Compilation& compilation);
void fuse_padding(Compilation& compilation);
void fuse_activations(Compilation& compilation);

// Select, from real numbers to integers.
void calibrate(Compilation& compilation);
void find_wide_tensors(Compilation& compilation);
void choose_formats(Compilation& compilation);
void store_states(Compilation& compilation);
void lower_means(Compilation& compilation);
void approximate_lrn(Compilation& compilation);
void quantise_constants(Compilation& compilation);
void tabulate_functions(Compilation& compilation);

// Schedule.
void order_layers(Compilation& compilation);

// Allocate.
void plan_arena(Compilation& compilation);

}  // namespace rvdla::compiler
