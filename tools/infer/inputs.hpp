#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/camera/picture.hpp"
#include "spec/loadable.h"
#include "support/error.hpp"

namespace rvdla::tools {

// A batch of quantised input tensors, one after the other. docs/networks.md lists the formats.
std::vector<std::int16_t> read_inputs(const std::string& path, const rvdla_loadable_tensor& tensor,
                                      const Warn& warn);

// One tensor, uniform in [0, 1), and the same on every run.
std::vector<std::int16_t> random_input(const rvdla_loadable_tensor& tensor);

// Pictures for the camera, none larger than the sensor can resolve.
std::vector<camera::Picture> read_scenes(const std::vector<std::string>& paths,
                                         const rvdla_loadable_tensor& tensor);

}  // namespace rvdla::tools
