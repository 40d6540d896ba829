/* Writes what the microphone hears to heard.raw. Its arguments are the samples of a block, the
 * cycles for which it holds each, and the ring's address, or 0 for one in RAM. */

#include <semihost.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/microphone.h"

static int16_t ring[3 * 1024];

int main(void) {
  char line[64];
  if (sys_semihost_get_cmdline(line, sizeof line) != 0) return 100;
  char* rest = line;
  rvdla_microphone microphone = {ring, strtoul(rest, &rest, 0), 3};
  const uint32_t busy_cycles = strtoul(rest, &rest, 0);
  const uint32_t address = strtoul(rest, &rest, 0);
  if (address != 0) microphone.samples = (int16_t*)address;

  const int file = sys_semihost_open("heard.raw", SH_OPEN_W_B);
  rvdla_status status = rvdla_microphone_start(&microphone);
  const uint32_t start = rvdla_cycles_low();
  uint32_t last = start;
  while (status == RVDLA_OK && !rvdla_microphone_has_ended()) {
    const int16_t* block = NULL;
    status = rvdla_microphone_wait(&microphone, &block);
    if (status != RVDLA_OK) break;
    last = rvdla_cycles_low();
    rvdla_delay(busy_cycles);
    sys_semihost_write(file, block, microphone.block_samples * sizeof *block);
    rvdla_microphone_release();
  }
  printf("lost=%u cycles=%u\n", (unsigned)rvdla_microphone_lost_samples(),
         (unsigned)(last - start));
  return status;
}
