#include "drivers/camera.h"

#include "drivers/hardware.h"
#include "drivers/sccb.h"
#include "spec/ov7670.h"

#define PCLK (1U << RVDLA_PIN_PCLK)
#define HREF (1U << RVDLA_PIN_HREF)
#define VSYNC (1U << RVDLA_PIN_VSYNC)
#define MAX_DIVIDER (RVDLA_OV7670_CLKRC_DIVIDER + 1)

/* The cycles of one turn of a loop like read_line's, on this core and bus. */
static uint32_t measure_poll(void) {
  enum { TURNS = 32 };
  volatile uint8_t bytes[TURNS];
  const uint32_t start = RVDLA_CSR_READ(mcycle);
#pragma GCC unroll 1
  for (volatile uint8_t* byte = bytes; byte != bytes + TURNS; ++byte) {
    *byte = (uint8_t)(RVDLA_REG(GPIO, INPUT) >> 1);
  }
  return (RVDLA_CSR_READ(mcycle) - start + TURNS - 1) / TURNS;
}

/* Each level of PCLK must be seen, and two reads of the port are never two turns apart. */
static uint32_t smallest_divider(const rvdla_camera_config* config) {
  const uint64_t cycles_a_byte = 4 * measure_poll();
  const uint64_t undivided = (uint64_t)config->core_hz << config->downsample_log2;
  return (uint32_t)((cycles_a_byte * config->xclk_hz + undivided - 1) / undivided);
}

rvdla_status rvdla_camera_begin(const rvdla_camera_config* config, rvdla_frame* frame) {
  const uint32_t scale = config->downsample_log2;
  if (scale > 2 || config->clock_divider > MAX_DIVIDER) return RVDLA_BAD_CONFIG;
  const uint32_t divider =
      config->clock_divider != 0 ? config->clock_divider : smallest_divider(config);
  if (divider > MAX_DIVIDER) return RVDLA_CAMERA_TOO_FAST;

  const rvdla_sccb bus = rvdla_sccb_begin(RVDLA_OV7670_ADDRESS, config->core_hz);
  uint8_t product = 0;
  if (!rvdla_sccb_read(&bus, RVDLA_OV7670_PID, &product) || product != RVDLA_OV7670_PRODUCT ||
      !rvdla_sccb_write(&bus, RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RESET)) {
    return RVDLA_NO_CAMERA;
  }
  rvdla_delay(config->core_hz / 1000); /* The sensor needs 1 ms after a reset. */

  uint8_t byte_order = 0;
  if (!rvdla_sccb_read(&bus, RVDLA_OV7670_TSLB, &byte_order)) return RVDLA_NO_CAMERA;
  const bool rgb = config->pixel_format == RVDLA_PIXEL_FORMAT_RGB565;
  const uint32_t scaled_clock = RVDLA_OV7670_COM14_SCALE_PCLK | RVDLA_OV7670_COM14_MANUAL | scale;
  const uint8_t settings[][2] = {
      {RVDLA_OV7670_COM7, rgb ? RVDLA_OV7670_COM7_RGB : 0},
      {RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_FULL_RANGE | (rgb ? RVDLA_OV7670_COM15_RGB565 : 0)},
      {RVDLA_OV7670_TSLB, byte_order & ~RVDLA_OV7670_TSLB_Y_SECOND},
      {RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_GATE_PCLK},
      {RVDLA_OV7670_COM3, scale != 0 ? RVDLA_OV7670_COM3_DOWNSAMPLE : 0},
      {RVDLA_OV7670_COM14, scale != 0 ? scaled_clock : 0},
      {RVDLA_OV7670_DOWNSAMPLE, scale << 4 | scale},
      {RVDLA_OV7670_SCALER_CLOCK, RVDLA_OV7670_SCALER_CLOCK_RESERVED | scale},
      {RVDLA_OV7670_CLKRC, divider - 1},
  };
  for (uint32_t i = 0; i < sizeof settings / sizeof settings[0]; ++i) {
    if (!rvdla_sccb_write(&bus, settings[i][0], settings[i][1])) return RVDLA_NO_CAMERA;
  }
  frame->width = RVDLA_SENSOR_WIDTH >> scale;
  frame->height = RVDLA_SENSOR_HEIGHT >> scale;
  frame->pixel_format = config->pixel_format;
  return RVDLA_OK;
}

/* Returns the first value of the port in which the pins of `mask` differ from `levels`. */
static inline uint32_t wait_while(uint32_t mask, uint32_t levels) {
  uint32_t port = 0;
  do {
    port = RVDLA_REG(GPIO, INPUT);
  } while ((port & mask) == levels);
  return port;
}

void rvdla_camera_wait_frame(void) {
  wait_while(VSYNC, 0);
  wait_while(VSYNC, VSYNC);
}

/* The waits also end when HREF falls, so a missed byte shows as a last byte outside the line. */
static bool read_line(uint8_t* byte, const uint8_t* end) {
  uint32_t port = wait_while(HREF, 0);
  while (byte != end) {
    port = wait_while(PCLK | HREF, HREF);
    *byte++ = (uint8_t)(port >> RVDLA_PIN_D0);
    wait_while(PCLK, PCLK);
  }
  return (port & HREF) != 0 && (RVDLA_REG(GPIO, INPUT) & HREF) == 0;
}

rvdla_status rvdla_camera_read_frame(const rvdla_frame* frame) {
  const uint32_t taking_traps = RVDLA_CSR_READ(mstatus) & RVDLA_MSTATUS_MIE;
  const uint32_t line_bytes = 2 * frame->width;
  uint8_t* line = frame->bytes;
  for (uint32_t y = 0; y < frame->height; ++y, line += line_bytes) {
    RVDLA_CSR_CLEAR(mstatus, RVDLA_MSTATUS_MIE);
    const bool whole = read_line(line, line + line_bytes);
    RVDLA_CSR_SET(mstatus, taking_traps);
    if (!whole) return RVDLA_BYTES_MISSED;
  }
  return RVDLA_OK;
}
