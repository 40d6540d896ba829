#include "tools/infer/inference.hpp"

#include <cmath>
#include <filesystem>

#include "models/dla/timing/geometry.hpp"
#include "spec/job.h"
#include "spec/registers.h"
#include "support/bytes.hpp"
#include "tools/host/ending.hpp"
#include "tools/host/simulation.hpp"
#include "tools/infer/inputs.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

struct Firmware {
  ElfFile elf;
  Address job;
  Bytes ram_bytes;
};

Firmware read_firmware(std::string path, const core::Isa& isa) {
  if (path.empty()) {
    const std::string name =
        fmt::format("infer-rv32i{}{}.elf", isa.has(core::Extension::M) ? "m" : "",
                    isa.has(core::Extension::C) ? "c" : "");
    path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "firmware" / name;
  }
  ElfFile elf = read_elf(path);
  const auto job = elf.find("rvdla_job");
  const auto end = elf.find("_end");
  if (!job || !end || *end < RVDLA_RAM_BASE || *end >= RVDLA_EXTERNAL_BASE) {
    throw InputError("{}: inference firmware needs the symbols rvdla_job, and _end in RAM", path);
  }
  return {std::move(elf), *job, *end - RVDLA_RAM_BASE};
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
    for (const compiler::LoadableLayer& compiled : loadable.layers) {
      if (compiled.name != layer.name) continue;
      layer.unit = compiled.on_accelerator ? "dla" : "cpu";
      layer.macs = compiled.macs * job.input_count;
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

InferenceResult infer(const InferenceOptions& options, Settings settings, const Warn& warn) {
  const bool from_camera = !options.camera.empty();
  const Firmware firmware = read_firmware(options.firmware, settings.platform.core.isa);
  const auto reserved_ram = [&](const rvdla_loadable_tensor& input) {
    return MemoryPlan::block_bytes(firmware.ram_bytes) +
           (from_camera ? frame_bytes(settings.camera, input) : 0);
  };
  const PlacedNetwork network = load_network(options.network, reserved_ram, settings, warn);
  const rvdla_loadable_tensor& input = network.loadable.header.input;

  std::vector<camera::Picture> scenes = read_scenes(options.camera, input);
  std::vector<std::int16_t> batch;
  if (!from_camera) {
    batch = options.input.empty() ? random_input(input) : read_inputs(options.input, input, warn);
  }
  RunOptions run;
  run.max_cycles = options.max_cycles;
  run.inputs = from_camera ? scenes.size() : batch.size() / compiler::elements_of(input);
  const rvdla_job job = plan_job(network, from_camera, run.inputs, firmware.ram_bytes, settings);

  Simulation simulation(settings, firmware.elf, run, warn);
  sim::Platform& platform = simulation.platform();
  if (!platform.write(firmware.job, bytes_of(job))) {
    throw InputError("{}: its rvdla_job is outside memory", firmware.elf.path);
  }
  platform.write(job.loadable, network.loadable.bytes);
  if (!from_camera) platform.write(job.inputs, bytes_of(std::exchange(batch, {})));
  platform.show(std::move(scenes));

  InferenceResult result{simulation.run(), {}, {}};
  const sim::Outcome& outcome = result.record.outcome;
  if (outcome.ending != sim::Ending::Exit || outcome.code != 0) {
    throw RunError(describe_ending(outcome, firmware.elf));
  }
  collect(platform, job, network.loadable, result);
  return result;
}

compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn) {
  const Bytes firmware_bytes = read_firmware({}, settings.platform.core.isa).ram_bytes;
  const auto reserved_ram = [firmware_bytes](const rvdla_loadable_tensor&) {
    return firmware_bytes;
  };
  return load_network(options, reserved_ram, settings, warn).loadable;
}

}  // namespace rvdla::tools
