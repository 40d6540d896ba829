#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/error.hpp"

namespace rvdla::tools {

// The host's files as firmware sees them: only the regular files below one folder, whatever `..`
// and links say. Failures return nothing or false, and set errno.
class GuestFiles {
 public:
  using Handle = std::uint32_t;

  GuestFiles(const std::string& folder, Warn warn);
  ~GuestFiles();
  GuestFiles(const GuestFiles&) = delete;
  GuestFiles& operator=(const GuestFiles&) = delete;

  // `flags` are those of open(2).
  std::optional<Handle> open(const std::string& name, int flags);
  std::optional<Handle> open_stream(int descriptor);
  // A file that can only be read.
  std::optional<Handle> open_bytes(std::string_view contents);
  bool close(Handle handle);
  bool remove(const std::string& name);
  bool rename(const std::string& from, const std::string& to);

  // The host's descriptor. Handles 0 to 2 are the standard streams.
  std::optional<int> descriptor(Handle handle) const;

 private:
  std::optional<std::filesystem::path> resolve(const std::string& name,
                                               bool follow_last_link) const;
  std::optional<Handle> add(int descriptor);

  std::filesystem::path root_;
  Warn warn_;
  std::map<Handle, int> descriptors_;
};

}  // namespace rvdla::tools
