#pragma once

// Settings by their dotted names, through protobuf's reflection.

#include <google/protobuf/message.h>

#include <string>

namespace rvdla::tools {

// `assignment` is KEY=VALUE.
void override_field(google::protobuf::Message& root, const std::string& assignment);

// Holds each number to the limits that the schema gives it. `origin` starts any message.
void check_limits(const google::protobuf::Message& root, const std::string& origin);

}  // namespace rvdla::tools
