#pragma once

#include "tools/record/ending.hpp"
