#include "drivers/dla.h"

#include "drivers/hardware.h"
#include "drivers/interrupts.h"

rvdla_dla_build rvdla_dla_read_build(void) {
  union {
    rvdla_dla_build build;
    uint32_t words[RVDLA_DLA_BUILD_COUNT];
  } read;
  for (uint32_t i = 0; i < RVDLA_DLA_BUILD_COUNT; ++i)
    read.words[i] = RVDLA_REG_ARRAY(DLA, BUILD)[i];
  return read.build;
}

void rvdla_dla_set_region(uint32_t region, const void* base) {
  RVDLA_REG_ARRAY(DLA, REGION)[region] = (uint32_t)base;
}

void rvdla_dla_start(const void* commands, uint32_t count) {
  rvdla_fence();
  RVDLA_REG(DLA, LIST_ADDRESS) = (uint32_t)commands;
  RVDLA_REG(DLA, LIST_LENGTH) = count;
  RVDLA_REG(DLA, CONTROL) = RVDLA_DLA_CONTROL_START | RVDLA_DLA_CONTROL_INTERRUPT_ENABLE;
}

rvdla_status rvdla_dla_wait(void) {
  const uint32_t status = rvdla_wait_for_device(&RVDLA_REG(DLA, STATUS), RVDLA_DLA_INTERRUPT);
  return (status & RVDLA_DLA_STATUS_ERROR) != 0 ? RVDLA_DLA_FAILED : RVDLA_OK;
}
