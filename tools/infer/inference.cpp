#include "tools/infer/inference.hpp"

#include <cmath>
#include <utility>

#include "models/dla/timing/geometry.hpp"
#include "spec/registers.h"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "tools/host/ending.hpp"
#include "tools/host/simulation.hpp"
#include "tools/infer/inputs.hpp"

namespace rvdla::tools {
namespace {

ElfFile read_firmware(std::string path, const core::Isa& isa) {
  if (path.empty()) {
    path = installed_path(fmt::format("firmware/infer-rv32i{}{}.elf",
                                      isa.has(core::Extension::M) ? "m" : "",
                                      isa.has(core::Extension::C) ? "c" : ""));
  }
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

std::uint32_t downsample_log2(const CameraSettings& camera, const rvdla_loadable_tensor& input) {
  std::uint32_t log2 = 2;
  while (log2 > 0 &&
         (RVDLA_SENSOR_WIDTH >> log2 < input.width || RVDLA_SENSOR_HEIGHT >> log2 < input.height)) {
    --log2;
  }
  return camera.downsample_log2.value_or(log2);
}

Bytes frame_bytes(const CameraSettings& camera, const rvdla_loadable_tensor& input) {
  return Bytes{2} * RVDLA_SENSOR_WIDTH * RVDLA_SENSOR_HEIGHT >> 2 * downsample_log2(camera, input);
}

Bytes bytes_of_tensor(const rvdla_loadable_tensor& tensor) {
  return compiler::elements_of(tensor) * dla::kElementBytes;
}

// The batch lives in external memory, and the firmware brings in one input at a time.
rvdla_job plan_job(const PlacedNetwork& network, bool from_camera, std::uint64_t inputs,
                   Bytes firmware_bytes, Settings& settings) {
  const rvdla_loadable& header = network.loadable.header;
  MemoryPlan plan(firmware_bytes);
  rvdla_job job{};
  job.version = RVDLA_JOB_VERSION;
  job.source = from_camera ? RVDLA_SOURCE_CAMERA : RVDLA_SOURCE_MEMORY;
  job.input_count = inputs;
  job.core_hz = settings.platform.clock_hz;
  job.xclk_hz = settings.platform.xclk_hz;
  if (from_camera) {
    job.frame = plan.allocate(MemoryKind::Ram, frame_bytes(settings.camera, header.input));
    job.pixel_format = settings.camera.pixel_format.value_or(
        header.input.channels == 1 ? RVDLA_PIXEL_FORMAT_YUV422 : RVDLA_PIXEL_FORMAT_RGB565);
    job.downsample_log2 = downsample_log2(settings.camera, header.input);
    job.clock_divider = settings.camera.clock_divider;
  }
  job.arena = plan.allocate(network.placement.arena, header.arena_bytes);
  job.loadable = plan.allocate(network.placement.loadable, header.total_bytes);
  if (!from_camera) {
    job.inputs = plan.allocate(MemoryKind::External, inputs * bytes_of_tensor(header.input));
  }
  job.outputs = plan.allocate(MemoryKind::External, inputs * bytes_of_tensor(header.output));
  job.predictions = plan.allocate(MemoryKind::External, inputs * sizeof(std::uint32_t));
  plan.size_memories(settings.platform);
  return job;
}

void collect(const sim::Platform& platform, const rvdla_job& job,
             const compiler::Loadable& loadable, InferenceResult& result) {
  RunRecord& record = result.record;
  for (LayerRecord& layer : record.layers) {
    if (const compiler::LoadableLayer* compiled = loadable.find_layer(layer.name)) {
      layer.unit = compiled->on_accelerator ? "dla" : "cpu";
      layer.macs = compiled->macs * job.input_count;
    }
  }
  record.class_names = loadable.class_names;
  record.predictions = values_of<std::uint32_t>(
      platform.read(job.predictions, job.input_count * sizeof(std::uint32_t)).value());

  const rvdla_loadable_tensor& output = loadable.header.output;
  const std::string_view bytes =
      platform.read(job.outputs, job.input_count * bytes_of_tensor(output)).value();
  const float step = std::ldexp(1.0F, -static_cast<int>(output.fractional_bits));
  result.output_shape = {job.input_count, output.height, output.width, output.channels};
  result.outputs.reserve(bytes.size() / dla::kElementBytes);
  for (std::size_t at = 0; at < bytes.size(); at += dla::kElementBytes) {
    result.outputs.push_back(step * static_cast<float>(record_at<std::int16_t>(bytes, at)));
  }
}

}  // namespace

Inference::Inference(const InferenceOptions& options, Settings settings, const Warn& warn)
    : settings_(std::move(settings)),
      warn_(warn),
      max_cycles_(options.max_cycles),
      firmware_(read_firmware(options.firmware, settings_.platform.core.isa)) {
  const bool from_camera = !options.camera.empty();
  const auto reserved_ram = [&](const rvdla_loadable_tensor& input) {
    return MemoryPlan::block_bytes(ram_bytes_of(firmware_)) +
           (from_camera ? frame_bytes(settings_.camera, input) : 0);
  };
  PlacedNetwork network = load_network(options.network, reserved_ram, settings_, warn);
  const rvdla_loadable_tensor& input = network.loadable.header.input;

  scenes_ = read_scenes(options.camera, input);
  if (!from_camera) {
    batch_ = options.input.empty() ? random_input(input) : read_inputs(options.input, input, warn);
  }
  const std::uint64_t inputs =
      from_camera ? scenes_.size() : batch_.size() / compiler::elements_of(input);
  job_ = plan_job(network, from_camera, inputs, ram_bytes_of(firmware_), settings_);
  loadable_ = std::move(network.loadable);
}

InferenceResult Inference::run(const sim::RtlConfig& rtl, bool show_console,
                               const LayerObserver& observer) {
  RunOptions options;
  options.max_cycles = max_cycles_;
  options.show_console = show_console;
  options.inputs = job_.input_count;
  settings_.platform.rtl = rtl;
  Simulation simulation(settings_, firmware_, options, warn_);
  sim::Platform& platform = simulation.platform();
  if (!platform.write(firmware_.find("rvdla_job").value(), bytes_of(job_))) {
    throw InputError("{}: its rvdla_job is outside memory", firmware_.path);
  }
  platform.write(job_.loadable, std::exchange(loadable_.bytes, {}));
  if (!batch_.empty()) platform.write(job_.inputs, bytes_of(std::exchange(batch_, {})));
  platform.show(std::move(scenes_));
  if (observer) {
    simulation.on_layer_end = [&](const std::string& name) {
      const compiler::LoadableLayer* layer = loadable_.find_layer(name);
      if (layer == nullptr) return;
      const Address address = job_.arena + layer->output.arena_offset;
      observer(*layer, platform.read(address, bytes_of_tensor(layer->output)).value());
    };
  }

  InferenceResult result{simulation.run(), {}, {}};
  const sim::Outcome& outcome = result.record.outcome;
  if (outcome.ending != sim::Ending::Exit || outcome.code != 0) {
    throw RunError(describe_ending(outcome, firmware_));
  }
  collect(platform, job_, loadable_, result);
  return result;
}

compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn) {
  const Bytes firmware_bytes = ram_bytes_of(read_firmware({}, settings.platform.core.isa));
  const auto reserved_ram = [firmware_bytes](const rvdla_loadable_tensor&) {
    return firmware_bytes;
  };
  return load_network(options, reserved_ram, settings, warn).loadable;
}

}  // namespace rvdla::tools
