#include "tools/infer/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/graph/fixed_point.hpp"
#include "compiler/importers/weights.hpp"
#include "compiler/loadable_file.hpp"
#include "spec/job.h"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/formats/array.hpp"
#include "tools/formats/gzip.hpp"
#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

using Shape = std::vector<std::uint64_t>;
using Quantiser = compiler::Quantiser<std::int16_t>;

constexpr double kFullScale = 255;

std::string describe(const rvdla_loadable_tensor& tensor) {
  return fmt::format("{} x {} x {}", tensor.height, tensor.width, tensor.channels);
}

Shape squeezed(Shape shape) {
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  return shape;
}

// A tensor or a batch of them, either whole or flattened. Dimensions of 1 make no difference.
void check_shape(const Array& array, const rvdla_loadable_tensor& tensor, const std::string& path) {
  const Shape given = squeezed(array.shape);
  const auto ends_with = [&given](const Shape& one) {
    return given.size() >= one.size() && given.size() <= one.size() + 1 &&
           std::equal(one.rbegin(), one.rend(), given.rbegin());
  };
  if (array.size() == 0) throw InputError("{}: it holds no input", path);
  if (ends_with(squeezed({tensor.height, tensor.width, tensor.channels})) ||
      ends_with({compiler::elements_of(tensor)})) {
    return;
  }
  const bool channels_first = ends_with(squeezed({tensor.channels, tensor.height, tensor.width}));
  throw InputError("{}: its shape is ({}), but the network takes {} (height x width x channels){}",
                   path, fmt::join(array.shape, ", "), describe(tensor),
                   channels_first ? "; it looks like NCHW, so transpose it" : "");
}

void check_takes_pictures(const rvdla_loadable_tensor& tensor, const std::string& path) {
  if (tensor.channels == 1 || tensor.channels == 3) return;
  throw InputError("{}: a picture has 1 or 3 channels, but the network takes {}", path,
                   describe(tensor));
}

std::vector<std::int16_t> from_picture(const camera::Picture& picture,
                                       const rvdla_loadable_tensor& tensor) {
  const camera::Picture scaled =
      camera::resample(picture, camera::area_inside(picture, tensor.width, tensor.height),
                       tensor.width, tensor.height);
  Quantiser quantise(tensor.fractional_bits);
  std::vector<std::int16_t> values;
  for (std::size_t i = 0; i < scaled.rgb.size(); i += 3 / tensor.channels) {
    const std::uint8_t* rgb = &scaled.rgb[i];
    const int level = tensor.channels == 1 ? camera::luma(rgb[0], rgb[1], rgb[2]) : rgb[0];
    values.push_back(quantise(level / kFullScale));
  }
  return values;
}

Array find_array(std::string_view bytes, const rvdla_loadable_tensor& tensor,
                 const std::string& path) {
  if (is_npy(bytes)) return parse_npy(bytes, path);
  // As a raw float, an IDX signature is a number below 1e-35, which no real input starts with.
  if (const std::optional<Array> idx = parse_idx(bytes)) {
    if (idx->is_whole()) return *idx;
    throw InputError("{}: its {} bytes of IDX data do not make the shape ({}); is it truncated?",
                     path, idx->data.size(), fmt::join(idx->shape, ", "));
  }
  if (starts_with(bytes, "PK\3\4")) {
    throw InputError("{}: this is a zip or .npz archive; save one array as .npy", path);
  }
  constexpr std::size_t kTooLongForChance = 64;
  if (bytes.size() >= kTooLongForChance && looks_like_text(bytes) &&
      bytes.find_first_of(" \t\n,") != std::string_view::npos &&
      std::all_of(bytes.begin() + 3, bytes.end(),
                  [](char letter) { return (letter & 0x80) == 0; })) {
    throw InputError("{}: this is text; an input is .npy, raw float32, IDX or a picture", path);
  }
  const std::uint64_t elements = compiler::elements_of(tensor);
  const Bytes each = elements * sizeof(float);
  if (bytes.size() % each != 0) {
    throw InputError(
        "{}: it is not .npy, IDX or a picture, and as raw float32 its {} bytes are no multiple of "
        "the {} of an input of {}",
        path, bytes.size(), each, describe(tensor));
  }
  return {{bytes.size() / each, elements}, {'f', sizeof(float), false}, false, bytes};
}

}  // namespace

std::vector<std::int16_t> read_inputs(const std::string& path, const rvdla_loadable_tensor& tensor,
                                      const Warn& warn) {
  const std::string bytes = gunzip_if_needed(read_file(path, "input"), path);
  if (is_picture(bytes)) {
    check_takes_pictures(tensor, path);
    return from_picture(decode_picture(bytes, path), tensor);
  }
  const Array array = find_array(bytes, tensor, path);
  check_shape(array, tensor, path);

  const bool is_pixels = array.type.kind == 'u' && array.type.bytes == 1;
  const bool is_quantised = is_npy(bytes) && array.type.kind == 'i' && array.type.bytes == 2;
  Quantiser quantise(is_quantised ? 0 : tensor.fractional_bits);
  std::vector<std::int16_t> values(array.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = array.at(i);
    if (!std::isfinite(value)) throw InputError("{}: value {} is not a finite number", path, i + 1);
    values[i] = quantise(is_pixels ? value / kFullScale : value);
  }
  if (quantise.saturated() != 0) {
    warn(fmt::format("{}: {} of {} values saturate at the precision's limit of +-{}", path,
                     quantise.saturated(), values.size(), quantise.limit()));
  }
  return values;
}

std::vector<std::int16_t> random_input(const rvdla_loadable_tensor& tensor) {
  std::mt19937 generator(1);
  Quantiser quantise(tensor.fractional_bits);
  std::vector<std::int16_t> values(compiler::elements_of(tensor));
  for (std::int16_t& value : values) value = quantise(compiler::unit_random(generator));
  return values;
}

std::vector<camera::Picture> read_scenes(const std::vector<std::string>& paths,
                                         const rvdla_loadable_tensor& tensor) {
  constexpr unsigned kWidth = RVDLA_SENSOR_WIDTH;
  constexpr unsigned kHeight = RVDLA_SENSOR_HEIGHT;
  std::vector<camera::Picture> scenes;
  for (const std::string& path : paths) {
    check_takes_pictures(tensor, path);
    camera::Picture picture = decode_picture(read_file(path, "picture"), path);
    if (picture.rgb.size() > std::size_t{3} * kWidth * kHeight) {
      picture =
          camera::resample(picture, camera::area_around(picture, kWidth, kHeight), kWidth, kHeight);
    }
    scenes.push_back(std::move(picture));
  }
  return scenes;
}

}  // namespace rvdla::tools
