#pragma once

#include <string>

#include "spec/fpgaconvnet.pb.h"

namespace rvdla::tools {

// Whether the key starts with the name of a descriptor's layer, as conv0.worker_factor does.
bool is_layer_field(const std::string& key);

// `assignment` is such a key, =, and a value.
void set_layer_field(fpgaconvnet::protos::Network& network, const std::string& assignment);

}  // namespace rvdla::tools
