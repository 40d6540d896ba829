#include "compiler/loadable/file.hpp"

#include <zlib.h>

#include <algorithm>
#include <numeric>

#include "support/bytes.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {
namespace {

std::uint32_t checksum(std::string_view bytes) {
  bytes.remove_prefix(offsetof(rvdla_loadable, crc32) + sizeof(rvdla_loadable::crc32));
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Multiplied as reals, which cannot overflow.
double count_of(const std::uint32_t* shape, std::size_t rank) {
  return std::accumulate(shape, shape + rank, 1.0, std::multiplies<>());
}

bool is_sound(const rvdla_loadable_tensor& tensor) {
  const Format format = format_of(tensor);
  const double count = count_of(tensor.shape, RVDLA_TENSOR_MAX_RANK);
  return (format.is_sa8() ? format.zero_point == static_cast<std::int8_t>(format.zero_point)
                          : format.type == RVDLA_TYPE_FX16 && format.zero_point == 0 &&
                                format.fractional_bits >= -16 && format.fractional_bits < 32) &&
         format.step() > 0 && std::isfinite(format.step()) && count >= 1 && count <= kMaxElements;
}

bool is_sound(const rvdla_loadable_port& port) {
  return is_sound(port.tensor) && port.tensor.region == RVDLA_REGION_ARENA &&
         port.rank <= RVDLA_LOADABLE_MAX_RANK && port.channels_first <= 1 &&
         (port.host_type == RVDLA_HOST_TYPE_FLOAT32 ||
          (port.host_type == RVDLA_HOST_TYPE_FIXED) != format_of(port.tensor).is_sa8()) &&
         count_of(port.shape, port.rank) == count_of(port.tensor.shape, RVDLA_TENSOR_MAX_RANK);
}

bool fits(const rvdla_loadable_tensor& tensor, const rvdla_loadable_stage& stage) {
  return tensor.offset + size_of(tensor) <= (tensor.region == RVDLA_REGION_ARENA ? stage.arena_bytes
                                             : tensor.region == RVDLA_REGION_OUTPUT
                                                 ? stage.output_bytes
                                                 : 0);
}

}  // namespace

const LoadableLayer* Loadable::find_layer(std::string_view name) const {
  const auto found = std::find_if(layers.begin(), layers.end(), [name](const LoadableLayer& layer) {
    return layer.name == name;
  });
  return found == layers.end() ? nullptr : &*found;
}

Shape shape_of(const rvdla_loadable_tensor& tensor) {
  return {tensor.shape[0], tensor.shape[1], tensor.shape[2], tensor.shape[3]};
}

Format format_of(const rvdla_loadable_tensor& tensor) {
  return {tensor.element_type, tensor.fractional_bits, tensor.scale, tensor.zero_point};
}

Bytes size_of(const rvdla_loadable_tensor& tensor) {
  return shape_of(tensor).elements() * format_of(tensor).bytes();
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
  require(is_sound(header.input) && is_sound(header.output) && header.rows != 0 &&
              shape_of(header.output.tensor).elements() % header.rows == 0,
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
  result.stages = values_of<rvdla_loadable_stage>(
      table(header.stages_offset, header.stage_count, sizeof(rvdla_loadable_stage)));
  const auto layers = values_of<rvdla_loadable_layer>(
      table(header.layers_offset, header.layer_count, sizeof(rvdla_loadable_layer)));
  const bool one_stage = header.stage_count == 1;
  require(one_stage ? fits(header.input.tensor, result.stages[0]) &&
                          fits(header.output.tensor, result.stages[0])
                    : header.stage_count != 0 && (header.reconfigured != 0 ||
                                                  header.stage_count <= RVDLA_LINK_MAX_ENGINES),
          "its stages are not valid");
  for (std::size_t index = 0; index < result.stages.size(); ++index) {
    const rvdla_loadable_stage& stage = result.stages[index];
    require(stage.first_layer == result.layers.size() &&
                stage.layer_count <= layers.size() - stage.first_layer &&
                (one_stage || stage.layer_count != 0),
            "its stages are not valid");
    for (std::size_t i = 0; i < stage.layer_count; ++i) {
      const rvdla_loadable_layer& layer = layers[stage.first_layer + i];
      require(is_sound(layer.output) && fits(layer.output, stage),
              "a layer's output is not a valid tensor");
      result.layers.push_back(
          {name_at(layer.name_offset), name_at(layer.reason_offset), index, layer});
    }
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
