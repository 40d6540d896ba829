/* Transposed convolution, as a gather: each output sums the inputs that reach it. */

#include "kernels/convolution.h"
#include "kernels/window.h"

/* The longest span that begins at output `first`. Outputs that lie a stride apart are reached by
 * the same taps, from inputs that lie 1 apart, until a tap enters or leaves the input. */
static rvdla_span span_reaching(const window_axis* axis, int32_t first) {
  rvdla_span span = {.first_output = first,
                     .outputs = (axis->outputs - 1 - first) / axis->stride + 1,
                     .output_step = axis->stride,
                     .inputs_per_output = 1};
  for (int32_t tap = 0; tap < axis->kernel; ++tap) {
    const int32_t distance = first + axis->pad - tap * axis->dilation;
    const int32_t input = distance / axis->stride;
    if (input * axis->stride != distance || input >= axis->inputs) continue;
    if (input < 0) {
      span.outputs = smaller_of(span.outputs, -input);
      continue;
    }
    span.outputs = smaller_of(span.outputs, axis->inputs - input);
    if (span.taps == 0) {
      span.first_tap = tap;
      span.first_input = input;
    } else if (span.taps == 1) {
      span.tap_step = tap - span.first_tap;
      span.inputs_per_tap = input - span.first_input;
    }
    ++span.taps;
  }
  return span;
}

/* The first output of the span after this one, or -1 if it is the last. */
static int32_t after_span(const window_axis* axis, const rvdla_span* span) {
  const int32_t next = span->first_output + span->outputs * axis->stride;
  if (next < axis->outputs) return next;
  const int32_t phase = span->first_output % axis->stride + 1;
  return phase < smaller_of(axis->stride, axis->outputs) ? phase : -1;
}

static bool spreads_to(uint32_t inputs, uint32_t kernel, uint32_t stride, uint32_t dilation,
                       uint32_t padded) {
  return (uint64_t)(inputs - 1) * stride + (uint64_t)(kernel - 1) * dilation + 1 == padded;
}

static rvdla_status transposed(uint32_t type, const rvdla_tensor* in, const rvdla_tensor* weights,
                               const rvdla_tensor* bias, const rvdla_tensor* scales,
                               const rvdla_window_config* config, const rvdla_tensor* out) {
  rvdla_convolution conv;
  RVDLA_CHECK(is_tensor(in, 3, type) && is_tensor(out, 3, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && is_window(&config->window), RVDLA_BAD_CONFIG);
  RVDLA_TRY(rvdla_prepare_convolution(in, weights, bias, scales, config, out, &conv));
  const rvdla_window* w = &config->window;
  RVDLA_CHECK(in->shape[0] == w->input_height && in->shape[1] == w->input_width &&
                  weights->shape[3] == in->shape[2] &&
                  spreads_to(w->input_height, w->kernel_height, w->stride_y, w->dilation_y,
                             out->shape[0] + w->pad_top + w->pad_bottom) &&
                  spreads_to(w->input_width, w->kernel_width, w->stride_x, w->dilation_x,
                             out->shape[1] + w->pad_left + w->pad_right),
              RVDLA_SHAPE_MISMATCH);
  conv.loops = type == RVDLA_TYPE_SA8 ? &rvdla_loops_sa8 : &rvdla_loops_fx16;

  const window_axis down = axis_down(w, out);
  const window_axis across = axis_across(w, out);
  for (int32_t y = 0; y >= 0;) {
    const rvdla_span rows = span_reaching(&down, y);
    for (int32_t x = 0; x >= 0;) {
      const rvdla_span columns = span_reaching(&across, x);
      rvdla_convolve_region(&conv, &rows, &columns);
      x = after_span(&across, &columns);
    }
    y = after_span(&down, &rows);
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_transpose_conv2d_nhwc_fx16(const rvdla_tensor* in,
                                                  const rvdla_tensor* weights,
                                                  const rvdla_tensor* bias,
                                                  const rvdla_window_config* config,
                                                  const rvdla_tensor* out) {
  return transposed(RVDLA_TYPE_FX16, in, weights, bias, NULL, config, out);
}

rvdla_status rvdla_krn_transpose_conv2d_nhwc_sa8(
    const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,
    const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) {
  return transposed(RVDLA_TYPE_SA8, in, weights, bias, scales, config, out);
}
