#include "movement/move.h"

#include "drivers/dma.h"
#include "kernels/common.h"

/* The run itself, then one for each dimension. */
enum { MAX_LOOPS = RVDLA_TENSOR_MAX_RANK + 1 };

typedef struct {
  uint32_t count;
  uint32_t source_step; /* In bytes. */
  uint32_t destination_step;
} move_loop;

/* The engine makes the three innermost loops, once those that follow on are merged. */
static void queue_transfers(const rvdla_tensor* from, const rvdla_tensor* to) {
  const uint32_t size = rvdla_hlp_element_bytes(from);
  move_loop loops[MAX_LOOPS] = {{size, 1, 1}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}};
  move_loop* last = loops;
  for (uint32_t i = from->rank; i-- > 0;) {
    const move_loop loop = {from->shape[i], size * (uint32_t)from->mem_stride[i],
                            size * (uint32_t)to->mem_stride[i]};
    if (loop.count == 1) continue;
    if (loop.source_step == last->count * last->source_step &&
        loop.destination_step == last->count * last->destination_step) {
      last->count *= loop.count;
    } else {
      *++last = loop;
    }
  }
  for (uint32_t a = 0; a < loops[4].count; ++a) {
    for (uint32_t b = 0; b < loops[3].count; ++b) {
      const rvdla_dma_transfer transfer = {
          loops[0].count,
          loops[1].count,
          loops[2].count,
          {(char*)from->data + a * loops[4].source_step + b * loops[3].source_step,
           loops[1].source_step, loops[2].source_step},
          {(char*)to->data + a * loops[4].destination_step + b * loops[3].destination_step,
           loops[1].destination_step, loops[2].destination_step}};
      rvdla_dma_queue(&transfer);
    }
  }
}

static void pad(const rvdla_tensor* tensor, uint32_t dimension, uint32_t first, uint32_t count) {
  if (count == 0) return;
  /* Little-endian, so the first bytes of this are an element of any type. */
  int32_t zero = tensor->element_type == RVDLA_TYPE_SA8 ? tensor->zero_point : 0;
  const rvdla_tensor everywhere = {
      &zero, tensor->rank, {1, 1, 1, 1}, .element_type = tensor->element_type};
  const rvdla_tensor border = rvdla_hlp_slice(tensor, dimension, first, count);
  rvdla_copy(&everywhere, &border);
}

rvdla_status rvdla_mov_start(const rvdla_tensor* source, const rvdla_move_config* config,
                             const rvdla_tensor* destination) {
  static const rvdla_move_config plain;
  if (config == NULL) config = &plain;
  RVDLA_CHECK(source != NULL && is_valid(source, source->element_type) &&
                  is_valid(destination, source->element_type),
              RVDLA_BAD_TENSOR);
  RVDLA_CHECK(source->rank == destination->rank, RVDLA_SHAPE_MISMATCH);
  rvdla_tensor from = *source;
  rvdla_tensor to = *destination;
  for (uint32_t i = 0; i < source->rank; ++i) {
    RVDLA_CHECK(from.mem_stride[i] >= 0 && to.mem_stride[i] >= 0, RVDLA_BAD_TENSOR);
    const uint32_t span =
        config->size[i] != 0 ? config->size[i] : from.shape[i] - config->offset[i];
    if (span != from.shape[i] || config->offset[i] != 0)
      from = rvdla_hlp_slice(&from, i, config->offset[i], span);
    RVDLA_CHECK(from.data != NULL && span != 0, RVDLA_BAD_CONFIG);
    if (config->step[i] > 1) {
      from.shape[i] = (span - 1) / config->step[i] + 1;
      from.mem_stride[i] *= (int32_t)config->step[i];
    }
    RVDLA_CHECK(
        (uint64_t)config->pad_before[i] + from.shape[i] + config->pad_after[i] == to.shape[i],
        RVDLA_SHAPE_MISMATCH);
    if (to.shape[i] != from.shape[i])
      to = rvdla_hlp_slice(&to, i, config->pad_before[i], from.shape[i]);
  }
  queue_transfers(&from, &to);
  for (uint32_t i = 0; config != &plain && i < source->rank; ++i) {
    pad(destination, i, 0, config->pad_before[i]);
    pad(destination, i, destination->shape[i] - config->pad_after[i], config->pad_after[i]);
  }
  return RVDLA_OK;
}

bool rvdla_mov_busy(void) { return rvdla_dma_busy(); }

rvdla_status rvdla_mov_wait(void) { return rvdla_dma_wait(); }

rvdla_status rvdla_mov_tensor(const rvdla_tensor* source, const rvdla_move_config* config,
                              const rvdla_tensor* destination) {
  RVDLA_TRY(rvdla_mov_start(source, config, destination));
  return rvdla_mov_wait();
}
