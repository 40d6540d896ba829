#include "tools/cli/commands.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "support/output.hpp"
#include "support/text.hpp"
#include "tools/formats/array.hpp"
#include "tools/host/ending.hpp"
#include "tools/host/scenes.hpp"
#include "tools/infer/emitted_code.hpp"
#include "tools/report/comparison.hpp"

namespace rvdla::tools {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (fs::is_other(a, ignored)) return false;
  return fs::equivalent(a, b, ignored) ||
         fs::absolute(a, ignored).lexically_normal() == fs::absolute(b, ignored).lexically_normal();
}

// Empty paths are options that were not given.
void check_outputs(const std::vector<std::string>& outputs, std::vector<std::string> others) {
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    check_writable(output);
    for (const std::string& other : others) {
      if (other.empty() || !same_file(output, other)) continue;
      throw InputError("{}: cannot write: this command already uses that file", output);
    }
    others.push_back(output);
  }
}

void require_clean(const DebugResults& debug) {
  if (const std::size_t count = debug.findings.value_or(0))
    throw CheckFailed(fmt::format("--check found {} fault{}", count, count == 1 ? "" : "s"));
}

}  // namespace

int execute(const PrintCommand& command, const Warn& /*warn*/) {
  fmt::print("{}", command.text);
  return 0;
}

int execute(const InferCommand& command, const Warn& warn) {
  const InferenceOptions& options = command.inference;
  std::vector<std::string> inputs = options.camera;
  inputs.insert(inputs.end(),
                {options.network.path, options.network.classes, options.network.calibrate,
                 options.input, options.firmware, command.platform.file});
  const DebugOptions& debug = options.debug;
  check_outputs(command.reports.and_also({command.output, command.rtl.waves, debug.trace.file,
                                          debug.callgrind, debug.folded}),
                inputs);

  const Reporter reporter(command.reports, command.arguments);
  const Settings settings = load_settings(command.platform.file, command.platform.overrides);
  const sim::RtlConfig rtl = rtl_config(command.rtl, settings, !options.camera.empty());
  Inference inference(options, settings, warn);
  const InferenceResult result = command.crosscheck
                                     ? crosscheck(inference, rtl, *command.crosscheck)
                                     : inference.run(rtl, true);
  const std::optional<CrosscheckRecord>& check = result.record.crosscheck;
  fmt::print("{}", check ? format_crosscheck(*check) : format_summary(result.record));
  std::fflush(stdout);
  if (!command.output.empty()) {
    write_file(command.output, format_npy(result.output_shape, result.output_type, result.outputs));
  }
  reporter.write(options.network.path, result.record);
  if (check && check->failure) throw Disagreement(*check->failure);
  require_clean(result.record.debug);
  if (check) fmt::print("\nEvery layer's output is the same, bit for bit.\n");
  return 0;
}

int execute(const RunCommand& command, const Warn& warn) {
  const DebugOptions& debug = command.run.debug;
  check_outputs(command.reports.and_also(
                    {command.rtl.waves, debug.trace.file, debug.callgrind, debug.folded}),
                {command.firmware, command.platform.file});
  const Reporter reporter(command.reports, command.arguments);
  Settings settings = load_settings(command.platform.file, command.platform.overrides);
  settings.platform.rtl = rtl_config(command.rtl, settings, !command.camera.empty());
  MemoryPlan(0).size_memories(settings.platform);
  add_accelerator(compiler::with_defaults(settings.stated_accelerator), "the platform", settings);
  const ElfFile firmware = read_elf(command.firmware);
  RunOptions options = command.run;
  options.scenes = read_scenes(command.camera, settings.camera.scene_fps);

  const RunRecord record = Simulation(settings, firmware, options, warn).run();
  reporter.write(command.firmware, record);
  const sim::Outcome& outcome = record.outcome;
  if (outcome.ending != sim::Ending::Exit) throw RunError(describe_ending(outcome, firmware));
  require_clean(record.debug);

  // An exit status has 8 bits, and a failure must not wrap round to success.
  const int status = static_cast<int>(outcome.code & 0xff);
  if (outcome.code == 0 || status != 0) return status;
  warn(describe_ending(outcome, firmware) + ", which becomes status 255");
  return 0xff;
}

int execute(const CompileCommand& command, const Warn& warn) {
  const NetworkOptions& network = command.network;
  check_outputs({command.output},
                {network.path, network.classes, network.calibrate, command.platform.file});
  const Settings settings = load_settings(command.platform.file, command.platform.overrides);
  if (command.emit_c || command.emit_llvm) {
    const std::string prefix = symbol_prefix(command.output);
    const std::string source = emit_c(network, settings, prefix, warn);
    write_file(command.output, command.emit_llvm
                                   ? to_llvm(source, command.target, settings.platform.core.isa)
                                   : source);
    fmt::print("{}: it defines {}_run\n", command.output, prefix);
    return 0;
  }
  const compiler::Loadable loadable = compile_network(network, settings, warn);
  write_file(command.output, loadable.bytes);
  fmt::print("{}: {} layers, {} bytes\n", command.output, loadable.layers.size(),
             loadable.bytes.size());
  for (const rvdla_loadable_stage& stage : loadable.stages) {
    fmt::print("  {} for an array of {} x {} x {}; activations need {} bytes\n", stage.layer_count,
               stage.build.workers, stage.build.convolvers, stage.build.multipliers,
               stage.arena_bytes);
  }
  for (const compiler::LoadableLayer& layer : loadable.layers) {
    if (!layer.on_accelerator() && network.backend != compiler::Unit::Cpu)
      fmt::print("  {} runs on the core: {}\n", layer.name, layer.reason);
  }
  return 0;
}

int execute(const OptimizeCommand& command, const Warn& warn) {
  check_outputs({command.output, command.json},
                {command.optimize.network.path, command.platform.file});
  const Optimum optimum = optimize(
      command.optimize, load_settings(command.platform.file, command.platform.overrides), warn);
  write_file(command.output, compiler::format_descriptor(optimum.network, command.output));
  if (!command.json.empty()) write_file(command.json, optimum.json);
  fmt::print("{}", optimum.summary);
  return 0;
}

int execute(const SweepOptions& options, const Warn& /*warn*/) {
  const SweepOutcome outcome = run_sweep(options);
  fmt::print("{0}The results are in {1}/results.csv and {1}/report.html.\n", outcome.summary,
             options.folder);
  if (!outcome.has_results) throw RunError("no point gave a result; the column `message` says why");
  if (outcome.failed_crosschecks != 0)
    throw Disagreement("the cross-check failed; the column `crosscheck` says why");
  return 0;
}

int execute(const ReportCommand& command, const Warn& /*warn*/) {
  check_outputs(command.reports.and_also({}), command.runs);
  std::vector<StoredRun> runs;
  runs.reserve(command.runs.size());
  for (const std::string& path : command.runs)
    runs.push_back(parse_run(read_text_file(path, "run", kMaxRunBytes), path));
  fmt::print("{}", format_comparison(runs));
  command.reports.write(runs);
  if (!command.max_regression) return 0;
  const std::vector<std::string> regressions = find_regressions(runs, *command.max_regression);
  if (!regressions.empty()) throw CheckFailed(fmt::to_string(fmt::join(regressions, "; ")));
  return 0;
}

}  // namespace rvdla::tools
