#include "tools/host/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

void check(bool ok, const char* what = "a temporary file") {
  if (!ok) throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace

Spool::Spool() : file_(std::tmpfile(), std::fclose) { check(file_ != nullptr); }

void Spool::put(std::string_view data) {
  const std::size_t size = data.size();
  check(std::fwrite(&size, sizeof size, 1, file_.get()) == 1 &&
        (size == 0 || std::fwrite(data.data(), size, 1, file_.get()) == 1));
}

std::string Spool::get() {
  std::size_t size = 0;
  if (std::fread(&size, sizeof size, 1, file_.get()) != 1) return {};
  std::string data(size, '\0');
  check(std::fread(data.data(), 1, size, file_.get()) == size);
  return data;
}

void Spool::seek(long position) { check(std::fseek(file_.get(), position, SEEK_SET) == 0); }

Child::Child(const std::function<void(Spool&)>& work) {
  std::fflush(nullptr);
  pid_ = fork();
  check(pid_ >= 0, "cannot start a process");
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  int status = 0;
  try {
    work(results_);
    check(std::fflush(nullptr) == 0);
  } catch (const std::exception& error) {
    error_.put(error.what());
    std::fflush(nullptr);
    status = 1;
  }
  _exit(status);
}

Child::~Child() {
  if (pid_ == 0) return;
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
}

Spool& Child::wait(const std::string& context) {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  results_.seek(0);
  error_.seek(0);
  if (status != 0)
    throw RunError(context + (WIFEXITED(status) ? error_.get() : "the run was killed"));
  return results_;
}

}  // namespace rvdla::tools
