#include "runtime/preprocess.h"

#include "kernels/rounding.h"

static inline uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

static inline uint32_t to_byte(int32_t value) {
  return value < 0 ? 0 : smaller((uint32_t)value, 255);
}

/* The top bits are repeated below, so that full scale is 255. */
static inline uint32_t widen(uint32_t field, uint32_t bits) {
  const uint32_t top = (uint8_t)(field << (8 - bits));
  return top | top >> bits;
}

/* Adds a pixel to the sums of its one or three channels. Colours follow ITU-R BT.601. */
RVDLA_SPECIALISED void add_pixel(const uint8_t* line, uint32_t x, uint32_t format, bool grey,
                                 uint32_t weight, uint32_t* sums) {
  const bool is_yuv = format == RVDLA_PIXEL_FORMAT_YUV422;
  const int32_t first = line[format == RVDLA_PIXEL_FORMAT_GREY ? x : 2 * x];
  if (format == RVDLA_PIXEL_FORMAT_GREY || (is_yuv && grey)) {
    sums[0] += weight * first;
  } else if (is_yuv) {
    const int32_t u = line[(2 * x & ~3U) + 1] - 128;
    const int32_t v = line[(2 * x & ~3U) + 3] - 128;
    sums[0] += weight * to_byte(first + ((359 * v + 128) >> 8));
    sums[1] += weight * to_byte(first - ((88 * u + 183 * v + 128) >> 8));
    sums[2] += weight * to_byte(first + ((454 * u + 128) >> 8));
  } else {
    const uint32_t word = first << 8 | line[2 * x + 1];
    const uint32_t bits = format == RVDLA_PIXEL_FORMAT_RGB444 ? 4 : 5;
    const uint32_t green_bits = format == RVDLA_PIXEL_FORMAT_RGB565 ? 6 : bits;
    const uint32_t red = widen(word >> (green_bits + bits), bits);
    const uint32_t green = widen(word >> bits, green_bits);
    const uint32_t blue = widen(word, bits);
    sums[0] += weight * (grey ? (77 * red + 150 * green + 29 * blue + 128) >> 8 : red);
    sums[1] += weight * green;
    sums[2] += weight * blue;
  }
}

/* Along an axis, lengths are in units that make both kinds of pixel whole: a frame's pixel is as
 * long as the output has pixels, and an output's as long as the crop has. */
typedef struct {
  uint32_t size;
  uint32_t pixel; /* The position: a pixel of the frame, and how much of it is left. */
  uint32_t left;
} axis;

static inline axis centred(uint32_t size, uint32_t crop, uint32_t frame_size) {
  return (axis){size, (frame_size - crop) / 2, size};
}

/* Moves on by `wanted` or to the end of the pixel, whichever is nearer, and returns how far. */
static inline uint32_t take(axis* along, uint32_t wanted) {
  const uint32_t taken = smaller(wanted, along->left);
  along->left -= taken;
  if (along->left == 0) {
    along->left = along->size;
    ++along->pixel;
  }
  return taken;
}

static bool can_hold_levels(const rvdla_tensor* out) {
  if (out->element_type == RVDLA_TYPE_F32) return out->data != NULL;
  if (out->element_type == RVDLA_TYPE_SA16) return out->data != NULL && out->scale > 0;
  return is_valid(out, RVDLA_TYPE_FX16) || is_valid(out, RVDLA_TYPE_SA8);
}

rvdla_status rvdla_preprocess(const rvdla_frame* frame, const rvdla_levels* levels,
                              const rvdla_tensor* out) {
  const uint32_t height = out->shape[0];
  const uint32_t width = out->shape[1];
  const uint32_t channels = out->shape[2];
  if (!can_hold_levels(out) || out->rank != 3 || height == 0 || width == 0 ||
      (channels != 1 && channels != 3)) {
    return RVDLA_BAD_TENSOR;
  }
  const uint32_t format = frame->pixel_format;
  /* A frame shows the whole view, so in CIF its pixels are not square. */
  const uint32_t across_view = width * (RVDLA_SENSOR_HEIGHT / 160);
  const uint32_t down_view = height * (RVDLA_SENSOR_WIDTH / 160);
  const uint32_t crop_width =
      smaller(frame->width, (frame->width * across_view + down_view - 1) / down_view);
  const uint32_t crop_height =
      smaller(frame->height, (frame->height * down_view + across_view - 1) / across_view);
  /* With 32 fractional bits. */
  const double steps = 0x1p32 / (out->element_type == RVDLA_TYPE_SA16 ? out->scale : step_of(out));
  const bool is_real = out->element_type == RVDLA_TYPE_F32;
  const float real_gain = is_real ? levels->gain / (float)(crop_width * crop_height) : 0;
  const int64_t scale = (int64_t)(levels->gain * steps / (crop_width * crop_height) + 0.5);
  const int64_t offset = (int64_t)(levels->offset * steps) + (1U << 31);
  bounds within = bounds_of(out, whole_range(out->element_type));
  within.low_counts = within.high_counts = false;

  axis top = centred(height, crop_height, frame->height);
  for (uint32_t y = 0; y < height; ++y) {
    axis left = centred(width, crop_width, frame->width);
    axis down = top;
    char* result = advanced(out, out->data, (int32_t)y * out->mem_stride[0]);
    for (uint32_t x = 0; x < width; ++x, result = advanced(out, result, out->mem_stride[1])) {
      uint32_t sums[3] = {0, 0, 0};
      axis across = left;
      down = top;
      for (uint32_t rows = crop_height; rows != 0;) {
        const uint8_t* line = (const uint8_t*)frame->address + rvdla_line_bytes(frame) * down.pixel;
        const uint32_t row_weight = take(&down, rows);
        rows -= row_weight;
        across = left;
        for (uint32_t columns = crop_width; columns != 0;) {
          const uint32_t column = across.pixel;
          const uint32_t weight = take(&across, columns);
          columns -= weight;
          add_pixel(line, column, format, channels == 1, row_weight * weight, sums);
        }
      }
      left = across;
      if (format == RVDLA_PIXEL_FORMAT_GREY) sums[1] = sums[2] = sums[0];
      for (uint32_t c = 0; c < channels; ++c) {
        void* place = advanced(out, result, (int32_t)c * out->mem_stride[2]);
        if (is_real) {
          *(float*)place = (float)sums[c] * real_gain + levels->offset;
        } else {
          store_element(place, bounded((int32_t)((sums[c] * scale + offset) >> 32), &within),
                        out->element_type);
        }
      }
    }
    top = down;
  }
  return RVDLA_OK;
}
