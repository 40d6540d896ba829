/* A convolution on the custom instructions. It leaves to rvdla's kernel what it does not suit. */

#include <stdbool.h>

#include "runtime/plugins.h"

#define MAC_START(sum) RVDLA_CUSTOM(0, 0, sum, 0)
#define MAC_ADD(a, b) RVDLA_CUSTOM(0, 1, a, b)
#define MAC_ROUND(shift) ((int32_t)RVDLA_CUSTOM(0, 2, shift, 0))

enum { STEP_CHANNELS = 16, STEP_PAIRS = STEP_CHANNELS / 2 };
typedef uint32_t __attribute__((may_alias)) pair;

rvdla_conv2d_fx16 RVDLA_ORIGINAL(group_conv2d_nhwc_fx16);

static bool has_dense_rows(const rvdla_tensor* tensor) {
  const uint32_t last = tensor->rank - 1;
  return (uint32_t)tensor->data % 4 == 0 && tensor->mem_stride[last] == 1 &&
         tensor->mem_stride[last - 1] == (int32_t)tensor->shape[last];
}

static int32_t at_least(int32_t least, int32_t value) { return value < least ? least : value; }
static int32_t at_most(int32_t most, int32_t value) { return value > most ? most : value; }

/* Both have `rows` runs of `pairs` words. The steps are in words too. */
static void sum_window(int32_t bias, const pair* inputs, int32_t input_step, const pair* weights,
                       int32_t weight_step, int32_t rows, int32_t pairs) {
  MAC_START(bias);
  for (; rows > 0; --rows, inputs += input_step, weights += weight_step) {
    const pair* b = weights;
    for (const pair* a = inputs; a < inputs + pairs; a += STEP_PAIRS, b += STEP_PAIRS) {
#pragma GCC unroll 8
      for (int i = 0; i < STEP_PAIRS; ++i) MAC_ADD(a[i], b[i]);
    }
  }
}

static int16_t to_output(int32_t rounded, rvdla_range range) {
  const int32_t clamped = at_least(range.min, at_most(range.max, rounded));
  if (clamped != rounded && (clamped == INT16_MIN || clamped == INT16_MAX)) ++rvdla_saturations;
  return (int16_t)clamped;
}

rvdla_status RVDLA_REPLACEMENT(group_conv2d_nhwc_fx16)(const rvdla_tensor* in,
                                                       const rvdla_tensor* weights,
                                                       const rvdla_tensor* bias,
                                                       const rvdla_window_config* config,
                                                       const rvdla_tensor* out) {
  const rvdla_window* window = &config->window;
  const int32_t channels = (int32_t)in->shape[2];
  const int32_t shift = in->fractional_bits + weights->fractional_bits - out->fractional_bits;
  const bool suits = channels % STEP_CHANNELS == 0 && weights->shape[3] == in->shape[2] &&
                     has_dense_rows(in) && has_dense_rows(weights) && shift >= 0 && shift < 32 &&
                     window->dilation_y == 1 && window->dilation_x == 1;
  if (!suits) return RVDLA_ORIGINAL(group_conv2d_nhwc_fx16)(in, weights, bias, config, out);

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const int32_t top = y * window->stride_y - window->pad_top;
    const int32_t first_row = at_least(0, -top);
    const int32_t rows = at_most(window->kernel_height, window->input_height - top) - first_row;
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const int32_t left = x * window->stride_x - window->pad_left;
      const int32_t first = at_least(0, -left);
      const int32_t columns = at_most(window->kernel_width, window->input_width - left) - first;
      const int16_t* inputs = (const int16_t*)in->data + (top + first_row) * in->mem_stride[0] +
                              (left + first) * channels;
      const int16_t* filter =
          (const int16_t*)weights->data + first_row * weights->mem_stride[1] + first * channels;
      int16_t* results = (int16_t*)out->data + y * out->mem_stride[0] + x * out->mem_stride[1];
      for (uint32_t i = 0; i < out->shape[2]; ++i, filter += weights->mem_stride[0]) {
        sum_window(((const int32_t*)bias->data)[i], (const pair*)inputs, in->mem_stride[0] / 2,
                   (const pair*)filter, weights->mem_stride[1] / 2, rows, columns * channels / 2);
        results[i] = to_output(MAC_ROUND(shift), config->range);
      }
    }
  }
  return RVDLA_OK;
}
