#include "support/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/access.hpp"
#include "support/error.hpp"

namespace rvdla {
namespace {

namespace fs = std::filesystem;

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

}  // namespace

std::string destination_of(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return path;
  // A link that is left leads to a file that does not exist yet.
  const fs::path target = resolved.parent_path() / fs::read_symlink(resolved, error);
  if (error || !fs::is_directory(target.parent_path(), error)) return resolved;
  return destination_of(target);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(destination_of(path_)) {
  check_access(Access::Write, path_, "output");
  static unsigned count = 0;
  if (!is_stream(path_)) {
    partial_.emplace(
        fs::path(target_).replace_filename(fmt::format(".rvdla-{}-{}.partial", getpid(), count++)));
  }
  file_.reset(std::fopen(path_in_use().c_str(), "wbe"));
  if (!file_) fail();
  struct stat earlier {};
  if (partial_ && stat(target_.c_str(), &earlier) == 0)
    fchmod(fileno(file_.get()), earlier.st_mode & ACCESSPERMS);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) fail();
}

const std::string& OutputFile::lend() {
  lent_ = true;
  return path_in_use();
}

// The library may not say that it ran out of room, but then there is none for more.
void OutputFile::probe_for_room() {
  std::fseek(file_.get(), 0, SEEK_END);
  const long size = std::ftell(file_.get());
  write(std::string(1 << 16, '\0'));
  if (std::fflush(file_.get()) != 0 || ftruncate(fileno(file_.get()), size) != 0) fail();
}

void OutputFile::commit() {
  if (lent_ && partial_) probe_for_room();
  if (std::fclose(file_.release()) != 0) fail();
  if (partial_ && std::rename(partial_->path().c_str(), target_.c_str()) != 0) fail();
}

void OutputFile::fail() const {
  const int cause = errno;
  const bool kept = partial_ && access(target_.c_str(), F_OK) == 0;
  const std::string message = fmt::format("{}: cannot write: {}{}", path_, std::strerror(cause),
                                          kept ? "; the earlier file is as it was" : "");
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO)
    throw std::runtime_error(message);
  throw InputError("{}", message);
}

void write_file(const std::string& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

void check_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw InputError("{}: cannot write: it is a folder", path);
  const fs::path folder = fs::path(destination_of(path)).parent_path() / ".";
  // Renaming would replace a file that is read-only.
  const bool file_allows = access(path.c_str(), W_OK) == 0 || errno == ENOENT;
  if (file_allows && (is_stream(path) || access(folder.c_str(), W_OK) == 0)) return;
  throw InputError("{}: cannot write: {}", path, std::strerror(errno));
}

void flush_standard_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::runtime_error("cannot write to standard output");
}

}  // namespace rvdla
