/* The core, the DMA engine and the accelerator on the same memories at once. Prints NAME=VALUE. */

#include <inttypes.h>
#include <stdio.h>

#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/hardware.h"

enum { WORDS = 4096 };
static uint32_t source[WORDS];
static volatile uint32_t destination[WORDS];
static volatile uint32_t* const external = (volatile uint32_t*)RVDLA_EXTERNAL_BASE;

static void show(const char* name, uint32_t value) { printf("%s=%" PRIu32 "\n", name, value); }

/* Reads and writes what DMA is writing, so the result depends on the order of every access. */
static uint32_t churn(volatile uint32_t* words) {
  uint32_t digest = 0;
  for (uint32_t i = 0; i < 3000; ++i) {
    digest = digest * 33 + words[i * 37 % WORDS];
    words[i * 53 % WORDS] = digest;
  }
  return digest;
}

static uint32_t sum_of(const volatile uint32_t* words) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < WORDS; ++i) sum = sum * 3 + words[i];
  return sum;
}

static void race(const char* name, volatile uint32_t* words) {
  static rvdla_dla_move moves[6];
  for (uint32_t i = 0; i < 6; ++i) {
    moves[i] = (rvdla_dla_move){.opcode = i == 3 ? RVDLA_DLA_OP_STORE : RVDLA_DLA_OP_LOAD,
                                .scratchpad = i == 3 ? RVDLA_DLA_PAD_OUTPUT : RVDLA_DLA_PAD_INPUT,
                                .memory_offset = 1001 * i,
                                .run_bytes = 333,
                                .rows = 20,
                                .planes = 1,
                                .memory_row_stride = 500};
  }
  rvdla_dla_set_region(0, 0, (void*)words);
  rvdla_dla_start(0, moves, 6);
  rvdla_dma_start((void*)words, source, sizeof source);
  uint32_t digest = churn(words);
  digest += rvdla_dla_wait(0) + rvdla_dma_wait();
  show(name, digest + sum_of(words));
}

/* The DMA engine overwrites a hot function: `li a0, 1` becomes `li a0, 2`. */
static void rewrite_code(void) {
  static uint32_t function[] = {0x00100513, 0x00008067};
  static const uint32_t replacement = 0x00200513;
  uint32_t (*volatile call)(void) = (uint32_t(*)(void))function;
  uint32_t sum = 0;
  for (uint32_t i = 0; i < 1000; ++i) {
    if (i == 600) {
      rvdla_dma_start(function, &replacement, sizeof replacement);
      rvdla_dma_wait();
    }
    sum += call();
  }
  show("rewritten", sum);
}

int main(void) {
  for (uint32_t i = 0; i < WORDS; ++i) source[i] = i * 2654435761U + 1;

  rvdla_dma_start((void*)destination, source, sizeof source);
  uint32_t polls = 0;
  while (destination[WORDS - 1] == 0) ++polls;
  show("polls", polls);
  rvdla_dma_wait();
  show("copied", sum_of(destination) == sum_of(source));

  race("ram", destination);
  race("external", external);
  rewrite_code();
  show("mcycle", RVDLA_CSR_READ(mcycle));
  return 0;
}
