#include "compiler/loadable_file.hpp"

#include <zlib.h>

#include <algorithm>

#include "models/dla/timing/geometry.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {
namespace {

std::uint32_t checksum(std::string_view bytes) {
  bytes.remove_prefix(offsetof(rvdla_loadable, crc32) + sizeof(rvdla_loadable::crc32));
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool is_sound(const rvdla_loadable_tensor& tensor, Bytes arena_bytes) {
  const std::uint32_t largest = std::max({tensor.height, tensor.width, tensor.channels});
  return tensor.element_type == RVDLA_TYPE_FX16 && tensor.fractional_bits < 16 &&
         largest <= 0xffff && elements_of(tensor) != 0 &&
         tensor.arena_offset + elements_of(tensor) * dla::kElementBytes <= arena_bytes;
}

}  // namespace

const LoadableLayer* Loadable::find_layer(std::string_view name) const {
  const auto found = std::find_if(layers.begin(), layers.end(), [name](const LoadableLayer& layer) {
    return layer.name == name;
  });
  return found == layers.end() ? nullptr : &*found;
}

std::uint64_t elements_of(const rvdla_loadable_tensor& tensor) {
  return std::uint64_t{tensor.height} * tensor.width * tensor.channels;
}

bool is_loadable(std::string_view bytes) {
  return starts_with(bytes, bytes_of(std::uint32_t{RVDLA_LOADABLE_MAGIC}));
}

Loadable open_loadable(std::string bytes, const std::string& path) {
  const auto require = [&path](bool condition, std::string_view cause) {
    if (!condition) throw InputError("{}: the loadable is damaged: {}", path, cause);
  };
  require(bytes.size() >= sizeof(rvdla_loadable), "it ends within its header");
  const auto header = record_at<rvdla_loadable>(bytes, 0);
  if (header.version > RVDLA_LOADABLE_VERSION) {
    throw InputError("{}: the loadable is version {}, and this rvdla reads up to {}", path,
                     header.version, RVDLA_LOADABLE_VERSION);
  }
  require(header.total_bytes == bytes.size(),
          fmt::format("it has {} of its {} bytes", bytes.size(), header.total_bytes));
  require(header.crc32 == checksum(bytes), "its checksum is wrong");
  require(is_sound(header.input, header.arena_bytes) && is_sound(header.output, header.arena_bytes),
          "its input or output is not a valid tensor");

  const auto table = [&](Bytes offset, Bytes count, Bytes each) {
    require(offset + count * each <= bytes.size(), "a table lies outside it");
    return std::string_view(bytes).substr(offset, count * each);
  };
  const auto name_at = [&](std::size_t offset) {
    const std::size_t end = bytes.find('\0', offset);
    require(end != std::string::npos, "a name lies outside it");
    return bytes.substr(offset, end - offset);
  };
  Loadable result;
  result.header = header;
  for (const auto& layer : values_of<rvdla_loadable_layer>(
           table(header.layers_offset, header.layer_count, sizeof(rvdla_loadable_layer)))) {
    require(is_sound(layer.output, header.arena_bytes), "a layer's output is not a valid tensor");
    result.layers.push_back(
        {name_at(layer.name_offset), layer.unit == RVDLA_UNIT_DLA, layer.macs, layer.output});
  }
  for (const std::uint32_t offset : values_of<std::uint32_t>(
           table(header.classes_offset, header.class_count, sizeof(std::uint32_t)))) {
    result.class_names.push_back(name_at(offset));
  }
  result.bytes = std::move(bytes);
  return result;
}

void seal_loadable(rvdla_loadable header, std::string& bytes) {
  header.magic = RVDLA_LOADABLE_MAGIC;
  header.version = RVDLA_LOADABLE_VERSION;
  header.total_bytes = bytes.size();
  bytes.replace(0, sizeof header, bytes_of(header));
  header.crc32 = checksum(bytes);
  bytes.replace(0, sizeof header, bytes_of(header));
}

}  // namespace rvdla::compiler
