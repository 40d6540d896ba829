#pragma once

#include <boost/json/array.hpp>

#include "spec/sweep.pb.h"

namespace rvdla::tools {

// In whichever form the sweep file gives them.
boost::json::array values_of(const sweep::Axis& axis);

}  // namespace rvdla::tools
