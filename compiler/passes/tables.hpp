#pragma once

#include "compiler/passes/compilation.hpp"

namespace rvdla::compiler {

// Whether the straight lines of a table follow the function closely over the inputs in `range`.
// Both formats are fx16.
bool is_smooth_enough(const rvdla_function_config& function, const Format& in, const Range& range,
                      const Format& out);

// Whether only a table converts between these formats as the model does.
bool converts_by_table(const Compilation& compilation, const Format& in, const Format& out);

}  // namespace rvdla::compiler
