#pragma once

#include "compiler/passes/compilation.hpp"
