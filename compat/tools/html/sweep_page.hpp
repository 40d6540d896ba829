#pragma once

#include "tools/explore/sweep_page.hpp"
