#pragma once

// The true class of each of a run's inputs, from --labels or from the folders of its pictures.

#include "compiler/loadable/file.hpp"
#include "support/error.hpp"

namespace rvdla::tools {

struct PictureSet {
  std::vector<std::string> pictures;
  // The class folder of each picture. Empty unless all are in one.
  std::vector<std::string> folders;
};

// Each path is a picture, a folder of them, or a folder with one such folder for each class.
PictureSet list_picture_set(const std::vector<std::string>& paths);

// Both give a label for each of the network's predictions. `network` is its path.
std::vector<std::uint32_t> read_labels(const std::string& path, std::uint64_t inputs,
                                       const compiler::Loadable& loadable,
                                       const std::string& network);
std::vector<std::uint32_t> labels_of_folders(const std::vector<std::string>& folders,
                                             const compiler::Loadable& loadable, const Warn& warn);

}  // namespace rvdla::tools
