#pragma once

#include <string>

namespace rvdla::tools {

// Decompresses a gzip file, and returns any other as it is.
std::string gunzip_if_needed(std::string bytes, const std::string& path);

}  // namespace rvdla::tools
