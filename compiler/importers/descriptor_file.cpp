#include "compiler/importers/descriptor_file.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "support/text.hpp"
#include "support/text_proto.hpp"

namespace rvdla::compiler {

namespace protos = fpgaconvnet::protos;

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
    parse_text_proto(decode_text(bytes, path), path, descriptor.network, descriptor.places.get());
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
