#include "tools/formats/gzip.hpp"

#include <zlib.h>

#include <array>
#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"

namespace rvdla::tools {

std::string gunzip_if_needed(std::string bytes, const std::string& path) {
  constexpr std::size_t kMaxBytes = std::size_t{1} << 31;
  constexpr int kGzipWrapper = 16;
  if (!starts_with(bytes, "\x1f\x8b\x08")) return bytes;

  z_stream stream{};
  if (inflateInit2(&stream, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();

  std::string result;
  std::array<char, 1 << 16> block{};
  for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in != 0;) {
    // One file can hold several streams.
    if (status == Z_STREAM_END) inflateReset(&stream);
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError("{}: cannot decompress it: {}", path,
                       stream.msg != nullptr ? stream.msg : "it is truncated");
    }
    result.append(block.data(), block.size() - stream.avail_out);
    if (result.size() > kMaxBytes) throw InputError("{}: it expands to more than 2 GiB", path);
  }
  return result;
}

}  // namespace rvdla::tools
