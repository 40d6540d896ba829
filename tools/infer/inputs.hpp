#pragma once

#include <string>
#include <vector>

#include "compiler/loadable/file.hpp"
#include "compiler/passes/compilation.hpp"
#include "models/camera/picture.hpp"
#include "tools/infer/input_files.hpp"
#include "tools/settings/settings.hpp"

namespace rvdla::tools {

// What a network takes: its first input, and in `others` any more.
struct InputSpec {
  InputSpec(const compiler::Graph& graph, const PixelSettings& pixels);
  InputSpec(const compiler::Loadable& loadable, const PixelSettings& pixels);
  // Of one input alone.
  InputSpec(const compiler::Port& port, const compiler::Tensor& tensor,
            const PixelSettings& pixels);
  InputSpec(const rvdla_loadable_port& port, const PixelSettings& pixels);

  // This one, and then the others.
  std::vector<const InputSpec*> all() const;

  // As a picture.
  std::uint32_t height() const { return shape[channels_first ? 2 : 1]; }
  std::uint32_t width() const { return shape[channels_first ? 3 : 2]; }
  std::uint32_t colours() const { return shape[channels_first ? 1 : 3]; }

  std::vector<std::uint64_t> dims;  // In the model.
  compiler::Shape shape;
  bool channels_first;
  std::uint32_t host_type;
  std::optional<compiler::Format> format;  // Unless calibration is to choose it.
  // A level of a picture stands for level * gain + offset.
  double gain = 0;
  double offset = 0;
  std::string name;
  std::vector<InputSpec> others;

 private:
  void set_levels(const PixelSettings& pixels);
};

// docs/networks.md lists the formats.
compiler::Samples read_inputs(const InputFiles& files, const InputSpec& spec);
compiler::Samples read_inputs(const std::string& path, const InputSpec& spec);
// One input from each.
compiler::Samples read_pictures(const std::vector<std::string>& paths, const InputSpec& spec);

// Uniform over the levels of a picture, and the same on every run.
compiler::Samples random_inputs(std::size_t count, const InputSpec& spec);

// Nearly what the firmware will make of the camera's scenes.
compiler::Samples inputs_from(const camera::Scenes& scenes, const InputSpec& spec);
void check_takes_pictures(const InputSpec& spec, const std::string& path);

// All the tensors, one after the other.
std::string quantise_inputs(const compiler::Samples& inputs, const compiler::Format& format,
                            const std::string& origin, const Warn& warn,
                            compiler::Ties ties = compiler::Ties::AwayFromZero);

}  // namespace rvdla::tools
