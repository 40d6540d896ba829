#include "tools/report/differences.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "spec/platform.pb.h"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text_proto.hpp"
#include "tools/report/run_view.hpp"
#include "tools/report/units.hpp"

namespace rvdla::tools {
namespace {

namespace protobuf = google::protobuf;

// One thing that a run was given. Two runs agree in it if `identity` is the same.
struct Given {
  std::string name;
  std::string text;
  std::string identity;
};
using AllGiven = std::vector<Given>;

void add(AllGiven& all, const std::string& name, const std::string& text) {
  all.push_back({name, text, text});
}

// As it would be typed and, if it is a large number, as it would be read.
std::string with_unit(const std::string& setting, const std::string& text) {
  const double number = std::strtod(text.c_str(), nullptr);
  if (number < 1024) return text;
  if (boost::ends_with(setting, "_hz")) return fmt::format("{} ({})", text, format_hertz(number));
  if (boost::ends_with(setting, "bytes")) return fmt::format("{} ({})", text, format_bytes(number));
  return text;
}

// Defaults are included, so that stating one is no difference.
void add_fields(const protobuf::Message& message, const std::string& prefix, AllGiven& all) {
  const protobuf::Reflection& reflection = *message.GetReflection();
  protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const protobuf::FieldDescriptor* setting = message.GetDescriptor()->field(i);
    const std::string name = prefix + setting->name();
    std::string text;
    if (setting->is_repeated()) {
      for (int index = 0; index < reflection.FieldSize(message, setting); ++index) {
        printer.PrintFieldValueToString(message, setting, index, &text);
        add(all, fmt::format("{}[{}]", name, index), text);
      }
    } else if (setting->message_type() != nullptr) {
      add_fields(reflection.GetMessage(message, setting), name + '.', all);
    } else if (setting->has_default_value() || reflection.HasField(message, setting)) {
      printer.PrintFieldValueToString(message, setting, -1, &text);
      add(all, name, with_unit(name, text));
    }
  }
}

void add_platform(const RunView& run, AllGiven& all) {
  settings::Platform platform;
  try {
    parse_text_proto(text_of(run.at("platform")), "the run's platform", platform);
    add_fields(platform, "", all);
  } catch (const InputError&) {
    add(all, "platform, which this rvdla cannot read", text_of(run.at("platform")));
  }
  std::vector<std::string> arrays;
  for (const json::value& stage : list_of(run.at("stages"))) arrays.push_back(format_array(stage));
  add(all, "array, as built", fmt::to_string(fmt::join(arrays, ", ")));
}

void add_options(const RunView& run, AllGiven& all) {
  // These either change no figure, or are compared as the platform.
  static const std::set<std::string> kLeftOut{
      "--json",       "--report",    "--csv",         "--perfetto",    "--output",
      "-o",           "--waves",     "--save-frames", "--dump-passes", "--folded",
      "--trace-file", "--callgrind", "--advise",      "--set",         "--platform"};
  std::set<std::string> paths;
  for (const json::value& file : list_of(run.at("files")))
    paths.insert(text_of(field(file, "path")));
  std::map<std::string, std::vector<std::string>> options;
  std::string option = "command";
  for (const json::value& each : list_of(run.at("command"))) {
    std::string word = text_of(each);
    if (option != "--" && (starts_with(word, "--") || word == "-o")) {
      const std::size_t equals = std::min(word.find('='), word.size());
      option = word.substr(0, equals);
      options.try_emplace(option);
      word.erase(0, equals + 1);
    }
    // Files are compared by their contents.
    if (!word.empty() && paths.count(word) == 0) options[option].push_back(word);
  }
  for (const auto& [name, values] : options) {
    if (kLeftOut.count(name) != 0) continue;
    add(all, name, values.empty() ? "given" : fmt::to_string(fmt::join(values, " ")));
  }
}

// The same contents under another name are no difference.
void add_files(const RunView& run, AllGiven& all) {
  std::map<std::string, std::vector<const json::value*>> by_role;
  for (const json::value& file : list_of(run.at("files")))
    by_role[text_of(field(file, "role"))].push_back(&file);
  by_role.erase("platform file");
  for (const auto& [role, files] : by_role) {
    std::string hashes;
    for (const json::value* file : files) hashes += text_of(field(*file, "sha256"));
    std::string name = text_of(field(*files[0], "path"));
    name.erase(0, name.rfind('/') + 1);
    if (files.size() > 1) {
      name += fmt::format(" and {} more", files.size() - 1);
      hashes = sha256(hashes);
    }
    all.push_back({"contents of " + role, fmt::format("{} ({:.8})", name, hashes), hashes});
  }
}

AllGiven given_to(const RunView& run) {
  AllGiven all;
  add_platform(run, all);
  add_options(run, all);
  add_files(run, all);
  add(all, "version of rvdla", text_of(run.at("version")));
  return all;
}

bool differ(const std::vector<std::string>& values) {
  return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end();
}

template <typename Describe>
std::vector<std::string> of_each(const std::vector<StoredRun>& runs, Describe describe) {
  std::vector<std::string> values;
  values.reserve(runs.size());
  for (const StoredRun& run : runs) values.push_back(describe(RunView(run.document)));
  return values;
}

// One network may be compiled into other layers, and another file may hold the same network.
bool networks_differ(const std::vector<StoredRun>& runs) {
  const auto macs = [](const RunView& run) {
    return grouped(run.for_each_input(run.sum_over_layers("macs")));
  };
  const auto file = [](const RunView& run) {
    for (const json::value& each : list_of(run.at("files"))) {
      if (field(each, "role") == "network") return text_of(field(each, "sha256"));
    }
    return std::string();
  };
  const auto layers = [](const RunView& run) {
    std::string names;
    for (const json::value& layer : run.layers()) names += text_of(field(layer, "name")) + '\n';
    return names;
  };
  return differ(of_each(runs, macs)) ||
         (differ(of_each(runs, file)) && differ(of_each(runs, layers)));
}

}  // namespace

std::vector<ComparedLine> find_differences(const std::vector<StoredRun>& runs) {
  std::vector<ComparedLine> lines;
  std::map<std::string, std::size_t> positions;
  std::vector<std::vector<std::string>> identities;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (const Given& given : given_to(RunView(runs[i].document))) {
      const auto [position, is_new] = positions.try_emplace(given.name, lines.size());
      if (is_new) {
        lines.push_back({given.name, std::vector<ComparedCell>(runs.size(), {"not set"})});
        identities.emplace_back(runs.size());
      }
      lines[position->second].cells[i].text = given.text;
      identities[position->second][i] = given.identity;
    }
  }
  std::vector<ComparedLine> differences;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (differ(identities[i])) differences.push_back(lines[i]);
  }
  return differences;
}

std::vector<std::string> find_cautions(const std::vector<StoredRun>& runs) {
  std::vector<std::string> cautions;
  if (networks_differ(runs)) {
    cautions.emplace_back(
        "The runs are of different networks, so they did different work, and layers of the same "
        "name need not be alike.");
  }
  const auto clock = [](const RunView& run) { return grouped(figure_of(run.at("clock_hz"))); };
  if (differ(of_each(runs, clock))) {
    const auto clocks = of_each(
        runs, [](const RunView& run) { return format_hertz(figure_of(run.at("clock_hz"))); });
    cautions.push_back(fmt::format(
        "The runs have different clocks ({}), so their cycles are not equally long. Compare times.",
        fmt::join(clocks, ", ")));
  }
  if (const std::string unequal = describe_unequal_work(runs); !unequal.empty())
    cautions.push_back(unequal);
  const auto source = [](const RunView& run) { return run.at("camera").is_null() ? "" : "camera"; };
  if (differ(of_each(runs, source))) {
    cautions.emplace_back(
        "Not every run took its inputs from the camera, so their end-to-end figures and their "
        "energy count different steps.");
  }
  const auto costs = [](const RunView& run) {
    return text_of(field(run.at("estimates"), "energy_source"));
  };
  if (differ(of_each(runs, costs)))
    cautions.emplace_back("The runs estimate their energy with costs from different sources.");
  return cautions;
}

}  // namespace rvdla::tools
