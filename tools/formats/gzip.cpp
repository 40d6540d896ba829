#include "tools/formats/gzip.hpp"

#include <zlib.h>

#include <array>
#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

namespace rvdla::tools {
namespace {

template <typename Take>
void expand(std::string& bytes, const std::string& path, Take take) {
  constexpr int kGzipWrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end_stream(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();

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
    take(std::string_view(block.data(), block.size() - stream.avail_out));
  }
}

}  // namespace

std::string gunzip_if_needed(std::string bytes, const std::string& path) {
  if (!starts_with(bytes, "\x1f\x8b\x08")) return bytes;
  // The size that the file states may be false, so it is counted before any of it is kept.
  std::size_t size = 0;
  expand(bytes, path, [&](std::string_view part) {
    if ((size += part.size()) <= kMaxExpandedBytes) return;
    throw InputError("{}: it is too large when expanded; the limit is {} MiB", path,
                     kMaxExpandedBytes / kMebibyte);
  });
  std::string result;
  result.reserve(size);
  expand(bytes, path, [&result](std::string_view part) { result += part; });
  return result;
}

}  // namespace rvdla::tools
