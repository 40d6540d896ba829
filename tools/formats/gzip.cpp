#include "tools/formats/gzip.hpp"

#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_stream.hpp>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

namespace rvdla::tools {

namespace io = boost::iostreams;

std::string gunzip_if_needed(std::string bytes, const std::string& path) {
  if (!starts_with(bytes, "\x1f\x8b\x08")) return bytes;
  const io::array_source file(bytes.data(), bytes.size());
  // The size that the file states may be false, so it is counted before any of it is kept.
  io::filtering_istream counted(io::gzip_decompressor() | file);
  const std::streamsize size = counted.ignore(kMaxExpandedBytes + 1).gcount();
  if (counted.bad()) throw InputError("{}: cannot decompress it: it is truncated or damaged", path);
  if (!counted.eof()) {
    throw InputError("{}: it is too large when expanded; the limit is {} MiB", path,
                     kMaxExpandedBytes / kMebibyte);
  }
  std::string expanded(size, '\0');
  io::filtering_istream(io::gzip_decompressor() | file).read(expanded.data(), size);
  return expanded;
}

}  // namespace rvdla::tools
