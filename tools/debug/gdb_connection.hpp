#pragma once

#include <memory>

#include "tools/debug/options.hpp"

namespace rvdla::tools {

// The framing of GDB's remote protocol, for one client at a time.
class GdbConnection {
 public:
  static constexpr std::size_t kMaxPacket = 1 << 14;

  explicit GdbConnection(const GdbAddress& address);
  ~GdbConnection();

  std::string address() const;
  // Waits for a packet that is sound. It returns nothing once when a client has left.
  std::optional<std::string> receive();
  void send(std::string_view packet);
  void hang_up();
  bool has_client() const;

  enum class News : std::uint8_t { None, Interrupt, Left, Arrived };
  // While the target runs.
  News poll(bool wait);

 private:
  bool fill(bool wait);

  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
  std::string input_;
  std::string last_sent_;
};

}  // namespace rvdla::tools
