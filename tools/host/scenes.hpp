#pragma once

#include <string>
#include <vector>

#include "models/camera/picture.hpp"

namespace rvdla::tools {

// Replaces each folder by the pictures in it, in the order of their names.
std::vector<std::string> list_pictures(const std::vector<std::string>& paths);

// Checks each picture now. Only one is kept in memory, so those of a stream are read again when
// they are shown.
camera::Scenes read_scenes(const std::vector<std::string>& pictures, double per_second);

}  // namespace rvdla::tools
