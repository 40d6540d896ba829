/* Exact arithmetic on whole numbers, which a float holds only up to 2^24. */

#include "kernels/taps.h"

static bool is_whole(const rvdla_tensor* tensor) {
  return is_array(tensor) && tensor->element_type == RVDLA_TYPE_INT32;
}

/* The low 32 bits are right. So is the whole, unless it is beyond 32 bits, and then it stays so. */
static int64_t whole_power(int32_t base, int32_t exponent) {
  if (base == 1 || base == -1) return exponent % 2 == 0 ? 1 : base;
  if (exponent < 0) return 0;
  uint32_t low = 1;
  uint32_t square = (uint32_t)base;
  for (int32_t rest = exponent; rest != 0; rest /= 2, square *= square) {
    if (rest % 2 != 0) low *= square;
  }
  int64_t exact = 1;
  for (int32_t i = 0; i < exponent && exact != 0; ++i) {
    exact *= base;
    if (exact != (int32_t)exact) return low + (exact < 0 ? -1 : 1) * (INT64_C(1) << 33);
  }
  return exact;
}

/* A divisor of 0 gives 0, and counts as a saturation. */
static int64_t whole_division(uint32_t operation, int32_t x, int32_t y) {
  if (y == 0) {
    ++rvdla_saturations;
    return 0;
  }
  if (y == -1) return operation == RVDLA_BINARY_DIV ? -(int64_t)x : 0;
  if (operation == RVDLA_BINARY_DIV) return x / y;
  const int32_t rest = x % y;
  const bool changes_sign = operation == RVDLA_BINARY_FLOOR_MOD && (rest < 0) != (y < 0);
  return rest != 0 && changes_sign ? rest + y : rest;
}

static int64_t apply_to_whole(uint32_t operation, int32_t x, int32_t y) {
  switch (operation) {
    case RVDLA_BINARY_ADD: return (int64_t)x + y;
    case RVDLA_BINARY_SUB: return (int64_t)x - y;
    case RVDLA_BINARY_MUL: return (int64_t)x * y;
    case RVDLA_BINARY_MIN: return x < y ? x : y;
    case RVDLA_BINARY_MAX: return x > y ? x : y;
    case RVDLA_BINARY_POW: return whole_power(x, y);
    case RVDLA_BINARY_PRELU: return x < 0 ? (int64_t)x * y : x;
    case RVDLA_BINARY_EQUAL: return x == y;
    case RVDLA_BINARY_NOT_EQUAL: return x != y;
    case RVDLA_BINARY_LESS: return x < y;
    case RVDLA_BINARY_LESS_EQUAL: return x <= y;
    case RVDLA_BINARY_KEEP_IF: return y != 0 ? x : 0;
    case RVDLA_BINARY_KEEP_UNLESS: return y != 0 ? 0 : x;
    default: return whole_division(operation, x, y);
  }
}

static int32_t fitted(int64_t value, const rvdla_integer_config* config) {
  if (config->bits > 32) {
    if (value == (int32_t)value) return (int32_t)value;
    ++rvdla_saturations;
    return value < 0 ? INT32_MIN : INT32_MAX;
  }
  const uint32_t spare = 32 - config->bits;
  const uint32_t top = (uint32_t)value << spare;
  return config->is_signed ? (int32_t)top >> spare : (int32_t)(top >> spare);
}

static void whole_row(rvdla_row row, const void* context) {
  const rvdla_integer_config* config = context;
  for (; row.length != 0; --row.length) {
    const int32_t x = *(const int32_t*)row.data[0];
    const int32_t y = *(const int32_t*)row.data[1];
    *(int32_t*)row.data[2] = fitted(apply_to_whole(config->operation, x, y), config);
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
    row.data[2] += row.step[2];
  }
}

rvdla_status rvdla_krn_integer_binary_int32(const rvdla_tensor* first, const rvdla_tensor* second,
                                            const rvdla_integer_config* config,
                                            const rvdla_tensor* out) {
  RVDLA_CHECK(is_whole(first) && is_whole(second) && is_whole(out), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(first, out, true) && shapes_agree(second, out, true),
              RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && config->bits != 0 && config->operation >= RVDLA_BINARY_ADD &&
                  config->operation <= RVDLA_BINARY_KEEP_UNLESS &&
                  config->operation != RVDLA_BINARY_ATAN2,
              RVDLA_BAD_CONFIG);
  const rvdla_tensor* const operands[] = {first, second, out};
  rvdla_walk(operands, 3, false, whole_row, config);
  return RVDLA_OK;
}

RVDLA_SPECIALISED uint32_t whole_products(uint32_t bytes, const patch* part,
                                          const rvdla_tensor* weights, uint32_t output,
                                          uint32_t first_input, uint32_t zero_point) {
  uint32_t sum = 0;
  for (int32_t y = 0; y < part->rows.count; ++y) {
    for (int32_t x = 0; x < part->columns.count; ++x) {
      const uint32_t* pixel = (const uint32_t*)part->corner + patch_pixel(part, y, x) + first_input;
      const char* weight =
          (const char*)weights->data + patch_weights(part, weights, output, y, x) * (int32_t)bytes;
      for (uint32_t i = 0; i < weights->shape[3]; ++i, weight += bytes)
        sum += pixel[i] * ((uint32_t)load_word(weight, bytes) - zero_point);
    }
  }
  return sum;
}

static rvdla_tensor image_in_batch(const rvdla_tensor* batch, uint32_t index) {
  rvdla_tensor image = *batch;
  image.data = (int32_t*)batch->data + index * batch->shape[1] * batch->shape[2] * batch->shape[3];
  image.rank = 3;
  for (uint32_t i = 0; i < image.rank; ++i) image.shape[i] = batch->shape[i + 1];
  return rvdla_hlp_dense(image);
}

static void convolve_whole(const rvdla_tensor* in, const rvdla_tensor* weights,
                           const uint32_t* zero_points, const rvdla_window* window,
                           const rvdla_tensor* out) {
  const uint32_t inputs = weights->shape[3];
  const uint32_t outputs = out->shape[2];
  const uint32_t in_a_group = outputs / (in->shape[2] / inputs);
  uint32_t* result = out->data;
  for (uint32_t y = 0; y < out->shape[0]; ++y) {
    for (uint32_t x = 0; x < out->shape[1]; ++x) {
      const patch part = patch_at(in, window, y, x);
      for (uint32_t c = 0; c < outputs; ++c) {
        const uint32_t first = c / in_a_group * inputs;
        *result++ = weights->element_type == RVDLA_TYPE_SA8
                        ? whole_products(1, &part, weights, c, first, zero_points[c])
                        : whole_products(4, &part, weights, c, first, zero_points[c]);
      }
    }
  }
}

/* On a batch of images. The weights are sa8 or int32, and count as their elements less the zero
 * point of their output channel. Sums wrap around at 32 bits. */
rvdla_status rvdla_krn_conv2d_nhwc_int32(const rvdla_tensor* in, const rvdla_tensor* weights,
                                         const rvdla_tensor* zero_points,
                                         const rvdla_window* config, const rvdla_tensor* out) {
  RVDLA_CHECK(is_whole(in) && is_dense(in) && is_whole(out) && is_dense(out) &&
                  is_whole(zero_points) && is_dense(zero_points) && is_dense(weights),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_whole(weights) || weights->element_type == RVDLA_TYPE_SA8, RVDLA_BAD_TENSOR);
  RVDLA_CHECK(in->shape[0] == out->shape[0] && rvdla_hlp_elements(zero_points) == out->shape[3],
              RVDLA_SHAPE_MISMATCH);
  for (uint32_t index = 0; index < in->shape[0]; ++index) {
    const rvdla_tensor from = image_in_batch(in, index);
    const rvdla_tensor to = image_in_batch(out, index);
    RVDLA_TRY(check_images(&from, config, &to, RVDLA_TYPE_INT32));
    RVDLA_TRY(check_filters(&from, weights, config, &to));
    convolve_whole(&from, weights, zero_points->data, config, &to);
  }
  return RVDLA_OK;
}
