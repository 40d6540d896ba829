#pragma once

#include "tools/record/exit_status.hpp"
