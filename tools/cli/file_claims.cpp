#include "tools/cli/file_claims.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

#include <filesystem>
#include <utility>

#include "support/error.hpp"
#include "support/output.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

// The file's inode or, if there is no such file yet, the place where it would be made.
std::string identity(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return destination_of(path);
  return fmt::format("{}:{}", file.st_dev, file.st_ino);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

[[noreturn]] void refuse(const std::string& path, const std::string& writer,
                         const std::string& other_use) {
  throw InputError("{}: {} cannot write there: this command already uses that file, {}", path,
                   writer, other_use);
}

}  // namespace

FileClaims::FileClaims() {
  earlier_check_ =
      std::exchange(check_access, [this](Access access, const std::string& path,
                                         std::string_view role) { check(access, path, role); });
}

FileClaims::~FileClaims() { check_access = std::move(earlier_check_); }

void FileClaims::reserve(const std::string& option, const std::string& path) {
  if (path.empty()) return;
  check_writable(path);
  add_output(option, path);
}

void FileClaims::reserve_in(const std::string& option, const std::string& folder,
                            const std::string& pattern) {
  if (folder.empty()) return;
  const auto matches = [&pattern](const fs::path& file) {
    return fnmatch(pattern.c_str(), file.filename().c_str(), FNM_EXTMATCH) == 0;
  };
  const fs::path place = destination_of(folder);
  for (const auto& [key, output] : outputs_) {
    const fs::path file = destination_of(output.path);
    const bool is_one_of_them = file.parent_path() / "" == place / "" && matches(file);
    if (is_one_of_them || is_within(place, file)) refuse(output.path, option, "for " + output.use);
  }
  // An input exists, so it can only be among the files that are there now.
  std::error_code no_folder_yet;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder_yet)) {
    if (matches(entry)) add_output(option, entry.path());
  }
}

const FileClaims::Claim* FileClaims::find(const Claims& claims, const std::string& path) {
  if (claims.empty()) return nullptr;
  const auto found = claims.find(identity(path));
  // The inode of a file that has since been removed may now be another's.
  if (found == claims.end() || identity(found->second.path) != found->first) return nullptr;
  return &found->second;
}

void FileClaims::add_output(const std::string& option, const std::string& path) {
  // Writing to a pipe or a terminal replaces nothing.
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;
  if (const Claim* other = find(outputs_, path)) refuse(path, option, "for " + other->use);
  outputs_[identity(path)] = {path, option};
}

void FileClaims::check(Access access, const std::string& path, std::string_view role) {
  if (access == Access::Write || access == Access::FirmwareWrite) {
    const char* writer = access == Access::Write ? "rvdla" : "the firmware";
    if (const Claim* input = find(inputs_, path))
      refuse(path, writer, fmt::format("as the {} {}", input->use, input->path));
  }
  if (access == Access::Write) return;

  if (const Claim* output = find(outputs_, path))
    refuse(output->path, output->use, fmt::format("as the {} {}", role, path));
  // Firmware may change the files that it has read itself.
  std::error_code ignored;
  if (access == Access::Read && fs::is_regular_file(path, ignored))
    inputs_[identity(path)] = {path, std::string(role)};
}

}  // namespace rvdla::tools
