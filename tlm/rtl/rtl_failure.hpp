#pragma once

#include <stdexcept>

namespace rvdla::sim {

// An assertion in the RTL has failed. The message names it, with its file and the cycle.
class RtlFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace rvdla::sim
