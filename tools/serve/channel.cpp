#include "tools/serve/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <boost/json/serialize.hpp>
#include <cerrno>
#include <system_error>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kMaxLineBytes = std::size_t{1} << 28;

std::FILE* take_over(int stream, const char* mode) {
  std::FILE* file = fdopen(fcntl(stream, F_DUPFD_CLOEXEC, 0), mode);
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), "a standard stream");
  return file;
}

}  // namespace

Channel::Channel()
    : requests_(take_over(STDIN_FILENO, "r")), replies_(take_over(STDOUT_FILENO, "w")) {
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

Channel::~Channel() {
  std::fclose(requests_);
  std::fclose(replies_);
}

std::optional<std::string> Channel::receive() {
  std::string line;
  for (int letter = 0; (letter = getc_unlocked(requests_)) != EOF;) {
    if (letter == '\n' && !trim(line).empty()) return line;
    if (line.size() == kMaxLineBytes) throw InputError("a request is longer than 256 MiB");
    line += static_cast<char>(letter);
  }
  if (trim(line).empty()) return std::nullopt;
  return line;
}

void Channel::send(const boost::json::object& reply) {
  const std::string line = as_utf8(boost::json::serialize(reply)) + '\n';
  std::fwrite(line.data(), 1, line.size(), replies_);
  if (std::fflush(replies_) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write a reply");
}

bool Channel::client_has_left() const {
  pollfd replies{fileno(replies_), 0, 0};
  return poll(&replies, 1, 0) > 0;
}

}  // namespace rvdla::tools
