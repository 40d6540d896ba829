#pragma once

#include "tlm/accelerator_control.hpp"
