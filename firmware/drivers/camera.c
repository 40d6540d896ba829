/* Sets the sensor up. */

#include "drivers/camera.h"

#include "drivers/hardware.h"
#include "spec/ov7670.h"

#define MAX_DIVIDER (RVDLA_OV7670_CLKRC_DIVIDER + 1)
#define MAX_INTERNAL_HZ 24000000

/* Returns false unless the data pins lie in at most two runs, each in order. */
static bool find_pins(const rvdla_wiring* wiring, rvdla_camera_pins* pins) {
  *pins = (rvdla_camera_pins){
      .pclk = 1U << wiring->pclk, .href = 1U << wiring->href, .vsync = 1U << wiring->vsync};
  uint32_t runs = 0;
  for (uint32_t bit = 0; bit < 8; ++bit) {
    pins->data[bit] = 1U << wiring->data[bit];
    if (bit == 0 || wiring->data[bit] != wiring->data[bit - 1] + 1) ++runs;
    if (wiring->data[bit] < bit) runs = 3; /* No shift to the right brings this pin to its bit. */
    if (runs > 2) continue;
    pins->run_shifts[runs - 1] = wiring->data[bit] - bit;
    pins->run_masks[runs - 1] |= 1U << bit;
  }
  return runs <= 2;
}

/* A byte must last one turn of the loop that reads it, and one more of the shortest, in which each
 * level of PCLK is seen. */
static uint32_t smallest_divider(const rvdla_camera_config* config, const rvdla_camera* camera,
                                 uint32_t pclk_log2) {
  rvdla_camera shortest = *camera;
  if (shortest.strategy == RVDLA_STRATEGY_PINS) shortest.strategy = RVDLA_STRATEGY_PORT;
  const uint64_t cycles =
      rvdla_camera_measure(camera).cycles + rvdla_camera_measure(&shortest).cycles;
  const uint32_t multiplied_hz = config->xclk_hz * config->pll;
  const uint64_t undivided = (uint64_t)config->core_hz * RVDLA_CAMERA_COST_BYTES << pclk_log2;
  const uint32_t for_core = (uint32_t)((cycles * multiplied_hz + undivided - 1) / undivided);
  const uint32_t for_sensor = (multiplied_hz + MAX_INTERNAL_HZ - 1) / MAX_INTERNAL_HZ;
  return for_core > for_sensor ? for_core : for_sensor;
}

/* Replaces the bits of `mask` in a register. Returns false if the sensor does not answer. */
static bool change(const rvdla_sccb* bus, uint8_t index, uint32_t mask, uint32_t bits) {
  uint8_t value = 0;
  return rvdla_sccb_read(bus, index, &value) &&
         rvdla_sccb_write(bus, index, (uint8_t)((value & ~mask) | bits));
}

static bool configure(const rvdla_camera_config* config, const rvdla_camera* camera,
                      uint32_t pclk_log2) {
  const uint32_t format = config->pixel_format;
  const bool rgb = format != RVDLA_PIXEL_FORMAT_YUV422 && format != RVDLA_PIXEL_FORMAT_GREY;
  const uint32_t layout =
      format == RVDLA_PIXEL_FORMAT_RGB555 ? RVDLA_OV7670_COM15_RGB555 : RVDLA_OV7670_COM15_RGB565;
  /* After a reset, the zoom's factors are those for CIF. */
  const bool zooms = config->resolution >= RVDLA_RESOLUTION_CIF;
  const uint32_t halvings = config->resolution - zooms * RVDLA_RESOLUTION_CIF;
  const uint32_t scaled_clock = RVDLA_OV7670_COM14_SCALE_PCLK | RVDLA_OV7670_COM14_MANUAL;
  const uint8_t settings[][2] = {
      {RVDLA_OV7670_COM7, rgb ? RVDLA_OV7670_COM7_RGB : 0},
      {RVDLA_OV7670_COM15, RVDLA_OV7670_COM15_FULL_RANGE | (rgb ? layout : 0)},
      {RVDLA_OV7670_RGB444, format == RVDLA_PIXEL_FORMAT_RGB444 ? RVDLA_OV7670_RGB444_ENABLE : 0},
      {RVDLA_OV7670_COM10, RVDLA_OV7670_COM10_GATE_PCLK},
      {RVDLA_OV7670_COM3,
       (halvings != 0 ? RVDLA_OV7670_COM3_DOWNSAMPLE : 0) | (zooms ? RVDLA_OV7670_COM3_ZOOM : 0)},
      {RVDLA_OV7670_COM14, pclk_log2 != 0 ? scaled_clock | pclk_log2 : 0},
      {RVDLA_OV7670_DOWNSAMPLE, halvings << 4 | halvings},
      {RVDLA_OV7670_SCALER_CLOCK, RVDLA_OV7670_SCALER_CLOCK_RESERVED | pclk_log2},
      {RVDLA_OV7670_CLKRC, camera->clock_divider - 1},
  };
  for (uint32_t i = 0; i < sizeof settings / sizeof settings[0]; ++i) {
    if (!rvdla_sccb_write(&camera->bus, settings[i][0], settings[i][1])) return false;
  }
  return change(&camera->bus, RVDLA_OV7670_TSLB, RVDLA_OV7670_TSLB_Y_SECOND, 0) &&
         (config->pll == 1 || change(&camera->bus, RVDLA_OV7670_DBLV, RVDLA_OV7670_DBLV_PLL,
                                     (config->pll / 2 - 1) << 6));
}

rvdla_status rvdla_camera_begin(const rvdla_camera_config* config, rvdla_camera* camera) {
  const uint32_t pll = config->pll;
  if (config->resolution > RVDLA_RESOLUTION_QCIF ||
      config->pixel_format > RVDLA_PIXEL_FORMAT_GREY || config->strategy > RVDLA_STRATEGY_DMA ||
      config->clock_divider > MAX_DIVIDER || (pll != 1 && pll != 4 && pll != 6 && pll != 8) ||
      config->xclk_hz == 0) {
    return RVDLA_BAD_CONFIG;
  }
  const bool in_two_runs = find_pins(&config->wiring, &camera->pins);
  if (!in_two_runs && config->strategy == RVDLA_STRATEGY_PORT) return RVDLA_BAD_WIRING;
  camera->frame = rvdla_frame_of(config->resolution, config->pixel_format);
  camera->strategy = config->strategy;
  /* The slowest PCLK at which a line's bytes fit in its time. */
  uint32_t pclk_log2 = 0;
  while ((4 * camera->frame.width << pclk_log2) < RVDLA_OV7670_LINE_CLOCKS) ++pclk_log2;
  uint32_t divider = config->clock_divider;
  if (divider == 0) divider = smallest_divider(config, camera, pclk_log2);
  camera->clock_divider = divider;
  if (camera->clock_divider > MAX_DIVIDER) return RVDLA_CAMERA_TOO_FAST;
  /* A frame may have just begun, so a whole one can take two. */
  const uint64_t three_frames = 3 * RVDLA_OV7670_LINE_CLOCKS * RVDLA_OV7670_FRAME_LINES;
  const uint64_t timeout_cycles =
      three_frames * camera->clock_divider * config->core_hz / (config->xclk_hz * pll);
  camera->timeout_ticks = (uint32_t)(timeout_cycles / RVDLA_ALARM_DELAY_TICK_CYCLES) + 1;

  camera->bus = rvdla_sccb_begin(RVDLA_OV7670_ADDRESS, config->wiring.sioc, config->wiring.siod,
                                 config->core_hz);
  uint8_t product = 0;
  const bool answered = rvdla_sccb_read(&camera->bus, RVDLA_OV7670_PID, &product);
  if (!answered || product != RVDLA_OV7670_PRODUCT) return RVDLA_NO_CAMERA;
  const bool was_reset = rvdla_sccb_write(&camera->bus, RVDLA_OV7670_COM7, RVDLA_OV7670_COM7_RESET);
  if (!was_reset) return RVDLA_NO_CAMERA;
  rvdla_delay(config->core_hz / 1000); /* The sensor needs 1 ms after a reset. */
  const bool configured = configure(config, camera, pclk_log2);
  return configured ? RVDLA_OK : RVDLA_NO_CAMERA;
}

rvdla_status rvdla_camera_test_pattern(const rvdla_camera* camera, uint32_t pattern) {
  if (pattern > RVDLA_PATTERN_FADING_BARS) return RVDLA_BAD_CONFIG;
  const uint32_t bit = RVDLA_OV7670_XSC_PATTERN;
  /* The pattern's number has its low bit in XSC, and its high bit in YSC. */
  bool answered = change(&camera->bus, RVDLA_OV7670_XSC, bit, pattern % 2 * bit);
  if (answered) answered = change(&camera->bus, RVDLA_OV7670_YSC, bit, pattern / 2 * bit);
  return answered ? RVDLA_OK : RVDLA_NO_CAMERA;
}
