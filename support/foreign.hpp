#pragma once

#include <string>
#include <string_view>

namespace rvdla {

// Throws if the bytes are in a well-known binary format that rvdla does not read, and names it.
void refuse_foreign_format(std::string_view bytes, const std::string& path);

}  // namespace rvdla
