// Talks to dask_bridge.py, a line of JSON at a time.

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/explore/executor.hpp"
#include "tools/report/document.hpp"

namespace rvdla::tools {
namespace {

class DaskExecutor : public Executor {
 public:
  DaskExecutor(const std::string& scheduler, const std::set<std::string>& files,
               unsigned timeout_seconds) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), "socketpair");
    socket_ = ends[0];
    const auto copy = [](int file) { return fcntl(file, F_DUPFD_CLOEXEC, 3); };
    const char* python = std::getenv("RVDLA_PYTHON");
    python_ = python != nullptr ? python : "/usr/bin/python3";
    bridge_ = spawn({python_, installed_path("generated/dask_bridge.py")},
                    {ends[1], copy(ends[1]), copy(STDERR_FILENO)}, 0);
    const std::vector<std::string> simulator = simulator_files();
    send({{"scheduler", scheduler},
          {"timeout", timeout_seconds},
          {"simulator", json::array(simulator.begin(), simulator.end())},
          {"files", json::array(files.begin(), files.end())}});
  }

  ~DaskExecutor() override {
    close(socket_);
    waitpid(bridge_, nullptr, 0);
  }

  std::size_t capacity() const override { return 4096; }

  void start(std::size_t id, std::vector<std::string> arguments) override {
    send({{"id", id}, {"arguments", json::array(arguments.begin(), arguments.end())}});
  }

  Attempt wait() override {
    std::size_t end = 0;
    while ((end = input_.find('\n')) == std::string::npos) {
      std::array<char, 1 << 16> bytes;
      const ssize_t count = read(socket_, bytes.data(), bytes.size());
      if (count <= 0)
        throw std::runtime_error(
            python_ + " did not run the Dask client; RVDLA_PYTHON names another interpreter");
      input_.append(bytes.data(), count);
    }
    const json::value reply = json::parse(input_.substr(0, end));
    input_.erase(0, end + 1);
    if (const json::value& error = field(reply, "error"); !error.is_null())
      throw InputError("--scheduler: {}", text_of(error));
    return {reply.at("id").to_number<std::size_t>(), reply.at("status").to_number<int>(),
            text_of(reply.at("errors")), text_of(reply.at("run"))};
  }

 private:
  // If the bridge has ended, the next wait says why.
  void send(const json::object& message) const {
    const std::string line = json::serialize(message) + '\n';
    for (ssize_t sent = 0, count = 0; count >= 0 && sent < static_cast<ssize_t>(line.size());
         sent += count)
      count = ::send(socket_, &line[sent], line.size() - sent, MSG_NOSIGNAL);
  }

  std::string python_;
  int socket_ = -1;
  int bridge_ = 0;
  std::string input_;
};

}  // namespace

std::unique_ptr<Executor> dask_executor(const std::string& scheduler,
                                        const std::set<std::string>& files,
                                        unsigned timeout_seconds) {
  return std::make_unique<DaskExecutor>(scheduler, files, timeout_seconds);
}

}  // namespace rvdla::tools
