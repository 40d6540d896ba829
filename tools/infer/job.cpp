#include "tools/infer/job.hpp"

#include <algorithm>

#include "spec/frame_sizes.h"
#include "spec/ov7670.h"
#include "tools/infer/batch.hpp"

namespace rvdla::tools {
namespace {

rvdla_camera_config camera_for(const Settings& settings, const InputSpec& input) {
  const CameraSettings& camera = settings.camera;
  std::uint32_t resolution = RVDLA_RESOLUTION_QQVGA;
  while (resolution > RVDLA_RESOLUTION_VGA && (RVDLA_SENSOR_WIDTH >> resolution < input.width() ||
                                               RVDLA_SENSOR_HEIGHT >> resolution < input.height()))
    --resolution;
  return {static_cast<std::uint32_t>(settings.platform.clock_hz),
          static_cast<std::uint32_t>(settings.platform.camera.xclk_hz),
          camera.pll,
          camera.clock_divider,
          camera.pixel_format.value_or(input.colours() == 1 ? RVDLA_PIXEL_FORMAT_GREY
                                                            : RVDLA_PIXEL_FORMAT_RGB565),
          camera.resolution.value_or(resolution),
          camera.strategy,
          settings.platform.camera.wiring};
}

Bytes bytes_of_frame(const rvdla_camera_config& camera) {
  const rvdla_frame frame = rvdla_frame_of(camera.resolution, camera.pixel_format);
  return rvdla_frame_bytes(&frame);
}

std::size_t frames_for(const rvdla_camera_config& camera) {
  return camera.strategy == RVDLA_STRATEGY_DMA ? 2 : 1;
}

class Planner {
 public:
  Planner(const PlacedNetwork& network, std::uint64_t inputs, Bytes firmware_bytes,
          const Settings& settings, const Warn& warn)
      : loadable_(network.loadable),
        placement_(network.placement),
        settings_(settings),
        warn_(warn),
        inputs_(inputs),
        plan_(firmware_bytes) {}

  Job run(bool from_camera) {
    rvdla_job& record = job_.record;
    const InputSpec input(loadable_.header.input, settings_.pixels);
    const bool staged = loadable_.stages.size() > 1;
    record.version = RVDLA_JOB_VERSION;
    record.source = from_camera ? RVDLA_SOURCE_CAMERA : RVDLA_SOURCE_MEMORY;
    record.timeout_ticks = ceil_div(settings_.timeout.value_or(0), RVDLA_ALARM_DELAY_TICK_CYCLES);
    if (from_camera) plan_camera(input);
    if (inputs_ > RVDLA_EXTERNAL_MAX_BYTES)
      throw InputError("{} inputs are more than memory can hold", inputs_);
    record.input_count = record.batch = inputs_;
    job_.stages.assign(
        loadable_.stages.size(),
        {plan_.allocate("activations", placement_.arena, shared_arena_bytes(loadable_)), {}, {}});
    record.loadable =
        plan_.allocate("weights and commands", placement_.loadable, loadable_.header.total_bytes);
    plan_slice_buffer();

    // One stage has each input brought to it from external memory. Several work on the batch in
    // place.
    const auto batch_of = [&](const char* name, Bytes each, Address& address) {
      address = plan_.allocate(name, staged ? memory_for(inputs_ * each) : MemoryKind::External,
                               inputs_ * each);
      return rvdla_ring{address, static_cast<std::uint32_t>(each),
                        static_cast<std::uint32_t>(inputs_)};
    };
    if (staged || !from_camera)
      job_.stages.front().input = batch_of("inputs", batch_stride(loadable_.inputs), record.inputs);
    job_.stages.back().output =
        batch_of("outputs", batch_stride(loadable_.outputs), record.outputs);
    record.predictions = plan_.allocate("predictions", MemoryKind::External,
                                        inputs_ * loadable_.header.rows * sizeof(std::uint32_t));
    const Bytes table = job_.stages.size() * sizeof(rvdla_stage_memory);
    record.stages = plan_.allocate("stage table", memory_for(table), table);
    if (staged && loadable_.header.reconfigured != 0) plan_batches();
    if (staged && loadable_.header.reconfigured == 0) plan_links();
    job_.blocks = plan_.blocks();
    return job_;
  }

  const MemoryPlan& memories() const { return plan_; }

 private:
  Bytes room(MemoryKind memory) const {
    return plan_.room(
        memory,
        (memory == MemoryKind::Ram ? settings_.platform.ram : settings_.platform.external).bytes);
  }

  MemoryKind memory_for(Bytes bytes) const {
    return bytes <= room(placement_.arena) ? placement_.arena : MemoryKind::External;
  }

  void plan_camera(const InputSpec& input) {
    rvdla_job& record = job_.record;
    record.camera = camera_for(settings_, input);
    for (std::size_t i = 0; i < frames_for(record.camera); ++i)
      record.frames[i] =
          plan_.allocate("camera frame", MemoryKind::Ram, bytes_of_frame(record.camera));
    record.test_pattern = settings_.camera.test_pattern;
    record.pixel_gain = static_cast<float>(input.gain);
    record.pixel_offset = static_cast<float>(input.offset);
    if (settings_.camera.scene_fps == 0) return;

    if (loadable_.stages.size() > 1)
      throw InputError(
          "camera.scene_fps needs a network of one stage; several take a batch at once");
    const double seconds = static_cast<double>(inputs_) / settings_.camera.scene_fps;
    record.stream_cycles = static_cast<Cycles>(std::ceil(seconds * record.camera.core_hz));
    // As many results as the sensor could send frames.
    const double clocks = seconds * record.camera.xclk_hz * record.camera.pll /
                          std::max(record.camera.clock_divider, 1U);
    inputs_ = 2 + static_cast<std::uint64_t>(clocks / RVDLA_OV7670_LINE_CLOCKS /
                                             RVDLA_OV7670_FRAME_LINES);
  }

  void plan_slice_buffer() {
    constexpr Bytes kUsual = 65536;
    const auto& layers = loadable_.layers;
    if (std::all_of(layers.begin(), layers.end(),
                    [](const auto& layer) { return layer.on_accelerator(); }) ||
        (placement_.arena == MemoryKind::Ram && placement_.loadable == MemoryKind::Ram)) {
      return;
    }
    job_.record.buffer_bytes =
        settings_.slice_buffer_bytes.value_or(std::min(kUsual, room(MemoryKind::Ram)));
    if (job_.record.buffer_bytes != 0)
      job_.record.buffer =
          plan_.allocate("slice buffer", MemoryKind::Ram, job_.record.buffer_bytes);
  }

  // Bitstreams hand a whole batch on, through two buffers in turn.
  void plan_batches() {
    Bytes each = 0;
    for (std::size_t i = 0; i + 1 < loadable_.stages.size(); ++i)
      each = std::max(each, MemoryPlan::block_bytes(loadable_.stages[i].output_bytes));
    const std::uint64_t most = std::max<std::uint64_t>(
        std::max(room(placement_.arena), room(MemoryKind::External)) / (2 * each), 1);
    const std::uint32_t batch =
        std::min<std::uint64_t>(inputs_, settings_.reconfiguration_batch.value_or(most));
    job_.record.batch = batch;
    const MemoryKind memory = memory_for(2 * batch * each);
    if (memory != placement_.arena)
      warn_("the batch between bitstreams does not fit RAM, so it is in external memory");
    const Address start = plan_.allocate("batch between bitstreams", memory, 2 * batch * each);
    for (std::size_t i = 1; i < job_.stages.size(); ++i) {
      job_.stages[i - 1].output =
          job_.stages[i].input = {static_cast<Address>(start + i % 2 * batch * each),
                                  static_cast<std::uint32_t>(each), batch};
    }
  }

  // An engine's own memory holds two inputs, one of which may be arriving, and then its arena.
  void plan_links() {
    constexpr std::uint32_t kSlots = 2;
    for (std::uint32_t i = 1; i < job_.stages.size(); ++i) {
      const auto each =
          static_cast<std::uint32_t>(MemoryPlan::block_bytes(loadable_.stages[i - 1].output_bytes));
      if (const Bytes needed = Bytes{kSlots} * each + loadable_.stages[i].arena_bytes;
          needed > RVDLA_LINK_BYTES) {
        throw InputError(
            "{}: its engine needs {} bytes for activations, and has {}; change fpga_id",
            loadable_.layers[loadable_.stages[i].first_layer].name, needed, RVDLA_LINK_BYTES);
      }
      job_.stages[i - 1].output = {RVDLA_LINK_REMOTE_BASE + i * RVDLA_LINK_BYTES, each, kSlots};
      job_.stages[i].input = {RVDLA_LINK_LOCAL_BASE + i * RVDLA_LINK_BYTES, each, kSlots};
      job_.stages[i].arena = job_.stages[i].input.address + kSlots * each;
    }
  }

  const compiler::Loadable& loadable_;
  const Placement& placement_;
  const Settings& settings_;
  const Warn& warn_;
  std::uint64_t inputs_;
  MemoryPlan plan_;
  Job job_;
};

}  // namespace

Address Job::output_of(const compiler::LoadableLayer& layer, std::uint64_t input) const {
  const rvdla_stage_memory& stage = stages[layer.stage];
  const rvdla_loadable_tensor& tensor = layer.record.output;
  return tensor.offset +
         (tensor.region == RVDLA_REGION_ARENA
              ? stage.arena
              : stage.output.address + input % stage.output.slots * stage.output.stride);
}

Bytes frame_bytes(const Settings& settings, const InputSpec& input) {
  const rvdla_camera_config camera = camera_for(settings, input);
  return frames_for(camera) * MemoryPlan::block_bytes(bytes_of_frame(camera));
}

Job plan_job(const PlacedNetwork& network, bool from_camera, std::uint64_t inputs,
             Bytes firmware_bytes, Settings& settings, const Warn& warn) {
  Planner planner(network, inputs, firmware_bytes, settings, warn);
  Job job = planner.run(from_camera);
  planner.memories().size_memories(settings.platform);
  return job;
}

}  // namespace rvdla::tools
