#pragma once

// Moves of any rank and element type, as calls of the one strided copy.

#include "compiler/operators/kernel_calls.hpp"

namespace rvdla::compiler {

// The strides are in elements.
struct CopyAxis {
  std::int64_t size;
  std::int64_t from_stride;
  std::int64_t to_stride;
};

// The views give the first elements, and have one format.
void append_copy(View from, View to, std::vector<CopyAxis> axes, std::vector<KernelCall>& calls);

// The same memory as fx16, for a kernel that does not care what 16 bits stand for.
View as_fx16(View view);

}  // namespace rvdla::compiler
