#include "tools/html/run_page.hpp"

#include "spec/registers.h"
#include "tools/html/charts.hpp"
#include "tools/report/comparison.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kMostRows = 12;

Html count(const json::value& value) { return value.is_number() ? grouped(number_of(value)) : ""; }

Html percent(double part, double whole) {
  return fmt::format("{:.1f}%", 100 * part / std::max(whole, 1e-30));
}

class RunSections {
 public:
  explicit RunSections(const json::object& run) : run_(run), cycles_(number_of(at("cycles"))) {}

  Html all() const {
    Html html;
    for (const auto part : {&RunSections::headline, &RunSections::phases, &RunSections::layers,
                            &RunSections::core_reasons, &RunSections::ports, &RunSections::timeline,
                            &RunSections::roofline, &RunSections::memory, &RunSections::functions,
                            &RunSections::estimates, &RunSections::provenance})
      html += (this->*part)();
    return html;
  }

 private:
  const json::value& at(std::string_view key) const { return field(run_, key); }

  std::string milliseconds(double cycles) const {
    return fmt::format("{:.3f}", cycles * 1e3 / number_of(at("clock_hz")));
  }

  std::string class_name(const json::value& prediction) const {
    const json::array& names = list_of(at("class_names"));
    const double index = number_of(prediction);
    if (index < 0 || index >= static_cast<double>(names.size()))
      return "class " + text_of(prediction);
    return text_of(names[static_cast<std::size_t>(index)]);
  }

  Html rate_cards() const {
    Html cards;
    if (at("inputs_per_second").is_number()) {
      cards += card(fmt::format("{:.1f}", number_of(at("inputs_per_second"))),
                    "inputs a second, end to end");
    } else if (at("inferences_per_second").is_number() && at("camera").is_null()) {
      cards += card(fmt::format("{:.1f}", number_of(at("inferences_per_second"))),
                    "inferences a second, of the network alone");
    }
    if (const json::value& latency = field(at("end_to_end"), "latency_cycles"); latency.is_number())
      cards += card(milliseconds(number_of(latency)), "ms from an input to its result");
    if (number_of(field(at("camera"), "dropped_frames")) > 0) {
      cards += card(count(field(at("camera"), "dropped_frames")),
                    "frames dropped, and " + text_of(field(at("camera"), "frames")) + " captured");
    }
    return cards;
  }

  Html headline() const {
    const json::array& predictions = list_of(at("predictions"));
    Html cards;
    if (at("frame_png").is_string())
      cards += markup(R"(<img alt="The first captured frame" src="data:image/png;base64,{}">)",
                      text_of(at("frame_png")));
    if (!predictions.empty()) {
      std::string caption = "the answer";
      if (predictions.size() > 1)
        caption = fmt::format("the first of {} answers", predictions.size());
      cards += card(class_name(predictions[0]), caption);
    }
    if (!predictions.empty() || at("ports").is_object()) {
      cards += card(grouped(inference_cycles(run_)),
                    "cycles of inference, " + milliseconds(inference_cycles(run_)) + " ms");
    }
    cards += card(grouped(cycles_), "cycles in all, " + milliseconds(cycles_) + " ms");
    cards += rate_cards();
    cards += card(count(field(at("accelerator"), "multipliers")), "multipliers");
    Html html = markup(R"(<div class="cards">{}</div>)", cards);
    if (at("exit_code") != 0)
      html += markup(R"(<p class="warning">The run did not succeed: it ended by {} {}</p>)",
                     text_of(at("ending")), text_of(at("exit_code")));
    if (at("crosscheck_failure").is_string())
      html += markup(R"(<p class="warning">{}</p>)", text_of(at("crosscheck_failure")));
    if (const json::value& camera = at("camera"); !field(camera, "first_fault").is_null()) {
      html += markup(R"(<p class="warning">The capture missed {} bytes and read {} twice.</p>)",
                     count(field(camera, "missed_bytes")), count(field(camera, "repeated_bytes")));
    }
    return html;
  }

  // Of a run that has them.
  Html ports() const {
    if (!at("ports").is_object()) return {};
    Table table({"port", "name", "shape", "type", "on the target"});
    for (const auto& [kind, key] : {std::pair("input", "inputs"), {"output", "outputs"}}) {
      for (const json::value& port : list_of(field(at("ports"), key))) {
        table.add({kind, text_of(field(port, "name")), text_of(field(port, "shape")),
                   text_of(field(port, "type")), text_of(field(port, "format"))});
      }
    }
    if (const json::value& bytes = field(at("ports"), "state_bytes"); number_of(bytes) > 0)
      table.add({"state", "", grouped(number_of(bytes)) + " bytes", "", ""});
    return section("Inputs and outputs", table.html());
  }

  Html core_reasons() const {
    if (list_of(at("core_cycles_by_reason")).empty()) return {};
    Table table({"on the core because", "layers#", "cycles#", "share of inference#"});
    double inference = 0;
    for (const json::value& layer : list_of(at("layers")))
      inference += number_of(field(layer, "cycles"));
    for (const json::value& each : list_of(at("core_cycles_by_reason"))) {
      table.add({text_of(field(each, "reason")), count(field(each, "layers")),
                 count(field(each, "cycles")),
                 percent(number_of(field(each, "cycles")), inference)});
    }
    return section("Work on the core", table.html());
  }

  Html phases() const {
    Table table({"phase", "cycles#", "ms#", "share#", ""});
    for (const json::value& phase : list_of(at("phases"))) {
      const double cycles = number_of(field(phase, "cycles"));
      table.add({text_of(field(phase, "name")), grouped(cycles), milliseconds(cycles),
                 percent(cycles, cycles_), bar({{"plain", cycles}}, cycles_)});
    }
    return section("Time by phase", table.html());
  }

  Html layers() const {
    double longest = 0;
    for (const json::value& layer : list_of(at("layers")))
      longest = std::max(longest, number_of(field(layer, "cycles")));
    if (longest == 0) return {};
    Table table({"layer", "unit", "cycles#", "compute#", "DMA#", "stall#", "core#", "MACs#",
                 "array used#", "bytes moved#", "bound by", ""});
    for (const json::value& layer : list_of(at("layers"))) {
      const auto of = [&layer](const char* key) -> const json::value& { return field(layer, key); };
      const double told = number_of(of("compute_cycles")) + number_of(of("dma_cycles")) +
                          number_of(of("stall_cycles")) + number_of(of("core_cycles"));
      table.add(
          {text_of(of("name")),
           markup(R"(<span title="{}">{}</span>)", text_of(of("reason")), text_of(of("unit"))),
           count(of("cycles")), count(of("compute_cycles")), count(of("dma_cycles")),
           count(of("stall_cycles")), count(of("core_cycles")), count(of("macs")),
           number_of(of("utilisation")) > 0 ? percent(number_of(of("utilisation")), 1) : "",
           count(of("traffic_bytes")), text_of(of("bound")),
           bar({{"compute", number_of(of("compute_cycles"))},
                {"dma", number_of(of("dma_cycles"))},
                {"stall", number_of(of("stall_cycles"))},
                {"core", number_of(of("core_cycles"))},
                {"light", number_of(of("cycles")) - told}},
               longest)});
    }
    return section("Layers", table.html(),
                   legend() +=
                   "DMA is the moves that no computation hides, and stall is the fetching and "
                   "decoding of commands "
                   "that none hides; the RTL does not tell these two apart. Core is firmware, with "
                   "the accelerator idle.");
  }

  Html timeline() const {
    if (list_of(at("timeline")).empty()) return {};
    Html html = draw_timeline(run_, 0, cycles_);
    for (const json::value& track : list_of(at("timeline"))) {
      if (field(track, "track") != "phases") continue;
      for (const json::value& entry : list_of(field(track, "spans"))) {
        const json::array& span = list_of(entry);
        if (span.size() != 3 || span[0] != "inference") continue;
        html += markup("<p>The first inference:</p>{}",
                       draw_timeline(run_, number_of(span[1]), number_of(span[2])));
        break;
      }
    }
    return section("Timeline", html, "In cycles. The core is asleep wherever its track is empty.");
  }

  Html roofline() const {
    const Html chart = draw_roofline(run_);
    if (chart.source.empty()) return {};
    return section("Roofline", chart,
                   legend() +=
                   "A layer has the colour of what bounds it. The slope is the bus port's "
                   "bandwidth, and the roof is the whole array.");
  }

  Html memory() const {
    if (list_of(at("memory_plan")).empty()) return {};
    Table blocks({"block", "memory", "address", "bytes#", ""});
    double largest = 0;
    for (const json::value& block : list_of(at("memory_plan")))
      largest = std::max(largest, number_of(field(block, "bytes")));
    for (const json::value& block : list_of(at("memory_plan"))) {
      const auto address = static_cast<Address>(
          std::clamp<double>(number_of(field(block, "address")), 0, UINT32_MAX));
      blocks.add({text_of(field(block, "name")),
                  address >= RVDLA_EXTERNAL_BASE ? "external" : "RAM",
                  markup("<code>{:#010x}</code>", address), count(field(block, "bytes")),
                  bar({{"plain", number_of(field(block, "bytes"))}}, largest)});
    }
    double arena = 0;
    for (const json::value& layer : list_of(at("layers"))) {
      const json::value& result = field(layer, "result");
      arena =
          std::max(arena, number_of(field(result, "offset")) + number_of(field(result, "bytes")));
    }
    Table results({"result of", "offset#", "bytes#", "place among the activations"});
    for (const json::value& layer : list_of(at("layers"))) {
      const json::value& offset = field(field(layer, "result"), "offset");
      const json::value& bytes = field(field(layer, "result"), "bytes");
      if (bytes.is_null()) continue;
      results.add({text_of(field(layer, "name")), count(offset), count(bytes),
                   bar({{"", number_of(offset)}, {"plain", number_of(bytes)}}, arena)});
    }
    Html html = markup("{}<br>", blocks.html());
    if (arena > 0) html += results.html();
    return section("Memory plan", html);
  }

  Html functions() const {
    const json::array& all = list_of(at("functions"));
    if (all.empty())
      return section(
          "Hottest functions", {},
          "This run was not profiled. --profile or --report does that, on the model of the core.");
    Table table({"function", "own cycles#", "asleep#", "with callees#", "share#", ""});
    for (std::size_t i = 0; i < std::min(all.size(), kMostRows); ++i) {
      const double own = number_of(field(all[i], "cycles"));
      const double asleep = number_of(field(all[i], "sleep"));
      table.add({markup("<code>{}</code>", text_of(field(all[i], "name"))), grouped(own),
                 grouped(asleep), count(field(all[i], "inclusive_cycles")), percent(own, cycles_),
                 bar({{"core", own - asleep}, {"light", asleep}}, cycles_)});
    }
    const double sampled = number_of(at("sampled_cycles"));
    std::string note;
    if (sampled > 0) note = "Estimates: " + grouped(sampled) + " of the cycles were sampled.";
    return section("Hottest functions", table.html(), note);
  }

  Html estimates() const {
    const json::value& all = at("estimates");
    if (all.is_null()) return {};
    const double total = number_of(field(all, "energy_uj"));
    Html cards;
    cards += card(count(field(all, "dsp_blocks")), "DSP blocks");
    cards += card(count(field(all, "luts")), "LUTs");
    cards += card(count(field(all, "flip_flops")), "flip-flops");
    cards += card(count(field(all, "memory_bytes")), "bytes of memory");
    cards += card(fmt::format("{:.2f} µJ", total), "for the whole run");
    if (const json::value& each = field(all, "energy_per_result_uj"); each.is_number())
      cards += card(fmt::format("{:.2f} µJ", number_of(each)), "for each result");
    Table table({"energy of", "µJ#", "share#", ""});
    for (const auto& cause : object_of(field(all, "energy_uj_by_cause"))) {
      const double energy = number_of(cause.value());
      table.add({cause.key_c_str(), fmt::format("{:.3f}", energy), percent(energy, total),
                 bar({{"plain", energy}}, total)});
    }
    return section("Estimates of area and energy",
                   markup(R"(<div class="cards">{}</div>{})", cards, table.html()),
                   "These are estimates, not measurements. Area is the accelerator's, in a Xilinx "
                   "7-series FPGA. Energy is "
                   "activity times coefficients from: " +
                       text_of(field(all, "energy_source")));
  }

  Html provenance() const {
    const auto megahertz = [](const json::value& hertz) {
      return fmt::format("{:g} MHz", number_of(hertz) / 1e6);
    };
    const json::value& accelerator = at("accelerator");
    Table system({"part", "as simulated"});
    system.add(
        {"core", fmt::format("{}, {}, at {}", text_of(field(at("core"), "isa")),
                             text_of(field(at("core"), "profile")), megahertz(at("clock_hz")))});
    for (const json::value& stage : list_of(at("stages"))) {
      system.add(
          {"accelerator",
           fmt::format("array {} at {}, {} bytes of scratchpads, a port of {} bits",
                       text_of(field(stage, "array")), megahertz(field(accelerator, "clock_hz")),
                       grouped(number_of(field(stage, "scratchpad_bytes"))),
                       text_of(field(accelerator, "port_bits")))});
    }
    system.add({"from RTL", list_of(at("rtl")).empty() ? "nothing" : text_of(at("rtl"))});
    system.add({"simulator", "rvdla " + text_of(at("version"))});
    Table files({"input", "role", "SHA-256"});
    for (const json::value& file : list_of(at("files"))) {
      files.add({markup("<code>{}</code>", text_of(field(file, "path"))),
                 text_of(field(file, "role")),
                 markup("<code>{}</code>", text_of(field(file, "sha256")))});
    }
    return section("To run it again",
                   markup("<pre>{}</pre>{}<pre>{}</pre>{}", format_command(list_of(at("command"))),
                          system.html(), text_of(at("platform")), files.html()));
  }

  const json::object& run_;
  double cycles_;
};

Html comparison(const std::vector<StoredRun>& runs) {
  std::vector<std::string> headings{"", ""};
  for (const StoredRun& run : runs) headings.push_back(run.name + '#');
  Table table(headings);
  for (const ComparedRow& row : compare_runs(runs)) {
    std::vector<Html> cells{row.kind, row.name};
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::optional<double>& cycles = row.cycles[i];
      cells.emplace_back(cycles ? grouped(*cycles) : "");
      if (const double change = row.change(i).value_or(0); change != 0)
        cells.back() +=
            markup(R"( <span class="{}">{:+.2f}%</span>)", change > 0 ? "worse" : "better", change);
    }
    table.add(cells);
  }
  return section("Cycles", table.html(),
                 "Each change is from the first run. " + describe_unequal_work(runs));
}

}  // namespace

std::string format_run_page(const std::vector<StoredRun>& runs) {
  if (runs.size() == 1) return page(runs[0].name, RunSections(runs[0].document).all());
  Html body = comparison(runs);
  for (const StoredRun& run : runs)
    body += markup(R"(<h1 class="run">{}</h1>{})", run.name, RunSections(run.document).all());
  return page(fmt::format("{} runs compared", runs.size()), body);
}

}  // namespace rvdla::tools
