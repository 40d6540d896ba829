/* The SDK's waits beside a program's own interrupts. Its argument chooses a case, which prints
 * NAME=VALUE. */

#include <inttypes.h>
#include <semihost.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/camera.h"
#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/interrupts.h"
#include "drivers/marker.h"

enum { TIMEOUT_TICKS = 100, LONG_COPY = 1 << 20, SHORT_COPY = 4096 };
static uint8_t* const external = (uint8_t*)RVDLA_EXTERNAL_BASE;
static uint8_t frame[160 * 120];
static rvdla_camera camera;
static volatile uint32_t handled;
static volatile uint32_t handled_at;

static const rvdla_dla_move kLoad = {.opcode = RVDLA_DLA_OP_LOAD,
                                     .scratchpad = RVDLA_DLA_PAD_INPUT,
                                     .run_bytes = 16384,
                                     .rows = 1,
                                     .planes = 1};

static void show(const char* name, uint32_t value) { printf("%s=%" PRIu32 "\n", name, value); }

static void start_accelerator(void) {
  rvdla_dla_set_region(0, 0, external);
  rvdla_dla_start(0, &kLoad, 1);
}

static void begin_camera(uint32_t strategy) {
  const rvdla_camera_config config = {.core_hz = 100000000,
                                      .xclk_hz = 24000000,
                                      .pll = 1,
                                      .pixel_format = RVDLA_PIXEL_FORMAT_GREY,
                                      .resolution = RVDLA_RESOLUTION_QQVGA,
                                      .strategy = strategy,
                                      .wiring = {{0, 1, 2, 3, 4, 5, 6, 7}, 8, 9, 10, 16, 17}};
  if (rvdla_camera_begin(&config, &camera) != RVDLA_OK) exit(EXIT_FAILURE);
}

static void take_interrupts(void (*handler)(void), uint32_t mie) {
  RVDLA_CSR_WRITE(mtvec, handler);
  RVDLA_CSR_SET(mie, mie);
  RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
}

/* Each 20,000 cycles, it copies and waits for that. */
__attribute__((interrupt("machine"), aligned(4))) static void on_timer(void) {
  RVDLA_REG(CLINT, MTIMECMP_LOW) = RVDLA_REG(CLINT, MTIME_LOW) + 2000;
  rvdla_dma_start(external + SHORT_COPY, external, SHORT_COPY);
  if (rvdla_dma_wait() == RVDLA_OK) ++handled;
}

__attribute__((interrupt("machine"), aligned(4))) static void on_dma(void) {
  handled_at = rvdla_cycles_low();
  const uint32_t source = RVDLA_REG(PLIC, CLAIM);
  handled = handled * 100 + source;
  RVDLA_REG(DMA, STATUS) = RVDLA_DMA_STATUS_DONE;
  RVDLA_REG(PLIC, CLAIM) = source;
}

static rvdla_status wait_for(const char* what) {
  uint32_t engine = 0;
  if (strstr(what, "camera") != NULL) return rvdla_camera_read_frame(&camera, frame);
  start_accelerator();
  if (strstr(what, "any") != NULL) return rvdla_dla_wait_any(1, &engine);
  if (strstr(what, "claim") == NULL) return rvdla_dla_wait(0);
  if (rvdla_claim_interrupt(RVDLA_DLA_INTERRUPT, 1) == 0) return RVDLA_TIMED_OUT;
  RVDLA_REG(DLA, STATUS) = RVDLA_DLA_STATUS_DONE;
  RVDLA_REG(PLIC, CLAIM) = RVDLA_DLA_INTERRUPT;
  return RVDLA_OK;
}

/* The device that is awaited has a fault injected. */
static void time_out_beside_a_handler(const char* what) {
  rvdla_timeout_ticks = TIMEOUT_TICKS;
  camera.timeout_ticks = TIMEOUT_TICKS;
  while (rvdla_cycles_low() < 1000000) {
  }
  take_interrupts(on_timer, RVDLA_MIE_TIMER);
  const uint32_t start = rvdla_cycles_low();
  const rvdla_status status = wait_for(what);
  const uint32_t cycles = rvdla_cycles_low() - start;
  rvdla_hold_interrupts();
  show("timed_out", status == RVDLA_TIMED_OUT);
  show("cycles", cycles);
  show("handled", handled);
}

/* The short copy ends long before the wait does. */
static void interrupt_a_wait(const char* what, uint32_t priority, uint32_t threshold) {
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[RVDLA_DMA_INTERRUPT] = priority;
  RVDLA_REG(PLIC, THRESHOLD) = threshold;
  RVDLA_REG(PLIC, ENABLE) = 1U << RVDLA_DMA_INTERRUPT;
  take_interrupts(on_dma, RVDLA_MIE_EXTERNAL);
  const uint32_t start = rvdla_cycles_low();
  rvdla_dma_start(frame + SHORT_COPY, frame, SHORT_COPY);
  show("ok", wait_for(what) == RVDLA_OK);
  show("latency", handled != 0 ? handled_at - start : 0);
  /* The handler must not see the awaited source, however that is left. */
  if (strstr(what, "claim") != NULL) {
    start_accelerator();
    rvdla_delay(20000);
    rvdla_dla_wait(0);
    start_accelerator();
    rvdla_delay(20000);
  }
  show("handled", handled);
  show("threshold", RVDLA_REG(PLIC, THRESHOLD));
}

/* With traps off, a pending interrupt of the program's must not keep the core awake. */
static void sleep_with_traps_off(void) {
  RVDLA_CSR_SET(mie, RVDLA_MIE_TIMER);
  rvdla_dma_start(external + LONG_COPY, external, LONG_COPY);
  show("ok", rvdla_dma_wait() == RVDLA_OK);
  show("mie", RVDLA_CSR_READ(mie));
}

static void spend(uint32_t turns) {
  for (volatile uint32_t turn = 0; turn < turns; ++turn) {
  }
}

/* The phases are of equal length, whatever is done to mcycle before each mark. */
static void mark_with_mcycle_changed(void) {
#define PHASE(name, first, second)                                  \
  __asm__ volatile(first "\n" second ::"r"(0x80000000) : "memory"); \
  rvdla_mark_phase(name, rvdla_cycles());                           \
  spend(1000)
  spend(1000);
  PHASE("plain", "csrr zero, mcycle", "csrr zero, mcycle");
  PHASE("zeroed", "csrw mcycle, zero", "csrw mcycleh, zero");
  PHASE("ahead", "csrs mcycle, %0", "csrwi mcycleh, 5");
  PHASE("stopped", "csrc mcycle, %0", "csrsi mcountinhibit, 1");
  PHASE("started", "csrw mcycle, zero", "csrci mcountinhibit, 1");
  const uint64_t before = rvdla_cycles();
  RVDLA_CSR_WRITE(mcycle, 0);
  rvdla_mark_phase("read before", before);
}

int main(void) {
  char what[32] = "";
  sys_semihost_get_cmdline(what, sizeof what);
  if (strstr(what, "camera") != NULL)
    begin_camera(strstr(what, "polled") != NULL ? RVDLA_STRATEGY_PORT : RVDLA_STRATEGY_DMA);
  if (strstr(what, "timeout") != NULL) time_out_beside_a_handler(what);
  if (strstr(what, "urgent") != NULL) interrupt_a_wait(what, 7, 0);
  if (strstr(what, "masked") != NULL) interrupt_a_wait(what, 3, 3);
  if (strstr(what, "closed") != NULL) interrupt_a_wait(what, 7, 7);
  if (strcmp(what, "traps_off") == 0) sleep_with_traps_off();
  if (strcmp(what, "marks") == 0) mark_with_mcycle_changed();
  return 0;
}
