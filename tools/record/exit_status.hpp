#pragma once

namespace rvdla::tools {

// `rvdla --help` explains them.
enum ExitStatus : int {
  kHostFailure = 1,
  kBadInput = 2,
  kRunFailed = 3,
  kDisagreement = 4,
  kCheckFailed = 5
};

}  // namespace rvdla::tools
