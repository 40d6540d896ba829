#pragma once

#include "models/core/config.hpp"
#include "spec/platform.pb.h"

namespace rvdla::tools {

// The chosen profile, built in or the user's, with the changes of core.timing.
core::Timing resolve_timing(const settings::Core& core);

}  // namespace rvdla::tools
