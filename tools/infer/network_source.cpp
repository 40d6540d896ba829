#include "tools/infer/network_source.hpp"

#include <filesystem>
#include <memory>
#include <sstream>

#include "compiler/compile.hpp"
#include "compiler/importers/fpgaconvnet.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

std::string weights_folder(const NetworkOptions& options) {
  if (!options.weights.empty()) return options.weights;
  const fs::path folder = fs::path(options.path).parent_path();
  return folder.empty() ? "." : folder.string();
}

// One name a line. A file that was found rather than named may be another network's.
std::vector<std::string> class_names(const NetworkOptions& options, std::uint64_t classes,
                                     const Warn& warn) {
  const bool named = !options.classes.empty();
  const std::string path =
      named ? options.classes : (fs::path(weights_folder(options)) / "classes.txt").string();
  if (std::error_code ignored; !named && (options.random_weights || !fs::exists(path, ignored))) {
    return {};
  }
  std::vector<std::string> names;
  std::istringstream lines(read_text_file(path, "class names"));
  for (std::string line; std::getline(lines, line);) {
    if (!trim(line).empty()) names.emplace_back(trim(line));
  }
  if (names.size() == classes) return names;
  const std::string problem = fmt::format("{}: it has {} names, but the network has {} outputs",
                                          path, names.size(), classes);
  if (named) throw InputError("{}", problem);
  warn(problem + ", so they are not used");
  return {};
}

compiler::Loadable compile_descriptor(const std::string& text, const NetworkOptions& options,
                                      const Placement& placement, Settings& settings,
                                      const Warn& warn) {
  std::unique_ptr<compiler::WeightSource> weights;
  if (options.random_weights) {
    weights = std::make_unique<compiler::RandomWeights>();
  } else {
    weights = std::make_unique<compiler::WeightFolder>(weights_folder(options));
  }
  sim::PlatformConfig& platform = settings.platform;
  compiler::Graph graph =
      compiler::import_fpgaconvnet(text, options.path, *weights, platform.clock_hz, warn);
  graph.class_names = class_names(options, graph.tensors[graph.output].shape.elements(), warn);
  compiler::size_array(graph, platform.accelerator);
  check_accelerator(platform.accelerator);

  const auto timing = [&platform](MemoryKind kind) {
    return (kind == MemoryKind::Ram ? platform.ram : platform.external).timing;
  };
  const compiler::Target target{options.backend.value_or(compiler::Unit::Dla), platform.accelerator,
                                platform.bus, timing(placement.loadable), timing(placement.arena)};
  return compiler::compile(std::move(graph), target, warn);
}

compiler::Loadable open_compiled(std::string bytes, const NetworkOptions& options,
                                 Settings& settings) {
  compiler::Loadable loadable = compiler::open_loadable(std::move(bytes), options.path);
  if (!options.weights.empty() || options.random_weights || !options.classes.empty() ||
      options.backend) {
    throw InputError(
        "{}: a loadable already has its weights, classes and backend; give those options to "
        "`rvdla compile`",
        options.path);
  }
  adopt_accelerator(loadable.header.build, options.path, settings);
  check_accelerator(settings.platform.accelerator);
  return loadable;
}

}  // namespace

PlacedNetwork load_network(const NetworkOptions& options,
                           const std::function<Bytes(const rvdla_loadable_tensor&)>& reserved_ram,
                           Settings& settings, const Warn& warn) {
  const auto place = [&](const compiler::Loadable& loadable) {
    return choose_placement(settings, reserved_ram(loadable.header.input), loadable.header, warn);
  };
  std::string bytes = read_file(options.path, "network");
  if (compiler::is_loadable(bytes)) {
    compiler::Loadable loadable = open_compiled(std::move(bytes), options, settings);
    const Placement placement = place(loadable);
    return {std::move(loadable), placement};
  }
  if (!looks_like_text(bytes)) {
    throw InputError("{}: this is neither an fpgaConvNet descriptor in text form nor a loadable",
                     options.path);
  }

  // The best slices depend on the memories, and the memories on the size, so this may take another
  // round or two. Data only ever moves outwards, so it ends.
  const std::string text = decode_text(bytes, options.path);
  for (;;) {
    const Placement assumed{settings.weights_in.value_or(MemoryKind::Ram),
                            settings.activations_in.value_or(MemoryKind::Ram)};
    compiler::Loadable loadable = compile_descriptor(text, options, assumed, settings, warn);
    const Placement chosen = place(loadable);
    if (chosen.loadable == assumed.loadable && chosen.arena == assumed.arena) {
      return {std::move(loadable), chosen};
    }
    if (chosen.loadable == MemoryKind::External) settings.weights_in = chosen.loadable;
    if (chosen.arena == MemoryKind::External) settings.activations_in = chosen.arena;
  }
}

}  // namespace rvdla::tools
