#include "tools/debug/register_map.hpp"

#include <fmt/format.h>

#include "spec/registers.h"

namespace rvdla::tools {

const std::vector<RegisterInfo>& all_registers() {
  static const std::vector<RegisterInfo> kAll{
#include "spec/register_table.inc"
  };
  return kAll;
}

std::string DeviceRegister::name() const {
  std::string text = info->device;
  if (engine != 0) text += std::to_string(engine);
  text += fmt::format(".{}", info->name);
  if (info->count > 1) text += fmt::format("[{}]", index);
  return text;
}

std::optional<DeviceRegister> register_at(Address address) {
  unsigned engine = (address - RVDLA_DLA_BASE) / RVDLA_DLA_SIZE;
  if (engine >= RVDLA_LINK_MAX_ENGINES) engine = 0;
  address -= engine * RVDLA_DLA_SIZE;
  for (const RegisterInfo& info : all_registers()) {
    const unsigned index = (address - info.address) / info.bytes;
    if (index < info.count) return DeviceRegister{&info, index, engine};
  }
  return std::nullopt;
}

bool is_device_address(Address address) {
  return address >= RVDLA_FINISHER_BASE && address < RVDLA_LINK_LOCAL_BASE;
}

}  // namespace rvdla::tools
