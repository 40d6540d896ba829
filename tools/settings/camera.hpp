#pragma once

#include "spec/platform.pb.h"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

sim::CameraConfig camera_config(const settings::Platform& platform);
CameraSettings camera_settings(const settings::Camera& camera);

}  // namespace rvdla::tools
