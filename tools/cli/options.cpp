#include "tools/cli/options.hpp"

#include <algorithm>
#include <charconv>

#include "tools/cli/debug_options.hpp"
#include "tools/host/scenes.hpp"

namespace rvdla::tools {
namespace {

constexpr std::string_view kUsage =
    R"(rvdla: a RISC-V system with a deep-learning accelerator, simulated with cycle counts

  rvdla infer NET (--input FILE | --camera IMAGE... | --random-input) [OPTION...]
      Runs a network in firmware, and says where the cycles went.
  rvdla crosscheck NET (the options of infer)
      Runs it on the model and on the RTL, and compares results and cycles.
  rvdla run FIRMWARE.elf [OPTION...] [-- ARG...]
      Runs a program, and exits with its code.
  rvdla compile NET -o FILE [OPTION...]
      Writes a network as a loadable, as C source or as LLVM IR.
  rvdla optimize NET -o FILE [--objective latency|throughput] [OPTION...]
      Chooses a descriptor's folding factors, on-chip weights and placement.
  rvdla sweep SWEEP --out DIR [OPTION...]
      Simulates many designs, and finds the best trade-offs.
  rvdla report RUN.json... [-o FILE.html] [OPTION...]
      Compares stored runs layer by layer, and writes their report.

NET is an fpgaConvNet descriptor, an ONNX or TensorFlow Lite model, or a loadable.
`rvdla COMMAND --help` lists a command's options, and `rvdla --version` gives the version.

Exit status:
  0  Success. `run` exits with the firmware's code instead.
  1  The host failed: a full disk, no memory, a missing program.
  2  Bad input. The message names the file, the place and the cause.
  3  The simulated run failed: a fault, a deadlock, --max-cycles.
  4  The model and the RTL disagree.
  5  --check found a fault, or --max-regression a regression.

Environment:
  XDG_CACHE_HOME  Builds of the RTL are kept in its rvdla/rtl; it is ~/.cache by default.
  TMPDIR  Where they are made. It must have no space in its path.
  RVDLA_PYTHON  The interpreter for --scheduler; it is /usr/bin/python3 by default.
)";

void add_platform(Parser& parser, PlatformOptions& platform) {
  parser.text("platform", "FILE", "the platform file", platform.file);
  parser.list("set", "KEY=VALUE", "override one of its settings", platform.overrides, false);
}

void add_exports(Parser& parser, ReportFiles& reports) {
  parser.text("csv", "FILE", "write the phases and layers as CSV", reports.csv);
  parser.text("perfetto", "FILE", "write the timeline as a trace for Perfetto", reports.perfetto);
}

void add_simulation(Parser& parser, RtlOptions& rtl, ReportFiles& reports,
                    std::string& max_cycles) {
  parser.text("rtl", "dla|core|all", "simulate these blocks from their RTL", rtl.blocks);
  parser.text("waves", "FILE", "write their waves and the camera's, as .fst or .vcd", rtl.waves);
  parser.text("waves-window", "FIRST:LAST", "only for these cycles", rtl.window);
  parser.text("json", "FILE", "write the run's figures", reports.json);
  parser.text("report", "FILE", "write its report, as one HTML page", reports.html);
  add_exports(parser, reports);
  parser.text("max-cycles", "N", "end the run at this cycle", max_cycles);
}

void add_camera(Parser& parser, std::vector<std::string>& pictures, std::string& frames_folder) {
  parser.list("camera", "IMAGE...", "show these pictures, or folders of them, to the camera",
              pictures, true);
  parser.text("save-frames", "DIR", "write what the firmware captured there, as PNG",
              frames_folder);
}

// Of NetworkOptions, what has still to be checked.
struct NetworkWords {
  std::string backend;
  std::string precision;
};

void add_weights(Parser& parser, NetworkOptions& network) {
  parser.text("weights", "DIR", "a descriptor's weight files (default: beside NET)",
              network.weights);
  parser.flag("random-weights", "use random weights, the same every time", network.random_weights);
}

void add_network(Parser& parser, NetworkOptions& network, NetworkWords& words) {
  add_weights(parser, network);
  parser.text("classes", "FILE", "class names (default: classes.txt beside the weights)",
              network.classes);
  parser.list("set-layer", "LAYER.FIELD=VALUE", "change a descriptor, as in conv0.worker_factor=2",
              network.layer_settings, false);
  parser.text("backend", "dla|cpu", "where layers run (default: dla)", words.backend);
  parser.text("precision", "fx16|sa8", "what a float model is quantised to (default: fx16)",
              words.precision);
  parser.text("calibrate", "FILE", "inputs to quantise it by (default: those given)",
              network.calibrate);
  parser.list("skip-pass", "NAME", "leave out an optional pass of the compiler",
              network.skipped_passes, false);
  parser.text("dump-passes", "DIR", "write the graph there after each pass", network.dump_folder);
}

// Whether it is the second.
bool parse_choice(std::string_view option, const std::string& text, std::string_view first,
                  std::string_view second) {
  if (text != first && text != second)
    throw InputError("--{} is \"{}\", but must be {} or {}", option, text, first, second);
  return text == second;
}

void finish_network(NetworkOptions& network, const NetworkWords& words) {
  if (network.random_weights && !network.weights.empty()) {
    throw InputError("--weights and --random-weights exclude each other");
  }
  if (!words.backend.empty())
    network.backend = parse_choice("backend", words.backend, "dla", "cpu") ? compiler::Unit::Cpu
                                                                           : compiler::Unit::Dla;
  if (!words.precision.empty())
    network.element_type = parse_choice("precision", words.precision, "fx16", "sa8")
                               ? RVDLA_TYPE_SA8
                               : RVDLA_TYPE_FX16;
}

void parse_count(std::string_view option, std::string_view text, std::uint64_t& count) {
  if (text.empty()) return;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count == 0) {
    throw InputError("--{} is \"{}\", but must be a whole number above 0", option, text);
  }
}

void parse_percent(std::string_view option, std::string_view text, double& percent) {
  if (text.empty()) return;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  if (error != std::errc() || end != text.end() || !(percent >= 0)) {
    throw InputError("--{} is \"{}\", but must be a number of percent, 0 or more", option, text);
  }
}

// A report has the hottest functions, if the core is one that can be profiled.
bool report_needs_profile(const ReportFiles& reports, const RtlOptions& rtl) {
  return !reports.html.empty() && (rtl.blocks.empty() || rtl.blocks == "dla");
}

// `name` is infer or crosscheck.
Command parse_infer(const std::string& name, const std::vector<std::string>& arguments) {
  InferCommand command;
  command.arguments = arguments;
  command.arguments.insert(command.arguments.begin(), name);
  InferenceOptions& inference = command.inference;
  NetworkWords words;
  std::string count;
  std::string max_cycles;
  bool random_input = false;
  std::string tolerance;
  std::string layer_tolerance;
  Parser parser(name, "NET", inference.network.path);
  parser.text("input", "FILE", "inputs: .npy, raw float32, IDX or a picture", inference.input);
  add_camera(parser, inference.camera, inference.frames_folder);
  parser.flag("random-input", "use a random input, the same every time", random_input);
  parser.text("count", "N", "or this many of them", count);
  parser.text("output", "FILE", "write the outputs as .npy", command.output);
  add_network(parser, inference.network, words);
  parser.text("firmware", "FILE", "run this build of the inference firmware", inference.firmware);
  add_platform(parser, command.platform);
  add_simulation(parser, command.rtl, command.reports, max_cycles);
  DebugWords debug(inference.debug);
  if (name == "infer") debug.add_to(parser);
  if (name == "crosscheck") {
    command.rtl.blocks = "all";
    command.crosscheck.emplace();
    parser.text("tolerance", "PERCENT", "of the total cycles (default: 1)", tolerance);
    parser.text("layer-tolerance", "PERCENT", "of each layer's (default: 2)", layer_tolerance);
  }
  if (auto help = parser.parse(arguments)) return *help;

  debug.finish();
  inference.timeline = command.reports.any();
  inference.debug.profile |= report_needs_profile(command.reports, command.rtl);
  if (command.crosscheck) {
    parse_percent("tolerance", tolerance, command.crosscheck->total);
    parse_percent("layer-tolerance", layer_tolerance, command.crosscheck->layer);
  }
  if (!inference.input.empty() + !inference.camera.empty() + random_input != 1) {
    throw InputError("{} needs exactly one of --input, --camera and --random-input", name);
  }
  if (inference.camera.empty() && !inference.frames_folder.empty())
    throw InputError("--save-frames needs --camera");
  inference.camera = list_pictures(inference.camera);
  finish_network(inference.network, words);
  if (!count.empty() && !random_input) throw InputError("--count needs --random-input");
  parse_count("count", count, inference.random_inputs);
  parse_count("max-cycles", max_cycles, inference.max_cycles);
  return command;
}

Command parse_run(std::vector<std::string> arguments) {
  RunCommand command;
  command.arguments = arguments;
  command.arguments.insert(command.arguments.begin(), "run");
  const auto separator = std::find(arguments.begin(), arguments.end(), "--");
  if (separator != arguments.end()) command.run.arguments.assign(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());

  std::string max_cycles;
  Parser parser("run", "FIRMWARE.elf", command.firmware);
  parser.text("files", "DIR", "the folder that the firmware may use (default: this one)",
              command.run.folder);
  add_camera(parser, command.camera, command.run.frames_folder);
  add_platform(parser, command.platform);
  add_simulation(parser, command.rtl, command.reports, max_cycles);
  DebugWords debug(command.run.debug);
  debug.add_to(parser);
  if (auto help = parser.parse(arguments)) return *help;
  debug.finish();
  command.run.timeline = command.reports.any();
  command.run.debug.profile |= report_needs_profile(command.reports, command.rtl);
  parse_count("max-cycles", max_cycles, command.run.max_cycles);
  command.camera = list_pictures(command.camera);
  return command;
}

Command parse_compile(const std::vector<std::string>& arguments) {
  CompileCommand command;
  NetworkWords words;
  Parser parser("compile", "NET", command.network.path);
  parser.text("output,o", "FILE", "the file to write", command.output);
  parser.flag("emit-c", "write C source, rather than a loadable", command.emit_c);
  parser.flag("emit-llvm", "write that as LLVM IR, through Clang", command.emit_llvm);
  parser.text("target", "TRIPLE", "for this target (default: riscv32-unknown-elf)", command.target);
  add_network(parser, command.network, words);
  add_platform(parser, command.platform);
  if (auto help = parser.parse(arguments)) return *help;
  if (command.output.empty()) throw InputError("compile needs -o FILE");
  finish_network(command.network, words);
  if (command.emit_c && command.emit_llvm)
    throw InputError("--emit-c and --emit-llvm exclude each other");
  if (!command.target.empty() && !command.emit_llvm) throw InputError("--target needs --emit-llvm");
  if ((command.emit_c || command.emit_llvm) && command.network.backend == compiler::Unit::Dla) {
    throw InputError("emitted code runs every layer on the core, so it cannot have --backend dla");
  }
  return command;
}

Command parse_optimize(const std::vector<std::string>& arguments) {
  OptimizeCommand command;
  OptimizeOptions& optimize = command.optimize;
  std::string objective = "latency";
  std::string multipliers;
  std::string simulations;
  std::string max_cycles;
  Parser parser("optimize", "NET", optimize.network.path);
  parser.text("output,o", "FILE", "the descriptor to write; binary if it ends in .pb",
              command.output);
  parser.text("objective", "latency|throughput", "what to make best (default: latency)", objective);
  parser.text("max-multipliers", "N", "in all the engines together", multipliers);
  parser.text("simulations", "N", "the most designs to simulate (default: by the network's size)",
              simulations);
  add_weights(parser, optimize.network);
  add_platform(parser, command.platform);
  parser.text("json", "FILE", "write the figures of the chosen design's run", command.json);
  parser.text("max-cycles", "N", "give up on a design at this cycle", max_cycles);
  if (auto help = parser.parse(arguments)) return *help;
  if (command.output.empty()) throw InputError("optimize needs -o FILE");
  finish_network(optimize.network, {});
  optimize.for_throughput = parse_choice("objective", objective, "latency", "throughput");
  parse_count("max-multipliers", multipliers, optimize.max_multipliers);
  parse_count("simulations", simulations, optimize.simulations);
  parse_count("max-cycles", max_cycles, optimize.max_cycles);
  return command;
}

Command parse_sweep(const std::vector<std::string>& arguments) {
  SweepOptions sweep;
  std::string jobs;
  Parser parser("sweep", "SWEEP", sweep.path);
  parser.text("out", "DIR", "the folder of the results; a sweep resumes from it", sweep.folder);
  parser.text("jobs,j", "N", "simulations at once (default: one a core)", jobs);
  parser.text("scheduler", "ADDRESS", "run them on this Dask scheduler's workers", sweep.scheduler);
  parser.text("crosscheck", "dla|core|all", "check the Pareto points against this RTL",
              sweep.crosscheck);
  parser.flag("retry", "run again the points that did not succeed", sweep.retry);
  if (auto help = parser.parse(arguments)) return *help;
  if (sweep.folder.empty()) throw InputError("sweep needs --out DIR");
  parse_count("jobs", jobs, sweep.jobs);
  if (!jobs.empty() && !sweep.scheduler.empty() && sweep.crosscheck.empty())
    throw InputError("--jobs is for this machine; with --scheduler, the workers set their number");
  const auto blocks = {"", "dla", "core", "all"};
  if (std::find(blocks.begin(), blocks.end(), sweep.crosscheck) == blocks.end())
    throw InputError("--crosscheck is \"{}\", but must be dla, core or all", sweep.crosscheck);
  return sweep;
}

Command parse_report(const std::vector<std::string>& arguments) {
  ReportCommand command;
  std::string first;
  std::string percent;
  Parser parser("report", "RUN.json...", first);
  parser.allow_more_operands(command.runs);
  parser.text("output,o", "FILE", "write the report, as one HTML page", command.reports.html);
  add_exports(parser, command.reports);
  parser.text("max-regression", "PERCENT", "fail if a phase, layer or total grows by more",
              percent);
  if (auto help = parser.parse(arguments)) return *help;
  if (percent.empty()) return command;
  if (command.runs.size() < 2)
    throw InputError("--max-regression needs a run to compare with the first");
  parse_percent("max-regression", percent, command.max_regression.emplace());
  return command;
}

}  // namespace

Command parse_command_line(std::vector<std::string> arguments) {
  if (arguments.empty()) throw InputError("a command is missing; `rvdla --help` lists them");
  const std::string name = arguments.front();
  arguments.erase(arguments.begin());
  if (name == "--help" || name == "-h" || name == "help") return PrintCommand{std::string(kUsage)};
  if (name == "--version") return PrintCommand{"rvdla " RVDLA_VERSION "\n"};
  if (name == "infer" || name == "crosscheck") return parse_infer(name, arguments);
  if (name == "run") return parse_run(arguments);
  if (name == "compile") return parse_compile(arguments);
  if (name == "optimize") return parse_optimize(arguments);
  if (name == "sweep") return parse_sweep(arguments);
  if (name == "report") return parse_report(arguments);
  const std::string hint =
      suggest(name, {"infer", "crosscheck", "run", "compile", "optimize", "sweep", "report"});
  throw InputError("there is no command \"{}\"{}", name,
                   hint.empty() ? "; `rvdla --help` lists them" : hint);
}

}  // namespace rvdla::tools
