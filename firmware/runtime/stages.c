/* Networks of several stages: a pipeline of engines, or one engine that is reconfigured. */

#include "drivers/dla.h"
#include "drivers/marker.h"
#include "kernels/common.h"
#include "runtime/layers.h"

static void take_input(rvdla_stage_run* run, const rvdla_stage_memory* memory, uint32_t number) {
  run->regions[RVDLA_REGION_LOADABLE] = (void*)run->network->loadable;
  run->regions[RVDLA_REGION_ARENA] = (void*)memory->arena;
  run->regions[RVDLA_REGION_INPUT] = rvdla_ring_slot(&memory->input, number);
  run->regions[RVDLA_REGION_OUTPUT] = rvdla_ring_slot(&memory->output, number);
}

static uint64_t begin_phase(const char* name) {
  const uint64_t now = rvdla_cycles();
  rvdla_mark_phase(name, now);
  return now;
}

static rvdla_status run_reconfigured(rvdla_network* network, const rvdla_stage_memory* memory,
                                     uint32_t first, uint32_t end) {
  for (uint32_t index = 0; index < network->loadable->stage_count; ++index) {
    if (network->bitstream != index) {
      begin_phase("reconfiguration");
      RVDLA_TRY(rvdla_dla_reconfigure(index));
      network->bitstream = index;
      RVDLA_CHECK(rvdla_suits_stage(network, index, 0), RVDLA_WRONG_ACCELERATOR);
    }
    const uint64_t start = begin_phase("inference");
    rvdla_stage_run run = {.network = network};
    for (uint32_t number = first; number < end; ++number, run.warm = true) {
      take_input(&run, &memory[index], number);
      RVDLA_TRY(rvdla_run_stage(&run, rvdla_stage_at(network, index),
                                number == first ? start : rvdla_cycles()));
    }
  }
  return RVDLA_OK;
}

typedef struct {
  rvdla_stage_run run;
  const rvdla_loadable_stage* stage;
  const rvdla_stage_memory* memory;
  uint32_t input; /* The one in hand, or else the next. */
  uint32_t layer; /* Within the stage. */
  bool busy;
} engine_state;

typedef struct {
  engine_state engines[RVDLA_LINK_MAX_ENGINES];
  engine_state* last;
  uint32_t end;
  uint32_t ready; /* A bit for each engine that may be able to go on. */
} pipeline;

/* An input can start once the engine before has finished it, and the one after has left its slot.
 */
static bool can_start(const pipeline* line, const engine_state* engine) {
  return engine->input < (engine == line->engines ? line->end : engine[-1].input) &&
         (engine == line->last || engine->input - engine[1].input < engine->memory->output.slots);
}

static void end_layer(pipeline* line, engine_state* engine) {
  rvdla_mark_engine_layer(engine->run.engine, NULL, rvdla_cycles());
  engine->busy = false;
  line->ready |= 1U << engine->run.engine;
  if (++engine->layer < engine->stage->layer_count) return;
  engine->layer = 0;
  engine->run.warm = true;
  ++engine->input;
  line->ready |= 5U << engine->run.engine >> 1;
}

static rvdla_status go_on(pipeline* line, engine_state* engine) {
  if (engine->busy || (engine->layer == 0 && !can_start(line, engine))) return RVDLA_OK;
  if (engine->layer == 0) take_input(&engine->run, engine->memory, engine->input);
  const rvdla_loadable_layer* layer =
      rvdla_layer_at(engine->run.network, engine->stage->first_layer + engine->layer);
  engine->busy = true;
  RVDLA_TRY(rvdla_start_layer(&engine->run, layer, rvdla_cycles()));
  if (layer->unit != RVDLA_UNIT_DLA) end_layer(line, engine);
  return RVDLA_OK;
}

static rvdla_status run_pipeline(rvdla_network* network, const rvdla_stage_memory* memory,
                                 uint32_t first, uint32_t end) {
  const uint32_t count = network->loadable->stage_count;
  RVDLA_CHECK(count <= RVDLA_LINK_MAX_ENGINES, RVDLA_BAD_LOADABLE);
  pipeline line;
  line.last = &line.engines[count - 1];
  line.end = end;
  line.ready = 1;
  for (uint32_t i = 0; i < count; ++i) {
    line.engines[i] = (engine_state){{network, i, network->warm != 0, {NULL}},
                                     rvdla_stage_at(network, i),
                                     &memory[i],
                                     first,
                                     0,
                                     false};
  }
  network->warm = false;
  begin_phase("inference");
  /* The engine that has just finished is served first, and then its neighbours. */
  for (uint32_t index = 0;; index = network->engine) {
    for (; (line.ready &= (1U << count) - 1) != 0; index = index + 1 < count ? index + 1 : 0) {
      if ((line.ready >> index & 1) == 0) continue;
      line.ready &= ~(1U << index);
      RVDLA_TRY(go_on(&line, &line.engines[index]));
    }
    if (line.last->input == end) break;
    RVDLA_TRY(rvdla_dla_wait_any(count, &network->engine));
    end_layer(&line, &line.engines[network->engine]);
  }
  network->warm = true;
  return RVDLA_OK;
}

rvdla_status rvdla_network_run_batch(rvdla_network* network, const rvdla_stage_memory* memory,
                                     uint32_t first, uint32_t end) {
  RVDLA_CHECK(network->loadable->stage_count > 1, RVDLA_BAD_LOADABLE);
  RVDLA_CHECK(first < end, RVDLA_BAD_CONFIG);
  return (network->loadable->reconfigured ? run_reconfigured : run_pipeline)(network, memory, first,
                                                                             end);
}
