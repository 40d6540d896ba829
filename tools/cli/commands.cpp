#include "tools/cli/commands.hpp"

#include <filesystem>

#include "compiler/compile.hpp"
#include "support/files.hpp"
#include "tools/formats/array.hpp"
#include "tools/host/ending.hpp"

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

}  // namespace

int execute(const PrintCommand& command, const Warn& /*warn*/) {
  fmt::print("{}", command.text);
  return 0;
}

int execute(const InferCommand& command, const Warn& warn) {
  const InferenceOptions& options = command.inference;
  std::vector<std::string> inputs = options.camera;
  inputs.insert(inputs.end(), {options.network.path, options.network.classes, options.input,
                               options.firmware, command.platform.file});
  check_outputs({command.output, command.json, command.rtl.waves}, inputs);

  const Settings settings = load_settings(command.platform.file, command.platform.overrides);
  const sim::RtlConfig rtl = rtl_config(command.rtl, settings);
  Inference inference(options, settings, warn);
  const InferenceResult result = command.crosscheck
                                     ? crosscheck(inference, rtl, *command.crosscheck)
                                     : inference.run(rtl, true);
  const std::optional<CrosscheckRecord>& check = result.record.crosscheck;
  fmt::print("{}", check ? format_crosscheck(*check) : format_summary(result.record));
  std::fflush(stdout);
  if (!command.output.empty()) {
    write_file(command.output, format_npy(result.output_shape, result.outputs));
  }
  if (!command.json.empty()) write_file(command.json, format_json(result.record));
  if (check && check->failure) throw Disagreement(*check->failure);
  if (check) fmt::print("\nEvery layer's output is the same, bit for bit.\n");
  return 0;
}

int execute(const RunCommand& command, const Warn& warn) {
  check_outputs({command.json, command.rtl.waves}, {command.firmware, command.platform.file});
  Settings settings = load_settings(command.platform.file, command.platform.overrides);
  settings.platform.rtl = rtl_config(command.rtl, settings);
  MemoryPlan(0).size_memories(settings.platform);
  compiler::size_array({}, settings.platform.accelerator);
  check_accelerator(settings.platform.accelerator);
  const ElfFile firmware = read_elf(command.firmware);

  const RunRecord record = Simulation(settings, firmware, command.run, warn).run();
  if (!command.json.empty()) write_file(command.json, format_json(record));
  const sim::Outcome& outcome = record.outcome;
  if (outcome.ending != sim::Ending::Exit) throw RunError(describe_ending(outcome, firmware));

  // An exit status has 8 bits, and a failure must not wrap round to success.
  const int status = static_cast<int>(outcome.code & 0xff);
  if (outcome.code == 0 || status != 0) return status;
  warn(describe_ending(outcome, firmware) + ", which becomes status 255");
  return 0xff;
}

int execute(const CompileCommand& command, const Warn& warn) {
  check_outputs({command.output},
                {command.network.path, command.network.classes, command.platform.file});
  const compiler::Loadable loadable = compile_network(
      command.network, load_settings(command.platform.file, command.platform.overrides), warn);
  write_file(command.output, loadable.bytes);
  const rvdla_dla_build& build = loadable.header.build;
  fmt::print("{}: {} layers, {} bytes, for an array of {} x {} x {}; activations need {} bytes\n",
             command.output, loadable.layers.size(), loadable.bytes.size(), build.workers,
             build.convolvers, build.multipliers, loadable.header.arena_bytes);
  return 0;
}

}  // namespace rvdla::tools
