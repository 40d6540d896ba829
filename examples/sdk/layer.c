/* 2 x 2 max pooling of a 4 x 4 image of 8 channels, on the accelerator and then on the core. */

#include <stdio.h>
#include <string.h>

#include "drivers/dla.h"
#include "drivers/marker.h"
#include "kernels/kernels.h"

enum { SIDE = 4, CHANNELS = 8, PIXEL_BYTES = 2 * CHANNELS };

static int16_t image[SIDE][SIDE][CHANNELS];
static int16_t pooled[SIDE / 2][SIDE / 2][CHANNELS];
static int16_t expected[SIDE / 2][SIDE / 2][CHANNELS];

#define WINDOW \
  { SIDE, SIDE, 2, 2, 2, 2, 1, 1, 0, 0, 0, 0 }

static const struct {
  rvdla_dla_move load;
  rvdla_dla_pool pool;
  rvdla_dla_move store;
} commands = {{.opcode = RVDLA_DLA_OP_LOAD,
               .scratchpad = RVDLA_DLA_PAD_INPUT,
               .region = 0,
               .run_bytes = sizeof image,
               .rows = 1,
               .planes = 1},
              {.opcode = RVDLA_DLA_OP_POOL,
               .element_type = RVDLA_TYPE_FX16,
               .kind = RVDLA_POOL_MAX,
               .window = WINDOW,
               .input = {0, PIXEL_BYTES, sizeof image[0]},
               .output = {0, PIXEL_BYTES, sizeof pooled[0]},
               .channels = CHANNELS,
               .lanes = CHANNELS,
               .output_min = INT16_MIN,
               .output_max = INT16_MAX},
              {.opcode = RVDLA_DLA_OP_STORE,
               .flags = RVDLA_DLA_FLAG_WAIT_ENGINE,
               .scratchpad = RVDLA_DLA_PAD_OUTPUT,
               .region = 1,
               .run_bytes = sizeof pooled,
               .rows = 1,
               .planes = 1}};

static rvdla_status pool_on_accelerator(void) {
  rvdla_dla_set_region(0, 0, image);
  rvdla_dla_set_region(0, 1, pooled);
  rvdla_dla_start(0, &commands, 3);
  return rvdla_dla_wait(0);
}

static rvdla_tensor tensor_of(void* data, uint32_t side) {
  return rvdla_hlp_dense((rvdla_tensor){
      .data = data, .rank = 3, .shape = {side, side, CHANNELS}, .element_type = RVDLA_TYPE_FX16});
}

static rvdla_status pool_on_core(void) {
  const rvdla_tensor in = tensor_of(image, SIDE);
  const rvdla_tensor out = tensor_of(expected, SIDE / 2);
  return rvdla_krn_maxpool_nhwc_fx16(&in, &(rvdla_window_config){WINDOW, RVDLA_RANGE_FX16}, &out);
}

int main(void) {
  for (int i = 0; i < SIDE * SIDE * CHANNELS; ++i)
    image[i / CHANNELS / SIDE][i / CHANNELS % SIDE][i % CHANNELS] = (int16_t)(i * 37 % 101);

  rvdla_mark_phase("accelerator", rvdla_cycles());
  const rvdla_status status = pool_on_accelerator();
  const int first = pooled[0][0][0];
  rvdla_mark_phase("core", rvdla_cycles());
  if (status != RVDLA_OK || pool_on_core() != RVDLA_OK) return 1;

  rvdla_mark_phase("report", rvdla_cycles());
  const int differs = first != expected[0][0][0] || memcmp(pooled, expected, sizeof pooled) != 0;
  printf("the first output is %d, and the core %s\n", first, differs ? "differs" : "agrees");
  return differs;
}
