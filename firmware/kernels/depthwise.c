#include "kernels/packed.h"
#include "kernels/sums.h"
#include "kernels/window.h"

/* Output channels `output` on, `lanes` of them, whose inputs are consecutive too. */
RVDLA_SPECIALISED void depthwise_lanes(uint32_t type, int lanes, const rvdla_patch* patch,
                                       const char* input, const char* weights, int32_t output,
                                       const finisher* finish, char* result) {
  const int32_t size = size_of_type(type);
  const bool narrow = type == RVDLA_TYPE_SA8;
  int64_t wide[BLOCK_OUTPUTS] = {0};
  uint32_t sums[BLOCK_OUTPUTS] = {0};
  weights += output * patch->output_step;
  for (int32_t row = patch->rows; row > 0; --row) {
    const char* x = input;
    const char* w = weights;
    for (int32_t run = patch->runs; run > 0; --run) {
      RVDLA_UNROLLED for (int i = 0; i < lanes; ++i) {
        const int32_t product =
            (load_element(x + i * size, type) - (narrow ? patch->input_zero_point : 0)) *
            (load_element(w + i * patch->output_step, type) -
             (narrow ? patch->weight_zero_point : 0));
        wide[i] += product;
        sums[i] += (uint32_t)product;
      }
      x += patch->input_run_step;
      w += patch->weight_run_step;
    }
    input += patch->input_row_step;
    weights += patch->weight_row_step;
  }
  RVDLA_UNROLLED for (int i = 0; i < lanes; ++i) {
    store_element(result + (output + i) * size,
                  finish_sum(narrow ? sums[i] : wide[i], output + i, finish, type), type);
  }
}

RVDLA_SPECIALISED rvdla_status depthwise(uint32_t type, const rvdla_tensor* in,
                                         const rvdla_tensor* weights, const rvdla_tensor* bias,
                                         const rvdla_tensor* scales,
                                         const rvdla_window_config* config,
                                         const rvdla_tensor* out) {
  finisher finish;
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  const rvdla_window* window = &config->window;
  RVDLA_TRY(check_window(in, window, out, type));
  RVDLA_TRY(prepare_finisher(in, weights, bias, scales, config, out, &finish));
  RVDLA_CHECK(weights->shape[3] == 1 && out->shape[2] % in->shape[2] == 0, RVDLA_SHAPE_MISMATCH);
  const int32_t size = size_of_type(type);
  const int32_t channels = (int32_t)in->shape[2];
  const int32_t multiplier = (int32_t)out->shape[2] / channels;
  const int32_t in_blocks = multiplier == 1 ? channels & -BLOCK_OUTPUTS : 0;
  rvdla_patch patch = {
      .input_row_step = size * in->mem_stride[0] * window->dilation_y,
      .input_run_step = size * in->mem_stride[1] * window->dilation_x,
      .weight_row_step = size * weights->mem_stride[1],
      .weight_run_step = size * weights->mem_stride[2],
      .output_step = size * weights->mem_stride[0],
      .input_zero_point = in->zero_point,
      .weight_zero_point = weights->zero_point,
  };

  for (int32_t y = 0; y < (int32_t)out->shape[0]; ++y) {
    const tap_range rows = rows_inside(window, y);
    for (int32_t x = 0; x < (int32_t)out->shape[1]; ++x) {
      const tap_range columns = columns_inside(window, x);
      patch.rows = rows.count;
      patch.runs = columns.count;
      const char* input = pixel_at(in, rows.position, columns.position);
      const char* taps = (const char*)weights->data + rows.first * patch.weight_row_step +
                         columns.first * patch.weight_run_step;
      char* result = pixel_at(out, y, x);
      for (int32_t c = 0; c < in_blocks; c += BLOCK_OUTPUTS) {
        depthwise_lanes(type, BLOCK_OUTPUTS, &patch, input + c * size, taps, c, &finish, result);
      }
      for (int32_t c = in_blocks; c < channels; ++c) {
        for (int32_t i = 0; i < multiplier; ++i) {
          depthwise_lanes(type, 1, &patch, input + c * size, taps, c * multiplier + i, &finish,
                          result);
        }
      }
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_depthwise_conv2d_nhwc_fx16(const rvdla_tensor* in,
                                                  const rvdla_tensor* weights,
                                                  const rvdla_tensor* bias,
                                                  const rvdla_window_config* config,
                                                  const rvdla_tensor* out) {
  return depthwise(RVDLA_TYPE_FX16, in, weights, bias, NULL, config, out);
}

rvdla_status rvdla_krn_depthwise_conv2d_nhwc_sa8(
    const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,
    const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) {
  return depthwise(RVDLA_TYPE_SA8, in, weights, bias, scales, config, out);
}
