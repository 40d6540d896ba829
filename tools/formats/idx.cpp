#include "support/bytes.hpp"
#include "tools/formats/array.hpp"

namespace rvdla::tools {

// Two zero bytes, a type, a rank, and then each dimension. Everything is big-endian.
std::optional<Array> parse_idx(std::string_view bytes) {
  if (bytes.size() < 4 || bytes[0] != 0 || bytes[1] != 0) return std::nullopt;
  const std::size_t rank = static_cast<unsigned char>(bytes[3]);
  if (rank < 1 || rank > 4 || bytes.size() < 4 + 4 * rank) return std::nullopt;

  Array array;
  switch (bytes[2]) {
    case 0x08: array.type = {'u', 1, true}; break;
    case 0x09: array.type = {'i', 1, true}; break;
    case 0x0b: array.type = {'i', 2, true}; break;
    case 0x0c: array.type = {'i', 4, true}; break;
    case 0x0d: array.type = {'f', 4, true}; break;
    case 0x0e: array.type = {'f', 8, true}; break;
    default: return std::nullopt;
  }
  for (std::size_t i = 1; i <= rank; ++i) {
    array.shape.push_back(__builtin_bswap32(record_at<std::uint32_t>(bytes, 4 * i)));
  }
  array.data = bytes.substr(4 + 4 * rank);
  return array;
}

}  // namespace rvdla::tools
