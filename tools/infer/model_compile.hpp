#pragma once

// Runs a backend of the compiler as the user's options say.

#include <string>

#include "compiler/passes/backend.hpp"
#include "tools/infer/model_import.hpp"

namespace rvdla::tools {

// Also skips passes and dumps the graph after each, if the options ask for that.
void run_passes(compiler::Backend& backend, compiler::Compilation& compilation,
                const NetworkOptions& options);

// Compiles a model for the core alone, with another backend. Returns its output.
std::string compile_with(compiler::Backend& backend, const NetworkOptions& options,
                         const Settings& settings, const Warn& warn);

}  // namespace rvdla::tools
