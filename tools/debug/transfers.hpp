#pragma once

#include <map>

#include "models/memory/strided_walk.hpp"
#include "tools/debug/step.hpp"

namespace rvdla::tools {

// The memory that busy devices are using, worked out from the tasks that firmware starts.
class Transfers {
 public:
  explicit Transfers(sim::Platform& platform) : platform_(platform) {}

  // Before a store to a device.
  void note_store(const Step& step);

  struct Conflict {
    std::string device;
    bool device_writes;
  };
  // With a load or store that is about to happen.
  std::optional<Conflict> conflict_with(const Step& step);

  // By its base address.
  bool is_busy(Address device) const;

 private:
  struct Box {
    memory::Extent extent;
    memory::Layout layout;
    bool written;

    bool holds(Address address) const;
  };

  std::uint32_t read(Address address) const { return platform_.read_register(address).value_or(0); }
  void add_commands(Address device, std::vector<Box>& boxes) const;

  sim::Platform& platform_;
  std::map<Address, std::vector<Box>> boxes_;  // By the device's base address.
};

}  // namespace rvdla::tools
