/* The firmware behind `rvdla infer`: runs the network on each input of the host's job, and prints
 * the cycles of each phase, and a classifier's label. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/camera.h"
#include "drivers/dla.h"
#include "drivers/dma.h"
#include "drivers/interrupts.h"
#include "drivers/marker.h"
#include "kernels/dispatch.h"
#include "runtime/network.h"
#include "runtime/preprocess.h"
#include "spec/job.h"

__attribute__((section(".noinit"), used)) struct rvdla_job job __asm__("rvdla_job");

#ifdef ONLY_VERSION_1
/* Leaving out the later kernels saves RAM. */
rvdla_status rvdla_krn_call_version_2(uint32_t kernel, const rvdla_tensor* operands, uint32_t count,
                                      const void* config) {
  (void)kernel, (void)operands, (void)count, (void)config;
  return RVDLA_BAD_LOADABLE;
}
#endif

/* The phases since the last report. */
enum { MAX_PHASES = 8 };
static struct {
  const char* name;
  uint64_t start;
} phases[MAX_PHASES];
static uint32_t phase_count;

static uint64_t note_phase(const char* name) {
  phases[phase_count].name = name;
  return phases[phase_count++].start = rvdla_cycles();
}

static uint64_t begin_phase(const char* name) {
  const uint64_t now = note_phase(name);
  rvdla_mark_phase(name, now);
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
      return "the capture missed bytes of the frame; raise camera.clock_divider";
    case RVDLA_BAD_WIRING:
      return "the data pins are more than two runs, so one read cannot take them; change "
             "camera.strategy";
    case RVDLA_BAD_INDEX: return "the network computed an index that is out of range";
    case RVDLA_TIMED_OUT: return "timed out";
    default: return "a kernel refused its arguments";
  }
}

static rvdla_network network;
static rvdla_camera camera;

static void require(rvdla_status status) {
  if (status == RVDLA_OK) return;
  printf("error: %s", explain(status));
  if (status == RVDLA_TIMED_OUT) printf(" in the phase %s", phases[phase_count - 1].name);
  if (status == RVDLA_DLA_FAILED) {
    printf(" (cause %" PRIu32 " at command %" PRIu32 ")",
           RVDLA_ENGINE_REG(network.engine, ERROR_CAUSE),
           RVDLA_ENGINE_REG(network.engine, ERROR_INDEX));
  }
  putchar('\n');
  exit(EXIT_FAILURE);
}

/* The network's inputs or its outputs, and where the host has those of the whole batch. */
typedef struct {
  rvdla_tensor (*tensor)(const rvdla_network* network, uint32_t index);
  uint32_t count;
  uint32_t batch;
  uint32_t stride; /* The bytes of one inference. */
} ports;
static ports inputs;
static ports outputs;

static uint32_t slot_bytes(const ports* group, const rvdla_tensor* tensor) {
  const uint32_t bytes = rvdla_hlp_dense_bytes(tensor);
  return group->count == 1 ? bytes : (bytes + 3) & ~3U;
}

static ports with_stride(ports group) {
  for (uint32_t i = 0; i < group.count; ++i) {
    const rvdla_tensor tensor = group.tensor(&network, i);
    group.stride += slot_bytes(&group, &tensor);
  }
  return group;
}

static char* in_batch(const ports* group, uint32_t index) {
  return (char*)group->batch + index * group->stride;
}

/* From the batch to the arena for inputs, and the other way for outputs. */
static void copy_ports(const ports* group, uint32_t index) {
  char* slot = in_batch(group, index);
  for (uint32_t i = 0; i < group->count; ++i) {
    const rvdla_tensor tensor = group->tensor(&network, i);
    if (group == &inputs) {
      rvdla_dma_start(tensor.data, slot, rvdla_hlp_dense_bytes(&tensor));
    } else {
      rvdla_dma_start(slot, tensor.data, rvdla_hlp_dense_bytes(&tensor));
    }
    require(rvdla_dma_wait());
    slot += slot_bytes(group, &tensor);
  }
}

static bool has_input(uint32_t index) {
  return index < job.input_count &&
         (job.stream_cycles == 0 || index == 0 || rvdla_cycles() < job.stream_cycles);
}

/* Returns whether another input follows. With DMA, its frame is then on its way. */
static bool capture(uint32_t index, void* input) {
  const bool by_dma = camera.strategy == RVDLA_STRATEGY_DMA;
  begin_phase("frame_wait");
  if (index == 0 || !by_dma) rvdla_camera_start(&camera, (void*)job.frames[0]);
  require(rvdla_camera_wait_frame(&camera));
  if (!by_dma) begin_phase("capture");
  require(rvdla_camera_finish(&camera));
  const rvdla_frame frame = camera.frame;
  const bool more = has_input(index + 1);
  if (by_dma && more) rvdla_camera_start(&camera, (void*)job.frames[(index + 1) % 2]);
  begin_phase("preprocess");
  rvdla_tensor image = network.input;
  image.data = input;
  image.rank = 3;
  for (uint32_t i = 0; i < 3; ++i) {
    const uint32_t dimension = 1 + (i + network.loadable->input.channels_first) % 3;
    image.shape[i] = network.input.shape[dimension];
    image.mem_stride[i] = network.input.mem_stride[dimension];
  }
  require(rvdla_preprocess(&frame, &(rvdla_levels){job.pixel_gain, job.pixel_offset}, &image));
  return more;
}

static uint32_t position_of_largest(const rvdla_tensor* scores) {
  uint32_t position = 0;
  if (scores->element_type == RVDLA_TYPE_SA8) {
    require(rvdla_krn_argmax_sa8(scores, &position));
  } else if (scores->element_type == RVDLA_TYPE_FX16) {
    require(rvdla_krn_argmax_fx16(scores, &position));
  } else {
    const rvdla_tensor operands[] = {
        {scores->data, 4, {1, 1, scores->shape[0], 1}, {0, 0, 1, 0}, scores->element_type, 0, 0, 0},
        {&position, 4, {1, 1, 1, 1}, {0}, RVDLA_TYPE_INT32, 0, 0, 0}};
    require(rvdla_krn_call(RVDLA_KERNEL_ARG_EXTREME, operands, 2,
                           &(rvdla_reduce_config){RVDLA_REDUCTION_MAX, 0}));
  }
  return position;
}

/* Returns the predictions, one for each row of the output. */
static const uint32_t* classify(uint32_t index, void* output) {
  begin_phase("argmax");
  const uint32_t rows = network.loadable->rows;
  uint32_t* predictions = (uint32_t*)job.predictions + index * rows;
  rvdla_tensor scores = network.output;
  scores.data = output;
  scores.rank = 1;
  scores.shape[0] = rvdla_hlp_elements(&network.output) / rows;
  scores.mem_stride[0] = 1;
  for (uint32_t row = 0; row < rows; ++row) {
    predictions[row] = position_of_largest(&scores);
    scores.data = (char*)scores.data + rvdla_hlp_dense_bytes(&scores);
  }
  return predictions;
}

/* This program is linked with picolibc's smallest printf, which prints only 32 bits of a number. */
static void print_count(uint64_t count) {
  const uint32_t billion = 1000000000;
  if (count < billion) {
    printf("%" PRIu32, (uint32_t)count);
    return;
  }
  const uint64_t billions = count / billion;
  print_count(billions);
  printf("%09" PRIu32, (uint32_t)(count - billions * billion));
}

static void print_classes(const uint32_t* predictions) {
  printf("class");
  for (uint32_t row = 0; row < network.loadable->rows; ++row) {
    printf(" %" PRIu32, predictions[row]);
    const char* label = rvdla_network_class_name(&network, predictions[row]);
    if (label != NULL) printf(" (%s)", label);
  }
}

static void report(uint32_t index, void* output) {
  const bool is_classifier = (network.loadable->flags & RVDLA_LOADABLE_FLAG_NO_CLASSES) == 0;
  const uint32_t* predictions = is_classifier ? classify(index, output) : NULL;
  begin_phase("report");
  if (output != in_batch(&outputs, index)) copy_ports(&outputs, index);

  printf("input %" PRIu32 ": ", index);
  if (is_classifier) {
    print_classes(predictions);
  } else {
    printf("done");
  }
  printf("; mcycle:");
  for (uint32_t i = 0; i + 1 < phase_count; ++i) {
    printf(" %s=", phases[i].name);
    print_count(phases[i + 1].start - phases[i].start);
  }
  putchar('\n');
  phase_count = 0;
  rvdla_mark_event(RVDLA_MARKER_EVENT_INPUT_DONE);
}

/* Returns whether another input follows. */
static bool run_one(uint32_t index) {
  bool more = index + 1 < job.input_count;
  if (job.source == RVDLA_SOURCE_CAMERA) {
    more = capture(index, network.input.data);
  } else {
    begin_phase("input");
    copy_ports(&inputs, index);
  }
  require(rvdla_network_run(&network, begin_phase("inference")));
  report(index, network.output.data);
  return more;
}

/* The stages read and write the batch where it is. The first line has the cycles of all of it. */
static void run_batch(uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end && job.source == RVDLA_SOURCE_CAMERA; ++i) {
    phase_count = 0;
    capture(i, in_batch(&inputs, i));
  }
  note_phase("batch");
  require(rvdla_network_run_batch(&network, (const rvdla_stage_memory*)job.stages, first, end));
  for (uint32_t i = first; i < end; ++i) report(i, in_batch(&outputs, i));
}

int main(void) {
  if (job.version != RVDLA_JOB_VERSION) {
    puts("error: there is no job; this firmware is for `rvdla infer`");
    return EXIT_FAILURE;
  }
  require(rvdla_network_open((const void*)job.loadable,
                             (void*)((const rvdla_stage_memory*)job.stages)->arena, &network));
  inputs =
      with_stride((ports){rvdla_network_input, rvdla_network_input_count(&network), job.inputs, 0});
  outputs = with_stride(
      (ports){rvdla_network_output, rvdla_network_output_count(&network), job.outputs, 0});
  network.buffer = (void*)job.buffer;
  network.buffer_bytes = job.buffer_bytes;
  if (job.timeout_ticks != 0) rvdla_timeout_ticks = job.timeout_ticks;

  if (job.source == RVDLA_SOURCE_CAMERA) {
    begin_phase("sensor_setup");
    require(rvdla_camera_begin(&job.camera, &camera));
    if (job.test_pattern != RVDLA_PATTERN_NONE)
      require(rvdla_camera_test_pattern(&camera, job.test_pattern));
  }
  if (network.loadable->stage_count == 1) {
    for (uint32_t i = 0; run_one(i);) ++i;
    return EXIT_SUCCESS;
  }
  for (uint32_t i = 0; i < job.input_count; i += job.batch) {
    run_batch(i, job.batch < job.input_count - i ? i + job.batch : job.input_count);
  }
  return EXIT_SUCCESS;
}
