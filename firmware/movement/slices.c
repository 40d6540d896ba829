#include "movement/slices.h"

#include "kernels/window.h"
#include "movement/move.h"

/* One band of output rows: where it is in the whole images, and in the buffer. */
typedef struct {
  rvdla_window_config config;
  rvdla_tensor far_in;
  rvdla_tensor far_out;
  rvdla_tensor in;
  rvdla_tensor out;
} band;

static int32_t rows_needed(const rvdla_window* window, uint32_t outputs) {
  return ((int32_t)outputs - 1) * window->stride_y +
         (window->kernel_height - 1) * window->dilation_y + 1;
}

static uint32_t bytes_of_rows(const rvdla_tensor* image, uint32_t rows) {
  return ((rows < image->shape[0] ? rows : image->shape[0]) * image->shape[1] * image->shape[2] *
              rvdla_hlp_element_bytes(image) +
          3) &
         ~3U;
}

static uint32_t band_bytes(const rvdla_tensor* in, const rvdla_window* window,
                           const rvdla_tensor* out, uint32_t rows) {
  return bytes_of_rows(in, (uint32_t)rows_needed(window, rows)) + bytes_of_rows(out, rows);
}

static rvdla_tensor in_buffer(rvdla_tensor slice, char* place) {
  slice.data = place;
  return rvdla_hlp_dense(slice);
}

/* The output lies first, so that a load never touches what an earlier band has still to store. */
static band band_at(const rvdla_tensor* in, const rvdla_window_config* config,
                    const rvdla_tensor* out, uint32_t first, uint32_t rows, char* place) {
  const uint32_t count = rows < out->shape[0] - first ? rows : out->shape[0] - first;
  const int32_t top = (int32_t)first * config->window.stride_y - config->window.pad_top;
  const int32_t bottom = top + rows_needed(&config->window, count);
  const int32_t start = top > 0 ? top : 0;
  const int32_t end = bottom < (int32_t)in->shape[0] ? bottom : (int32_t)in->shape[0];
  band result = {.config = *config,
                 .far_in = rvdla_hlp_slice(in, 0, (uint32_t)start, (uint32_t)(end - start)),
                 .far_out = rvdla_hlp_slice(out, 0, first, count)};
  result.config.window.input_height = (uint16_t)(end - start);
  result.config.window.pad_top = (uint16_t)(start - top);
  result.config.window.pad_bottom = (uint16_t)(bottom - end);
  result.out = in_buffer(result.far_out, place);
  result.in = in_buffer(result.far_in, place + bytes_of_rows(out, rows));
  return result;
}

static rvdla_status run_bands(const rvdla_tensor* in, const rvdla_window_config* config,
                              const rvdla_slicing* slicing, const rvdla_tensor* out,
                              uint32_t rows) {
  const uint32_t other = slicing->double_buffered ? band_bytes(in, &config->window, out, rows) : 0;
  band bands[2] = {band_at(in, config, out, 0, rows, slicing->buffer)};
  RVDLA_TRY(rvdla_mov_tensor(&bands[0].far_in, NULL, &bands[0].in));
  for (uint32_t first = 0, half = 0; first < out->shape[0]; first += rows, half ^= 1) {
    const band* now = &bands[half];
    band* next = &bands[half ^ 1];
    const bool has_next = first + rows < out->shape[0];
    if (has_next)
      *next =
          band_at(in, config, out, first + rows, rows, (char*)slicing->buffer + (half ^ 1) * other);
    if (has_next && slicing->double_buffered)
      RVDLA_TRY(rvdla_mov_start(&next->far_in, NULL, &next->in));
    RVDLA_TRY(slicing->function(&now->in, &now->config, &now->out, slicing->context));
    RVDLA_TRY(rvdla_mov_wait());
    RVDLA_TRY(rvdla_mov_start(&now->out, NULL, &now->far_out));
    if (has_next && !slicing->double_buffered)
      RVDLA_TRY(rvdla_mov_tensor(&next->far_in, NULL, &next->in));
  }
  return RVDLA_OK;
}

rvdla_status rvdla_mov_sliced(const rvdla_tensor* in, const rvdla_window_config* config,
                              const rvdla_slicing* slicing, const rvdla_tensor* out) {
  RVDLA_CHECK(in != NULL, RVDLA_BAD_TENSOR);
  RVDLA_CHECK(
      config != NULL && slicing != NULL && slicing->function != NULL && slicing->buffer != NULL,
      RVDLA_BAD_CONFIG);
  const rvdla_window* window = &config->window;
  RVDLA_TRY(check_window(in, window, out, in->element_type));
  /* Every band must hold some of the input. */
  const int32_t reach = rows_needed(window, 1);
  RVDLA_CHECK(window->pad_top < reach && window->pad_bottom < reach, RVDLA_BAD_CONFIG);

  const uint32_t room = slicing->buffer_bytes >> slicing->double_buffered;
  uint32_t rows = slicing->rows != 0 ? slicing->rows : (out->shape[0] + 7) / 8;
  if (rows > out->shape[0]) rows = out->shape[0];
  while (slicing->rows == 0 && rows > 1 && band_bytes(in, window, out, rows) > room) --rows;
  RVDLA_CHECK(band_bytes(in, window, out, rows) <= room, RVDLA_NO_ROOM);

  const rvdla_status status = run_bands(in, config, slicing, out, rows);
  const rvdla_status moves = rvdla_mov_wait();
  return status != RVDLA_OK ? status : moves;
}
