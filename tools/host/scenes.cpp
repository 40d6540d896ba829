#include "tools/host/scenes.hpp"

#include <strings.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/formats/picture_file.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

bool is_named_as_picture(const fs::path& path) {
  const auto endings = {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm"};
  return path.filename().c_str()[0] != '.' &&
         std::any_of(endings.begin(), endings.end(), [&path](const char* ending) {
           return strcasecmp(path.extension().c_str(), ending) == 0;
         });
}

}  // namespace

std::vector<std::string> list_pictures(const std::vector<std::string>& paths) {
  std::vector<std::string> pictures;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      pictures.push_back(path);
      continue;
    }
    std::vector<std::string> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (is_named_as_picture(entry)) found.push_back(entry.path());
    }
    if (found.empty()) {
      throw InputError(
          "{}: {}", path,
          error ? error.message() : "there is no PNG, JPEG, BMP, PGM or PPM file in it");
    }
    // So that frame10 follows frame9.
    std::sort(found.begin(), found.end(), [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    pictures.insert(pictures.end(), found.begin(), found.end());
  }
  return pictures;
}

camera::Scenes read_scenes(const std::vector<std::string>& pictures, double per_second) {
  const auto read = [pictures](std::size_t index) {
    return decode_picture(read_file(pictures[index], "picture", kMaxPictureBytes), pictures[index]);
  };
  if (pictures.empty()) return {};
  camera::Scenes scenes{pictures.size(), read, per_second};
  for (std::size_t i = 0; i < scenes.count; ++i) scenes.at(i);
  return scenes;
}

}  // namespace rvdla::tools
