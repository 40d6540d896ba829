/* Reads QQVGA colour bars as Arduino's library does: it waits for each level of PCLK, and trusts
 * that it sees them all. With a semihosting argument, it waits only for the low one. */

#include <semihost.h>

#include "drivers/camera.h"
#include "drivers/marker.h"

static uint8_t bytes[120][320];

static inline void wait_for(uint32_t pin, uint32_t level) {
  while ((RVDLA_REG(GPIO, INPUT) >> pin & 1) != level) {
  }
}

int main(void) {
  enum { PCLK = 8, HREF, VSYNC };
  const rvdla_camera_config config = {
      100000000,
      24000000,
      1,
      4,
      RVDLA_PIXEL_FORMAT_RGB565,
      RVDLA_RESOLUTION_QQVGA,
      RVDLA_STRATEGY_PORT,
      {.data = {0, 1, 2, 3, 4, 5, 6, 7}, PCLK, HREF, VSYNC, 16, 17}};
  rvdla_camera camera;
  char argument[16] = "";
  sys_semihost_get_cmdline(argument, sizeof argument);
  if (rvdla_camera_begin(&config, &camera) != RVDLA_OK ||
      rvdla_camera_test_pattern(&camera, RVDLA_PATTERN_BARS) != RVDLA_OK) {
    return 1;
  }
  rvdla_camera_start(&camera, bytes);
  wait_for(VSYNC, 1);
  wait_for(VSYNC, 0);
  for (int row = 0; row < 120; ++row) {
    wait_for(HREF, 1);
    for (volatile uint8_t* byte = bytes[row]; byte != bytes[row + 1]; ++byte) {
      wait_for(PCLK, 0);
      *byte = (uint8_t)RVDLA_REG(GPIO, INPUT);
      if (argument[0] == '\0') wait_for(PCLK, 1);
    }
    wait_for(HREF, 0);
  }
  rvdla_mark_event(RVDLA_MARKER_EVENT_CAPTURE_DONE);
  return 0;
}
