// Talks to dask_bridge.py, a line of JSON at a time.

#include <fcntl.h>
#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "tools/explore/executor.hpp"
#include "tools/explore/simulator_files.hpp"
#include "tools/report/document.hpp"

namespace rvdla::tools {
namespace {

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;

std::string python() {
  const char* chosen = std::getenv("RVDLA_PYTHON");
  return chosen != nullptr ? chosen : "/usr/bin/python3";
}

std::runtime_error no_client() {
  return std::runtime_error(python() +
                            " did not run the Dask client; RVDLA_PYTHON names another interpreter");
}

class DaskExecutor : public Executor {
 public:
  DaskExecutor(const std::string& scheduler, const std::set<std::string>& files,
               unsigned timeout_seconds) {
    start_bridge();
    const std::vector<std::string> simulator = simulator_files();
    send({{"scheduler", scheduler},
          {"timeout", timeout_seconds},
          {"simulator", json::array(simulator.begin(), simulator.end())},
          {"files", json::array(files.begin(), files.end())}});
  }

  ~DaskExecutor() override {
    // At the end of its input, the bridge withdraws its tasks and ends.
    boost::system::error_code ignored;
    socket_.close(ignored);
    bridge_->wait();
  }

  std::size_t capacity() const override { return 4096; }

  void start(std::size_t id, std::vector<std::string> arguments) override {
    send({{"id", id}, {"arguments", json::array(arguments.begin(), arguments.end())}});
  }

  Attempt wait() override {
    boost::system::error_code ended;
    const std::size_t length = asio::read_until(socket_, asio::dynamic_buffer(input_), '\n', ended);
    if (ended) throw no_client();
    const json::value reply = json::parse(input_.substr(0, length));
    input_.erase(0, length);
    if (const json::value& error = field(reply, "error"); !error.is_null())
      throw InputError("--scheduler: {}", text_of(error));
    return {reply.at("id").to_number<std::size_t>(), reply.at("status").to_number<int>(),
            text_of(reply.at("errors")), text_of(reply.at("run"))};
  }

 private:
  void start_bridge() {
    Socket far_end(context_);
    asio::local::connect_pair(socket_, far_end);
    // If the bridge inherited our end, its input would never end.
    fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    Process::Options options{{far_end.native_handle(), far_end.native_handle(), STDERR_FILENO}};
    options.in_background = true;
    try {
      bridge_.emplace(std::vector{python(), installed_path("generated/dask_bridge.py")}, options);
    } catch (const std::system_error&) {
      throw no_client();
    }
  }

  void send(const json::object& message) {
    boost::system::error_code ignored;  // If the bridge has ended, the next wait says why.
    asio::write(socket_, asio::buffer(json::serialize(message) + '\n'), ignored);
  }

  asio::io_context context_;
  Socket socket_{context_};
  std::optional<Process> bridge_;
  std::string input_;
};

}  // namespace

std::unique_ptr<Executor> dask_executor(const std::string& scheduler,
                                        const std::set<std::string>& files,
                                        unsigned timeout_seconds) {
  return std::make_unique<DaskExecutor>(scheduler, files, timeout_seconds);
}

}  // namespace rvdla::tools
