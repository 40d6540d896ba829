#include "tools/cli/optimize_words.hpp"

#include "tools/cli/common_words.hpp"

namespace rvdla::tools {
namespace {

class OptimizeWords final : public CommandWords {
 public:
  void add_to(Parser& parser) override {
    parser.allow_more_operands(chip_.networks);
    parser.text("output,o", "FILE",
                "the platform to write, or the descriptor (binary if it is .pb)", command_.output);
    parser.text("objective", "GOAL",
                "latency (default), throughput, energy, area, or a figure of a sweep",
                chip_.objective);
    parser.list("constraint", "TEXT", "what the design must meet, as in \"multipliers <= 256\"",
                chip_.constraints, false);
    parser.list("axis", "KEY=VALUE,...", "search only these settings and values", chip_.axes,
                false);
    parser.text("max-multipliers", "N", "the most multipliers, in all the engines together",
                multipliers_);
    parser.text("simulations", "N", "the most designs to simulate (default: by the network's size)",
                simulations_);
    add_weights(parser, chip_.compiling);
    add_model(parser, chip_.compiling, network_);
    add_platform(parser, command_.platform);
    parser.text("out", "DIR",
                "the folder of the front; a search resumes from it (default: FILE.search)",
                chip_.running.folder);
    parser.text("jobs,j", "N", "simulations at once (default: one for each core)", jobs_);
    parser.text("scheduler", "ADDRESS", "simulate on the workers of this Dask scheduler",
                chip_.running.scheduler);
    parser.flag("retry", "run again the designs that did not succeed", chip_.running.retry);
    parser.text("json", "FILE", "write the figures of the first network's run on the chosen design",
                command_.json);
    parser.text("max-cycles", "N", "give up on a design at this cycle", max_cycles_);
  }

  Command finish(const std::string& operand, const Words& typed) override {
    if (command_.output.empty()) throw InputError("optimize needs -o FILE");
    finish_network(chip_.compiling, network_);
    OptimizeOptions& folding = command_.optimize;
    parse_count("max-multipliers", multipliers_, folding.max_multipliers);
    parse_count("simulations", simulations_, chip_.simulations);
    parse_count("max-cycles", max_cycles_, chip_.max_cycles);
    if (asks_for_platform()) return for_platform(typed);

    if (has_platform_options()) {
      throw InputError(
          "{}: for a descriptor's own factors, optimize takes none of --out, --jobs, --scheduler, "
          "--retry and the options of models; --constraint makes it search for a platform",
          operand);
    }
    folding.network = chip_.compiling;
    folding.network.path = operand;
    folding.for_throughput = chip_.objective == "throughput";
    folding.simulations = chip_.simulations;
    folding.max_cycles = chip_.max_cycles;
    return command_;
  }

 private:
  bool asks_for_platform() const {
    const bool suits_factors = chip_.objective == "latency" || chip_.objective == "throughput";
    return chip_.networks.size() > 1 || !chip_.constraints.empty() || !chip_.axes.empty() ||
           !suits_factors || !is_descriptor_file(chip_.networks[0]);
  }

  bool has_platform_options() const {
    const NetworkOptions& how = chip_.compiling;
    const SweepOptions& running = chip_.running;
    return !(running.folder + jobs_ + running.scheduler + how.calibrate).empty() || running.retry ||
           how.element_type || !how.input_shapes.empty() || !how.feeds.empty();
  }

  Command for_platform(const Words& typed) {
    parse_count("jobs", jobs_, chip_.running.jobs);
    if (!jobs_.empty() && !chip_.running.scheduler.empty())
      throw InputError(
          "--jobs is for this machine; with --scheduler, the workers set their number");
    if (chip_.running.folder.empty()) chip_.running.folder = command_.output + ".search";
    if (!multipliers_.empty()) chip_.constraints.push_back("multipliers <= " + multipliers_);
    chip_.platform = command_.platform.file;
    chip_.overrides = command_.platform.overrides;
    chip_.arguments = typed;
    command_.chip = chip_;
    return command_;
  }

  OptimizeCommand command_;
  ChipOptions chip_;
  NetworkWords network_;
  std::string multipliers_;
  std::string simulations_;
  std::string max_cycles_;
  std::string jobs_;
};

}  // namespace

std::unique_ptr<CommandWords> make_optimize_words() { return std::make_unique<OptimizeWords>(); }

}  // namespace rvdla::tools
