#include "tools/host/child.hpp"

#include <system_error>

#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

void check(bool ok) {
  if (!ok) throw std::system_error(errno, std::generic_category(), "a temporary file");
}

}  // namespace

MessageFile::MessageFile() : file_(std::tmpfile(), std::fclose) { check(file_ != nullptr); }

void MessageFile::put(std::string_view data) {
  const std::size_t size = data.size();
  check(std::fwrite(&size, sizeof size, 1, file_.get()) == 1);
  if (size != 0) check(std::fwrite(data.data(), size, 1, file_.get()) == 1);
}

std::string MessageFile::get() {
  std::size_t size = 0;
  if (std::fread(&size, sizeof size, 1, file_.get()) != 1) return {};
  std::string data(size, '\0');
  check(std::fread(data.data(), 1, size, file_.get()) == size);
  return data;
}

void MessageFile::seek(long position) { check(std::fseek(file_.get(), position, SEEK_SET) == 0); }

Child::Child(const std::function<void(MessageFile&)>& work)
    : process_([&] { return perform(work); }) {}

// In the copy, which ends without flushing its files.
int Child::perform(const std::function<void(MessageFile&)>& work) {
  try {
    work(results_);
    check(std::fflush(nullptr) == 0);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    error_.put(error.what());
    std::fflush(nullptr);
    return EXIT_FAILURE;
  }
}

MessageFile& Child::wait(const std::string& context) {
  const int status = process_.wait();
  results_.seek(0);
  error_.seek(0);
  if (status < 0) throw RunError(context + "the run was killed");
  if (status > 0) throw RunError(context + error_.get());
  return results_;
}

}  // namespace rvdla::tools
