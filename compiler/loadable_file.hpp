#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/loadable.h"
#include "spec/units.hpp"

namespace rvdla::compiler {

struct LoadableLayer {
  std::string name;
  bool on_accelerator;
  std::uint64_t macs;
  rvdla_loadable_tensor output;
};

// A loadable whose structure has been checked.
struct Loadable {
  std::string bytes;
  rvdla_loadable header{};
  std::vector<LoadableLayer> layers;
  std::vector<std::string> class_names;

  const LoadableLayer* find_layer(std::string_view name) const;
};

std::uint64_t elements_of(const rvdla_loadable_tensor& tensor);

bool is_loadable(std::string_view bytes);
Loadable open_loadable(std::string bytes, const std::string& path);

// Completes the header, and writes it over the start of `bytes`.
void seal_loadable(rvdla_loadable header, std::string& bytes);

}  // namespace rvdla::compiler
