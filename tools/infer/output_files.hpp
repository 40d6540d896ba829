#pragma once

// The files for a network's outputs: one for each in the model's order, or one .npz for all.

#include "tools/infer/batch.hpp"

namespace rvdla::tools {

// Before the run. With a state, later outputs may be left out, since they may only carry that.
void check_output_files(const std::vector<std::string>& paths, const compiler::Loadable& loadable,
                        const Warn& warn);

void write_outputs(const std::vector<std::string>& paths, const std::vector<OutputArray>& outputs);

}  // namespace rvdla::tools
