// The GDB server, through a socket on loopback.

#include <fmt/core.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <numeric>
#include <sstream>
#include <thread>

#include "models/core/context.hpp"
#include "spec/registers.h"
#include "tests/fuzz/targets.hpp"
#include "tools/debug/gdb_server.hpp"
#include "tools/record/ending.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::fuzz {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

// A platform that has run for a cycle, and stays there.
struct Target : sim::Host {
  // After SystemC's coroutines, ASan no longer knows where the stack of their thread is.
  Target() : platform(config, *this) {
    std::thread([this] { platform.run({RVDLA_RAM_BASE, std::nullopt, 1}); }).join();
  }

  void console(char) override {}
  sim::HostReply host_call(std::uint32_t, std::uint32_t, Cycles) override { return {}; }
  bool mark_phase(Address, Cycles) override { return false; }
  bool mark_layer(std::size_t, Address, Cycles) override { return false; }
  void saturated(std::uint32_t) override {}
  void frame_captured(const rvdla_frame&) override {}
  void input_done() override {}
  void progress(Cycles) override {}

  static sim::PlatformConfig small_platform() {
    tools::Settings settings = tools::load_settings("", {"ram.bytes=1048576"});
    settings.platform.external.bytes = 4096;
    add_accelerator(compiler::kDefaultBuild, "", settings);
    return settings.platform;
  }

  sim::PlatformConfig config = small_platform();
  sim::Platform platform;
  tools::StepDecoder decoder{platform, config.core};
  asio::io_context context;
  // It holds the port between cases, and never listens.
  tcp::acceptor reservation{context, tcp::v4()};
};

// Each line is framed as a packet, but one that starts with ! is sent as it is. There are few, so
// that the answers fit in the socket.
std::string stream_of(const std::string& bytes) {
  std::istringstream lines(bytes);
  std::string stream;
  std::string line;
  for (int count = 0; count < 8 && std::getline(lines, line); ++count) {
    stream += line[0] == '!' ? line.substr(1)
                             : fmt::format("${}#{:02x}", line,
                                           std::accumulate(line.begin(), line.end(), 0U) % 256);
  }
  // It goes on from reset, and then from a watchpoint if there is one.
  return stream + "#00$c#63$c#63";
}

}  // namespace

void gdb(const std::string& bytes) {
  static Target& target = *new Target;
  if (target.reservation.local_endpoint().port() == 0) {
    target.reservation.set_option(tcp::acceptor::reuse_address(true));
    target.reservation.bind({asio::ip::address_v4::loopback(), 0});
  }
  const tcp::endpoint address = target.reservation.local_endpoint();
  tools::GdbServer server({"127.0.0.1", address.port()}, target.platform, target.decoder);
  tcp::socket client(target.context);
  client.connect(address);
  client.set_option(asio::socket_base::linger(true, 0));
  asio::write(client, asio::buffer(stream_of(bytes.substr(0, 4096))));
  try {
    server.before_step(target.platform.core().hart);
  } catch (const tools::RunError&) {
    return;  // It was told to kill the run.
  }
}

}  // namespace rvdla::fuzz
