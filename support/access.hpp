#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace rvdla {

enum class Access : std::uint8_t { Read, Write, FirmwareRead, FirmwareWrite };

// Called before any file is used; it throws to forbid that. `role` is as for read_file.
using AccessCheck = std::function<void(Access, const std::string& path, std::string_view role)>;
inline AccessCheck check_access = [](Access, const std::string&, std::string_view) {};

}  // namespace rvdla
