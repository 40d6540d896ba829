#include "tools/infer/inference.hpp"

#include <filesystem>
#include <utility>

#include "spec/registers.h"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "tools/host/inference_firmware.hpp"
#include "tools/host/scenes.hpp"
#include "tools/infer/error_meter.hpp"
#include "tools/infer/labels.hpp"
#include "tools/record/core_share.hpp"
#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

ElfFile read_firmware(const std::string& path) {
  ElfFile elf = read_elf(path);
  const auto end = elf.find("_end");
  if (!elf.find("rvdla_job") || !end || *end < RVDLA_RAM_BASE || *end >= RVDLA_EXTERNAL_BASE) {
    throw InputError("{}: inference firmware needs the symbols rvdla_job, and _end in RAM", path);
  }
  return elf;
}

Bytes ram_bytes_of(const ElfFile& firmware) {
  return firmware.find("_end").value() - RVDLA_RAM_BASE;
}

ElfFile our_firmware(const Settings& settings, const compiler::Loadable& loadable) {
  return read_firmware(inference_firmware_for(settings.platform.core.isa, loadable.header.version));
}

// Only firmware for version 2 links that version's kernels.
std::uint32_t newest_loadable_of(const ElfFile& firmware) {
  return firmware.find("rvdla_krn_cast") ? 2 : 1;
}

std::string firmware_path(const InferenceOptions& options, const Settings& settings) {
  if (!options.firmware.empty()) return options.firmware;
  for (const sim::PluginConfig& plugin : settings.platform.plugins) {
    if (!plugin.firmware.empty()) return plugin.firmware;
  }
  return {};
}

void check_drivers(const compiler::Loadable& loadable, const std::string& path,
                   const ElfFile& firmware, const sim::PlatformConfig& platform) {
  for (const compiler::LoadableLayer& layer : loadable.layers) {
    if (layer.plugin.empty()) continue;
    const auto is_its_own = [&layer](const auto& plugin) { return plugin.name == layer.plugin; };
    if (std::none_of(platform.plugins.begin(), platform.plugins.end(), is_its_own)) {
      throw InputError("{}: {} runs on the plug-in {}, which the platform does not have", path,
                       layer.name, layer.plugin);
    }
    if (firmware.find("rvdla_driver_" + layer.plugin)) continue;
    throw InputError("{}: it has no RVDLA_DRIVER({}), which {} needs; name the plug-in's firmware",
                     firmware.path, layer.plugin, layer.name);
  }
}

void collect(const sim::Platform& platform, const rvdla_job& job,
             const compiler::Loadable& loadable, const ErrorMeter& meter, InferenceResult& result) {
  RunRecord& record = result.record;
  for (LayerRecord& layer : record.layers) {
    if (const compiler::LoadableLayer* compiled = loadable.find_layer(layer.measured.name))
      layer.compiled = *compiled;
    layer.error = meter.error_of(layer.measured.name);
  }
  if (job.stream_cycles == 0) record.inputs = job.input_count;
  record.inputs = std::clamp<std::uint64_t>(record.inputs, 1, job.input_count);
  record.throughput = measure_throughput(record);
  record.class_names = loadable.class_names;
  record.ports = {loadable.inputs, loadable.outputs, loadable.states};
  if (loadable.is_classifier()) {
    record.predictions = values_of<std::uint32_t>(
        platform.read(job.predictions, record.inputs * loadable.header.rows * sizeof(std::uint32_t))
            .value());
  }
  std::vector<OutputArray> arrays = unpack_outputs(
      platform.read(job.outputs, record.inputs * batch_stride(loadable.outputs)).value(), loadable);
  result.output_shape = std::move(arrays[0].shape);
  result.output_type = arrays[0].type;
  result.outputs = std::move(arrays[0].data);
  result.other_outputs.assign(arrays.begin() + 1, arrays.end());
}

}  // namespace

std::vector<OutputArray> InferenceResult::all_outputs() const {
  std::vector<OutputArray> all{
      {record.ports.outputs.at(0).name, output_shape, output_type, outputs}};
  all.insert(all.end(), other_outputs.begin(), other_outputs.end());
  return all;
}

Inference::Inference(const InferenceOptions& options, Settings settings, const Warn& warn)
    : settings_(std::move(settings)), warn_(warn) {
  const bool from_camera = !options.camera.empty();
  run_.max_cycles = options.max_cycles;
  run_.timeline = options.timeline;
  run_.debug = options.debug;
  run_.frames_folder = options.frames_folder;
  NetworkOptions network = options.network;
  const std::string own_firmware = firmware_path(options, settings_);
  if (!own_firmware.empty()) {
    firmware_ = read_firmware(own_firmware);
    network.newest_loadable = newest_loadable_of(firmware_);
  }
  std::vector<std::string> origins = all_paths(options.input, options.other_inputs);
  std::error_code ignored;
  if (from_camera || (origins.size() == 1 && std::filesystem::is_directory(origins[0], ignored))) {
    PictureSet set = list_picture_set(from_camera ? options.camera : origins);
    pictures_ = std::move(set.pictures);
    class_folders_ = std::move(set.folders);
  } else if (!origins.empty()) {
    network.input_files = std::make_shared<const InputFiles>("--input", origins);
  }

  NetworkUse use;
  use.on_compiled = options.on_compiled;
  use.open_inputs = [&](const InputSpec& spec) {
    inputs_ = open_inputs(options, network, spec);
    return inputs_;
  };
  use.on_loadable = [&](const compiler::Loadable& loadable) {
    if (own_firmware.empty()) firmware_ = our_firmware(settings_, loadable);
    check_drivers(loadable, network.path, firmware_, settings_.platform);
    if (loadable.header.version <= network.newest_loadable) return;
    throw InputError("{}: the loadable is version {}, and {} runs only version {}", network.path,
                     loadable.header.version, own_firmware, network.newest_loadable);
  };
  use.reserved_ram = [&](const InputSpec& spec) {
    Bytes bytes = MemoryPlan::block_bytes(ram_bytes_of(firmware_));
    if (from_camera) bytes += frame_bytes(settings_, spec);
    return bytes;
  };
  network_ = load_network(network, use, settings_, warn);
  job_ = plan_job(network_, from_camera, inputs_.count, ram_bytes_of(firmware_), settings_, warn);
  find_labels(options);
  // What a timed stream or a test pattern gives the network is known only to the firmware.
  if (job_.record.stream_cycles != 0 || job_.record.test_pattern != RVDLA_PATTERN_NONE)
    inputs_ = {};
  if (from_camera) return;
  if (origins.empty()) origins.emplace_back("--random-input");
  batch_ = pack_inputs(inputs_, network_.loadable, origins, warn);
  // Only the reference needs the file again.
  if (!network_.reference) inputs_ = {};
}

compiler::Samples Inference::open_inputs(const InferenceOptions& options,
                                         const NetworkOptions& network, const InputSpec& spec) {
  if (network.input_files) return read_inputs(*network.input_files, spec);
  if (pictures_.empty()) return random_inputs(options.random_inputs, spec);
  if (!spec.others.empty()) {
    throw InputError("{}: it has {} inputs, and {} gives one; --feed can make states of others",
                     network.path, spec.all().size(),
                     options.camera.empty() ? "a folder" : "the camera");
  }
  check_takes_pictures(spec, pictures_[0]);
  if (options.camera.empty()) return read_pictures(pictures_, spec);
  run_.scenes = read_scenes(pictures_, settings_.camera.scene_fps);
  return inputs_from(run_.scenes, spec);
}

void Inference::find_labels(const InferenceOptions& options) {
  if (options.labels.empty() && class_folders_.empty()) return;
  if (job_.record.stream_cycles != 0 || job_.record.test_pattern != RVDLA_PATTERN_NONE) {
    const std::string cause =
        "with camera.scene_fps or camera.test_pattern, a result is not that of one picture";
    if (!options.labels.empty()) throw InputError("--labels: {}", cause);
    warn_(cause + ", so there is no accuracy");
  } else if (options.labels.empty()) {
    labels_ = labels_of_folders(class_folders_, network_.loadable, warn_);
  } else if (class_folders_.empty()) {
    labels_ = read_labels(options.labels, inputs_.count, network_.loadable, options.network.path);
  } else {
    throw InputError("{}: the pictures' folders already give their classes", options.labels);
  }
}

InferenceResult Inference::run(const sim::RtlConfig& rtl, bool show_console,
                               const LayerObserver& observer) {
  const rvdla_job& job = job_.record;
  run_.show_console = show_console;
  run_.inputs = job.stream_cycles == 0 ? job.input_count : 0;
  settings_.platform.rtl = rtl;
  Simulation simulation(settings_, firmware_, run_, warn_);
  sim::Platform& platform = simulation.platform();
  if (!platform.write(firmware_.find("rvdla_job").value(), bytes_of(job))) {
    throw InputError("{}: its rvdla_job is outside memory", firmware_.path);
  }
  platform.write(job.stages, bytes_of(job_.stages));
  NetworkStructure structure = structure_of(network_.loadable);
  platform.write(job.loadable, std::exchange(network_.loadable.bytes, {}));
  if (!batch_.empty()) platform.write(job.inputs, std::exchange(batch_, {}));
  ErrorMeter meter(network_, inputs_);
  if (observer || network_.reference) {
    simulation.on_layer_end = [&](const LayerTotals& ended) {
      const compiler::LoadableLayer* layer = network_.loadable.find_layer(ended.name);
      if (layer == nullptr) return;
      const std::uint64_t input = ended.all.runs - 1;
      const std::string_view output =
          platform.read(job_.output_of(*layer, input), compiler::size_of(layer->record.output))
              .value();
      meter.observe(*layer, input, output);
      if (observer) observer(*layer, input, output);
    };
  }

  InferenceResult result{simulation.run(), {}, {}, {}};
  const sim::Outcome& outcome = result.record.outcome;
  if (outcome.ending != sim::Ending::Exit || outcome.code != 0) {
    throw RunError(describe_ending(outcome, firmware_));
  }
  result.record.memory_plan = job_.blocks;
  result.record.structure = std::move(structure);
  result.record.labels = labels_;
  collect(platform, job, network_.loadable, meter, result);
  if (const std::optional<std::string> idle = explain_idle_accelerator(result.record)) warn_(*idle);
  return result;
}

compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn) {
  Bytes firmware_bytes = 0;
  NetworkUse use;
  use.open_inputs = [](const InputSpec& /*spec*/) { return compiler::Samples(); };
  use.on_loadable = [&](const compiler::Loadable& loadable) {
    firmware_bytes = ram_bytes_of(our_firmware(settings, loadable));
  };
  use.reserved_ram = [&](const InputSpec& /*spec*/) { return firmware_bytes; };
  return load_network(options, use, settings, warn).loadable;
}

}  // namespace rvdla::tools
