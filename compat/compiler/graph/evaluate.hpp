#pragma once

#include "compiler/operators/evaluate.hpp"
