/* The largest or least element along an axis, or its position. `in` is [outer][a][b][inner], and
 * the axis is a and b together. */

#include "kernels/reals.h"

/* An integer that is ordered as the element's value is. */
static inline int32_t order_of(int32_t word, bool is_float) {
  return is_float && word < 0 ? -(word & INT32_MAX) : word;
}

static uint32_t find_extreme(const rvdla_tensor* in, const char* first,
                             const rvdla_reduce_config* config) {
  const uint32_t bytes = rvdla_hlp_element_bytes(in);
  const uint32_t step = in->shape[3] * bytes;
  const uint32_t count = in->shape[1] * in->shape[2];
  const bool is_float = in->element_type == RVDLA_TYPE_F32;
  /* Complementing reverses the order. */
  const int32_t flip = config->reduction == RVDLA_REDUCTION_MIN ? -1 : 0;
  int32_t best = INT32_MIN;
  uint32_t position = 0;
  for (uint32_t i = 0; i < count; ++i, first += step) {
    const int32_t order = order_of(load_word(first, bytes), is_float) ^ flip;
    if (order < best || (order == best && !config->takes_last)) continue;
    best = order;
    position = i;
  }
  return position;
}

static rvdla_status find_extremes(bool gives_position, const rvdla_tensor* in,
                                  const rvdla_reduce_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(is_dense(in) && is_dense(out), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(out->element_type == (gives_position ? RVDLA_TYPE_INT32 : in->element_type),
              RVDLA_BAD_TENSOR);
  const uint32_t inner = in->shape[3];
  RVDLA_CHECK(rvdla_hlp_elements(out) == in->shape[0] * inner, RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL && (config->reduction == RVDLA_REDUCTION_MAX ||
                                 config->reduction == RVDLA_REDUCTION_MIN),
              RVDLA_BAD_CONFIG);
  const uint32_t bytes = rvdla_hlp_element_bytes(in);
  const uint32_t result_bytes = rvdla_hlp_element_bytes(out);
  const uint32_t plane = in->shape[1] * in->shape[2] * inner;
  char* result = out->data;
  for (uint32_t outer = 0; outer < in->shape[0]; ++outer) {
    for (uint32_t i = 0; i < inner; ++i, result += result_bytes) {
      const char* first = (const char*)in->data + (outer * plane + i) * bytes;
      const uint32_t position = find_extreme(in, first, config);
      const int32_t word =
          gives_position ? (int32_t)position : load_word(first + position * inner * bytes, bytes);
      store_word(result, word, result_bytes);
    }
  }
  return RVDLA_OK;
}

rvdla_status rvdla_krn_extreme(const rvdla_tensor* in, const rvdla_reduce_config* config,
                               const rvdla_tensor* out) {
  return find_extremes(false, in, config, out);
}

rvdla_status rvdla_krn_arg_extreme(const rvdla_tensor* in, const rvdla_reduce_config* config,
                                   const rvdla_tensor* out) {
  return find_extremes(true, in, config, out);
}
