#pragma once

// From the network that the user named to a loadable whose memories are chosen.

#include <map>
#include <optional>
#include <string>

#include "tools/infer/inputs.hpp"
#include "tools/infer/memory_plan.hpp"
#include "tools/infer/model_compile.hpp"

namespace rvdla::tools {

// What loading a network needs to know of its use.
struct NetworkUse {
  // Called once. Returns the inputs, if there are any, which calibration may need.
  std::function<compiler::Samples(const InputSpec&)> open_inputs;
  // What the firmware needs of RAM.
  std::function<Bytes(const InputSpec&)> reserved_ram;
  // Optional. It is told of the loadable before reserved_ram is asked.
  std::function<void(const compiler::Loadable&)> on_loadable{};
  // Optional. It may take the compilation of a model, which is finished but for its output.
  std::function<void(compiler::Compilation&)> on_compiled{};
};

struct PlacedNetwork {
  compiler::Loadable loadable;
  Placement placement;
  std::optional<compiler::Graph> reference;           // In floating point, if it was calibrated.
  std::map<std::string, compiler::TensorId> outputs;  // Of its layers, in that graph.
};

// Compiles a model or opens a loadable, and chooses its memories. Adds its accelerators to
// `settings`.
PlacedNetwork load_network(const NetworkOptions& options, const NetworkUse& use, Settings& settings,
                           const Warn& warn);

}  // namespace rvdla::tools
