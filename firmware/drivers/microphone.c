#include "drivers/microphone.h"

#include "drivers/interrupts.h"

static bool has_status(uint32_t bit) { return (RVDLA_REG(MICROPHONE, STATUS) & bit) != 0; }

static bool has_block(void) {
  return RVDLA_REG(MICROPHONE, FILLED) != RVDLA_REG(MICROPHONE, RELEASED);
}

/* Of the oldest block that is held. RELEASED wraps round, so it cannot say. */
static uint32_t position;

rvdla_status rvdla_microphone_start(const rvdla_microphone* microphone) {
  rvdla_microphone_stop();
  position = 0;
  RVDLA_REG(MICROPHONE, ADDRESS) = (uint32_t)microphone->samples;
  RVDLA_REG(MICROPHONE, BLOCK_SAMPLES) = microphone->block_samples;
  RVDLA_REG(MICROPHONE, BLOCKS) = microphone->blocks;
  RVDLA_REG(MICROPHONE, MODE) = RVDLA_MICROPHONE_MODE_RUN | RVDLA_MICROPHONE_MODE_INTERRUPT_ENABLE;
  return has_status(RVDLA_MICROPHONE_STATUS_ERROR) ? RVDLA_BAD_CONFIG : RVDLA_OK;
}

void rvdla_microphone_stop(void) { RVDLA_REG(MICROPHONE, MODE) = 0; }

rvdla_status rvdla_microphone_wait(const rvdla_microphone* microphone, const int16_t** block) {
  while (!has_block()) {
    if (has_status(RVDLA_MICROPHONE_STATUS_ERROR)) return RVDLA_DMA_FAILED;
    if (rvdla_claim_interrupt(RVDLA_MICROPHONE_INTERRUPT, 1) == 0) return RVDLA_TIMED_OUT;
    RVDLA_REG(PLIC, CLAIM) = RVDLA_MICROPHONE_INTERRUPT;
  }
  rvdla_fence();
  *block = microphone->samples + position * microphone->block_samples;
  return RVDLA_OK;
}

void rvdla_microphone_release(void) {
  rvdla_fence();
  RVDLA_REG(MICROPHONE, RELEASED) += 1;
  position = (position + 1) % RVDLA_REG(MICROPHONE, BLOCKS);
}

bool rvdla_microphone_has_ended(void) { return has_status(RVDLA_MICROPHONE_STATUS_ENDED); }
