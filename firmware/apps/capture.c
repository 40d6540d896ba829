/* How fast each strategy can take QVGA frames, on the platform of examples/capture. It tries the
 * sensor's clock dividers on colour bars, and a frame counts if its CRC-32 is right. */

#include <stdio.h>
#include <stdlib.h>

#include "drivers/camera.h"
#include "drivers/hardware.h"
#include "spec/ov7670.h"

enum { FASTEST = 3, SLOWEST = 128 }; /* Dividers of 64 MHz, from 21 MHz down. */

static rvdla_camera_config config = {
    .core_hz = 64000000,
    .xclk_hz = 16000000,
    .pixel_format = RVDLA_PIXEL_FORMAT_RGB565,
    .resolution = RVDLA_RESOLUTION_QVGA,
    .wiring = {.data = {2, 3, 10, 11, 12, 13, 14, 15}, 4, 5, 21, 16, 17}};
static rvdla_camera camera;
static uint8_t frame[320 * 240 * 2];

static uint32_t crc32_of_frame(void) {
  uint32_t crc = ~0U;
  for (uint32_t i = 0; i < sizeof frame; ++i) {
    crc ^= frame[i];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

/* Returns the CRC. Beyond 64, the divider is made by leaving out the PLL. */
static uint32_t capture(uint32_t divider) {
  config.pll = divider <= 64 ? 4 : 1;
  config.clock_divider = divider <= 64 ? divider : divider / 4;
  if (rvdla_camera_begin(&config, &camera) != RVDLA_OK ||
      rvdla_camera_test_pattern(&camera, RVDLA_PATTERN_BARS) != RVDLA_OK) {
    puts("the camera does not answer; this needs the platform of examples/capture");
    exit(EXIT_FAILURE);
  }
  rvdla_camera_read_frame(&camera, frame);
  return crc32_of_frame();
}

int main(void) {
  config.strategy = RVDLA_STRATEGY_DMA;
  const uint32_t expected = capture(SLOWEST);
  printf("The colour bars have the CRC-32 %08lx.\n\n%-16s%14s%14s%14s\n", (unsigned long)expected,
         "", "instructions", "cycles", "most frames");
  printf("%-16s%14s%14s%14s%14s\n", "", "a byte", "a byte", "a second", "the article's");
  static const struct {
    const char* name;
    uint32_t strategy;
    const char* published;
  } rows[] = {{"a pin at a time", RVDLA_STRATEGY_PINS, "91, 1"},
              {"port-wide", RVDLA_STRATEGY_PORT, "5, 5"},
              {"DMA", RVDLA_STRATEGY_DMA, "none"}};
  for (uint32_t i = 0; i < sizeof rows / sizeof *rows; ++i) {
    config.strategy = rows[i].strategy;
    uint32_t fails = FASTEST - 1;
    uint32_t works = SLOWEST;
    while (works - fails > 1) {
      const uint32_t middle = (fails + works) / 2;
      *(capture(middle) == expected ? &works : &fails) = middle;
    }
    const rvdla_camera_cost cost = rvdla_camera_measure(&camera);
    printf("%-16s%14.1f%14.1f%14.2f%14s\n", rows[i].name,
           (double)cost.instructions / RVDLA_CAMERA_COST_BYTES,
           (double)cost.cycles / RVDLA_CAMERA_COST_BYTES,
           64e6 / works / (RVDLA_OV7670_LINE_CLOCKS * RVDLA_OV7670_FRAME_LINES), rows[i].published);
  }
  puts(
      "\nOurs include waiting for PCLK and the loop. The article's are instructions to assemble a\n"
      "byte on a Cortex-M4, and the frame rate that it set.");
  return 0;
}
