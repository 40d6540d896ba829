#pragma once

/* The accelerators. `engine` is 0 unless there is a pipeline of them. */

#include <stdbool.h>
#include <stdint.h>

#include "drivers/hardware.h"
#include "drivers/status.h"
#include "spec/commands.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RVDLA_ENGINE_REG(engine, name) (&RVDLA_REG(DLA, name))[(engine) * (RVDLA_DLA_SIZE / 4)]

rvdla_dla_build rvdla_dla_read_build(uint32_t engine);

/* The engine must be idle. */
rvdla_dla_counters rvdla_dla_read_counters(uint32_t engine);

/* Sets the address that moves in this region are relative to. */
static inline void rvdla_dla_set_region(uint32_t engine, uint32_t region, const void* base) {
  (&RVDLA_ENGINE_REG(engine, REGION))[region] = (uint32_t)base;
}

/* Starts a list of commands. The engine must be idle. */
void rvdla_dla_start(uint32_t engine, const void* commands, uint32_t count);

/* Sleeps until the list has ended. */
rvdla_status rvdla_dla_wait(uint32_t engine);

/* Sleeps until a list has ended on any of the first `engines`, and says on which. */
rvdla_status rvdla_dla_wait_any(uint32_t engines, uint32_t* engine);

/* Replaces engine 0, which must be idle, and sleeps meanwhile. Its scratchpads are lost. */
rvdla_status rvdla_dla_reconfigure(uint32_t bitstream);

#ifdef __cplusplus
}
#endif
