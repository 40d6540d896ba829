#pragma once

/* The plain way through a window, for the kernels that are not tuned. */

#include "kernels/reals.h"
#include "kernels/window.h"

/* The part of one output pixel's window that lies inside the input. Steps are in elements. */
typedef struct {
  const void* corner;
  tap_range rows;
  tap_range columns;
  int32_t row_step;
  int32_t column_step;
} patch;

static inline patch patch_at(const rvdla_tensor* in, const rvdla_window* w, uint32_t y,
                             uint32_t x) {
  const tap_range rows = rows_inside(w, (int32_t)y);
  const tap_range columns = columns_inside(w, (int32_t)x);
  return (patch){pixel_at(in, rows.position, columns.position), rows, columns,
                 in->mem_stride[0] * w->dilation_y, in->mem_stride[1] * w->dilation_x};
}

/* Where a tap's pixel starts, from the corner. */
static inline int32_t patch_pixel(const patch* part, int32_t row, int32_t column) {
  return row * part->row_step + column * part->column_step;
}

/* Where a tap's weights start, for one output channel. */
static inline int32_t patch_weights(const patch* part, const rvdla_tensor* weights, uint32_t output,
                                    int32_t row, int32_t column) {
  return (int32_t)output * weights->mem_stride[0] +
         (part->rows.first + row) * weights->mem_stride[1] +
         (part->columns.first + column) * weights->mem_stride[2];
}

static inline rvdla_status check_images(const rvdla_tensor* in, const rvdla_window* w,
                                        const rvdla_tensor* out, uint32_t type) {
  RVDLA_CHECK(is_array(in) && in->element_type == type, RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_array(out) && out->element_type == type, RVDLA_BAD_TENSOR);
  RVDLA_CHECK(w != NULL, RVDLA_BAD_CONFIG);
  /* Only the shapes are left to check, and int32 has no format. */
  rvdla_tensor from = *in;
  rvdla_tensor to = *out;
  from.element_type = to.element_type = RVDLA_TYPE_INT32;
  return check_window(&from, w, &to, RVDLA_TYPE_INT32);
}

static inline rvdla_status check_filters(const rvdla_tensor* in, const rvdla_tensor* weights,
                                         const rvdla_window* w, const rvdla_tensor* out) {
  RVDLA_CHECK(is_dense(weights), RVDLA_BAD_TENSOR);
  const uint32_t groups = in->shape[2] / weights->shape[3];
  const bool agree = weights->shape[0] == out->shape[2] && weights->shape[1] == w->kernel_height &&
                     weights->shape[2] == w->kernel_width &&
                     groups * weights->shape[3] == in->shape[2] && out->shape[2] % groups == 0;
  return agree ? RVDLA_OK : RVDLA_SHAPE_MISMATCH;
}
