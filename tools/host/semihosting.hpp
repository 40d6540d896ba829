#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "tlm/platform.hpp"
#include "tools/host/command_line.hpp"
#include "tools/host/guest_files.hpp"

namespace rvdla::tools {

// RISC-V semihosting, which has the operations of Arm's. Its clocks show simulated time, so that
// runs repeat.
class Semihosting {
 public:
  Semihosting(sim::Platform& platform, Hertz clock_hz, std::vector<std::string> arguments,
              const std::string& folder, const Warn& warn);

  sim::HostReply call(std::uint32_t operation, Address block, Cycles at);

  CommandLine& arguments() { return arguments_; }
  bool arguments_unread() const { return arguments_.unread(); }

  // Takes what the firmware writes to standard output.
  std::function<void(char)> console = [](char letter) { std::putchar(letter); };

 private:
  // Nothing means failure, with the cause in errno.
  using Result = std::optional<std::uint32_t>;

  Result perform(std::uint32_t operation, Address block, Cycles at);
  Result open(Address block);
  Result write(Address block);
  Result read(Address block);
  Result on_descriptor(std::uint32_t operation, Address block);
  Result command_line(Address block);

  // These throw BadAddress.
  std::string_view bytes(Address address, Bytes count) const;
  std::uint32_t word(Address block, unsigned index) const;
  std::string text(Address block, unsigned pointer_index, unsigned length_index) const;
  void store(Address address, std::string_view data);

  sim::Platform& platform_;
  Hertz clock_hz_;
  CommandLine arguments_;
  Warn warn_;
  GuestFiles files_;
  std::uint32_t error_ = 0;
};

}  // namespace rvdla::tools
