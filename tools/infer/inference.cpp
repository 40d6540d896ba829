#include "tools/infer/inference.hpp"

#include <utility>

#include "spec/registers.h"
#include "support/bytes.hpp"
#include "support/files.hpp"
#include "tools/host/inference_firmware.hpp"
#include "tools/host/scenes.hpp"
#include "tools/infer/error_meter.hpp"
#include "tools/record/ending.hpp"

namespace rvdla::tools {
namespace {

ElfFile read_firmware(std::string path, const core::Isa& isa) {
  if (path.empty()) path = inference_firmware_for(isa);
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

// The inputs make the first dimension longer if it is a batch, and otherwise add one.
std::vector<std::uint64_t> output_shape(const rvdla_loadable& header, std::uint64_t inputs) {
  std::vector<std::uint64_t> shape(header.output.shape, header.output.shape + header.output.rank);
  if (header.input.rank > 1 && !shape.empty() && shape[0] == header.input.shape[0]) {
    shape[0] *= inputs;
  } else if (inputs > 1) {
    shape.insert(shape.begin(), inputs);
  }
  return shape;
}

void set_outputs(const rvdla_loadable_port& port, std::string_view elements,
                 InferenceResult& result) {
  const bool is_unsigned = port.host_type == RVDLA_HOST_TYPE_UINT8;
  if (is_unsigned || port.host_type == RVDLA_HOST_TYPE_INT8) {
    result.output_type = {is_unsigned ? 'u' : 'i', 1, false};
    for (const char element : elements)
      result.outputs += static_cast<char>(element - is_unsigned * INT8_MIN);
    return;
  }
  const compiler::Format format = compiler::format_of(port.tensor);
  result.output_type = {'f', sizeof(float), false};
  result.outputs.resize(elements.size() / format.bytes() * sizeof(float));
  for (std::size_t i = 0; i < result.outputs.size() / sizeof(float); ++i) {
    const auto real = static_cast<float>(format.real(elements, i));
    std::memcpy(&result.outputs[i * sizeof real], &real, sizeof real);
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
  record.predictions = values_of<std::uint32_t>(
      platform.read(job.predictions, record.inputs * loadable.header.rows * sizeof(std::uint32_t))
          .value());
  result.output_shape = output_shape(loadable.header, record.inputs);
  set_outputs(
      loadable.header.output,
      platform.read(job.outputs, record.inputs * compiler::size_of(loadable.header.output.tensor))
          .value(),
      result);
}

}  // namespace

Inference::Inference(const InferenceOptions& options, Settings settings, const Warn& warn)
    : settings_(std::move(settings)),
      warn_(warn),
      firmware_(read_firmware(options.firmware, settings_.platform.core.isa)) {
  const bool from_camera = !options.camera.empty();
  run_.max_cycles = options.max_cycles;
  run_.timeline = options.timeline;
  run_.debug = options.debug;
  run_.frames_folder = options.frames_folder;
  const auto open_inputs = [&](const InputSpec& spec) {
    if (from_camera) check_takes_pictures(spec, options.camera[0]);
    run_.scenes = read_scenes(options.camera, settings_.camera.scene_fps);
    if (from_camera) {
      inputs_ = inputs_from(run_.scenes, spec);
    } else if (options.input.empty()) {
      inputs_ = random_inputs(options.random_inputs, spec);
    } else {
      inputs_ = read_inputs(options.input, spec);
    }
    return inputs_;
  };
  const auto reserved_ram = [&](const InputSpec& spec) {
    Bytes bytes = MemoryPlan::block_bytes(ram_bytes_of(firmware_));
    if (from_camera) bytes += frame_bytes(settings_, spec);
    return bytes;
  };
  network_ = load_network(options.network, {open_inputs, reserved_ram}, settings_, warn);
  job_ = plan_job(network_, from_camera, inputs_.count, ram_bytes_of(firmware_), settings_, warn);
  // What a timed stream or a test pattern gives the network is known only to the firmware.
  if (job_.record.stream_cycles != 0 || job_.record.test_pattern != RVDLA_PATTERN_NONE)
    inputs_ = {};
  if (from_camera) return;
  batch_ = quantise_inputs(inputs_, compiler::format_of(network_.loadable.header.input.tensor),
                           options.input.empty() ? "--random-input" : options.input, warn);
  // Only the reference needs the file again.
  if (!network_.reference) inputs_ = {};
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
  collect(platform, job, network_.loadable, meter, result);
  return result;
}

compiler::Loadable compile_network(const NetworkOptions& options, Settings settings,
                                   const Warn& warn) {
  const Bytes firmware_bytes = ram_bytes_of(read_firmware({}, settings.platform.core.isa));
  const NetworkUse use{[](const InputSpec&) { return compiler::Samples(); },
                       [firmware_bytes](const InputSpec&) { return firmware_bytes; }};
  return load_network(options, use, settings, warn).loadable;
}

}  // namespace rvdla::tools
