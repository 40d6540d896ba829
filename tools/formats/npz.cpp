#include <zip.h>

#include <memory>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "tools/formats/array.hpp"

namespace rvdla::tools {

constexpr std::string_view kEnding = ".npy";
using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

bool is_npz(std::string_view bytes) { return starts_with(bytes, "PK\3\4"); }

std::vector<NamedArray> parse_npz(std::string_view bytes, const std::string& path) {
  const auto damaged = [&path] { return InputError("{}: the .npz archive is damaged", path); };
  const Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                      zip_source_free);
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open_from_source(source.get(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) throw damaged();
  zip_source_keep(source.get());
  std::vector<NamedArray> arrays;
  std::size_t room = kMaxExpandedBytes;
  for (zip_stat_t entry; zip_stat_index(archive.get(), arrays.size(), 0, &entry) == 0;) {
    const std::string name = entry.name;
    const std::size_t stem = name.rfind(kEnding);
    if (stem == std::string::npos || stem + kEnding.size() != name.size())
      throw InputError("{}: this is a zip archive, but not NumPy's .npz", path);
    if (entry.size > room)
      throw InputError("{}: it expands to more than {} MiB", path, kMaxExpandedBytes / kMebibyte);
    room -= entry.size;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive.get(), entry.index, 0), zip_fclose);
    std::string npy(entry.size, '\0');
    // libzip checks the CRC when it meets the end.
    const bool is_whole =
        file && zip_fread(file.get(), npy.data(), npy.size()) == zip_int64_t(npy.size());
    if (char beyond = 0; !is_whole || zip_fread(file.get(), &beyond, 1) != 0) throw damaged();
    arrays.push_back({name.substr(0, stem), std::move(npy)});
  }
  return arrays;
}

std::string format_npz(const std::vector<NamedArray>& arrays) {
  const Source result(zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_t* archive = zip_open_from_source(result.get(), ZIP_TRUNCATE, nullptr);
  zip_source_keep(result.get());
  for (const auto& [name, npy] : arrays) {
    const zip_int64_t index =
        zip_file_add(archive, (name + std::string(kEnding)).c_str(),
                     zip_source_buffer(archive, npy.data(), npy.size(), 0), 0);
    if (index < 0) throw std::runtime_error(zip_strerror(archive));
    // The first of January 1980, so that the same outputs make the same file.
    zip_file_set_dostime(archive, index, 0, 1 << 5 | 1, 0);
  }
  if (zip_close(archive) != 0) throw std::runtime_error(zip_strerror(archive));
  zip_stat_t whole;
  zip_source_stat(result.get(), &whole);
  std::string bytes(whole.size, '\0');
  zip_source_open(result.get());
  zip_source_read(result.get(), bytes.data(), bytes.size());
  return bytes;
}

}  // namespace rvdla::tools
