/* Bilinear interpolation of integer images, at the places that the caller has worked out. */

#include "kernels/steps.h"

/* The input pixels around an output pixel. */
typedef struct {
  const char* top_left;
  const char* top_right;
  const char* bottom_left;
  const char* bottom_right;
} bilinear_corners;

RVDLA_SPECIALISED void blend_integers(uint32_t type, bilinear_corners from, int32_t down,
                                      int32_t across, int32_t bytes, char* out) {
  enum { BITS = RVDLA_BLEND_WEIGHT_BITS, ONE = 1 << BITS };
  for (int32_t at = 0; at < bytes; at += type == RVDLA_TYPE_SA8 ? 1 : 2) {
    const int32_t top = load_integer(from.top_left + at, type) * (ONE - across) +
                        load_integer(from.top_right + at, type) * across;
    const int32_t bottom = load_integer(from.bottom_left + at, type) * (ONE - across) +
                           load_integer(from.bottom_right + at, type) * across;
    const int64_t sum = type == RVDLA_TYPE_SA8
                            ? top * (ONE - down) + bottom * down
                            : (int64_t)top * (ONE - down) + (int64_t)bottom * down;
    const int32_t half = ONE * ONE / 2 - (sum < 0);
    store_integer(out + at, (int32_t)((sum + half) >> (2 * BITS)), type);
  }
}

static int32_t unsigned_byte(const char* place) { return *(const int8_t*)place - INT8_MIN; }

/* Double precision holds the product exactly, so only the sum is rounded. */
static float fused_product(float a, float b, float sum) { return (float)((double)a * b + sum); }

/* As the reference does it where its compiler fuses a product with the sum that follows. */
static int32_t blend_one_in_reals(const bilinear_corners* from, int32_t at, float down,
                                  float across) {
  const float up = 1 - down;
  const float back = 1 - across;
  float sum = (float)unsigned_byte(from->bottom_left + at) * down * back;
  sum = fused_product((float)unsigned_byte(from->top_left + at) * up, back, sum);
  sum = fused_product((float)unsigned_byte(from->top_right + at) * up, across, sum);
  sum = fused_product((float)unsigned_byte(from->bottom_right + at) * down, across, sum);
  sum += 0.5F;
  return (int32_t)sum;
}

/* Fixed point and single precision each come within 2^-13 of the true blend, so they round alike
 * unless that is almost halfway between two elements. Only then is the slow way needed. */
static void blend_reals(bilinear_corners from, const rvdla_blend_place* row,
                        const rvdla_blend_place* column, int32_t channels, char* out) {
  enum { BITS = RVDLA_BLEND_FINE_WEIGHT_BITS, ONE = 1 << BITS, DOUBT = ONE >> 11 };
  const int32_t down = (int32_t)row->weight;
  const int32_t across = (int32_t)column->weight;
  for (int32_t at = 0; at < channels; ++at) {
    const int32_t top = unsigned_byte(from.top_left + at) * (ONE - across) +
                        unsigned_byte(from.top_right + at) * across;
    const int32_t bottom = unsigned_byte(from.bottom_left + at) * (ONE - across) +
                           unsigned_byte(from.bottom_right + at) * across;
    const int32_t sum = top + (int32_t)((int64_t)(bottom - top) * down >> BITS) + ONE / 2;
    const bool is_sure = ((sum + DOUBT) & (ONE - 1)) >= 2 * DOUBT;
    const int32_t result =
        is_sure ? sum >> BITS
                : blend_one_in_reals(&from, at, row->real_weight, column->real_weight);
    store_integer(out + at, result + INT8_MIN, RVDLA_TYPE_SA8);
  }
}

static bool are_blend_places(const rvdla_tensor* table, uint32_t inputs, uint32_t outputs,
                             uint32_t bits) {
  if (rvdla_hlp_dense_bytes(table) != outputs * sizeof(rvdla_blend_place)) return false;
  const rvdla_blend_place* places = table->data;
  for (uint32_t i = 0; i < outputs; ++i) {
    if (places[i].lower >= inputs || places[i].upper >= inputs || places[i].weight > 1U << bits)
      return false;
  }
  return true;
}

static void blend_row(const rvdla_tensor* in, const char* image, const rvdla_blend_place* row,
                      const rvdla_tensor* columns, uint32_t blend, char* out) {
  const uint32_t bytes = in->shape[3] * rvdla_hlp_element_bytes(in);
  const char* top = image + row->lower * in->shape[2] * bytes;
  const char* bottom = image + row->upper * in->shape[2] * bytes;
  const rvdla_blend_place* column = columns->data;
  const rvdla_blend_place* end = column + rvdla_hlp_dense_bytes(columns) / sizeof *column;
  for (; column != end; ++column, out += bytes) {
    const bilinear_corners from = {top + column->lower * bytes, top + column->upper * bytes,
                                   bottom + column->lower * bytes, bottom + column->upper * bytes};
    const int32_t down = (int32_t)row->weight;
    const int32_t across = (int32_t)column->weight;
    if (in->element_type == RVDLA_TYPE_SA16) {
      blend_integers(RVDLA_TYPE_SA16, from, down, across, (int32_t)bytes, out);
    } else if (blend == RVDLA_BLEND_UNSIGNED_REALS) {
      blend_reals(from, row, column, (int32_t)bytes, out);
    } else {
      blend_integers(RVDLA_TYPE_SA8, from, down, across, (int32_t)bytes, out);
    }
  }
}

rvdla_status rvdla_krn_bilinear(const rvdla_tensor* in, const rvdla_tensor* rows,
                                const rvdla_tensor* columns, const rvdla_bilinear_config* config,
                                const rvdla_tensor* out) {
  RVDLA_CHECK(is_packed_sa8_or_sa16(in) && is_packed(out, in->element_type) &&
                  is_packed(rows, RVDLA_TYPE_INT32) && is_packed(columns, RVDLA_TYPE_INT32),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(config != NULL && config->blend - 1 < RVDLA_BLEND_UNSIGNED_REALS, RVDLA_BAD_CONFIG);
  const bool in_reals =
      config->blend == RVDLA_BLEND_UNSIGNED_REALS && in->element_type == RVDLA_TYPE_SA8;
  const uint32_t bits = in_reals ? RVDLA_BLEND_FINE_WEIGHT_BITS : RVDLA_BLEND_WEIGHT_BITS;
  RVDLA_CHECK(in->shape[0] == out->shape[0] && in->shape[3] == out->shape[3] &&
                  are_blend_places(rows, in->shape[1], out->shape[1], bits) &&
                  are_blend_places(columns, in->shape[2], out->shape[2], bits),
              RVDLA_SHAPE_MISMATCH);
  const uint32_t image_bytes = rvdla_hlp_dense_bytes(in) / in->shape[0];
  const uint32_t row_bytes = out->shape[2] * out->shape[3] * rvdla_hlp_element_bytes(out);
  const rvdla_blend_place* places = rows->data;
  char* next = out->data;
  for (uint32_t image = 0; image < in->shape[0]; ++image) {
    const char* pixels = (const char*)in->data + image * image_bytes;
    for (uint32_t y = 0; y < out->shape[1]; ++y, next += row_bytes)
      blend_row(in, pixels, &places[y], columns, config->blend, next);
  }
  return RVDLA_OK;
}
