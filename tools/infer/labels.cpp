#include "tools/infer/labels.hpp"

#include <charconv>
#include <filesystem>
#include <map>

#include "support/files.hpp"
#include "support/text.hpp"
#include "tools/formats/gzip.hpp"
#include "tools/formats/labels.hpp"
#include "tools/host/scenes.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

Classes classes_of(const compiler::Loadable& loadable) {
  return {compiler::shape_of(loadable.header.output.tensor).elements() / loadable.header.rows,
          loadable.class_names};
}

// By its name, or else by the number that its name is.
std::optional<std::uint32_t> class_of(const std::string& folder, const Classes& classes) {
  const std::string name = fs::path(folder).filename();
  if (const std::optional<std::uint32_t> named = classes.named(name)) return named;
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (error != std::errc() || *end != '\0') return std::nullopt;
  if (number < classes.count) return number;
  throw InputError("{}: the network's classes are numbered from 0 to {}", folder,
                   classes.count - 1);
}

}  // namespace

PictureSet list_picture_set(const std::vector<std::string>& paths) {
  PictureSet set;
  const auto add = [&set](const std::string& path) {
    const std::vector<std::string> pictures = list_pictures({path});
    set.pictures.insert(set.pictures.end(), pictures.begin(), pictures.end());
    return pictures.size();
  };
  std::string unsorted;
  for (const std::string& path : paths) {
    const std::vector<std::string> folders = class_folders(path);
    for (const std::string& folder : folders) {
      const std::size_t count = add(folder);
      set.folders.resize(set.folders.size() + count, folder);
    }
    if (!folders.empty()) continue;
    add(path);
    unsorted = path;
  }
  if (set.folders.empty() || unsorted.empty()) return set;
  throw InputError("{}: the other pictures are in a folder for each class, and this has no class",
                   unsorted);
}

std::vector<std::uint32_t> read_labels(const std::string& path, std::uint64_t inputs,
                                       const compiler::Loadable& loadable,
                                       const std::string& network) {
  if (!loadable.is_classifier())
    throw InputError("{}: it is no classifier, so it takes no --labels", network);
  std::vector<std::uint32_t> labels =
      parse_labels(gunzip_if_needed(read_file(path, "labels"), path), classes_of(loadable), path);
  const std::uint64_t needed = inputs * loadable.header.rows;
  if (labels.size() == needed) return labels;
  throw InputError("{}: it has {} label{}, but the run has {} input{}", path, labels.size(),
                   labels.size() == 1 ? "" : "s", needed, needed == 1 ? "" : "s");
}

std::vector<std::uint32_t> labels_of_folders(const std::vector<std::string>& folders,
                                             const compiler::Loadable& loadable, const Warn& warn) {
  const std::string top = fs::path(folders.at(0)).parent_path();
  if (!loadable.is_classifier() || loadable.header.rows != 1) {
    warn(top + ": the network gives no one class for a picture, so there is no accuracy");
    return {};
  }
  const Classes classes = classes_of(loadable);
  std::map<std::string, std::optional<std::uint32_t>> stated;  // In the order of their names.
  for (const std::string& folder : folders) {
    if (stated.count(folder) == 0) stated[folder] = class_of(folder, classes);
  }
  const auto has_none = [](const auto& entry) { return !entry.second; };
  if (classes.names.empty() && stated.size() == classes.count &&
      std::all_of(stated.begin(), stated.end(), has_none)) {
    warn(top +
         ": the network has no class names, so the folders are taken as its classes in the "
         "order of their names; --classes gives another order");
    std::uint32_t next = 0;
    for (auto& entry : stated) entry.second = next++;
  }

  std::vector<std::uint32_t> labels;
  labels.reserve(folders.size());
  for (const std::string& folder : folders) {
    const std::optional<std::uint32_t>& label = stated[folder];
    if (!label) {
      throw InputError("{}: a folder must have the name or the number of one of the {} classes{}",
                       folder, classes.count,
                       suggest(fs::path(folder).filename().string(), classes.names));
    }
    labels.push_back(*label);
  }
  return labels;
}

}  // namespace rvdla::tools
