#include "tools/debug/toolbox.hpp"

#include "support/output.hpp"
#include "tools/debug/checker.hpp"
#include "tools/debug/coverage.hpp"
#include "tools/debug/gdb_server.hpp"
#include "tools/debug/profiler.hpp"
#include "tools/debug/tracer.hpp"

namespace rvdla::tools {

Toolbox::Toolbox(const DebugOptions& options, const ElfFile& firmware, sim::Platform& platform,
                 const sim::PlatformConfig& config, const Warn& warn)
    : options_(options), program_(firmware), decoder_(platform, config.core) {
  if (const sim::PluginConfig* core = config.users_core())
    throw InputError(
        "--gdb, --check, --trace, --profile and --coverage need the model of the core; use --set "
        "plugin.{}.use=model",
        core->name);
  if (config.rtl.core)
    throw InputError(
        "--gdb, --check, --trace, --profile and --coverage need the model of the core; use --rtl "
        "dla");
  if (config.rtl.dla && (options.check || options.trace.commands))
    throw InputError(
        "--check and --trace commands need the model of the accelerator; leave out --rtl");
  if (!options.coverage.empty() && !program_.has_debug_information())
    throw InputError("{}: --coverage needs its source lines; build it with -g", firmware.path);
  const bool shows_source = options.check || options.print_profile || !options.callgrind.empty() ||
                            !options.folded.empty();
  if (shows_source && !program_.has_debug_information())
    warn(firmware.path + ": it was built without -g, so there are no source lines or call stacks");
  if (options.gdb) gdb_ = std::make_unique<GdbServer>(*options.gdb, platform, decoder_);
  if (options.check) checker_ = std::make_unique<Checker>(program_, platform, decoder_, warn);
  if (options.trace.any())
    tracer_ = std::make_unique<Tracer>(options.trace, program_, decoder_, config.plugins);
  if (options.profile)
    profiler_ = std::make_unique<Profiler>(program_, platform, options.profile_exact);
  if (!options.coverage.empty()) coverage_ = std::make_unique<Coverage>(program_, decoder_);
  // The debugger comes first, so that the others see what it has changed.
  if (gdb_) platform.attach(*gdb_);
  if (checker_) platform.attach(*checker_);
  if (tracer_) platform.attach(*tracer_);
  if (profiler_) platform.attach(*profiler_);
  if (coverage_) platform.attach(*coverage_);
}

Toolbox::~Toolbox() = default;

void Toolbox::switch_task(const std::string& name) {
  if (profiler_) profiler_->switch_task(name);
}

DebugResults Toolbox::finish(const sim::Outcome& outcome, const std::vector<Interval>& tasks) {
  if (gdb_) gdb_->finish(outcome);
  if (tracer_) tracer_->finish();
  if (coverage_) write_file(options_.coverage, coverage_->format());
  std::optional<std::size_t> findings;
  if (checker_) findings = checker_->findings();
  if (!profiler_) return {findings, {}, 0, std::nullopt};
  const Profile& profile = profiler_->finish();
  if (!options_.callgrind.empty())
    write_file(options_.callgrind, format_callgrind(profile, program_));
  if (!options_.folded.empty()) write_file(options_.folded, format_folded(profile, program_));
  if (options_.print_profile)
    fmt::print(stderr, "{}{}", format_profile_table(profile, program_), format_task_table(tasks));
  return {findings, costs_by_function(profile, program_), profile.sampled_cycles,
          profile.stack_bytes};
}

}  // namespace rvdla::tools
