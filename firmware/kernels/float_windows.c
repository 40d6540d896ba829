/* Convolution, pooling and local response normalisation, in floating point. */

#include "kernels/real_sums.h"
#include "kernels/taps.h"

static float real_products(const patch* part, const rvdla_tensor* weights, uint32_t output,
                           uint32_t first_input) {
  float sum = 0;
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x) {
      const float* pixel = (const float*)part->corner + patch_pixel(part, y, x) + first_input;
      const float* weight =
          (const float*)weights->data + patch_weights(part, weights, output, y, x);
      for (uint32_t i = 0; i < weights->shape[3]; ++i) sum += pixel[i] * weight[i];
    }
  }
  return sum;
}

/* The same bits, from integer instructions. */
static float unpacked_products(const patch* part, const rvdla_tensor* weights, uint32_t output,
                               uint32_t first_input) {
  const uint32_t inputs = weights->shape[3];
  unpacked_real sum = {0, 0};
  for (int32_t y = 0; y < part->rows.count; ++y) {
    const float* pixel = (const float*)part->corner + patch_pixel(part, y, 0) + first_input;
    const float* weight = (const float*)weights->data + patch_weights(part, weights, output, y, 0);
    for (int32_t x = 0; x < part->columns.count; ++x) {
      for (uint32_t i = 0; i < inputs; ++i) {
        const bool added = add_real_product(&sum, pixel[i], weight[i]);
        if (!added) return real_products(part, weights, output, first_input);
      }
      pixel += part->column_step;
      weight += weights->mem_stride[2];
    }
  }
  return packed_real(sum);
}

rvdla_status rvdla_krn_conv2d_nhwc_f32(const rvdla_tensor* in, const rvdla_tensor* weights,
                                       const rvdla_tensor* bias, const rvdla_window* window,
                                       const rvdla_tensor* out) {
  RVDLA_TRY(check_images(in, window, out, RVDLA_TYPE_F32));
  RVDLA_CHECK(is_real(weights) && is_real(bias), RVDLA_BAD_TENSOR);
  RVDLA_TRY(check_filters(in, weights, window, out));
  RVDLA_CHECK(rvdla_hlp_elements(bias) == out->shape[2], RVDLA_SHAPE_MISMATCH);
  const uint32_t inputs = weights->shape[3];
  const uint32_t in_a_group = out->shape[2] / (in->shape[2] / inputs);
  for (uint32_t y = 0; y < out->shape[0]; ++y) {
    for (uint32_t x = 0; x < out->shape[1]; ++x) {
      const patch part = patch_at(in, window, y, x);
      float* result = (float*)pixel_at(out, (int32_t)y, (int32_t)x);
      for (uint32_t c = 0; c < out->shape[2]; ++c) {
        const uint32_t first_input = c / in_a_group * inputs;
        const float sum = HAS_FLOATING_POINT ? real_products(&part, weights, c, first_input)
                                             : unpacked_products(&part, weights, c, first_input);
        result[c] = sum + ((const float*)bias->data)[c];
      }
    }
  }
  return RVDLA_OK;
}

typedef float (*patch_function)(const patch* part, uint32_t channel);

static float patch_maximum(const patch* part, uint32_t channel) {
  float largest = -__builtin_inff();
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x) {
      const float value = ((const float*)part->corner + channel)[patch_pixel(part, y, x)];
      if (value > largest) largest = value;
    }
  }
  return largest;
}

static float patch_average(const patch* part, uint32_t channel) {
  float sum = 0;
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x)
      sum += ((const float*)part->corner + channel)[patch_pixel(part, y, x)];
  }
  return sum / (float)(part->rows.count * part->columns.count);
}

static float patch_squares(const patch* part, uint32_t channel) {
  float sum = 0;
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x) {
      const float value = ((const float*)part->corner + channel)[patch_pixel(part, y, x)];
      sum += value * value;
    }
  }
  return sum;
}

static rvdla_status pool_reals(patch_function function, const rvdla_tensor* in,
                               const rvdla_window* window, const rvdla_tensor* out) {
  RVDLA_TRY(check_images(in, window, out, RVDLA_TYPE_F32));
  RVDLA_CHECK(in->shape[2] == out->shape[2], RVDLA_SHAPE_MISMATCH);
  for (uint32_t y = 0; y < out->shape[0]; ++y) {
    for (uint32_t x = 0; x < out->shape[1]; ++x) {
      const patch part = patch_at(in, window, y, x);
      float* result = (float*)pixel_at(out, (int32_t)y, (int32_t)x);
      for (uint32_t c = 0; c < out->shape[2]; ++c) result[c] = function(&part, c);
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_maxpool_nhwc_f32(const rvdla_tensor* in, const rvdla_window* window,
                                        const rvdla_tensor* out) {
  return pool_reals(patch_maximum, in, window, out);
}

rvdla_status rvdla_krn_avepool_nhwc_f32(const rvdla_tensor* in, const rvdla_window* window,
                                        const rvdla_tensor* out) {
  return pool_reals(patch_average, in, window, out);
}

rvdla_status rvdla_krn_lrn_nhwc_f32(const rvdla_tensor* in, const rvdla_lrn_f32_config* config,
                                    const rvdla_tensor* out) {
  RVDLA_CHECK(config != NULL && config->span != 0, RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_images(in, &config->window, out, RVDLA_TYPE_F32));
  RVDLA_CHECK(shapes_agree(in, out, false), RVDLA_SHAPE_MISMATCH);
  const uint32_t channels = out->shape[2];
  const uint32_t before = (config->span - 1) / 2;
  for (uint32_t y = 0; y < out->shape[0]; ++y) {
    for (uint32_t x = 0; x < out->shape[1]; ++x) {
      const patch part = patch_at(in, &config->window, y, x);
      const float* pixel = (const float*)pixel_at(in, (int32_t)y, (int32_t)x);
      float* result = (float*)pixel_at(out, (int32_t)y, (int32_t)x);
      for (uint32_t c = 0; c < channels; ++c) {
        const uint32_t last = c + config->span / 2;
        float sum = 0;
        for (uint32_t i = c > before ? c - before : 0; i <= last && i < channels; ++i)
          sum += patch_squares(&part, i);
        result[c] = pixel[c] * rvdla_powf(config->k + config->gain * sum, -config->beta);
      }
    }
  }
  return RVDLA_OK;
}
