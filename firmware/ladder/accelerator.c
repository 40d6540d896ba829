/* A matrix product as a command list with no compiler, for whatever accelerator is built.
 * Each row of inputs is a pixel of a 1 x 1 convolution. The weights stream through the two halves
 * of their scratchpad, so each load overlaps the computation before it. */

#include "drivers/dla.h"
#include "ladder/ladder.h"

enum { REGION_WEIGHTS, REGION_INPUTS, REGION_SUMS };

typedef union {
  rvdla_dla_move move;
  rvdla_dla_convolve convolve;
} command;

typedef struct {
  rvdla_dla_build build;
  uint32_t outputs;
  uint32_t terms;       /* Padded to whole lines. */
  uint32_t line_terms;  /* Of one output, in a line. */
  uint32_t line_bytes;  /* In memory. */
  uint32_t line_stride; /* In the scratchpad. */
  uint32_t lines;       /* Of an output step. */
  uint32_t chunk_lines; /* Of one computation. */
  void* weights;
  command* commands; /* NULL if not even one row fits. */
  uint32_t count;
} product;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }
static uint32_t steps(uint32_t total, uint32_t each) { return (total + each - 1) / each; }

static int32_t in_whole_lines(int32_t terms) {
  const rvdla_dla_build build = rvdla_dla_read_build(0);
  const uint32_t each = build.workers * build.multipliers;
  return (int32_t)(steps((uint32_t)terms, each) * each);
}

/* [output step][line][multiplier][convolver][worker] */
static void pack(product* p, const int16_t* weights) {
  const uint32_t convolvers = p->build.convolvers;
  const uint32_t workers = p->build.workers;
  p->weights = allocate(steps(p->outputs, convolvers) * p->lines, p->line_bytes);
  for (uint32_t output = 0; output < p->outputs; ++output) {
    int16_t* to = (int16_t*)p->weights + output / convolvers * convolvers * p->terms +
                  output % convolvers * workers;
    for (uint32_t term = 0; term < p->terms; term += workers, to += convolvers * workers) {
      for (uint32_t i = 0; i < workers; ++i) to[i] = *weights++;
    }
  }
}

static void add_move(product* p, rvdla_dla_move move) {
  const bool stores = move.scratchpad == RVDLA_DLA_PAD_OUTPUT;
  move.opcode = stores ? RVDLA_DLA_OP_STORE : RVDLA_DLA_OP_LOAD;
  if (move.scratchpad != RVDLA_DLA_PAD_WEIGHTS) move.flags = RVDLA_DLA_FLAG_WAIT_ENGINE;
  move.planes = 1;
  p->commands[p->count++].move = move;
}

static void add_computation(product* p, uint32_t rows, uint32_t outputs, uint32_t first_line,
                            uint32_t lines, uint32_t weight_line) {
  p->commands[p->count++].convolve = (rvdla_dla_convolve){
      .opcode = RVDLA_DLA_OP_CONVOLVE,
      .flags = first_line != 0 ? RVDLA_DLA_FLAG_ADD_SUMS : 0,
      .element_type = RVDLA_TYPE_FX16,
      .result = first_line + lines == p->lines ? RVDLA_DLA_RESULT_LOW32 : RVDLA_DLA_RESULT_SUMS,
      .window = {1, (uint16_t)rows, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0},
      .input = {2 * first_line * p->line_terms, 2 * p->terms, 0},
      .output = {0, 4 * outputs, 0},
      .weight_line = weight_line,
      .groups = 1,
      .input_channels = (uint16_t)(lines * p->line_terms),
      .output_channels = (uint16_t)outputs,
      .workers = (uint16_t)p->build.workers,
      .convolvers = (uint16_t)p->build.convolvers,
      .multipliers = (uint16_t)p->build.multipliers,
      .packed_steps = (uint16_t)lines};
}

static void add_rows(product* p, uint32_t first_row, uint32_t rows) {
  add_move(p, (rvdla_dla_move){.scratchpad = RVDLA_DLA_PAD_INPUT,
                               .region = REGION_INPUTS,
                               .memory_offset = 2 * first_row * p->terms,
                               .run_bytes = 2 * rows * p->terms,
                               .rows = 1});
  rvdla_dla_move store = {0}; /* Put off until the next weights are loading. */
  uint32_t half = 0;
  uint32_t loaded = 0;
  for (uint32_t output = 0; output < p->outputs; output += p->build.convolvers) {
    const uint32_t outputs = least(p->build.convolvers, p->outputs - output);
    for (uint32_t line = 0; line < p->lines; line += p->chunk_lines, half ^= 1) {
      const uint32_t lines = least(p->chunk_lines, p->lines - line);
      add_move(p, (rvdla_dla_move){.scratchpad = RVDLA_DLA_PAD_WEIGHTS,
                                   .region = REGION_WEIGHTS,
                                   .memory_offset = loaded * p->line_bytes,
                                   .scratchpad_offset = half * p->chunk_lines * p->line_stride,
                                   .run_bytes = p->line_bytes,
                                   .rows = lines,
                                   .memory_row_stride = p->line_bytes,
                                   .scratchpad_row_stride = p->line_stride});
      loaded += lines;
      if (line == 0 && output != 0) add_move(p, store);
      add_computation(p, rows, outputs, line, lines, half * p->chunk_lines);
    }
    store = (rvdla_dla_move){.scratchpad = RVDLA_DLA_PAD_OUTPUT,
                             .region = REGION_SUMS,
                             .memory_offset = 4 * (first_row * p->outputs + output),
                             .run_bytes = 4 * outputs,
                             .rows = rows,
                             .memory_row_stride = 4 * p->outputs,
                             .scratchpad_row_stride = 4 * outputs};
  }
  add_move(p, store);
}

static void* write_commands(const rvdla_tensor* weights, int32_t all_rows) {
  product* p = allocate(1, sizeof *p);
  const rvdla_dla_build* build = &p->build;
  p->build = rvdla_dla_read_build(0);
  p->outputs = weights->shape[0];
  p->terms = weights->shape[1];
  p->line_terms = build->workers * build->multipliers;
  p->line_bytes = 2 * p->line_terms * build->convolvers;
  for (p->line_stride = RVDLA_DLA_MIN_LINE_STRIDE; p->line_stride < p->line_bytes;)
    p->line_stride *= 2;
  p->lines = p->terms / p->line_terms;
  p->chunk_lines = least(least(build->weight_lines / 2, UINT16_MAX / p->line_terms),
                         build->window_entries / build->multipliers);
  const uint32_t rows =
      least(least(build->input_bytes / 2 / p->terms, UINT16_MAX),
            least(build->output_bytes / 4, build->sum_entries) / build->convolvers);
  if (rows == 0 || p->chunk_lines == 0) return p;

  pack(p, weights->data);
  const uint32_t each =
      1 + steps(p->outputs, build->convolvers) * (1 + 2 * steps(p->lines, p->chunk_lines));
  p->commands = allocate(steps((uint32_t)all_rows, rows) * each, sizeof(command));
  for (uint32_t row = 0; row < (uint32_t)all_rows; row += rows)
    add_rows(p, row, least(rows, (uint32_t)all_rows - row));
  return p;
}

static rvdla_status run_commands(const void* prepared, const rvdla_tensor* inputs,
                                 const rvdla_tensor* sums) {
  const product* p = prepared;
  if (p->commands == NULL) return RVDLA_NO_ROOM;
  rvdla_dla_set_region(0, REGION_WEIGHTS, p->weights);
  rvdla_dla_set_region(0, REGION_INPUTS, inputs->data);
  rvdla_dla_set_region(0, REGION_SUMS, sums->data);
  rvdla_dla_start(0, p->commands, p->count);
  return rvdla_dla_wait(0);
}

const narrow_multiplier with_accelerator = {in_whole_lines, write_commands, run_commands};
