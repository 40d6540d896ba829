/* The firmware behind `rvdla infer`: classifies each input of the host's job, and prints the label
 * and the cycles of each phase. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/camera.h"
#include "drivers/dma.h"
#include "drivers/marker.h"
#include "runtime/network.h"
#include "runtime/preprocess.h"

__attribute__((section(".noinit"), used)) struct rvdla_job job __asm__("rvdla_job");

/* The phases since the last report. */
enum { MAX_PHASES = 8 };
static struct {
  const char* name;
  uint64_t start;
} phases[MAX_PHASES];
static uint32_t phase_count;

static uint64_t begin_phase(const char* name) {
  const uint64_t now = rvdla_cycles();
  rvdla_mark_phase(name, now);
  phases[phase_count].name = name;
  phases[phase_count++].start = now;
  return now;
}

static const char* explain(rvdla_status status) {
  switch (status) {
    case RVDLA_BAD_LOADABLE: return "the loadable is not one that this firmware can run";
    case RVDLA_WRONG_ACCELERATOR: return "the loadable was compiled for another accelerator";
    case RVDLA_DLA_FAILED: return "the accelerator reported an error";
    case RVDLA_DMA_FAILED: return "the DMA engine reported a bus error";
    case RVDLA_NO_CAMERA: return "the camera does not answer";
    case RVDLA_CAMERA_TOO_FAST: return "the core cannot follow the camera; lower camera.xclk_hz";
    case RVDLA_BYTES_MISSED:
      return "the core missed bytes of the frame; raise camera.clock_divider";
    default: return "a kernel refused its arguments";
  }
}

static void require(rvdla_status status) {
  if (status == RVDLA_OK) return;
  printf("error: %s", explain(status));
  if (status == RVDLA_DLA_FAILED) {
    printf(" (cause %" PRIu32 " at command %" PRIu32 ")", RVDLA_REG(DLA, ERROR_CAUSE),
           RVDLA_REG(DLA, ERROR_INDEX));
  }
  putchar('\n');
  exit(EXIT_FAILURE);
}

static uint32_t elements_of(const rvdla_tensor* tensor) {
  return tensor->shape[0] * tensor->shape[1] * tensor->shape[2];
}

/* The address of a tensor within a batch. */
static void* in_batch(uint32_t batch, uint32_t index, const rvdla_tensor* tensor) {
  return (int16_t*)batch + index * elements_of(tensor);
}

static void copy(void* to, const void* from, const rvdla_tensor* tensor) {
  rvdla_dma_start(to, from, elements_of(tensor) * sizeof(int16_t));
  require(rvdla_dma_wait());
}

static void capture(const rvdla_frame* frame, const rvdla_tensor* input) {
  begin_phase("frame_wait");
  rvdla_camera_wait_frame();
  begin_phase("capture");
  require(rvdla_camera_read_frame(frame));
  rvdla_mark_event(RVDLA_MARKER_EVENT_CAPTURE_DONE);
  begin_phase("preprocess");
  require(rvdla_preprocess(frame, input));
}

static uint32_t classify(const rvdla_network* network) {
  const rvdla_tensor scores = rvdla_hlp_dense((rvdla_tensor){
      .data = network->output.data,
      .rank = 1,
      .shape = {elements_of(&network->output)},
      .element_type = network->output.element_type,
  });
  require(rvdla_network_run(network, begin_phase("inference")));
  begin_phase("argmax");
  uint32_t prediction = 0;
  require(rvdla_krn_argmax_fx16(&scores, &prediction));
  return prediction;
}

static void report(const rvdla_network* network, uint32_t index, uint32_t prediction) {
  begin_phase("report");
  ((uint32_t*)job.predictions)[index] = prediction;
  copy(in_batch(job.outputs, index, &network->output), network->output.data, &network->output);

  printf("input %" PRIu32 ": class %" PRIu32, index, prediction);
  const char* label = rvdla_network_class_name(network, prediction);
  if (label != NULL) printf(" (%s)", label);
  printf("; mcycle:");
  for (uint32_t i = 0; i + 1 < phase_count; ++i) {
    printf(" %s=%" PRIu64, phases[i].name, phases[i + 1].start - phases[i].start);
  }
  putchar('\n');
  phase_count = 0;
  rvdla_mark_event(RVDLA_MARKER_EVENT_INPUT_DONE);
}

int main(void) {
  if (job.version != RVDLA_JOB_VERSION) {
    puts("error: there is no job; this firmware is for `rvdla infer`");
    return EXIT_FAILURE;
  }
  rvdla_network network;
  require(rvdla_network_open((const void*)job.loadable, (void*)job.arena, &network));

  rvdla_frame frame = {.bytes = (uint8_t*)job.frame};
  if (job.source == RVDLA_SOURCE_CAMERA) {
    begin_phase("sensor_setup");
    const rvdla_camera_config config = {job.core_hz, job.xclk_hz, job.pixel_format,
                                        job.downsample_log2, job.clock_divider};
    require(rvdla_camera_begin(&config, &frame));
  }
  for (uint32_t i = 0; i < job.input_count; ++i) {
    if (job.source == RVDLA_SOURCE_CAMERA) {
      capture(&frame, &network.input);
    } else {
      begin_phase("input");
      copy(network.input.data, in_batch(job.inputs, i, &network.input), &network.input);
    }
    report(&network, i, classify(&network));
  }
  return EXIT_SUCCESS;
}
