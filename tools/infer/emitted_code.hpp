#pragma once

#include "tools/infer/model_compile.hpp"

namespace rvdla::tools {

// A C identifier from the name of a file.
std::string symbol_prefix(const std::string& path);

std::string emit_c(const NetworkOptions& options, const Settings& settings,
                   const std::string& prefix, const Warn& warn);

// With no target, for RV32 with this ISA.
std::string to_llvm(const std::string& source, const std::string& target, const core::Isa& isa);

}  // namespace rvdla::tools
