#include "drivers/dla.h"

#include "drivers/interrupts.h"

static void read_words(const volatile uint32_t* registers, uint32_t* words, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) words[i] = registers[i];
}

rvdla_dla_build rvdla_dla_read_build(uint32_t engine) {
  union {
    rvdla_dla_build build;
    uint32_t words[RVDLA_DLA_BUILD_COUNT];
  } read;
  read_words(&RVDLA_ENGINE_REG(engine, BUILD), read.words, RVDLA_DLA_BUILD_COUNT);
  return read.build;
}

rvdla_dla_counters rvdla_dla_read_counters(uint32_t engine) {
  union {
    rvdla_dla_counters counters;
    uint32_t words[RVDLA_DLA_COUNTERS_COUNT];
  } read;
  read_words(&RVDLA_ENGINE_REG(engine, COUNTERS), read.words, RVDLA_DLA_COUNTERS_COUNT);
  return read.counters;
}

void rvdla_dla_start(uint32_t engine, const void* commands, uint32_t count) {
  rvdla_fence();
  RVDLA_ENGINE_REG(engine, LIST_ADDRESS) = (uint32_t)commands;
  RVDLA_ENGINE_REG(engine, LIST_LENGTH) = count;
  RVDLA_ENGINE_REG(engine, CONTROL) = RVDLA_DLA_CONTROL_START | RVDLA_DLA_CONTROL_INTERRUPT_ENABLE;
}

rvdla_status rvdla_dla_wait(uint32_t engine) {
  const uint32_t status = rvdla_wait_for_device(&RVDLA_ENGINE_REG(engine, STATUS),
                                                RVDLA_DLA_INTERRUPT + engine, rvdla_timeout_ticks);
  return rvdla_outcome(status, RVDLA_DLA_FAILED);
}

rvdla_status rvdla_dla_wait_any(uint32_t engines, uint32_t* engine) {
  return rvdla_outcome(rvdla_wait_for_any_engine(engines, engine), RVDLA_DLA_FAILED);
}

rvdla_status rvdla_dla_reconfigure(uint32_t bitstream) {
  RVDLA_REG(LOADER, BITSTREAM) = bitstream;
  RVDLA_REG(LOADER, CONTROL) = RVDLA_LOADER_CONTROL_START | RVDLA_LOADER_CONTROL_INTERRUPT_ENABLE;
  const uint32_t status = rvdla_wait_for_device(&RVDLA_REG(LOADER, STATUS), RVDLA_LOADER_INTERRUPT,
                                                rvdla_timeout_ticks);
  return rvdla_outcome(status, RVDLA_WRONG_ACCELERATOR);
}
