#pragma once

// What --input-shape and --feed say of a model's inputs and outputs.

#include "compiler/graph/graph.hpp"
#include "compiler/importers/import_options.hpp"
#include "tools/infer/network_options.hpp"

namespace rvdla::tools {

class PortOptions {
 public:
  // Without inputs of a run, those for calibration fix open sizes. They may be null.
  PortOptions(const NetworkOptions& options, const InputFiles* calibration);

  // For the importer. This object must outlive them.
  compiler::ImportOptions import_options();
  // Once the model is imported. It is an error if an option named no port.
  void apply(compiler::Graph& graph) const;

 private:
  struct GivenShape {
    std::string text;
    std::string name;  // Empty: the input of this position.
    std::vector<std::int64_t> dims;
    bool used = false;
  };
  struct Feed {
    std::string output;
    std::string input;
  };

  std::vector<std::int64_t> choose_shape(const compiler::StatedInput& input);

  const NetworkOptions& options_;
  const InputFiles* examples_;
  std::vector<GivenShape> shapes_;
  std::vector<Feed> feeds_;
  std::size_t unfed_inputs_ = 0;  // Of those that the importer has asked about.
};

}  // namespace rvdla::tools
