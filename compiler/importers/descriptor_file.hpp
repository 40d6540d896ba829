#pragma once

#include <google/protobuf/text_format.h>

#include <memory>
#include <string>

#include "spec/fpgaconvnet.pb.h"

namespace rvdla::compiler {

// An fpgaConvNet `Network`, and where it came from.
struct Descriptor {
  std::string path;
  fpgaconvnet::protos::Network network;
  std::shared_ptr<google::protobuf::TextFormat::ParseInfoTree> places;  // If it was text.

  // The path and, if known, the line and column of a field of the network.
  std::string place_of(int field, int index = -1) const;
};

// Whether the bytes are a `Network` in binary form, with a layer and nothing unknown.
bool is_binary_descriptor(const std::string& bytes);

// From either form.
Descriptor read_descriptor(const std::string& bytes, const std::string& path);

// In binary form if the path ends in .pb, .binpb or .bin.
std::string format_descriptor(const fpgaconvnet::protos::Network& network, const std::string& path);

}  // namespace rvdla::compiler
