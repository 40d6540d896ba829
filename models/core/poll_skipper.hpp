#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

// Skips the turns of a loop that waits for a device. If one turn writes nothing, reads only what is
// promised to stay the same, and leaves the registers and the pipeline as it found them, then so
// will every turn until a promise runs out. Their counts are added in one step, so no result
// changes.
class PollSkipper {
 public:
  // Call after a load whose data is stable until `stable_until`. May run some instructions.
  void after_load(Context& context, Cycles stable_until);

 private:
  static bool skip(Context& context, Cycles stable_until);

  // The last two, since a loop may also look at a timer.
  struct Load {
    Address pc = 0;
    Cycles cycle = 0;
  };
  std::array<Load, 2> loads_{};
  unsigned loads_to_ignore_ = 0;
};

}  // namespace rvdla::core
