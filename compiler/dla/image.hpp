#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "spec/loadable.h"
#include "spec/registers.h"
#include "spec/units.hpp"
#include "support/error.hpp"

namespace rvdla::compiler {

// The bytes of a loadable, as they are gathered.
class Image {
 public:
  // Returns their offset. The default alignment keeps moves from wasting a beat.
  std::uint32_t append(std::string_view data, Bytes alignment = RVDLA_LOADABLE_ALIGNMENT) {
    const Bytes offset = round_up(bytes_.size(), alignment);
    check_size(offset + data.size());
    bytes_.resize(offset);
    bytes_.append(data);
    return offset;
  }

  // For data that several layers may have in common, such as the weights of an unrolled loop.
  std::uint32_t append_shared(std::string_view data) {
    const auto [entry, is_new] = shared_.try_emplace(std::hash<std::string_view>()(data));
    if (is_new || std::string_view(bytes_).substr(entry->second, data.size()) != data)
      entry->second = append(data);
    return entry->second;
  }

  std::uint32_t append_name(const std::string& name) {
    return append({name.c_str(), name.size() + 1}, 1);
  }

  static void check_size(Bytes bytes) {
    if (bytes > RVDLA_EXTERNAL_MAX_BYTES) {
      throw InputError("the compiled network needs more than the {} MiB of the largest memory",
                       RVDLA_EXTERNAL_MAX_BYTES >> 20);
    }
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
  std::map<std::size_t, std::uint32_t> shared_;  // Offsets, by the hash of the data.
};

}  // namespace rvdla::compiler
