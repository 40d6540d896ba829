#pragma once

/* Divides the run into the phases and layers of the host's report. A phase lasts until the next,
 * and those with the same name add up. `cycle` is a value of rvdla_cycles(). */

#include "drivers/hardware.h"
#include "spec/camera.h"

static inline void rvdla_mark_cycle(uint64_t cycle) {
  RVDLA_REG(MARKER, CYCLE_LOW) = (uint32_t)cycle;
  RVDLA_REG(MARKER, CYCLE_HIGH) = (uint32_t)(cycle >> 32);
}

static inline void rvdla_mark_phase(const char* name, uint64_t cycle) {
  rvdla_mark_cycle(cycle);
  RVDLA_REG(MARKER, PHASE) = (uint32_t)name;
}

static inline void rvdla_mark_layer(const char* name, uint64_t cycle) {
  rvdla_mark_cycle(cycle);
  RVDLA_REG(MARKER, LAYER) = (uint32_t)name;
}

/* For layers that overlap in time. A name of NULL only ends the engine's current layer. */
static inline void rvdla_mark_engine_layer(uint32_t engine, const char* name, uint64_t cycle) {
  rvdla_mark_cycle(cycle);
  RVDLA_REG_ARRAY(MARKER, ENGINE_LAYER)[engine] = (uint32_t)name;
}

/* For an RTOS to call at each switch of tasks. The profiler and the timeline then follow them. */
static inline void rvdla_mark_task(const char* name) { RVDLA_REG(MARKER, TASK) = (uint32_t)name; }

/* Adds to the count of the layer that started last. The accelerator counts its own. */
static inline void rvdla_mark_saturations(uint32_t count) {
  RVDLA_REG(MARKER, SATURATIONS) = count;
}

/* Says where the next frame will go, so that the host can count missed bytes and save it. */
static inline void rvdla_mark_frame(const rvdla_frame* frame) {
  rvdla_fence();
  RVDLA_REG(MARKER, FRAME) = (uint32_t)frame;
}

/* A RVDLA_MARKER_EVENT value. */
static inline void rvdla_mark_event(uint32_t event) { RVDLA_REG(MARKER, EVENT) = event; }
