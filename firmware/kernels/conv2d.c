#include "kernels/common.h"

/* Rows of runs of products. The steps are in elements. */
typedef struct {
  int32_t rows;
  int32_t runs;
  int32_t length;
  int32_t input_row_step;
  int32_t input_run_step;
  int32_t weight_row_step;
  int32_t weight_run_step;
} patch_shape;

static inline int64_t dot(const int16_t* inputs, const int16_t* weights, const patch_shape* patch) {
  int64_t sum = 0;
  for (int32_t row = 0; row < patch->rows; ++row) {
    for (int32_t run = 0; run < patch->runs; ++run) {
      const int16_t* input = inputs + row * patch->input_row_step + run * patch->input_run_step;
      const int16_t* weight = weights + row * patch->weight_row_step + run * patch->weight_run_step;
      for (const int16_t* end = input + patch->length; input != end; ++input, ++weight) {
        const int32_t product = *input * *weight;
        sum += product;
      }
    }
  }
  return sum;
}

static rvdla_status check(const rvdla_tensor* in, const rvdla_tensor* weights,
                          const rvdla_tensor* bias, const rvdla_conv2d_config* config,
                          const rvdla_tensor* out) {
  const rvdla_status status = check_window(in, &config->window, out);
  if (status != RVDLA_OK) return status;
  const uint32_t sum_bits = in->fractional_bits + weights->fractional_bits;
  if (!is_tensor(weights, 4, RVDLA_TYPE_FX16) || !is_tensor(bias, 1, RVDLA_TYPE_INT32) ||
      bias->fractional_bits != sum_bits || sum_bits - out->fractional_bits > 47) {
    return RVDLA_BAD_TENSOR;
  }
  if (config->groups == 0 || config->output_min > config->output_max) return RVDLA_BAD_CONFIG;
  const bool agree = weights->shape[0] == out->shape[2] && bias->shape[0] == out->shape[2] &&
                     weights->shape[1] == config->window.kernel_height &&
                     weights->shape[2] == config->window.kernel_width &&
                     weights->shape[3] * config->groups == in->shape[2] &&
                     out->shape[2] % config->groups == 0;
  return agree ? RVDLA_OK : RVDLA_SHAPE_MISMATCH;
}

rvdla_status rvdla_krn_conv2d_nhwc_fx16(const rvdla_tensor* in, const rvdla_tensor* weights,
                                        const rvdla_tensor* bias, const rvdla_conv2d_config* config,
                                        const rvdla_tensor* out) {
  const rvdla_status status = check(in, weights, bias, config, out);
  if (status != RVDLA_OK) return status;
  const rvdla_window* window = &config->window;
  const int32_t inputs = (int32_t)weights->shape[3];
  const uint32_t outputs = out->shape[2] / config->groups;
  const uint32_t shift = bias->fractional_bits - out->fractional_bits;
  const int64_t half = (INT64_C(1) << shift) >> 1;
  const int32_t input_run_step = in->mem_stride[1] * window->dilation_x;
  const bool rows_are_runs = input_run_step == inputs && weights->mem_stride[2] == inputs;

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const tap_range columns = columns_inside(window, x);
      const patch_shape patch = {
          .rows = rows.count,
          .runs = rows_are_runs ? 1 : columns.count,
          .length = rows_are_runs ? columns.count * inputs : inputs,
          .input_row_step = in->mem_stride[0] * window->dilation_y,
          .input_run_step = input_run_step,
          .weight_row_step = weights->mem_stride[1],
          .weight_run_step = weights->mem_stride[2],
      };
      const int16_t* input = pixel_at(in, rows.position, columns.position);
      const int16_t* weight = (const int16_t*)weights->data + rows.first * patch.weight_row_step +
                              columns.first * patch.weight_run_step;
      const int32_t* offset = bias->data;
      int16_t* result = pixel_at(out, y, x);
      for (uint32_t group = 0; group < config->groups; ++group, input += inputs) {
        for (uint32_t i = 0; i < outputs; ++i, weight += weights->mem_stride[0]) {
          const int64_t sum = *offset++ + dot(input, weight, &patch);
          const int64_t in_48_bits = (int64_t)((uint64_t)sum << 16) >> 16;
          *result++ = clamp((in_48_bits + half) >> shift, config->output_min, config->output_max);
        }
      }
    }
  }
  return RVDLA_OK;
}
