#pragma once

// The true classes of a network's inputs. docs/networks.md lists the formats.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rvdla::tools {

// What a classifier chooses among.
struct Classes {
  std::uint64_t count = 0;
  std::vector<std::string> names;  // Empty if it has none.

  // Case and punctuation do not count, so a folder ankle_boot is the class "Ankle boot".
  std::optional<std::uint32_t> named(std::string_view name) const;
};

// From .npy, IDX or text.
std::vector<std::uint32_t> parse_labels(const std::string& bytes, const Classes& classes,
                                        const std::string& path);

// The folders in `path`, in the order of their names. None unless it has no picture of its own.
std::vector<std::string> class_folders(const std::string& path);

}  // namespace rvdla::tools
