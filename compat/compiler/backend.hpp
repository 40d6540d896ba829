#pragma once

#include "compiler/passes/backend.hpp"
