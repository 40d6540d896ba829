#pragma once

#include "tools/record/debug_results.hpp"
