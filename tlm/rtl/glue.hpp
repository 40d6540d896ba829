// Included ahead of each file of a Verilated block, so that what Verilator's runtime prints, and
// its $stop, go to glue.cpp.
#pragma once

void rvdla_print(const char* format, ...);

#define VL_PRINTF rvdla_print
#define VL_USER_STOP
