#pragma once

#include <optional>
#include <string>

#include "compiler/loadable_file.hpp"
#include "compiler/target.hpp"
#include "support/error.hpp"
#include "tools/infer/memory_plan.hpp"

namespace rvdla::tools {

struct NetworkOptions {
  std::string path;
  std::string weights;  // Empty: the descriptor's folder.
  bool random_weights = false;
  std::string classes;  // Empty: classes.txt beside the weights, if there is one.
  std::optional<compiler::Unit> backend;
};

struct PlacedNetwork {
  compiler::Loadable loadable;
  Placement placement;
};

// Compiles a descriptor or opens a loadable, and chooses its memories. `reserved_ram` is what the
// firmware needs of RAM for a network with this input. Completes the accelerator of `settings`.
PlacedNetwork load_network(const NetworkOptions& options,
                           const std::function<Bytes(const rvdla_loadable_tensor&)>& reserved_ram,
                           Settings& settings, const Warn& warn);

}  // namespace rvdla::tools
