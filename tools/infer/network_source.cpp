#include "tools/infer/network_source.hpp"

#include <filesystem>
#include <memory>

#include "compiler/dla/loadable_backend.hpp"
#include "compiler/importers/fpgaconvnet.hpp"
#include "compiler/importers/onnx.hpp"
#include "compiler/importers/tflite.hpp"
#include "compiler/importers/weights.hpp"
#include "support/files.hpp"
#include "support/foreign.hpp"
#include "support/output.hpp"
#include "support/text.hpp"
#include "tools/formats/class_names.hpp"
#include "tools/settings/layer_fields.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

std::string weights_folder(const NetworkOptions& options) {
  if (!options.weights.empty()) return options.weights;
  const fs::path folder = fs::path(options.path).parent_path();
  return folder.empty() ? "." : folder.string();
}

// A file that was found rather than named may be another network's.
std::vector<std::string> class_names(const NetworkOptions& options, std::uint64_t classes,
                                     const Warn& warn) {
  const bool named = !options.classes.empty();
  const std::string path =
      named ? options.classes : (fs::path(weights_folder(options)) / "classes.txt").string();
  if (std::error_code ignored; !named && (options.random_weights || !fs::exists(path, ignored))) {
    return {};
  }
  std::vector<std::string> names =
      parse_class_names(read_text_file(path, "class names"), classes, path);
  if (names.size() == classes) return names;
  const std::string problem = fmt::format("{}: it has {} names, but the network has {} outputs",
                                          path, names.size(), classes);
  if (named) throw InputError("{}", problem);
  warn(problem + ", so they are not used");
  return {};
}

std::string contents_of(const NetworkOptions& options) {
  return options.contents.empty() ? read_network_file(options.path) : options.contents;
}

void import_descriptor(const std::string& bytes, const NetworkOptions& options,
                       compiler::Compilation& compilation) {
  compiler::Descriptor descriptor = compiler::read_descriptor(bytes, options.path);
  for (const std::string& assignment : options.layer_settings)
    set_layer_field(descriptor.network, assignment);
  compilation.graph = import_fpgaconvnet(descriptor, compilation.warn);
  const auto& thresholds = descriptor.network.optimizer_options();
  compilation.target.device =
      compilation.target.device.share(thresholds.dsp_threshold(), thresholds.bram_threshold());
  std::unique_ptr<compiler::WeightSource> weights = std::make_unique<compiler::RandomWeights>();
  if (!options.random_weights)
    weights = std::make_unique<compiler::WeightFolder>(weights_folder(options));
  load_weights(compilation.graph, *weights);
}

// The contents decide what a file is. The name only chooses the message for a damaged one.
compiler::Compilation import_model(const std::string& bytes, const NetworkOptions& options,
                                   const Settings& settings, const Placement& placement,
                                   const Warn& warn) {
  compiler::Compilation compilation;
  compilation.warn = warn;
  compilation.element_type = options.element_type;
  compilation.target.device = settings.device;
  const fs::path ending = fs::path(options.path).extension();
  compiler::Graph& graph = compilation.graph;
  if (compiler::is_tflite(bytes)) {
    graph = compiler::import_tflite(bytes, options.path);
  } else if (compiler::looks_like_onnx(bytes)) {
    graph = compiler::import_onnx(bytes, options.path);
  } else if (ending == ".onnx" || ending == ".tflite") {
    throw InputError("{}: it does not start as {} model does; is it truncated or damaged?",
                     options.path, ending == ".onnx" ? "an ONNX" : "a TensorFlow Lite");
  } else if (looks_like_text(bytes) || compiler::is_binary_descriptor(bytes)) {
    import_descriptor(bytes, options, compilation);
  } else {
    throw InputError(
        "{}: this is neither an fpgaConvNet descriptor, an ONNX or TensorFlow Lite model nor a "
        "loadable, or it is damaged",
        options.path);
  }
  if (!graph.is_descriptor && (options.random_weights || !options.weights.empty())) {
    throw InputError(
        "{}: the model has its own weights; --weights and --random-weights are for descriptors",
        options.path);
  }
  if (!graph.is_descriptor && !options.layer_settings.empty())
    throw InputError("{}: --set-layer is for descriptors; this model's folding follows the array",
                     options.path);
  graph.class_names = class_names(
      options, graph.tensors[graph.output.tensor].shape.elements() / graph.rows(), warn);

  const compiler::Fpga device = compilation.target.device;
  compilation.target = target_for(settings, graph.accelerator_hz, placement);
  compilation.target.device = device;
  compilation.target.preferred_unit = options.backend.value_or(compiler::Unit::Dla);
  if (options.backend == compiler::Unit::Cpu && graph.stages() > 1) {
    warn(fmt::format("{}: on the core, fpga_id and bitstream_id have no effect", options.path));
    for (compiler::Node& node : graph.nodes) node.stage = 0;
  }
  return compilation;
}

void run_passes(compiler::Backend& backend, compiler::Compilation& compilation,
                const NetworkOptions& options, const Settings& settings) {
  if (!options.calibrate.empty())
    compilation.samples = read_inputs(options.calibrate, {compilation.graph, settings.pixels});
  compiler::PassManager passes = backend.passes();
  for (const std::string& name : options.skipped_passes) passes.skip(name);
  int count = 0;
  const auto dump = [&](const std::string& name, const compiler::Compilation& state) {
    if (options.dump_folder.empty()) return;
    std::error_code reported_by_the_write;
    fs::create_directories(options.dump_folder, reported_by_the_write);
    write_file(fs::path(options.dump_folder) / fmt::format("{:02}-{}.txt", count++, name),
               backend.describe(state));
  };
  dump("import", compilation);
  passes.run(compilation, [&dump](const compiler::Pass& pass, const compiler::Compilation& state) {
    dump(pass.name, state);
  });
  if (!options.calibrate.empty() && !compilation.reference) {
    compilation.warn(fmt::format(
        "{}: the network states all its formats, so --calibrate has no effect", options.path));
  }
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

PlacedNetwork open_compiled(std::string bytes, const NetworkOptions& options, const NetworkUse& use,
                            const Settings& settings, const Warn& warn) {
  PlacedNetwork network{compiler::open_loadable(std::move(bytes), options.path), {}, {}, {}};
  if (!options.weights.empty() || options.random_weights || !options.classes.empty() ||
      options.backend || options.element_type || !options.calibrate.empty() ||
      !options.skipped_passes.empty() || !options.dump_folder.empty() ||
      !options.layer_settings.empty()) {
    throw InputError(
        "{}: a loadable already has its weights, classes and backend; give the compiler's options "
        "to `rvdla compile`",
        options.path);
  }
  const InputSpec spec(network.loadable.header.input, settings.pixels);
  use.open_inputs(spec);
  network.placement = choose_placement(settings, use.reserved_ram(spec), network.loadable, warn);
  return network;
}

// The best slices depend on the memories, and the memories on the size, so this may take another
// round or two. Data only ever move outwards, so it ends.
PlacedNetwork compile_model(const std::string& bytes, const NetworkOptions& options,
                            const NetworkUse& use, Settings& settings, const Warn& warn) {
  for (std::optional<compiler::Samples> inputs;;) {
    const Placement assumed{settings.weights_in.value_or(MemoryKind::Ram),
                            settings.activations_in.value_or(MemoryKind::Ram)};
    compiler::Compilation compilation = import_model(bytes, options, settings, assumed, warn);
    const InputSpec spec(compilation.graph, settings.pixels);
    if (!inputs) inputs = use.open_inputs(spec);
    compilation.samples = *inputs;
    compiler::LoadableBackend backend;
    run_passes(backend, compilation, options, settings);

    PlacedNetwork network{
        compiler::open_loadable(std::move(compilation.output), "the compiler's output"),
        {},
        std::move(compilation.reference),
        {}};
    for (const compiler::Node& node : compilation.graph.nodes)
      network.outputs[node.name] = node.output;
    const Placement chosen = network.placement =
        choose_placement(settings, use.reserved_ram(spec), network.loadable, warn);
    if (chosen.loadable == assumed.loadable && chosen.arena == assumed.arena) return network;
    if (chosen.loadable == MemoryKind::External) settings.weights_in = chosen.loadable;
    if (chosen.arena == MemoryKind::External) settings.activations_in = chosen.arena;
  }
}

}  // namespace

std::string read_network_file(const std::string& path) {
  const std::string start = start_of_file(path);
  const bool has_weights = start.empty() || compiler::is_tflite(start) ||
                           compiler::looks_like_onnx(start) || compiler::is_loadable(start);
  if (!has_weights) refuse_foreign_format(start, path);
  return read_file(path, "network", has_weights ? kMaxFileBytes : kMaxTextBytes);
}

compiler::Target target_for(const Settings& settings, Hertz accelerator_hz,
                            const Placement& placement) {
  const sim::PlatformConfig& platform = settings.platform;
  const auto timing = [&platform](MemoryKind kind) {
    return (kind == MemoryKind::Ram ? platform.ram : platform.external).timing;
  };
  dla::Clocks clocks = platform.clocks();
  if (platform.accelerator.clock_hz == 0 && accelerator_hz != 0) clocks.engine = accelerator_hz;
  return {compiler::Unit::Dla,
          settings.stated_accelerator,
          settings.device,
          clocks,
          platform.bus,
          timing(placement.loadable),
          timing(placement.arena),
          platform.accelerator.link};
}

PlacedNetwork load_network(const NetworkOptions& options, const NetworkUse& use, Settings& settings,
                           const Warn& warn) {
  std::string bytes = contents_of(options);
  PlacedNetwork network = compiler::is_loadable(bytes)
                              ? open_compiled(std::move(bytes), options, use, settings, warn)
                              : compile_model(bytes, options, use, settings, warn);
  adopt_accelerators(network.loadable, options.path, settings, warn);
  return network;
}

std::string compile_with(compiler::Backend& backend, const NetworkOptions& options,
                         const Settings& settings, const Warn& warn) {
  const std::string bytes = contents_of(options);
  if (compiler::is_loadable(bytes))
    throw InputError("{}: this is a loadable; give the model that it was compiled from",
                     options.path);
  NetworkOptions on_core = options;
  on_core.backend = compiler::Unit::Cpu;
  compiler::Compilation compilation = import_model(bytes, on_core, settings, {}, warn);
  run_passes(backend, compilation, on_core, settings);
  return std::move(compilation.output);
}

}  // namespace rvdla::tools
