#pragma once

#include <stdint.h>

#include "drivers/status.h"
#include "spec/commands.h"

rvdla_dla_build rvdla_dla_read_build(void);

/* Sets the address that moves in this region are relative to. */
void rvdla_dla_set_region(uint32_t region, const void* base);

/* Starts a list of commands. The accelerator must be idle. */
void rvdla_dla_start(const void* commands, uint32_t count);

/* Sleeps until the list has ended. */
rvdla_status rvdla_dla_wait(void);
