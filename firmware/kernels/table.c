/* Any function of one element, from a table that starts at the least element. */

#include "kernels/reals.h"

static void look_up_bytes(rvdla_row row, const void* table) {
  const int8_t* at_zero = (const int8_t*)table - INT8_MIN;
  for (; row.length != 0; --row.length) {
    *(int8_t*)row.data[1] = at_zero[*(const int8_t*)row.data[0]];
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
  }
}

static void interpolate_halfwords(rvdla_row row, const void* table) {
  enum { SPACING = 1 << RVDLA_TABLE_SPACING_BITS };
  const int16_t* at_zero = (const int16_t*)table - INT16_MIN / SPACING;
  for (; row.length != 0; --row.length) {
    const int32_t element = *(const int16_t*)row.data[0];
    const int16_t* below = at_zero + (element >> RVDLA_TABLE_SPACING_BITS);
    const int32_t rise = (below[1] - below[0]) * (element & (SPACING - 1));
    *(int16_t*)row.data[1] =
        (int16_t)(below[0] + ((rise + SPACING / 2) >> RVDLA_TABLE_SPACING_BITS));
    row.data[0] += row.step[0];
    row.data[1] += row.step[1];
  }
}

rvdla_status rvdla_krn_table(const rvdla_tensor* in, const rvdla_tensor* table,
                             const rvdla_tensor* out) {
  RVDLA_CHECK(is_array(in) && is_dense(table) && is_array(out), RVDLA_BAD_TENSOR);
  const uint32_t bytes = rvdla_hlp_element_bytes(in);
  RVDLA_CHECK(bytes <= 2 && rvdla_hlp_element_bytes(table) == bytes &&
                  rvdla_hlp_element_bytes(out) == bytes,
              RVDLA_BAD_TENSOR);
  const uint32_t entries = bytes == 1 ? RVDLA_TABLE_ENTRIES_8 : RVDLA_TABLE_ENTRIES_16;
  RVDLA_CHECK(shapes_agree(in, out, false) && rvdla_hlp_elements(table) == entries,
              RVDLA_SHAPE_MISMATCH);
  const rvdla_tensor* const operands[] = {in, out};
  rvdla_walk(operands, 2, false, bytes == 1 ? look_up_bytes : interpolate_halfwords, table->data);
  return RVDLA_OK;
}
