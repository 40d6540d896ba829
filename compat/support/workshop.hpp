#pragma once

#include "support/process.hpp"

namespace rvdla {
using Workshop = BuildFolder;
}
