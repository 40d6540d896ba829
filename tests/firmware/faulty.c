/* Its argument chooses a bug that --check must find. With none, it has no bug. */

#include <semihost.h>
#include <string.h>

#include "drivers/dla.h"
#include "drivers/dma.h"

static volatile uint32_t from[1024];
static volatile uint32_t to[1024];
static volatile uint32_t seen;
static char bug[32];

static bool has(const char* name) { return strcmp(bug, name) == 0; }

static void use_accelerator(void) {
  static const rvdla_dla_move kStore = {.opcode = RVDLA_DLA_OP_STORE,
                                        .scratchpad = RVDLA_DLA_PAD_OUTPUT,
                                        .run_bytes = sizeof to,
                                        .rows = 1,
                                        .planes = 1};
  const bool early = has("early");
  const bool restart = has("restart");
  rvdla_dla_set_region(0, 0, (void*)to);
  rvdla_dla_start(0, &kStore, 1);
  if (early) seen = to[1000];                                     /* early */
  if (restart) RVDLA_REG(DLA, CONTROL) = RVDLA_DLA_CONTROL_START; /* restart */
  rvdla_dla_wait(0);
  seen = to[1000];
}

static void use_dma(void) {
  const bool overwrite = has("overwrite");
  rvdla_dma_start((void*)to, (void*)from, sizeof to);
  seen = from[7];
  if (overwrite) from[1000] = 1; /* overwrite */
  rvdla_dma_wait();
  from[1000] = 2;
}

static uint32_t descend(uint32_t depth) { /* overflow */
  volatile uint32_t frame[256];
  frame[255] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[255];
}

static void use_the_rest(void) {
  if (has("unwritten")) seen = *(volatile uint32_t*)RVDLA_EXTERNAL_BASE; /* unwritten */
  if (has("reserved")) RVDLA_REG(DMA, CONTROL) = 1U << 20;               /* reserved */
  if (has("read_only")) RVDLA_REG(DLA, ERROR_CAUSE) = 0;                 /* read_only */
  seen = descend(has("overflow") ? 8 : 4);
}

int main(void) {
  sys_semihost_get_cmdline(bug, sizeof bug);
  use_accelerator();
  use_dma();
  use_the_rest();
  return 0;
}
