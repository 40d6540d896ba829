#include "support/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>

#include "support/access.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/fingerprint.hpp"

namespace rvdla {
namespace {

namespace fs = std::filesystem;

fs::path& installed_folder() {
  static fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return folder;
}

}  // namespace

std::string read_file(const std::string& path, std::string_view what, std::size_t limit) {
  const auto fail = [&](std::string_view cause) {
    return InputError("{}: cannot read the {}: {}", path, what, cause);
  };
  check_access(Access::Read, path, what);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) throw fail(std::strerror(errno));

  std::error_code is_stream;
  std::size_t size = fs::file_size(path, is_stream);
  if (is_stream) {
    size = 0;
    limit = std::min(limit, kMaxPipeBytes);
  }
  const auto check = [&](std::size_t bytes) {
    if (bytes > limit)
      throw fail(fmt::format("it is too large; the limit is {} MiB", limit / kMebibyte));
  };
  check(size);
  std::string contents;
  try {
    contents.reserve(size);
    std::array<char, 1 << 16> block{};
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
      check(contents.size() + count);
      contents.append(block.data(), count);
    }
  } catch (const std::bad_alloc&) {
    throw fail("it is too large for the memory that this process may use");
  }
  if (std::ferror(file.get()) != 0) throw fail(std::strerror(errno));
  if (starts_with(contents, "version https://git-lfs."))
    throw fail("it is a Git LFS pointer; `git lfs pull` fetches the file itself");
  ReadLog::note(path, what, contents);
  return contents;
}

std::string start_of_file(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  std::string start(64, '\0');
  start.resize(std::ifstream(path).read(start.data(), start.size()).gcount());
  return start;
}

std::string installed_path(const std::string& relative) { return installed_folder() / relative; }

void set_installed_folder(std::string folder) { installed_folder() = std::move(folder); }

}  // namespace rvdla
