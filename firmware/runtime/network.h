#pragma once

/* Runs a loadable. */

#include "kernels/kernels.h"
#include "spec/loadable.h"

typedef struct {
  const rvdla_loadable* loadable;
  uint8_t* arena;
  rvdla_tensor input; /* Fill it before each run, which may overwrite it. */
  rvdla_tensor output;
} rvdla_network;

/* Both addresses are multiples of RVDLA_LOADABLE_ALIGNMENT, and the arena has arena_bytes. */
rvdla_status rvdla_network_open(const void* loadable, void* arena, rvdla_network* network);

/* Runs and marks every layer. The first is marked as starting at `start`, so that together they
 * fill a phase that started then. */
rvdla_status rvdla_network_run(const rvdla_network* network, uint64_t start);

/* NULL if the class has no name. */
const char* rvdla_network_class_name(const rvdla_network* network, uint32_t index);
