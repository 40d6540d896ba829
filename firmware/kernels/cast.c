/* Conversion between any two element types. */

#include "kernels/reals.h"

typedef struct {
  bool is_real;
  uint32_t bytes;
  float step;
  int32_t zero_point;
} cast_side;

typedef struct {
  cast_side from;
  cast_side to;
  bool ties_to_even;
  /* Between two quantised types TensorFlow Lite stays in integers, and rounds as rescale() does. */
  bool in_integers;
  rvdla_scale factor;
} cast_settings;

static bool has_scale(const rvdla_tensor* tensor) {
  return tensor->element_type == RVDLA_TYPE_SA8 || tensor->element_type == RVDLA_TYPE_SA16;
}

static cast_side cast_side_of(const rvdla_tensor* tensor) {
  const float power = real_of_bits((uint32_t)(127 - tensor->fractional_bits) << 23);
  return (cast_side){tensor->element_type == RVDLA_TYPE_F32, rvdla_hlp_element_bytes(tensor),
                     has_scale(tensor) ? tensor->scale : power, tensor->zero_point};
}

static int64_t nearest_steps(float steps, bool ties_to_even) {
  if (!(real_magnitude(steps) < 0x1p31F)) return steps < 0 ? INT64_C(-1) * UINT32_MAX : UINT32_MAX;
  if (ties_to_even) return (int32_t)rounded_to_even(steps);
  const int32_t whole = (int32_t)steps;
  if (real_magnitude(steps - (float)whole) < 0.5F) return whole;
  return has_sign_bit(steps) ? whole - 1 : whole + 1;
}

static int32_t saturated_element(int64_t steps, const cast_side* to) {
  const int32_t largest = (int32_t)((1U << (8 * to->bytes - 1)) - 1);
  const int64_t element = steps + to->zero_point;
  if (element <= largest && element >= -largest - 1) return (int32_t)element;
  ++rvdla_saturations;
  return element < 0 ? -largest - 1 : largest;
}

/* Takes and gives an element, or the bits of a float. */
static int32_t cast_word(int32_t word, const cast_settings* how) {
  if (how->in_integers)
    return saturated_element(rescale(word - how->from.zero_point, how->factor), &how->to);
  const float real = how->from.is_real ? real_of_bits((uint32_t)word)
                                       : (float)(word - how->from.zero_point) * how->from.step;
  if (how->to.is_real) return (int32_t)bits_of_real(real);
  return saturated_element(nearest_steps(real / how->to.step, how->ties_to_even), &how->to);
}

static void cast_row(rvdla_row row, const void* context) {
  const cast_settings* how = context;
  for (; row.length != 0; --row.length) {
    store_word(row.data[1], cast_word(load_word(row.data[0], how->from.bytes), how), how->to.bytes);
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
  }
}

rvdla_status rvdla_krn_cast(const rvdla_tensor* in, const rvdla_cast_config* config,
                            const rvdla_tensor* out) {
  RVDLA_CHECK(is_array(in) && is_array(out), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(shapes_agree(in, out, true), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  cast_settings how = {
      .from = cast_side_of(in), .to = cast_side_of(out), .ties_to_even = config->ties_to_even != 0};
  RVDLA_CHECK(how.from.step > 0 && how.to.step > 0, RVDLA_BAD_FORMAT);
  how.in_integers = has_scale(in) && has_scale(out) && !how.ties_to_even;
  if (how.in_integers) how.factor = rvdla_hlp_scale((double)in->scale / out->scale);
  const rvdla_tensor* const operands[] = {in, out};
  rvdla_walk(operands, 2, false, cast_row, &how);
  return RVDLA_OK;
}
