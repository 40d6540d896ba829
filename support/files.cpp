#include "support/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/fingerprint.hpp"

namespace rvdla {
namespace {

namespace fs = std::filesystem;

// Nothing larger fits the target's address space.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 32;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// A pipe or a terminal is written in place, since renaming would replace it.
bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Follows links, so that the file they point to is replaced rather than the link.
fs::path destination(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

bool write_all(const std::string& path, std::string_view contents) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

std::string read_file(const std::string& path, std::string_view what) {
  const auto fail = [&](std::string_view cause) {
    return InputError("{}: cannot read the {}: {}", path, what, cause);
  };
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rb"));
  if (!file) throw fail(std::strerror(errno));

  std::string contents;
  std::error_code unknown_size;
  const auto size = fs::file_size(path, unknown_size);
  if (!unknown_size && size > kMaxFileBytes) throw fail("it is larger than 4 GiB");
  if (!unknown_size) contents.reserve(size);

  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    contents.append(block.data(), count);
    if (contents.size() > kMaxFileBytes) throw fail("it is larger than 4 GiB");
  }
  if (std::ferror(file.get()) != 0) throw fail(std::strerror(errno));
  if (starts_with(contents, "version https://git-lfs.")) {
    throw fail("it is a Git LFS pointer; `git lfs pull` fetches the file itself");
  }
  ReadLog::note(path, what, contents);
  return contents;
}

std::string installed_path(const std::string& relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

void check_writable(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw InputError("{}: cannot write: it is a folder", path);
  const fs::path tested = is_stream(path) ? fs::path(path) : destination(path).parent_path() / ".";
  if (access(tested.c_str(), W_OK) != 0) {
    throw InputError("{}: cannot write: {}", path, std::strerror(errno));
  }
}

void write_file(const std::string& path, std::string_view contents) {
  if (is_stream(path)) {
    if (write_all(path, contents)) return;
    throw InputError("{}: cannot write: {}", path, std::strerror(errno));
  }
  const std::string target = destination(path);
  const std::string partial = fmt::format("{}.{}.partial", target, getpid());
  if (write_all(partial, contents) && std::rename(partial.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  std::remove(partial.c_str());
  throw InputError("{}: cannot write: {}", path, std::strerror(cause));
}

}  // namespace rvdla
