#pragma once

#include <string>
#include <vector>

#include "models/camera/picture.hpp"

namespace rvdla::tools {

// Replaces each folder by the pictures in it, in the order of their names.
std::vector<std::string> list_pictures(const std::vector<std::string>& paths);

// Checks each picture now, and reads it again when it is shown, so a long stream needs little
// memory.
camera::Scenes read_scenes(const std::vector<std::string>& pictures, double per_second);

}  // namespace rvdla::tools
