#pragma once

#include "compiler/passes/pass_manager.hpp"
