#include "tools/infer/network_source.hpp"

#include "compiler/dla/loadable_backend.hpp"
#include "compiler/importers/partitions.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

// Applies a partition file, if there is one, just before the arrays are sized.
class PartitionedBackend : public compiler::LoadableBackend {
 public:
  PartitionedBackend(const std::optional<compiler::PartitionFile>& file, bool reconfigured)
      : file_(file), reconfigured_(reconfigured) {}

 protected:
  void add_select(compiler::PassManager& passes) override {
    LoadableBackend::add_select(passes);
    if (!file_) return;
    const auto apply = [&file = *file_, this](compiler::Compilation& state) {
      apply_partitions(file, reconfigured_, state.graph, state.warn);
    };
    passes.add_before("size-arrays", {compiler::Phase::Select, "apply-partitions", apply});
  }

 private:
  const std::optional<compiler::PartitionFile>& file_;
  bool reconfigured_;
};

// The file's batch stands unless the platform states one.
std::optional<compiler::PartitionFile> read_partitions(const NetworkOptions& options,
                                                       Settings& settings, const Warn& warn) {
  if (options.partitions.empty()) return std::nullopt;
  compiler::PartitionFile file = compiler::parse_partitions(
      read_text_file(options.partitions, "partition file"), options.partitions);
  if (options.backend == compiler::Unit::Cpu) return std::nullopt;
  if (settings.reconfiguration_batch || options.multi_fpga) return file;
  const std::uint32_t batch = file.partitions[0].batch;
  settings.reconfiguration_batch = batch;
  for (const compiler::Partition& partition : file.partitions) {
    if (partition.batch == batch) continue;
    warn(fmt::format("{}: batch_size is {}, but all the partitions take the first one's {}",
                     partition.place, partition.batch, batch));
  }
  return file;
}

void adopt_accelerators(const compiler::Loadable& loadable, const std::string& path,
                        Settings& settings, const Warn& warn) {
  sim::AcceleratorConfig& accelerator = settings.platform.accelerator;
  for (const rvdla_loadable_stage& stage : loadable.stages)
    add_accelerator(stage.build, path, settings);
  accelerator.reconfigured = loadable.header.reconfigured != 0;
  const Hertz asked = loadable.header.accelerator_hz;
  if (accelerator.clock_hz == 0) accelerator.clock_hz = asked;
  if (asked != 0 && asked != accelerator.clock_hz) {
    warn(fmt::format(
        "{}: frequency is {} MHz, but the platform's accelerator.clock_hz of {} is used", path,
        asked / 1000000, accelerator.clock_hz));
  }
}

bool has_compiler_options(const NetworkOptions& options) {
  return !options.weights.empty() || options.random_weights || !options.classes.empty() ||
         options.backend || options.element_type || !options.calibrate.empty() ||
         !options.skipped_passes.empty() || !options.dump_folder.empty() ||
         !options.layer_settings.empty() || !options.input_shapes.empty() ||
         !options.feeds.empty() || !options.partitions.empty();
}

PlacedNetwork open_compiled(std::string bytes, const NetworkOptions& options, const NetworkUse& use,
                            const Settings& settings, const Warn& warn) {
  PlacedNetwork network;
  network.loadable = compiler::open_loadable(std::move(bytes), options.path);
  if (has_compiler_options(options)) {
    throw InputError(
        "{}: a loadable already has its weights, classes and backend; give the compiler's options "
        "to `rvdla compile`",
        options.path);
  }
  const InputSpec spec(network.loadable, settings.pixels);
  use.open_inputs(spec);
  if (use.on_loadable) use.on_loadable(network.loadable);
  network.placement = choose_placement(settings, use.reserved_ram(spec), network.loadable, warn);
  return network;
}

// The best slices depend on the memories, and the memories on the size, so this may take another
// round or two. Data only ever move outwards, so it ends.
PlacedNetwork compile_model(const std::string& bytes, const NetworkOptions& options,
                            const NetworkUse& use, Settings& settings, const Warn& warn) {
  const std::optional<compiler::PartitionFile> partitions =
      read_partitions(options, settings, warn);
  std::optional<compiler::Samples> inputs;
  while (true) {
    const Placement assumed{settings.weights_in.value_or(MemoryKind::Ram),
                            settings.activations_in.value_or(MemoryKind::Ram)};
    compiler::Compilation compilation = import_model(bytes, options, settings, assumed, warn);
    const InputSpec spec(compilation.graph, settings.pixels);
    if (!inputs) inputs = use.open_inputs(spec);
    if (options.calibrate.empty()) compilation.samples = *inputs;
    PartitionedBackend backend(partitions, !options.multi_fpga);
    run_passes(backend, compilation, options);

    PlacedNetwork network;
    network.loadable =
        compiler::open_loadable(std::move(compilation.output), "the compiler's output");
    network.reference = std::move(compilation.reference);
    for (const compiler::Node& node : compilation.graph.nodes)
      network.outputs[node.name] = node.output;
    if (use.on_loadable) use.on_loadable(network.loadable);
    network.placement = choose_placement(settings, use.reserved_ram(spec), network.loadable, warn);
    const Placement chosen = network.placement;
    if (chosen.loadable == assumed.loadable && chosen.arena == assumed.arena) {
      if (use.on_compiled) use.on_compiled(compilation);
      return network;
    }
    if (chosen.loadable == MemoryKind::External) settings.weights_in = chosen.loadable;
    if (chosen.arena == MemoryKind::External) settings.activations_in = chosen.arena;
  }
}

}  // namespace

PlacedNetwork load_network(const NetworkOptions& options, const NetworkUse& use, Settings& settings,
                           const Warn& warn) {
  std::string bytes = network_contents(options);
  PlacedNetwork network;
  if (compiler::is_loadable(bytes)) {
    network = open_compiled(std::move(bytes), options, use, settings, warn);
  } else {
    network = compile_model(bytes, options, use, settings, warn);
  }
  adopt_accelerators(network.loadable, options.path, settings, warn);
  return network;
}

}  // namespace rvdla::tools
