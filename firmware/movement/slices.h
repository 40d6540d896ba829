#pragma once

/* Runs a kernel that has a window on images in slow memory, a band of rows at a time, in a buffer
 * in closely coupled memory. On this platform that is main RAM. */

#include <stdbool.h>

#include "kernels/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Calls the kernel on one band. `config` has that band's height and padding. */
typedef rvdla_status rvdla_slice_function(const rvdla_tensor* in, const rvdla_window_config* config,
                                          const rvdla_tensor* out, const void* context);

typedef struct {
  rvdla_slice_function* function;
  const void* context;
  void* buffer; /* Aligned to 4 bytes. */
  uint32_t buffer_bytes;
  uint32_t rows; /* Of output in a band. 0 chooses them: what fits, up to an eighth of all. */
  bool double_buffered; /* The next band is loaded, and the last stored, during each call. */
} rvdla_slicing;

/* Gives the same results as one call on the whole images, or RVDLA_NO_ROOM. */
rvdla_status rvdla_mov_sliced(const rvdla_tensor* in, const rvdla_window_config* config,
                              const rvdla_slicing* slicing, const rvdla_tensor* out);

#ifdef __cplusplus
}
#endif
