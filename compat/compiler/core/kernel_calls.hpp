#pragma once

#include "compiler/operators/kernel_calls.hpp"
