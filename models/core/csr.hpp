#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

void execute_csr(Context& context, const Instruction& instruction);

}  // namespace rvdla::core
