#pragma once

/* A window that slides over an image. */

#include "kernels/common.h"

static inline uint32_t count_outputs(uint32_t padded, uint32_t kernel, uint32_t stride,
                                     uint32_t dilation) {
  const uint32_t reach = (kernel - 1) * dilation + 1;
  return padded < reach ? 0 : (padded - reach) / stride + 1;
}

static inline bool is_window(const rvdla_window* w) {
  return w->kernel_height && w->kernel_width && w->stride_y && w->stride_x && w->dilation_y &&
         w->dilation_x;
}

/* Checks two images against the window that leads from one to the other. */
static inline rvdla_status check_window(const rvdla_tensor* in, const rvdla_window* w,
                                        const rvdla_tensor* out, uint32_t type) {
  RVDLA_CHECK(is_tensor(in, 3, type) && is_tensor(out, 3, type), RVDLA_BAD_TENSOR);
  RVDLA_CHECK(is_window(w), RVDLA_BAD_CONFIG);
  const bool agree = in->shape[0] == w->input_height && in->shape[1] == w->input_width &&
                     out->shape[0] == count_outputs(w->input_height + w->pad_top + w->pad_bottom,
                                                    w->kernel_height, w->stride_y, w->dilation_y) &&
                     out->shape[1] == count_outputs(w->input_width + w->pad_left + w->pad_right,
                                                    w->kernel_width, w->stride_x, w->dilation_x);
  return agree ? RVDLA_OK : RVDLA_SHAPE_MISMATCH;
}

static inline char* pixel_at(const rvdla_tensor* tensor, int32_t y, int32_t x) {
  return (char*)advanced(tensor, tensor->data,
                         y * tensor->mem_stride[0] + x * tensor->mem_stride[1]);
}

/* The taps of one axis that fall inside the input, and the input position of the first of them. */
typedef struct {
  int32_t first;
  int32_t count;
  int32_t position;
} tap_range;

static inline tap_range taps_inside(int32_t origin, int32_t kernel, int32_t dilation,
                                    int32_t size) {
  int32_t first = 0;
  while (first < kernel && origin + first * dilation < 0) ++first;
  int32_t end = kernel;
  while (end > first && origin + (end - 1) * dilation >= size) --end;
  return (tap_range){first, end - first, origin + first * dilation};
}

static inline tap_range rows_inside(const rvdla_window* w, int32_t y) {
  return taps_inside(y * w->stride_y - w->pad_top, w->kernel_height, w->dilation_y,
                     w->input_height);
}

static inline tap_range columns_inside(const rvdla_window* w, int32_t x) {
  return taps_inside(x * w->stride_x - w->pad_left, w->kernel_width, w->dilation_x, w->input_width);
}

/* A window along one axis. `pad` is the padding before the first input. */
typedef struct {
  int32_t outputs;
  int32_t inputs;
  int32_t kernel;
  int32_t stride;
  int32_t dilation;
  int32_t pad;
} window_axis;

static inline window_axis axis_down(const rvdla_window* w, const rvdla_tensor* out) {
  return (window_axis){(int32_t)out->shape[0], w->input_height, w->kernel_height, w->stride_y,
                       w->dilation_y,          w->pad_top};
}

static inline window_axis axis_across(const rvdla_window* w, const rvdla_tensor* out) {
  return (window_axis){(int32_t)out->shape[1], w->input_width, w->kernel_width, w->stride_x,
                       w->dilation_x,          w->pad_left};
}
