#pragma once

// Settings by their dotted names, through protobuf's reflection.

#include <google/protobuf/message.h>

#include <optional>
#include <string>
#include <vector>

namespace rvdla::tools {

// `assignment` is KEY=VALUE.
void override_field(google::protobuf::Message& root, const std::string& assignment);

// Of every setting and group of a platform.
std::vector<std::string> platform_keys();

// A setting of the platform file `text`, as --set takes it. Nothing if the key is no single
// setting, or is unset and the schema has no default for it.
std::optional<std::string> platform_setting(const std::string& text, const std::string& key);

// Holds each number to the limits that the schema gives it. `origin` starts any message.
void check_limits(const google::protobuf::Message& root, const std::string& origin);

}  // namespace rvdla::tools
