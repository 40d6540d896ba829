#pragma once

#include <algorithm>
#include <string>

#include "models/memory/master.hpp"

namespace rvdla::test {

// Memory from address 0 for one master, which also notes how its work ended.
class FlatMemory : public memory::MasterPort {
 public:
  explicit FlatMemory(Bytes size) : bytes(size, '\0') {}

  void read(Address address, std::uint8_t* data, std::uint32_t count) override {
    std::copy_n(&bytes[address], count, data);
  }
  void write(Address address, std::uint8_t* data, std::uint32_t count) override {
    std::copy_n(data, count, &bytes[address]);
  }
  memory::OnFinish finisher() {
    return [this](Cycles at, bool with_error) {
      finished = at;
      failed = with_error;
    };
  }

  std::string bytes;
  Cycles finished = kNever;
  bool failed = false;
};

}  // namespace rvdla::test
