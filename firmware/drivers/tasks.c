/* These take the place of the waits of interrupts.c. An awaited source interrupts like any other,
 * and its claim stays open until the driver has served the device, so it cannot interrupt again. A
 * source that nobody awaits stays enabled, at priority 0. */

#include "drivers/tasks.h"

#include "drivers/interrupts.h"

#define HIGHEST_PRIORITY 7U

/* A bit for each source. */
static volatile uint32_t awaited;
static volatile uint32_t handed_over;

bool rvdla_hand_over(uint32_t source) {
  const uint32_t bit = 1U << source;
  if ((awaited & bit) == 0) return false;
  handed_over |= bit;
  return true;
}

typedef struct {
  uint32_t since; /* A value of the alarm's NOW. */
  uint32_t ticks; /* 0 is never. */
} deadline;

static deadline deadline_in(uint32_t ticks) { return (deadline){RVDLA_REG(ALARM, NOW), ticks}; }

/* Gives the cycles that are left, or 0 for no limit. Returns false once the deadline has passed. */
static bool time_left(const deadline* due, uint64_t* cycles) {
  *cycles = 0;
  if (due->ticks == 0) return true;
  const uint32_t elapsed = RVDLA_REG(ALARM, NOW) - due->since;
  if (elapsed > due->ticks) return false;
  *cycles = ((uint64_t)due->ticks - elapsed + 1) * RVDLA_ALARM_DELAY_TICK_CYCLES;
  return true;
}

static void set_priorities(uint32_t first_source, uint32_t count, uint32_t priority) {
  for (uint32_t i = 0; i < count; ++i) RVDLA_REG_ARRAY(PLIC, PRIORITY)[first_source + i] = priority;
}

/* With interrupts off, as before the scheduler starts, no handler will do this. */
static void claim_without_handler(uint32_t sources) {
  const uint32_t enabled = RVDLA_REG(PLIC, ENABLE);
  RVDLA_REG(PLIC, ENABLE) = sources;
  rvdla_hand_over(RVDLA_REG(PLIC, CLAIM));
  RVDLA_REG(PLIC, ENABLE) = enabled;
}

static uint32_t claim(uint32_t first_source, uint32_t count, const deadline* due) {
  const uint32_t sources = ((1U << count) - 1) << first_source;
  const uint32_t taking_traps = rvdla_hold_interrupts();
  const uint32_t threshold = RVDLA_REG(PLIC, THRESHOLD);
  awaited |= sources;
  set_priorities(first_source, count, threshold < HIGHEST_PRIORITY ? threshold + 1 : threshold);
  RVDLA_REG(PLIC, ENABLE) |= sources;

  uint64_t cycles = 0;
  while ((handed_over & sources) == 0 && time_left(due, &cycles)) {
    if (taking_traps == 0) {
      claim_without_handler(sources);
      continue;
    }
    RVDLA_CSR_SET(mie, RVDLA_MIE_EXTERNAL);
    RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
    rvdla_block(sources, cycles);
    rvdla_hold_interrupts();
  }

  set_priorities(first_source, count, 0);
  awaited &= ~sources;
  uint32_t source = 0;
  if ((handed_over & sources) != 0) source = __builtin_ctz(handed_over & sources);
  handed_over &= ~(1U << source);
  RVDLA_CSR_SET(mstatus, taking_traps);
  return source;
}

uint32_t rvdla_claim_interrupt(uint32_t first_source, uint32_t count) {
  const deadline due = deadline_in(rvdla_timeout_ticks);
  return claim(first_source, count, &due);
}

uint32_t rvdla_wait_for_device(volatile uint32_t* status, uint32_t source, uint32_t timeout_ticks) {
  const deadline due = deadline_in(timeout_ticks);
  for (;;) {
    const bool was_busy = (*status & RVDLA_DMA_STATUS_BUSY) != 0;
    const uint32_t claimed = was_busy ? claim(source, 1, &due) : 0;
    const uint32_t result = *status;
    const bool busy = (result & RVDLA_DMA_STATUS_BUSY) != 0;
    if (!busy) *status = result;
    if (claimed != 0) RVDLA_REG(PLIC, CLAIM) = claimed;
    /* A request may be left from an earlier task of the device. */
    if (busy && claimed != 0) continue;
    rvdla_fence();
    return result;
  }
}

uint32_t rvdla_wait_for_any_engine(uint32_t engines, uint32_t* engine) {
  const deadline due = deadline_in(rvdla_timeout_ticks);
  for (;;) {
    const uint32_t claimed = claim(RVDLA_DLA_INTERRUPT, engines, &due);
    if (claimed == 0) return RVDLA_DLA_STATUS_BUSY;
    const uint32_t index = claimed - RVDLA_DLA_INTERRUPT;
    volatile uint32_t* const status = &RVDLA_REG(DLA, STATUS) + index * (RVDLA_DLA_SIZE / 4);
    const uint32_t ended = *status & (RVDLA_DLA_STATUS_DONE | RVDLA_DLA_STATUS_ERROR);
    *status = ended;
    RVDLA_REG(PLIC, CLAIM) = claimed;
    if (ended == 0) continue;
    *engine = index;
    rvdla_fence();
    return ended;
  }
}
