#pragma once

#include <string>
#include <string_view>

namespace rvdla {

// The whole of a file. `what` names its role in messages: "descriptor", "picture".
std::string read_file(const std::string& path, std::string_view what);

// Something that comes with the running program, which is in bin/ beside it.
std::string installed_path(const std::string& relative);

// Fails now if write_file would, so that a long run does not end with nowhere to put its results.
void check_writable(const std::string& path);

// Replaces the file in one step: whatever happens, it holds either its old contents or the new.
void write_file(const std::string& path, std::string_view contents);

}  // namespace rvdla
