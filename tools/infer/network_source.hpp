#pragma once

#include <map>
#include <optional>
#include <string>

#include "compiler/passes/backend.hpp"
#include "tools/infer/inputs.hpp"
#include "tools/infer/memory_plan.hpp"

namespace rvdla::tools {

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

// What loading a network needs to know of its use.
struct NetworkUse {
  // Called once. Returns the inputs, if there are any, which calibration may need.
  std::function<compiler::Samples(const InputSpec&)> open_inputs;
  // What the firmware needs of RAM.
  std::function<Bytes(const InputSpec&)> reserved_ram;
};

struct PlacedNetwork {
  compiler::Loadable loadable;
  Placement placement;
  std::optional<compiler::Graph> reference;           // In floating point, if it was calibrated.
  std::map<std::string, compiler::TensorId> outputs;  // Of its layers, in that graph.
};

// A descriptor has a lower limit on its size than a file with weights.
std::string read_network_file(const std::string& path);

// Compiles a model or opens a loadable, and chooses its memories. Adds its accelerators to
// `settings`.
PlacedNetwork load_network(const NetworkOptions& options, const NetworkUse& use, Settings& settings,
                           const Warn& warn);

// The target for a network whose data are in these memories.
compiler::Target target_for(const Settings& settings, Hertz accelerator_hz,
                            const Placement& placement);

// Compiles a model for the core alone, with another backend. Returns its output.
std::string compile_with(compiler::Backend& backend, const NetworkOptions& options,
                         const Settings& settings, const Warn& warn);

}  // namespace rvdla::tools
