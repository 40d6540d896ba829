#pragma once

#include "tools/infer/crosscheck.hpp"
