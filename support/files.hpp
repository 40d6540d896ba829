#pragma once

#include <string>
#include <string_view>

#include "support/limits.hpp"

namespace rvdla {

// The whole of a file. `what` names its role in messages: "descriptor", "picture".
std::string read_file(const std::string& path, std::string_view what,
                      std::size_t limit = kMaxFileBytes);

// The first bytes of a regular file, and none of any other.
std::string start_of_file(const std::string& path);

// Something that comes with rvdla. Its folder is the one above the running program's, unless that
// is a user's own, which says where it is.
std::string installed_path(const std::string& relative);
void set_installed_folder(std::string folder);

}  // namespace rvdla
