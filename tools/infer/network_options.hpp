#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/target/target.hpp"

namespace rvdla::tools {

// Which network the user named, and how it is to be compiled.
struct NetworkOptions {
  std::string path;
  std::string contents;  // Empty: those of the file.
  std::string weights;   // Empty: the descriptor's folder.
  bool random_weights = false;
  std::string classes;  // Empty: classes.txt beside the weights, if there is one.
  std::optional<compiler::Unit> backend;
  std::optional<std::uint32_t> element_type;
  std::string calibrate;
  std::vector<std::string> skipped_passes;
  std::string dump_folder;
  std::vector<std::string> layer_settings;  // Each LAYER.FIELD=VALUE, of a descriptor.
};

}  // namespace rvdla::tools
