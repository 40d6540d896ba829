/* Runs a network on each block of samples while the microphone fills the next, and prints each note
 * as it begins. It fails if a sample was lost. */

#include <stdio.h>
#include <stdlib.h>

#include "drivers/marker.h"
#include "drivers/microphone.h"
#include "runtime/network.h"

enum { BLOCK_SAMPLES = 256, BLOCKS = 2, SAMPLE_FRACTIONAL_BITS = 15 };

__asm__(
    ".pushsection .rodata\n"
    ".balign 256\n"
    "loadable: .incbin \"net.loadable\"\n"
    ".popsection");
extern const uint8_t loadable[];

static uint8_t arena[4096] __attribute__((aligned(RVDLA_LOADABLE_ALIGNMENT)));
static int16_t ring[BLOCKS * BLOCK_SAMPLES];
static const rvdla_microphone microphone = {ring, BLOCK_SAMPLES, BLOCKS};
static rvdla_network network;

static void require(rvdla_status status) {
  if (status == RVDLA_OK) return;
  printf("failed with status %d\n", status);
  exit(EXIT_FAILURE);
}

static uint64_t begin_phase(const char* name) {
  const uint64_t now = rvdla_cycles();
  rvdla_mark_phase(name, now);
  return now;
}

static void take_block(void) {
  const int16_t* block = NULL;
  begin_phase("listen");
  require(rvdla_microphone_wait(&microphone, &block));
  begin_phase("input");
  int16_t* const input = network.input.data;
  const int shift = SAMPLE_FRACTIONAL_BITS - network.input.fractional_bits;
  for (int i = 0; i < BLOCK_SAMPLES; ++i) input[i] = (int16_t)(block[i] >> shift);
  rvdla_microphone_release();
}

static uint32_t classify(void) {
  require(rvdla_network_run(&network, begin_phase("inference")));
  begin_phase("report");
  const int16_t* const scores = network.output.data;
  uint32_t best = 0;
  for (uint32_t i = 1; i < rvdla_hlp_elements(&network.output); ++i) {
    if (scores[i] > scores[best]) best = i;
  }
  rvdla_mark_event(RVDLA_MARKER_EVENT_INPUT_DONE);
  return best;
}

int main(void) {
  require(rvdla_network_open(loadable, arena, &network));
  require(rvdla_microphone_start(&microphone));
  uint32_t last = 0;
  for (uint32_t block = 0; !rvdla_microphone_has_ended(); ++block) {
    take_block();
    const uint32_t note = classify();
    if (note == last) continue;
    last = note;
    const uint64_t sample = (uint64_t)block * BLOCK_SAMPLES + rvdla_microphone_lost_samples();
    printf("%5u ms  %s\n", (unsigned)(sample * 1000 / RVDLA_REG(MICROPHONE, RATE)),
           rvdla_network_class_name(&network, note));
  }
  return rvdla_microphone_lost_samples() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
