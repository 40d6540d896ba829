#pragma once

/* Moves tensors with the DMA engine. */

#include <stdbool.h>

#include "kernels/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For each dimension. All zeros is a plain copy. */
typedef struct {
  uint32_t offset[RVDLA_TENSOR_MAX_RANK]; /* The first position that is taken from the source. */
  uint32_t size[RVDLA_TENSOR_MAX_RANK];   /* How many are spanned; 0 is all the rest. */
  uint32_t step[RVDLA_TENSOR_MAX_RANK];   /* Every so many of those are taken; 0 is 1. */
  uint32_t pad_before[RVDLA_TENSOR_MAX_RANK];
  uint32_t pad_after[RVDLA_TENSOR_MAX_RANK];
} rvdla_move_config;

/* Queues a move behind those already started. `destination` has the shape that results, the
 * source's type, and any strides that are not negative. `config` may be NULL. The core writes the
 * padding, as the destination's zero, before this returns. It also waits here while the engine's
 * queue is full, which a move with more than two strided dimensions can cause. */
rvdla_status rvdla_mov_start(const rvdla_tensor* source, const rvdla_move_config* config,
                             const rvdla_tensor* destination);

bool rvdla_mov_busy(void);

/* Sleeps until all the moves have ended, and says whether any failed. */
rvdla_status rvdla_mov_wait(void);

/* Starts a move and waits. */
rvdla_status rvdla_mov_tensor(const rvdla_tensor* source, const rvdla_move_config* config,
                              const rvdla_tensor* destination);

#ifdef __cplusplus
}
#endif
