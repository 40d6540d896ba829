#include "tools/host/guest_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/access.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxOpenFiles = 256;
constexpr std::string_view kRole = "firmware's file";

std::nullopt_t fail(int error) {
  errno = error;
  return std::nullopt;
}

void release(int descriptor) {
  if (descriptor > STDERR_FILENO) ::close(descriptor);
}

}  // namespace

GuestFiles::GuestFiles(const std::string& folder, Warn warn)
    : warn_(std::move(warn)),
      descriptors_{{0, STDIN_FILENO}, {1, STDOUT_FILENO}, {2, STDERR_FILENO}} {
  std::error_code error;
  root_ = fs::canonical(folder, error);
  if (error || !fs::is_directory(root_, error)) {
    throw InputError("{}: there is no such folder for the firmware's files", folder);
  }
}

GuestFiles::~GuestFiles() {
  for (const auto& entry : descriptors_) release(entry.second);
}

// Firmware cannot make links, so a path that is inside now is still inside when it is opened.
std::optional<fs::path> GuestFiles::resolve(const std::string& name, bool follow_last_link) const {
  const fs::path given = root_ / name;
  if (name.empty() || name.find('\0') != std::string::npos) return fail(ENOENT);
  std::error_code error;
  fs::path path = fs::canonical(given.parent_path(), error) / given.filename();
  if (error) return fail(ENOENT);
  if (follow_last_link && fs::exists(path, error)) path = fs::canonical(path, error);
  path = path.lexically_normal();

  const auto [outside, rest] = std::mismatch(root_.begin(), root_.end(), path.begin(), path.end());
  if (outside != root_.end()) {
    warn_(fmt::format(
        "the firmware was refused \"{}\", which is outside {}; --files names another folder", name,
        root_.string()));
    return fail(EACCES);
  }
  if (rest == path.end() || rest->empty()) return fail(EISDIR);
  return path;
}

std::optional<GuestFiles::Handle> GuestFiles::add(int descriptor) {
  if (descriptors_.size() == kMaxOpenFiles) {
    release(descriptor);
    return fail(EMFILE);
  }
  Handle handle = STDERR_FILENO + 1;
  while (descriptors_.count(handle) != 0) ++handle;
  descriptors_[handle] = descriptor;
  return handle;
}

std::optional<GuestFiles::Handle> GuestFiles::open(const std::string& name, int flags) {
  const auto path = resolve(name, true);
  if (!path) return std::nullopt;
  if (std::error_code ignored; fs::is_directory(*path, ignored)) return fail(EISDIR);
  if (std::error_code ignored; fs::is_other(*path, ignored)) return fail(EACCES);
  check_access(flags == O_RDONLY ? Access::FirmwareRead : Access::FirmwareWrite, *path, kRole);
  // A link that is left by now leads nowhere, and creating its target could escape.
  const int descriptor = ::open(path->c_str(), flags | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor < 0) return std::nullopt;
  return add(descriptor);
}

std::optional<GuestFiles::Handle> GuestFiles::open_stream(int descriptor) {
  return add(descriptor);
}

std::optional<GuestFiles::Handle> GuestFiles::open_bytes(std::string_view contents) {
  const int descriptor = memfd_create("rvdla", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (descriptor < 0) return std::nullopt;
  const bool filled = pwrite(descriptor, contents.data(), contents.size(), 0) >= 0;
  if (filled && fcntl(descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW) == 0)
    return add(descriptor);
  release(descriptor);
  return std::nullopt;
}

bool GuestFiles::close(Handle handle) {
  const auto open = descriptor(handle);
  if (!open) return false;
  release(*open);
  descriptors_.erase(handle);
  return true;
}

bool GuestFiles::remove(const std::string& name) {
  const auto path = resolve(name, false);
  if (!path) return false;
  check_access(Access::FirmwareWrite, *path, kRole);
  return unlink(path->c_str()) == 0;
}

bool GuestFiles::rename(const std::string& from, const std::string& to) {
  const auto old_path = resolve(from, false);
  if (!old_path) return false;
  const auto new_path = resolve(to, false);
  if (!new_path) return false;
  check_access(Access::FirmwareWrite, *old_path, kRole);
  check_access(Access::FirmwareWrite, *new_path, kRole);
  return ::rename(old_path->c_str(), new_path->c_str()) == 0;
}

std::optional<int> GuestFiles::descriptor(Handle handle) const {
  const auto found = descriptors_.find(handle);
  if (found == descriptors_.end()) return fail(EBADF);
  return found->second;
}

}  // namespace rvdla::tools
