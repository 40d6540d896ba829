#pragma once

#include "compiler/graph/kernel_names.hpp"
