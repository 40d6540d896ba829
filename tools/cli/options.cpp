#include "tools/cli/options.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <sstream>

#include "support/text.hpp"

namespace rvdla::tools {
namespace {

namespace po = boost::program_options;

constexpr std::string_view kUsage =
    R"(rvdla: a RISC-V system with a deep-learning accelerator, simulated with cycle counts

  rvdla infer NET (--input FILE | --camera IMAGE... | --random-input) [OPTION...]
      Runs a network in firmware, and says where the cycles went.
  rvdla crosscheck NET (the options of infer)
      Runs it on the model and on the RTL, and compares results and cycles.
  rvdla run FIRMWARE.elf [OPTION...] [-- ARG...]
      Runs a program, and exits with its code.
  rvdla compile NET -o FILE [OPTION...]
      Writes a network as a loadable.

NET is an fpgaConvNet descriptor or a loadable. `rvdla COMMAND --help` lists a command's options.
)";

// The options of one command, which takes one operand.
class Parser {
 public:
  Parser(std::string command, std::string operand_name, std::string& operand)
      : command_(std::move(command)), operand_name_(std::move(operand_name)), operand_(operand) {
    flag("help,h", "show this help", help_);
  }

  void flag(const char* name, const char* help, bool& value) {
    options_.add_options()(name, po::bool_switch(&value), help);
  }

  // An empty value, as from an unset shell variable, would otherwise pass for no option at all.
  void text(const char* name, const char* value_name, const char* help, std::string& value) {
    const auto refuse_empty = [name](const std::string& given) {
      if (given.empty()) throw InputError("--{} was given an empty value", long_name(name));
    };
    options_.add_options()(name, po::value(&value)->value_name(value_name)->notifier(refuse_empty),
                           help);
  }

  void list(const char* name, const char* value_name, const char* help,
            std::vector<std::string>& values, bool several_at_once) {
    auto* value = po::value(&values)->value_name(value_name);
    options_.add_options()(name, several_at_once ? value->multitoken() : value, help);
  }

  // Returns the help, if that is what was asked for.
  std::optional<PrintCommand> parse(const std::vector<std::string>& arguments) {
    std::vector<std::string> operands;
    try {
      // An abbreviation that works today would break when a later option shares its start.
      constexpr int kStyle =
          po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
      const po::parsed_options parsed =
          po::command_line_parser(arguments).options(options_).style(kStyle).run();
      operands = po::collect_unrecognized(parsed.options, po::include_positional);
      po::variables_map values;
      po::store(parsed, values);
      po::notify(values);
    } catch (const po::unknown_option& error) {
      std::vector<std::string> known;
      for (const auto& option : options_.options()) known.push_back("--" + option->long_name());
      throw InputError("{} has no option {}{}", command_, error.get_option_name(),
                       suggest(error.get_option_name(), known));
    } catch (const po::error& error) {
      throw InputError("{}: {}", command_, error.what());
    }
    if (help_) {
      std::ostringstream text;
      text << "rvdla " << command_ << ' ' << operand_name_ << " [OPTION...]\n\n" << options_;
      return PrintCommand{text.str()};
    }
    if (operands.empty()) throw InputError("{}: {} is missing", command_, operand_name_);
    if (operands.size() > 1) {
      throw InputError("{} takes one {}, but \"{}\" follows it", command_, operand_name_,
                       operands[1]);
    }
    operand_ = operands[0];
    return std::nullopt;
  }

 private:
  static std::string_view long_name(std::string_view name) {
    return name.substr(0, name.find(','));
  }

  std::string command_;
  std::string operand_name_;
  std::string& operand_;
  po::options_description options_{100};
  bool help_ = false;
};

void add_platform(Parser& parser, PlatformOptions& platform) {
  parser.text("platform", "FILE", "the platform file", platform.file);
  parser.list("set", "KEY=VALUE", "override one of its settings", platform.overrides, false);
}

void add_simulation(Parser& parser, RtlOptions& rtl, std::string& json, std::string& max_cycles) {
  parser.text("rtl", "dla|core|all", "simulate these blocks from their RTL", rtl.blocks);
  parser.text("waves", "FILE", "write their waves, as .fst or .vcd", rtl.waves);
  parser.text("waves-window", "FIRST:LAST", "only for these cycles", rtl.window);
  parser.text("json", "FILE", "write the run's figures", json);
  parser.text("max-cycles", "N", "end the run at this cycle", max_cycles);
}

void add_network(Parser& parser, NetworkOptions& network, std::string& backend) {
  parser.text("weights", "DIR", "the weight files (default: beside NET)", network.weights);
  parser.flag("random-weights", "use random weights, the same every time", network.random_weights);
  parser.text("classes", "FILE", "class names (default: classes.txt beside the weights)",
              network.classes);
  parser.text("backend", "dla|cpu", "where layers run (default: dla)", backend);
}

void finish_network(NetworkOptions& network, const std::string& backend) {
  if (network.random_weights && !network.weights.empty()) {
    throw InputError("--weights and --random-weights exclude each other");
  }
  if (backend.empty()) return;
  if (backend != "dla" && backend != "cpu") {
    throw InputError("--backend is \"{}\", but must be dla or cpu", backend);
  }
  network.backend = backend == "dla" ? compiler::Unit::Dla : compiler::Unit::Cpu;
}

Cycles parse_max_cycles(std::string_view text) {
  if (text.empty()) return kNever;
  Cycles cycles = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), cycles);
  if (error != std::errc() || end != text.end() || cycles == 0) {
    throw InputError("--max-cycles is \"{}\", but must be a whole number above 0", text);
  }
  return cycles;
}

void parse_percent(std::string_view option, std::string_view text, double& percent) {
  if (text.empty()) return;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), percent);
  if (error != std::errc() || end != text.end() || !(percent >= 0)) {
    throw InputError("--{} is \"{}\", but must be a number of percent, 0 or more", option, text);
  }
}

// `name` is infer or crosscheck.
Command parse_infer(const std::string& name, const std::vector<std::string>& arguments) {
  InferCommand command;
  InferenceOptions& inference = command.inference;
  std::string backend;
  std::string max_cycles;
  bool random_input = false;
  std::string tolerance;
  std::string layer_tolerance;
  Parser parser(name, "NET", inference.network.path);
  parser.text("input", "FILE", "inputs: .npy, raw float32, IDX or a picture", inference.input);
  parser.list("camera", "IMAGE...", "show these pictures to the camera", inference.camera, true);
  parser.flag("random-input", "use one random input, the same every time", random_input);
  parser.text("output", "FILE", "write the outputs as .npy", command.output);
  add_network(parser, inference.network, backend);
  parser.text("firmware", "FILE", "run this build of the inference firmware", inference.firmware);
  add_platform(parser, command.platform);
  add_simulation(parser, command.rtl, command.json, max_cycles);
  if (name == "crosscheck") {
    command.rtl.blocks = "all";
    command.crosscheck.emplace();
    parser.text("tolerance", "PERCENT", "of the total cycles (default: 1)", tolerance);
    parser.text("layer-tolerance", "PERCENT", "of each layer's (default: 2)", layer_tolerance);
  }
  if (auto help = parser.parse(arguments)) return *help;

  if (command.crosscheck) {
    parse_percent("tolerance", tolerance, command.crosscheck->total);
    parse_percent("layer-tolerance", layer_tolerance, command.crosscheck->layer);
  }
  if (!inference.input.empty() + !inference.camera.empty() + random_input != 1) {
    throw InputError("{} needs exactly one of --input, --camera and --random-input", name);
  }
  finish_network(inference.network, backend);
  inference.max_cycles = parse_max_cycles(max_cycles);
  return command;
}

Command parse_run(std::vector<std::string> arguments) {
  RunCommand command;
  const auto separator = std::find(arguments.begin(), arguments.end(), "--");
  if (separator != arguments.end()) command.run.arguments.assign(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());

  std::string max_cycles;
  Parser parser("run", "FIRMWARE.elf", command.firmware);
  parser.text("files", "DIR", "the folder that the firmware may use (default: this one)",
              command.run.folder);
  add_platform(parser, command.platform);
  add_simulation(parser, command.rtl, command.json, max_cycles);
  if (auto help = parser.parse(arguments)) return *help;
  command.run.max_cycles = parse_max_cycles(max_cycles);
  return command;
}

Command parse_compile(const std::vector<std::string>& arguments) {
  CompileCommand command;
  std::string backend;
  Parser parser("compile", "NET", command.network.path);
  parser.text("output,o", "FILE", "the loadable to write", command.output);
  add_network(parser, command.network, backend);
  add_platform(parser, command.platform);
  if (auto help = parser.parse(arguments)) return *help;
  if (command.output.empty()) throw InputError("compile needs -o FILE");
  finish_network(command.network, backend);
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
  const std::string hint = suggest(name, {"infer", "crosscheck", "run", "compile"});
  throw InputError("there is no command \"{}\"{}", name,
                   hint.empty() ? "; `rvdla --help` lists them" : hint);
}

}  // namespace rvdla::tools
