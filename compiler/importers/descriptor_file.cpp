#include "compiler/importers/descriptor_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/text_proto.hpp"

namespace rvdla::compiler {

namespace protos = fpgaconvnet::protos;

namespace {

// Both are often mistaken for descriptors: one has the same ending, and the other the same name.
void refuse_lookalikes(const std::string& text, const std::string& path) {
  const auto has = [&text](std::initializer_list<std::string_view> fields) {
    return std::any_of(fields.begin(), fields.end(), [&text](std::string_view field) {
      for (std::size_t at = 0; (at = text.find(field, at)) != std::string::npos;) {
        at = text.find_first_not_of("\" \t", at + field.size());
        if (at != std::string::npos && (text[at] == ':' || text[at] == '{')) return true;
      }
      return false;
    });
  };
  if (has({"partition", "partitions", "coarse_in", "coarseIn"})) {
    throw InputError(
        "{}: this is a partition file of the newer fpgaConvNet, not a Network descriptor; give the "
        "ONNX model that it was made from",
        path);
  }
  if (has({"bottom", "top", "input_dim", "input_shape", "convolution_param", "input_param",
           "pooling_param", "inner_product_param", "base_lr"})) {
    throw InputError(
        "{}: this is a Caffe prototxt, not an fpgaConvNet descriptor; convert the network to ONNX",
        path);
  }
}

}  // namespace

std::string Descriptor::place_of(int field, int index) const {
  if (!places) return path;
  const auto place =
      places->GetLocation(protos::Network::descriptor()->FindFieldByNumber(field), index);
  return place.line < 0 ? path : fmt::format("{}:{}:{}", path, place.line + 1, place.column + 1);
}

bool is_binary_descriptor(const std::string& bytes) {
  protos::Network network;
  if (!network.ParseFromString(bytes) || network.layer().empty()) return false;
  const std::size_t size = network.ByteSizeLong();
  network.DiscardUnknownFields();
  return network.ByteSizeLong() == size;
}

Descriptor read_descriptor(const std::string& bytes, const std::string& path) {
  Descriptor descriptor{path, {}, nullptr};
  if (is_binary_descriptor(bytes)) {
    descriptor.network.ParseFromString(bytes);
  } else {
    descriptor.places = std::make_shared<google::protobuf::TextFormat::ParseInfoTree>();
    const std::string text = decode_text(bytes, path);
    try {
      parse_text_proto(text, path, descriptor.network, descriptor.places.get());
    } catch (const InputError&) {
      refuse_lookalikes(text, path);
      throw;
    }
  }
  return descriptor;
}

std::string format_descriptor(const protos::Network& network, const std::string& path) {
  const std::filesystem::path ending = std::filesystem::path(path).extension();
  if (ending == ".pb" || ending == ".binpb" || ending == ".bin") return network.SerializeAsString();
  std::string text;
  google::protobuf::TextFormat::PrintToString(network, &text);
  return text;
}

}  // namespace rvdla::compiler
