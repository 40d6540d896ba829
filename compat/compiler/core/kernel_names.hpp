#pragma once

#include "compiler/graph/kernel_table.hpp"

namespace rvdla::compiler {
using KernelNames = KernelRow;
inline const KernelNames& kernel_names(std::uint32_t kernel) { return kernel_row(kernel); }
}  // namespace rvdla::compiler
