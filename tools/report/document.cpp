#include "tools/report/document.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>

#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

// A run that has no inferences_per_second gives that rate, of the network alone, under the name
// inputs_per_second. Its end-to-end figures are known only if it took frames one at a time.
void separate_rates(json::object& run) {
  if (run.contains("inferences_per_second") || run.contains("end_to_end")) return;
  if (!run.contains("inputs_per_second")) return;
  const json::value network_alone = field(run, "inputs_per_second");
  run["inferences_per_second"] = network_alone;
  run["inputs_per_second"] = nullptr;

  const json::value camera = field(run, "camera");
  if (!camera.is_object() || list_of(field(run, "stages")).size() > 1) return;
  const json::value& rate = field(camera, "results_per_second");
  json::value interval;
  if (number_of(rate) > 0) interval = number_of(field(run, "clock_hz")) / number_of(rate);
  run["inputs_per_second"] = rate;
  run["end_to_end"] = {{"results", field(camera, "frames")},
                       {"latency_cycles", field(camera, "latency_cycles")},
                       {"interval_cycles", interval}};
}

// A list of objects gets a line for each.
std::string format_value(const json::value& value) {
  if (value.is_double()) return fmt::to_string(value.get_double());
  const json::array& list = list_of(value);
  if (list.empty() || !list.front().is_object()) return json::serialize(value);
  std::vector<std::string> items;
  items.reserve(list.size());
  for (const json::value& item : list) items.push_back(json::serialize(item));
  return fmt::format("[\n    {}\n  ]", fmt::join(items, ",\n    "));
}

std::string quote_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

}  // namespace

void add_provenance(const std::vector<std::string>& arguments, const ReadLog& inputs,
                    json::object& top) {
  top["version"] = RVDLA_VERSION;
  json::array& command = top["command"].emplace_array();
  for (const std::string& argument : arguments) command.emplace_back(as_utf8(argument));
  json::array& files = top["files"].emplace_array();
  for (const auto& [path, file] : inputs.files()) {
    files.push_back(json::object{{"path", as_utf8(path)},
                                 {"role", file.role},
                                 {"bytes", file.bytes},
                                 {"sha256", file.sha256}});
  }
}

std::string format_document(const json::object& top) {
  std::vector<std::string> entries;
  entries.reserve(top.size());
  for (const auto& entry : top)
    entries.push_back(fmt::format("  \"{}\": {}", entry.key_c_str(), format_value(entry.value())));
  // A model's names can be in any encoding.
  return as_utf8(fmt::format("{{\n{}\n}}\n", fmt::join(entries, ",\n")));
}

StoredRun parse_run(const std::string& text, const std::string& path) {
  json::error_code error;
  json::value value = json::parse(text, error);
  if (error)
    throw InputError("{}: this is not JSON, or it is cut short: {}", path, error.message());
  const std::string schema = text_of(field(value, "schema"));
  if (!starts_with(schema, kRunSchema))
    throw InputError("{}: this is not the JSON of a run, as --json writes it", path);
  if (schema.substr(kRunSchema.size()) != std::to_string(kRunVersion))
    throw InputError("{}: its schema is {}, and this rvdla reads version {}", path, schema,
                     kRunVersion);
  const auto require_cycles = [&path](const json::value& entry, std::string_view what) {
    const json::value& cycles = field(entry, "cycles");
    if (!cycles.is_number() || number_of(cycles) < 0)
      throw InputError("{}: {} has no count of cycles", path, what);
  };
  require_cycles(value, "the run");
  for (const char* key : {"phases", "layers"}) {
    if (!field(value, key).is_array()) throw InputError("{}: the run has no list of {}", path, key);
    for (const json::value& entry : list_of(field(value, key)))
      require_cycles(entry, fmt::format("one of its {}", key));
  }
  separate_rates(value.as_object());
  return {path, std::move(value.as_object())};
}

const json::value& field(const json::object& object, std::string_view key) {
  static const json::value kNone;
  const json::value* found = object.if_contains(key);
  return found != nullptr ? *found : kNone;
}

const json::value& field(const json::value& object, std::string_view key) {
  return field(object_of(object), key);
}

const json::array& list_of(const json::value& value) {
  static const json::array kNone;
  return value.is_array() ? value.get_array() : kNone;
}

const json::object& object_of(const json::value& value) {
  static const json::object kNone;
  return value.is_object() ? value.get_object() : kNone;
}

double number_of(const json::value& value) {
  return value.is_number() ? value.to_number<double>() : 0;
}

std::string text_of(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_double()) return fmt::format("{:.12g}", value.get_double());
  if (value.is_null()) return {};
  return json::serialize(value);
}

double phase_cycles(const json::object& run, std::string_view name) {
  for (const json::value& phase : list_of(field(run, "phases"))) {
    if (text_of(field(phase, "name")) == name) return number_of(field(phase, "cycles"));
  }
  return 0;
}

double inference_cycles(const json::object& run) {
  return phase_cycles(run, "inference") + phase_cycles(run, "reconfiguration");
}

std::string format_command(const json::array& arguments) {
  std::string text = "rvdla";
  for (const json::value& argument : arguments) {
    text += ' ';
    text += quote_for_shell(text_of(argument));
  }
  return text;
}

}  // namespace rvdla::tools
