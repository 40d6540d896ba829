/* Depthwise convolution. The usual 3 x 3 filter in sa8 has loops of its own: one channel's nine
 * weights stay in registers while they slide along a row, and each input is loaded once for it. */

#include "kernels/convolution.h"
#include "kernels/window.h"

enum { SIDE = 3, TILE_ROWS = 8 };

/* The three input rows under a row of outputs. The top or bottom one may be padding: it then points
 * at the zero point, and has a mask of 0 for whatever would move it from there. */
typedef struct {
  const int8_t* top;
  const int8_t* middle;
  const int8_t* bottom;
  int32_t top_mask;
  int32_t bottom_mask;
} row_band;

typedef struct {
  row_band bands[TILE_ROWS];
  int32_t rows;
  int32_t columns;
  bool left_is_padding;
  bool right_is_padding;
  rvdla_sums sums[TILE_PIXELS];
} sliding_tile;

typedef struct {
  int32_t top;
  int32_t middle;
  int32_t bottom;
} column;

RVDLA_SPECIALISED uint32_t add_column_products(uint32_t sum, column x, column w) {
  sum = settled(sum + product_of((uint32_t)x.top, (uint32_t)w.top));
  sum = settled(sum + product_of((uint32_t)x.middle, (uint32_t)w.middle));
  return settled(sum + product_of((uint32_t)x.bottom, (uint32_t)w.bottom));
}

/* Loads a column of inputs, and moves on to the next. */
RVDLA_SPECIALISED column take_column(const int8_t** inputs, column steps) {
  const column x = {*inputs[0], *inputs[1], *inputs[2]};
  inputs[0] += steps.top;
  inputs[1] += steps.middle;
  inputs[2] += steps.bottom;
  return x;
}

RVDLA_SPECIALISED column filter_column(const rvdla_tensor* weights, int32_t output, int32_t x) {
  const int8_t* top =
      (const int8_t*)weights->data + output * weights->mem_stride[0] + x * weights->mem_stride[2];
  const int32_t step = weights->mem_stride[1];
  const int32_t zero = weights->zero_point;
  return (column){top[0] - zero, top[step] - zero, top[2 * step] - zero};
}

/* One output channel's sums over a tile, into `lane` of each pixel's. */
RVDLA_SPECIALISED void slide_filter(int stride, const rvdla_convolution* conv, sliding_tile* tile,
                                    int32_t input, int32_t output, int32_t lane) {
  const column left = filter_column(conv->weights, output, 0);
  const column centre = filter_column(conv->weights, output, 1);
  const column right = filter_column(conv->weights, output, 2);
  /* Inputs are taken as they are stored, so every sum starts without its zero points' share. */
  const int32_t zero = conv->in->zero_point;
  const uint32_t left_pad = (uint32_t)(zero * (left.top + left.middle + left.bottom));
  const uint32_t centre_pad = (uint32_t)(zero * (centre.top + centre.middle + centre.bottom));
  const uint32_t right_pad = (uint32_t)(zero * (right.top + right.middle + right.bottom));
  const uint32_t start = (uint32_t)conv->bias[output] - left_pad - centre_pad - right_pad;

  enum { PIXEL_SUMS = sizeof(rvdla_sums) / sizeof(int32_t) };
  const int32_t step = conv->in->mem_stride[1];
  const int32_t to_last = (tile->columns - 1) * PIXEL_SUMS;
  const row_band* end = tile->bands + tile->rows;
  int32_t* sum = (int32_t*)tile->sums + lane;
  for (const row_band* band = tile->bands; band != end; ++band, sum += PIXEL_SUMS) {
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): each row has its band. */
    const column steps = {step & band->top_mask, step, step & band->bottom_mask};
    const int8_t* inputs[] = {band->top + (input & band->top_mask), band->middle + input,
                              band->bottom + (input & band->bottom_mask)};
    /* `begun` is a sum that has its left column, and `nearly` one that has its centre too. */
    uint32_t begun = start + left_pad;
    if (!tile->left_is_padding)
      begun = add_column_products(start, take_column(inputs, steps), left);
    column x = take_column(inputs, steps);
    uint32_t nearly = add_column_products(begun, x, centre);
    for (const int32_t* last = sum + to_last; sum != last; sum += PIXEL_SUMS) {
      if (stride == 1) begun = add_column_products(start, x, left);
      x = take_column(inputs, steps);
      *sum = (int32_t)add_column_products(nearly, x, right);
      if (stride == 2) {
        begun = add_column_products(start, x, left);
        x = take_column(inputs, steps);
      }
      nearly = add_column_products(begun, x, centre);
    }
    if (tile->right_is_padding) {
      *sum = (int32_t)(nearly + right_pad);
    } else {
      *sum = (int32_t)add_column_products(nearly, take_column(inputs, steps), right);
    }
  }
}

typedef void slide_function(const rvdla_convolution* conv, sliding_tile* tile, int32_t input,
                            int32_t output, int32_t lane);

static void slide_by_one(const rvdla_convolution* conv, sliding_tile* tile, int32_t input,
                         int32_t output, int32_t lane) {
  slide_filter(1, conv, tile, input, output, lane);
}

static void slide_by_two(const rvdla_convolution* conv, sliding_tile* tile, int32_t input,
                         int32_t output, int32_t lane) {
  slide_filter(2, conv, tile, input, output, lane);
}

/* All the channels of the tile whose first pixel is (y, x). It has its rows and columns. */
static void slide_over_tile(const rvdla_convolution* conv, const rvdla_window* w,
                            sliding_tile* tile, int32_t y, int32_t x) {
  const int8_t padding = (int8_t)conv->in->zero_point;
  const int32_t origin = x * w->stride_x - w->pad_left;
  tile->left_is_padding = origin < 0;
  tile->right_is_padding = origin + (tile->columns - 1) * w->stride_x + SIDE > w->input_width;
  const int32_t row_step = conv->in->mem_stride[0] * w->dilation_y;
  rvdla_pixel pixels[TILE_PIXELS];
  int32_t count = 0;
  for (int32_t row = 0; row < tile->rows; ++row) {
    const int32_t middle_y = (y + row) * w->stride_y - w->pad_top + w->dilation_y;
    const int8_t* middle = (const int8_t*)pixel_at(conv->in, middle_y, origin + (origin < 0));
    row_band* band = &tile->bands[row];
    *band = (row_band){&padding, middle, &padding, 0, 0};
    if (middle_y >= w->dilation_y) {
      band->top = middle - row_step;
      band->top_mask = -1;
    }
    if (middle_y + w->dilation_y < w->input_height) {
      band->bottom = middle + row_step;
      band->bottom_mask = -1;
    }
    char* output = pixel_at(conv->out, y + row, x);
    for (int32_t i = 0; i < tile->columns; ++i, output += conv->out->mem_stride[1])
      pixels[count++].output = output;
  }

  slide_function* const slide = w->stride_x == 1 ? slide_by_one : slide_by_two;
  const int32_t outputs = (int32_t)conv->out->shape[2];
  int32_t input = 0;
  int32_t group_end = conv->group_outputs;
  rvdla_block block; /* The finisher reads only the two fields that are set below. */
  for (block.first = 0; block.first < outputs; block.first += BLOCK_OUTPUTS) {
    block.count = smaller_of(BLOCK_OUTPUTS, outputs - block.first);
    for (int32_t lane = 0; lane < block.count; ++lane) {
      if (block.first + lane == group_end) {
        group_end += conv->group_outputs;
        ++input;
      }
      slide(conv, tile, input, block.first + lane, lane);
    }
    rvdla_finish_sa8(&conv->finisher, &block, pixels, count, tile->sums);
  }
}

/* Not inlined, so that its tile is not on the stack while the other way is taken. */
__attribute__((noinline)) static void slide_over_image(const rvdla_convolution* conv,
                                                       const rvdla_window* w) {
  const int32_t height = (int32_t)conv->out->shape[0];
  const int32_t width = (int32_t)conv->out->shape[1];
  sliding_tile tile;
  for (int32_t x = 0; x < width; x += TILE_PIXELS) {
    tile.columns = smaller_of(TILE_PIXELS, width - x);
    const int32_t most_rows = smaller_of(TILE_ROWS, TILE_PIXELS / tile.columns);
    for (int32_t y = 0; y < height; y += most_rows) {
      tile.rows = smaller_of(most_rows, height - y);
      slide_over_tile(conv, w, &tile, y, x);
    }
  }
}

/* With these pads, the centre of the filter is always over the input. */
static bool can_slide(const rvdla_window* w) {
  return w->kernel_height == SIDE && w->kernel_width == SIDE && w->stride_x <= 2 &&
         w->dilation_x == 1 && w->pad_left <= 1 && w->pad_right <= 1 &&
         w->pad_top <= w->dilation_y && w->pad_bottom <= w->dilation_y;
}

static rvdla_status depthwise(uint32_t type, const rvdla_tensor* in, const rvdla_tensor* weights,
                              const rvdla_tensor* bias, const rvdla_tensor* scales,
                              const rvdla_window_config* config, const rvdla_tensor* out) {
  rvdla_convolution conv;
  RVDLA_CHECK(config != NULL, RVDLA_BAD_CONFIG);
  const rvdla_window* window = &config->window;
  RVDLA_TRY(check_window(in, window, out, type));
  RVDLA_TRY(rvdla_prepare_convolution(in, weights, bias, scales, config, out, &conv));
  RVDLA_CHECK(weights->shape[3] == 1 && out->shape[2] % in->shape[2] == 0, RVDLA_SHAPE_MISMATCH);
  const bool narrow = type == RVDLA_TYPE_SA8;
  const int32_t multiplier = (int32_t)(out->shape[2] / in->shape[2]);
  if (narrow && can_slide(window)) {
    conv.group_outputs = multiplier;
    slide_over_image(&conv, window);
    return RVDLA_OK;
  }
  if (multiplier == 1) {
    conv.loops = narrow ? &rvdla_loops_sa8_depthwise : &rvdla_loops_fx16_depthwise;
  } else {
    conv.loops = narrow ? &rvdla_loops_sa8 : &rvdla_loops_fx16;
    conv.group_outputs = multiplier;
  }
  rvdla_convolve_image(&conv, window);
  return RVDLA_OK;
}

rvdla_status rvdla_krn_depthwise_conv2d_nhwc_fx16(const rvdla_tensor* in,
                                                  const rvdla_tensor* weights,
                                                  const rvdla_tensor* bias,
                                                  const rvdla_window_config* config,
                                                  const rvdla_tensor* out) {
  return depthwise(RVDLA_TYPE_FX16, in, weights, bias, NULL, config, out);
}

rvdla_status rvdla_krn_depthwise_conv2d_nhwc_sa8(
    const rvdla_tensor* in, const rvdla_tensor* weights, const rvdla_tensor* bias,
    const rvdla_tensor* scales, const rvdla_window_config* config, const rvdla_tensor* out) {
  return depthwise(RVDLA_TYPE_SA8, in, weights, bias, scales, config, out);
}
