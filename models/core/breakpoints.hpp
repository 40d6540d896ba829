#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/core/hart.hpp"

namespace rvdla::core {

// The instructions before which a core returns to its caller.
class Breakpoints {
 public:
  const std::vector<Address>& addresses() const { return addresses_; }
  void set(std::vector<Address> addresses) { addresses_ = std::move(addresses); }
  bool holds(Address pc) const {
    return std::find(addresses_.begin(), addresses_.end(), pc) != addresses_.end();
  }

  // Ends the hart's run if it is at one. It goes on from where it has just stopped.
  bool stop(Hart& hart) {
    if (!holds(hart.pc)) return false;
    const std::pair place(hart.pc, hart.counters.instructions);
    if (place == last_stop_) return false;
    last_stop_ = place;
    has_stopped_ = true;
    hart.deadline = 0;
    return true;
  }
  bool take_stop() { return std::exchange(has_stopped_, false); }

 private:
  std::vector<Address> addresses_;
  std::pair<Address, std::uint64_t> last_stop_{1, 0};  // No instruction is at an odd address.
  bool has_stopped_ = false;
};

}  // namespace rvdla::core
