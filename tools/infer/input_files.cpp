#include "tools/infer/input_files.hpp"

#include <fmt/format.h>

#include <set>

#include "compiler/importers/builder.hpp"
#include "support/files.hpp"
#include "tools/formats/array.hpp"
#include "tools/formats/gzip.hpp"

namespace rvdla::tools {

InputFiles::InputFiles(std::string option, const std::vector<std::string>& paths)
    : option_(std::move(option)) {
  for (const std::string& path : paths) {
    std::string bytes = gunzip_if_needed(read_file(path, "input"), path);
    if (!is_npz(bytes)) {
      files_.push_back({path, std::make_shared<const std::string>(std::move(bytes))});
      continue;
    }
    if (paths.size() > 1)
      throw InputError("{}: an .npz holds all the inputs, so it must be the only {}", path,
                       option_);
    archive_ = path;
    for (NamedArray& array : parse_npz(bytes, path)) {
      keys_.push_back(array.name);
      files_.push_back({fmt::format("{}: {}", path, quoted_names({array.name})),
                        std::make_shared<const std::string>(std::move(array.npy))});
      if (!is_npy(*files_.back().bytes))
        throw InputError("{}: it is not an array", files_.back().place);
    }
  }
}

const InputFile* InputFiles::find(std::size_t index, const std::string& name) const {
  if (archive_.empty()) return index < files_.size() ? &files_[index] : nullptr;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    if (names_port(keys_[i], name)) return &files_[i];
  }
  // numpy.savez gives these names to arrays that have none.
  const auto unnamed = std::find(keys_.begin(), keys_.end(), fmt::format("arr_{}", index));
  if (unnamed != keys_.end()) return &files_[unnamed - keys_.begin()];
  return index == 0 && files_.size() == 1 ? files_.data() : nullptr;
}

std::vector<InputFile> InputFiles::match(const std::vector<std::string>& names) const {
  std::vector<InputFile> matched;
  std::set<const InputFile*> used;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const InputFile* file = find(i, names[i]);
    if (file != nullptr && used.insert(file).second) matched.push_back(*file);
  }
  if (matched.size() == names.size() && matched.size() == files_.size()) return matched;
  const std::string wanted = names.size() == 1
                                 ? fmt::format("one input, {}", quoted_names(names))
                                 : fmt::format("{} inputs, {}", names.size(), quoted_names(names));
  if (!archive_.empty())
    throw InputError("{}: it holds {}, but the network has {}", archive_, quoted_names(keys_),
                     wanted);
  throw InputError(
      "the network has {}: give one {} for each in that order, or one .npz, and not {}", wanted,
      option_, files_.size());
}

std::vector<std::string> all_paths(const std::string& first,
                                   const std::vector<std::string>& others) {
  if (first.empty()) return others;
  std::vector<std::string> paths{first};
  paths.insert(paths.end(), others.begin(), others.end());
  return paths;
}

bool names_port(const std::string& typed, const std::string& name) {
  return typed == name || fmt::format("serving_default_{}:0", typed) == name;
}

std::string quoted_names(const std::vector<std::string>& names) {
  std::vector<std::string> safe;
  safe.reserve(names.size());
  for (const std::string& name : names) safe.push_back(compiler::printable(name));
  return fmt::format("\"{}\"", fmt::join(safe, "\", \""));
}

}  // namespace rvdla::tools
