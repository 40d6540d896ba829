#include <libexif/exif-data.h>

#include <memory>

#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

unsigned orientation_of(std::string_view bytes) {
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()),
      exif_data_unref);
  if (!exif) throw std::bad_alloc();
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

}  // namespace

camera::Picture upright(camera::Picture stored, std::string_view exif) {
  const unsigned orientation = orientation_of(exif);
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool mirrored = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool flipped = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  camera::Picture seen{stored.width, stored.height, {}};
  if (transposed) std::swap(seen.width, seen.height);
  seen.rgb.reserve(stored.rgb.size());
  for (std::size_t y = 0; y < seen.height; ++y) {
    for (std::size_t x = 0; x < seen.width; ++x) {
      std::size_t column = x;
      std::size_t row = y;
      if (transposed) std::swap(column, row);
      if (mirrored) column = stored.width - 1 - column;
      if (flipped) row = stored.height - 1 - row;
      const std::uint8_t* pixel = &stored.rgb[3 * (row * stored.width + column)];
      seen.rgb.insert(seen.rgb.end(), pixel, pixel + 3);
    }
  }
  return seen;
}

}  // namespace rvdla::tools
