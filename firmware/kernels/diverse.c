#include "kernels/rounding.h"

typedef struct {
  int32_t largest;
  uint32_t index;
  uint32_t seen;
} argmax_state;

RVDLA_SPECIALISED void argmax_row(uint32_t type, rvdla_row row, argmax_state* state) {
  int32_t largest = state->largest;
  for (uint32_t i = 0; i < row.length; ++i, row.data[0] += row.step[0]) {
    const int32_t value = load_element(row.data[0], type);
    if (value <= largest) continue;
    largest = value;
    state->index = state->seen + i;
  }
  state->largest = largest;
  state->seen += row.length;
}

static void argmax_row_fx16(rvdla_row row, const void* state) {
  argmax_row(RVDLA_TYPE_FX16, row, (argmax_state*)state);
}
static void argmax_row_sa8(rvdla_row row, const void* state) {
  argmax_row(RVDLA_TYPE_SA8, row, (argmax_state*)state);
}

static rvdla_status argmax(uint32_t type, rvdla_row_function function, const rvdla_tensor* in,
                           uint32_t* index) {
  RVDLA_CHECK(is_valid(in, type) && index != NULL, RVDLA_BAD_TENSOR);
  argmax_state state = {INT32_MIN, 0, 0};
  rvdla_walk(&in, 1, false, function, &state);
  *index = state.index;
  return RVDLA_OK;
}

rvdla_status rvdla_krn_argmax_fx16(const rvdla_tensor* in, uint32_t* index) {
  return argmax(RVDLA_TYPE_FX16, argmax_row_fx16, in, index);
}
rvdla_status rvdla_krn_argmax_sa8(const rvdla_tensor* in, uint32_t* index) {
  return argmax(RVDLA_TYPE_SA8, argmax_row_sa8, in, index);
}

/* A permutation is a copy from a view with its dimensions in the new order. */
static rvdla_status permute(uint32_t type, rvdla_convert* copy, const rvdla_tensor* in,
                            const rvdla_permute_config* config, const rvdla_tensor* out) {
  RVDLA_CHECK(is_valid(in, type) && is_valid(out, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  rvdla_tensor view = *in;
  for (uint32_t i = 0, used = 0; i < in->rank; ++i) {
    const uint32_t source = config->order[i];
    RVDLA_CHECK(source < in->rank && (used >> source & 1) == 0, RVDLA_BAD_CONFIG);
    used |= 1U << source;
    view.shape[i] = in->shape[source];
    view.mem_stride[i] = in->mem_stride[source];
  }
  RVDLA_CHECK(shapes_agree(&view, out, false), RVDLA_SHAPE_MISMATCH);
  RVDLA_CHECK(same_format(in, out), RVDLA_BAD_FORMAT);
  const rvdla_range all = whole_range(type);
  return copy(&view, &all, out);
}

rvdla_status rvdla_krn_permute_fx16(const rvdla_tensor* in, const rvdla_permute_config* config,
                                    const rvdla_tensor* out) {
  return permute(RVDLA_TYPE_FX16, rvdla_krn_convert_fx16, in, config, out);
}

rvdla_status rvdla_krn_permute_sa8(const rvdla_tensor* in, const rvdla_permute_config* config,
                                   const rvdla_tensor* out) {
  return permute(RVDLA_TYPE_SA8, rvdla_krn_convert_sa8, in, config, out);
}
