/* Convolution of 16-bit activations with 8-bit weights, into sums of 64 bits. */

#include "kernels/steps.h"
#include "kernels/taps.h"

static int64_t wide_products(const patch* part, const rvdla_tensor* weights, uint32_t output,
                             uint32_t first_input) {
  int64_t sum = 0;
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x) {
      const int16_t* pixel = (const int16_t*)part->corner + patch_pixel(part, y, x) + first_input;
      const int8_t* weight =
          (const int8_t*)weights->data + patch_weights(part, weights, output, y, x);
      for (uint32_t i = 0; i < weights->shape[3]; ++i) sum += pixel[i] * weight[i];
    }
  }
  return sum;
}

/* The bias is an int64 for each output, as int32 [outputs][2] with the low word first. No operand
 * has a zero point. */
rvdla_status rvdla_krn_conv2d_nhwc_sa16(const rvdla_tensor* in, const rvdla_tensor* weights,
                                        const rvdla_tensor* bias, const rvdla_tensor* scales,
                                        const rvdla_window_config* config,
                                        const rvdla_tensor* out) {
  RVDLA_CHECK(config != NULL && is_range(&config->range, RVDLA_TYPE_SA16), RVDLA_BAD_CONFIG);
  RVDLA_TRY(check_images(in, &config->window, out, RVDLA_TYPE_SA16));
  RVDLA_CHECK(is_valid(weights, RVDLA_TYPE_SA8) && is_valid(bias, RVDLA_TYPE_INT32) &&
                  is_valid(scales, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_TRY(check_filters(in, weights, &config->window, out));
  const uint32_t outputs = out->shape[2];
  RVDLA_CHECK(rvdla_hlp_elements(bias) == 2 * outputs && rvdla_hlp_elements(scales) == 2 * outputs,
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(in->zero_point == 0 && weights->zero_point == 0 && out->zero_point == 0,
              RVDLA_BAD_FORMAT);
  const rvdla_scale* scale = scales->data;
  for (uint32_t c = 0; c < outputs; ++c)
    RVDLA_CHECK(is_scale(&scale[c]) && scale[c].exponent <= 15, RVDLA_BAD_CONFIG);

  const uint32_t inputs = weights->shape[3];
  const uint32_t in_a_group = outputs / (in->shape[2] / inputs);
  const int32_t* words = bias->data;
  const bounds within = bounds_of(out, config->range);
  for (uint32_t y = 0; y < out->shape[0]; ++y) {
    for (uint32_t x = 0; x < out->shape[1]; ++x) {
      const patch part = patch_at(in, &config->window, y, x);
      int16_t* result = (int16_t*)pixel_at(out, (int32_t)y, (int32_t)x);
      for (uint32_t c = 0; c < outputs; ++c) {
        const int64_t offset = words[2 * c + 1] * (INT64_C(1) << 32) + (uint32_t)words[2 * c];
        const int64_t sum = offset + wide_products(&part, weights, c, c / in_a_group * inputs);
        result[c] = (int16_t)bounded(rescale_wide_sum(sum, scale[c]), &within);
      }
    }
  }
  return RVDLA_OK;
}
