#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "tlm/platform.hpp"

namespace rvdla::tools {

// The firmware's arguments. Semihosting passes them as one line, which picolibc's start-up code
// splits at each space, and it knows no quotes. So until main() begins, a stand-in takes the place
// of each space within an argument, and of each empty argument.
class CommandLine {
 public:
  CommandLine(sim::Platform& platform, std::vector<std::string> arguments, Warn warn);

  // Tells it where the firmware's main() is.
  void follow_main(Address main);
  void restart() { before_main_ = true; }

  // Returns the line's length, or nothing if it does not fit the buffer.
  std::optional<std::uint32_t> write_to(Address buffer, std::uint32_t buffer_bytes);
  bool unread() const { return !arguments_.empty() && !read_; }

 private:
  std::string with_stand_ins() const;
  std::string with_quotes() const;
  void replace_stand_ins();

  sim::Platform& platform_;
  std::vector<std::string> arguments_;
  Warn warn_;
  bool read_ = false;
  bool follows_main_ = false;
  bool before_main_ = true;
  std::optional<Address> line_with_stand_ins_;
};

}  // namespace rvdla::tools
