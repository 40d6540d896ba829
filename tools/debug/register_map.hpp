#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

struct RegisterInfo {
  const char* device;
  const char* name;
  Address address;
  unsigned count;
  unsigned bytes;
  bool readable;
  bool writable;
  std::uint32_t known_bits;
};

// One element of a register, in one of the engines if it is the accelerator's.
struct DeviceRegister {
  const RegisterInfo* info;
  unsigned index;
  unsigned engine;

  // Such as "DLA1.REGION[2]".
  std::string name() const;
};

const std::vector<RegisterInfo>& all_registers();
std::optional<DeviceRegister> register_at(Address address);
// Whether it lies among the devices, rather than the memories.
bool is_device_address(Address address);

}  // namespace rvdla::tools
