#pragma once

// What to change next. Each change is simulated in a copy of this process, so these must be called
// before it runs a simulation of its own.

#include "tools/infer/inference.hpp"

namespace rvdla::tools {

// Gives the run's settings with more overrides.
using SettingsWith = std::function<Settings(const std::vector<std::string>& overrides)>;

// Both give nothing, with a warning, if the run cannot be repeated.
std::optional<Advice> advise_on_inference(InferenceOptions options,
                                          const SettingsWith& settings_with, const Warn& warn);
// `settings_with` must also choose the accelerator and the sizes of the memories.
std::optional<Advice> advise_on_program(const ElfFile& firmware, RunOptions options,
                                        const SettingsWith& settings_with, const Warn& warn);

}  // namespace rvdla::tools
