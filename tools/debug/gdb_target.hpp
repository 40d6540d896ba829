#pragma once

#include "tlm/platform.hpp"

namespace rvdla::tools {

// Answers the packets that look at or change a target that has stopped.
class GdbTarget {
 public:
  explicit GdbTarget(sim::Platform& platform) : platform_(platform) {}

  // An empty answer says that the packet is not known.
  std::string answer(std::string_view packet);
  // A jump also takes the core out of a sleep or a fault.
  void jump(Address pc);

 private:
  std::optional<std::uint32_t> read_register(std::uint32_t number);
  bool write_register(std::uint32_t number, std::uint32_t value);
  std::string read_memory(Address address, std::uint32_t bytes);
  bool write_memory(Address address, std::string_view bytes);
  std::string monitor(std::string_view command);
  std::string describe_device(std::string_view device);

  sim::Platform& platform_;
};

// Reads the fields of a packet. It throws std::invalid_argument if one is malformed.
class PacketReader {
 public:
  explicit PacketReader(std::string_view text) : rest_(text) {}

  // In hex, followed by this separator or else by the end.
  std::uint32_t number(char separator = '\0');
  std::string hex_bytes() const;
  std::string escaped_bytes() const;

 private:
  std::string_view rest_;
};

}  // namespace rvdla::tools
