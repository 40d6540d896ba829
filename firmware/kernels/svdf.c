/* TensorFlow Lite's integer SVDF: each filter takes one product of the input at each step, and
 * weighs the last few of them. */

#include "kernels/steps.h"

/* Moves a filter's memory on by one step, and returns its weighted sum. */
static int32_t remember_feature(const rvdla_tensor* memory, uint32_t at, int32_t feature,
                                const rvdla_tensor* time_weights, uint32_t filter,
                                const rvdla_tensor* next_memory) {
  const uint32_t type = memory->element_type;
  const uint32_t size = rvdla_hlp_element_bytes(memory);
  const uint32_t length = time_weights->shape[3];
  const char* old = (const char*)memory->data + at * length * size;
  const char* weight = (const char*)time_weights->data + filter * length * size;
  char* next = (char*)next_memory->data + at * length * size;
  /* The zero point comes after the clamp, so the element can wrap, as it does on boards. */
  const int32_t largest = type == RVDLA_TYPE_SA8 ? INT8_MAX : INT16_MAX;
  const int32_t newest = limited(feature, -largest - 1, largest) + memory->zero_point;
  int32_t sum = 0;
  for (uint32_t i = 1; i <= length; ++i, next += size, weight += size) {
    store_integer(next, i < length ? load_integer(old + i * size, type) : newest, type);
    const int32_t steps = load_integer(next, type) - memory->zero_point;
    sum = wrapping_sum(sum, steps * load_integer(weight, type));
  }
  return sum;
}

/* `in` is [batch][inputs], the weights are [filters][inputs] and [filters][length], and the memory
 * is [batch][filters][length]. The feature bias takes the input's zero point out. */
rvdla_status rvdla_krn_svdf_sa8(const rvdla_tensor* in, const rvdla_tensor* memory,
                                const rvdla_tensor* feature_weights,
                                const rvdla_tensor* feature_bias, const rvdla_tensor* time_weights,
                                const rvdla_tensor* bias, const rvdla_svdf_config* config,
                                const rvdla_tensor* out, const rvdla_tensor* next_memory) {
  RVDLA_CHECK(is_packed(in, RVDLA_TYPE_SA8) && is_packed(feature_weights, RVDLA_TYPE_SA8) &&
                  is_packed(out, RVDLA_TYPE_SA8) && is_packed_sa8_or_sa16(memory) &&
                  is_packed(time_weights, memory->element_type) &&
                  is_packed(next_memory, memory->element_type) &&
                  is_packed(feature_bias, RVDLA_TYPE_INT32) && is_packed(bias, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && is_scale(&config->feature) && is_scale(&config->result),
              RVDLA_BAD_CONFIG);
  const uint32_t batch = in->shape[2];
  const uint32_t inputs = in->shape[3];
  const uint32_t filters = time_weights->shape[2];
  const uint32_t units = out->shape[3];
  RVDLA_CHECK(filters % units == 0 && rvdla_hlp_elements(out) == batch * units &&
                  rvdla_hlp_elements(bias) == units &&
                  rvdla_hlp_elements(feature_bias) == filters &&
                  rvdla_hlp_elements(feature_weights) == filters * inputs &&
                  rvdla_hlp_elements(memory) == batch * filters * time_weights->shape[3] &&
                  shapes_agree(memory, next_memory, false),
              RVDLA_SHAPE_MISMATCH);
  const bounds within = bounds_of(out, whole_range(RVDLA_TYPE_SA8));
  const int32_t* offsets = feature_bias->data;
  const uint32_t rank = filters / units;
  int8_t* y = out->data;
  for (uint32_t row = 0; row < batch; ++row) {
    const int8_t* x = (const int8_t*)in->data + row * inputs;
    for (uint32_t unit = 0; unit < units; ++unit) {
      int32_t sum = ((const int32_t*)bias->data)[unit];
      for (uint32_t filter = unit * rank; filter < (unit + 1) * rank; ++filter) {
        const int8_t* weights = (const int8_t*)feature_weights->data + filter * inputs;
        const int32_t product = wrapping_sum(dot_bytes(x, weights, inputs), offsets[filter]);
        const int32_t feature = rescale(product, config->feature);
        sum = wrapping_sum(sum, remember_feature(memory, row * filters + filter, feature,
                                                 time_weights, filter, next_memory));
      }
      *y++ = (int8_t)bounded(rescale(sum, config->result), &within);
    }
  }
  return RVDLA_OK;
}
