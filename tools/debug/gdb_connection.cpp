#include "tools/debug/gdb_connection.hpp"

#include <fmt/format.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <numeric>

#include "support/error.hpp"

namespace rvdla::tools {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

std::string checksum(std::string_view packet) {
  return fmt::format("{:02x}", std::accumulate(packet.begin(), packet.end(), 0U) % 256);
}

}  // namespace

struct GdbConnection::Sockets {
  asio::io_context context;
  tcp::acceptor acceptor{context};
  tcp::socket client{context};

  bool accept(bool wait) {
    ErrorCode error;
    acceptor.non_blocking(!wait);
    acceptor.accept(client, error);
    if (!error) client.set_option(tcp::no_delay(true), error);
    return client.is_open();
  }

  void write(std::string_view bytes) {
    ErrorCode ignored;  // The next read finds that it has left.
    client.non_blocking(false, ignored);
    asio::write(client, asio::buffer(bytes), ignored);
  }
};

GdbConnection::GdbConnection(const GdbAddress& address) : sockets_(std::make_unique<Sockets>()) {
  try {
    sockets_->acceptor =
        tcp::acceptor(sockets_->context, {asio::ip::make_address(address.host), address.port});
  } catch (const boost::system::system_error& error) {
    throw InputError("--gdb: cannot listen on {}:{}: {}", address.host, address.port,
                     error.code().message());
  }
}

GdbConnection::~GdbConnection() = default;

std::string GdbConnection::address() const {
  const tcp::endpoint endpoint = sockets_->acceptor.local_endpoint();
  return fmt::format("{}:{}", endpoint.address().to_string(), endpoint.port());
}

bool GdbConnection::has_client() const { return sockets_->client.is_open(); }

void GdbConnection::hang_up() {
  ErrorCode ignored;
  sockets_->client.close(ignored);
  input_.clear();
  last_sent_.clear();
}

// Returns false if the client has left.
bool GdbConnection::fill(bool wait) {
  std::array<char, 4096> bytes;
  ErrorCode error;
  sockets_->client.non_blocking(!wait, error);
  input_.append(bytes.data(), sockets_->client.read_some(asio::buffer(bytes), error));
  if (!error || error == asio::error::would_block || error == asio::error::interrupted) return true;
  hang_up();
  return false;
}

std::optional<std::string> GdbConnection::receive() {
  while (!sockets_->client.is_open()) sockets_->accept(true);
  for (;;) {
    const std::size_t start = std::min(input_.find('$'), input_.size());
    if (input_.find('-') < start) sockets_->write(last_sent_);
    input_.erase(0, start);
    const std::size_t end = input_.find_first_of("#$", 1);
    if (end != std::string::npos && input_[end] == '$') {
      input_.erase(0, end);
    } else if (end != std::string::npos && end + 3 <= input_.size()) {
      const std::string packet = input_.substr(1, end - 1);
      const bool sound = strncasecmp(&input_[end + 1], checksum(packet).c_str(), 2) == 0;
      input_.erase(0, end + 3);
      sockets_->write(sound ? "+" : "-");
      if (sound) return packet;
    } else {
      if (input_.size() > 2 * kMaxPacket) input_.clear();
      if (!fill(true)) return std::nullopt;
    }
  }
}

void GdbConnection::send(std::string_view packet) {
  last_sent_ = fmt::format("${}#{}", packet, checksum(packet));
  if (sockets_->client.is_open()) sockets_->write(last_sent_);
}

GdbConnection::News GdbConnection::poll(bool wait) {
  if (!sockets_->client.is_open()) return sockets_->accept(wait) ? News::Arrived : News::None;
  if (!fill(wait && input_.find('\3') == std::string::npos)) return News::Left;
  const bool interrupted = input_.find('\3') != std::string::npos;
  input_.clear();
  return interrupted ? News::Interrupt : News::None;
}

}  // namespace rvdla::tools
