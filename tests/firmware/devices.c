/* Measures the memories and the DMA engine, and provokes their errors. Prints NAME=VALUE. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/hardware.h"
#include "drivers/marker.h"

enum { BYTES = 65536 };
static uint8_t buffer[2 * BYTES] __attribute__((aligned(4096), section(".noinit")));
static uint8_t* const external = (uint8_t*)RVDLA_EXTERNAL_BASE;
static volatile uint32_t last_cause;

static void show(const char* name, uint32_t value) { printf("%s=%" PRIu32 "\n", name, value); }

__attribute__((interrupt("machine"), aligned(4))) static void skip_instruction(void) {
  const uint16_t* instruction = (const uint16_t*)RVDLA_CSR_READ(mepc);
  last_cause = RVDLA_CSR_READ(mcause);
  RVDLA_CSR_WRITE(mepc, instruction + ((*instruction & 3) == 3 ? 2 : 1));
}

static void show_cause(const char* name) {
  show(name, last_cause);
  last_cause = 0;
}

static uint32_t time_copy(void* to, const void* from, uint32_t loads) {
  rvdla_dma_start(to, from, BYTES);
  const uint32_t start = RVDLA_CSR_READ(mcycle);
  for (uint32_t i = 0; i < loads; ++i) (void)*(volatile uint32_t*)buffer;
  while ((RVDLA_REG(DMA, STATUS) & RVDLA_DMA_STATUS_BUSY) != 0) {
  }
  const uint32_t cycles = RVDLA_CSR_READ(mcycle) - start;
  rvdla_dma_wait();
  return cycles;
}

int main(void) {
  rvdla_mark_phase("copies", rvdla_cycles());
  show("ram_to_ram", time_copy(buffer + BYTES, buffer, 0));
  show("beside_1000_loads", time_copy(buffer + BYTES, buffer, 1000));
  show("external_to_ram", time_copy(buffer, external, 0));

  rvdla_mark_phase("errors", rvdla_cycles());
  rvdla_mark_layer("mine", rvdla_cycles());
  rvdla_dma_start(buffer, (void*)RVDLA_UART_BASE, 4);
  show("dma_from_device_fails", rvdla_dma_wait() == RVDLA_DMA_FAILED);
  rvdla_dla_start(0, external, 1);
  show("empty_command_fails", rvdla_dla_wait(0) == RVDLA_DLA_FAILED);
  show("error_cause", RVDLA_REG(DLA, ERROR_CAUSE));
  show("workers", rvdla_dla_read_build(0).workers);

  RVDLA_CSR_WRITE(mtvec, skip_instruction);
  rvdla_dma_start(buffer, external, BYTES);
  RVDLA_REG(DMA, CONTROL) = RVDLA_DMA_CONTROL_START;
  show_cause("start_while_busy");
  rvdla_dma_wait();
  RVDLA_REG(GPIO, INPUT) = 0;
  show_cause("write_to_read_only");
  (void)*(volatile uint8_t*)RVDLA_GPIO_BASE;
  show_cause("byte_of_word_register");
  rvdla_mark_phase("backwards", 0);
  show_cause("mark_in_the_past");
  return 0;
}
