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

constexpr std::size_t kTrailerBytes = 3;  // #CC
constexpr char kInterrupt = '\3';

std::string checksum(std::string_view packet) {
  return fmt::format("{:02x}", std::accumulate(packet.begin(), packet.end(), 0U) % 256);
}

}  // namespace

struct GdbConnection::Sockets {
  asio::io_context context;
  tcp::acceptor acceptor{context};
  tcp::socket client{context};

  void accept(bool wait) {
    ErrorCode error;
    acceptor.non_blocking(!wait);
    acceptor.accept(client, error);
    if (!error) client.set_option(tcp::no_delay(true), error);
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

// A packet is $DATA#CC, where CC is its checksum. Between packets, a minus asks for our last again.
std::optional<std::string> GdbConnection::receive() {
  while (!has_client()) sockets_->accept(true);
  for (;;) {
    const std::size_t start = std::min(input_.find('$'), input_.size());
    if (input_.find('-') < start) sockets_->write(last_sent_);
    input_.erase(0, start);
    const std::size_t end = input_.find_first_of("#$", 1);
    const bool has_end = end != std::string::npos;
    if (has_end && input_[end] == '$') {
      // The next packet starts before this one has ended.
      input_.erase(0, end);
    } else if (has_end && end + kTrailerBytes <= input_.size()) {
      std::string packet = input_.substr(1, end - 1);
      const bool sound = strncasecmp(&input_[end + 1], checksum(packet).c_str(), 2) == 0;
      input_.erase(0, end + kTrailerBytes);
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
  if (!has_client()) {
    sockets_->accept(wait);
    return has_client() ? News::Arrived : News::None;
  }
  const bool interrupted_already = input_.find(kInterrupt) != std::string::npos;
  if (!fill(wait && !interrupted_already)) return News::Left;
  const bool interrupted = input_.find(kInterrupt) != std::string::npos;
  input_.clear();
  return interrupted ? News::Interrupt : News::None;
}

}  // namespace rvdla::tools
