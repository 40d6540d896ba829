#pragma once

#include <stdint.h>

#include "drivers/status.h"

/* Starts a copy between memories. The engine must be idle. */
void rvdla_dma_start(void* destination, const void* source, uint32_t bytes);

/* Sleeps until the copy has ended. */
rvdla_status rvdla_dma_wait(void);
