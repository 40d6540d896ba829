#pragma once

#include <google/protobuf/text_format.h>

#include <string>

namespace rvdla {

// Parses protobuf text into `message`, or throws an InputError with the line and column.
// `places`, if given, receives the position of each field.
void parse_text_proto(const std::string& text, const std::string& path,
                      google::protobuf::Message& message,
                      google::protobuf::TextFormat::ParseInfoTree* places = nullptr);

// "; did you mean X?" if `type` has a field whose name is close to `typed`.
std::string suggest_field(const google::protobuf::Descriptor& type, const std::string& typed);

}  // namespace rvdla
