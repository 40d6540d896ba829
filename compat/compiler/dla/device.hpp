#pragma once

#include "compiler/target/fpga.hpp"
