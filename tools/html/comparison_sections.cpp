#include "tools/html/sections.hpp"
#include "tools/report/differences.hpp"
#include "tools/report/findings.hpp"

namespace rvdla::tools {
namespace {

Table table_for(std::vector<std::string> headings, const std::vector<StoredRun>& runs) {
  for (const StoredRun& run : runs) headings.push_back(run.name + '#');
  return Table(headings);
}

std::vector<Html> cells_of(const ComparedLine& line) {
  std::vector<Html> cells;
  for (const ComparedCell& cell : line.cells) {
    cells.emplace_back(cell.text.empty() ? "–" : cell.text);
    if (!cell.change) continue;
    cells.back() += markup(R"( <span class="{}">{}</span>)", cell.is_better ? "better" : "worse",
                           format_change(*cell.change));
  }
  return cells;
}

Html table_of(const char* heading, const std::vector<StoredRun>& runs,
              const std::vector<ComparedLine>& lines) {
  Table table = table_for({heading}, runs);
  for (const ComparedLine& line : lines) {
    std::vector<Html> cells = cells_of(line);
    cells.insert(cells.begin(), line.name);
    table.add(cells);
  }
  return markup(R"(<div class="compared">{}</div>)", table.html());
}

Html differences_section(const std::vector<StoredRun>& runs) {
  const std::vector<ComparedLine> differences = find_differences(runs);
  if (differences.empty()) return section("What differs", markup("<p>{}</p>", kNothingDiffers));
  return section("What differs", table_of("setting", runs, differences),
                 "The other settings, options and files are the same.");
}

Html layer_times_section(const std::vector<StoredRun>& runs) {
  const std::vector<ComparedLine> lines = compare_layer_times(runs);
  if (lines.empty()) return {};
  json::array names;
  for (const StoredRun& run : runs) names.emplace_back(run.name);
  json::array layers;
  Table table = table_for({"layer"}, runs);
  for (const ComparedLine& line : lines) {
    json::array seconds;
    for (const ComparedCell& cell : line.cells) seconds.emplace_back(cell.value);
    layers.push_back(json::object{{"name", line.name}, {"seconds", seconds}});
    table.add_layer(line.name, cells_of(line));
  }
  const Html bars =
      chart("bars", "Time of each layer", json::object{{"runs", names}, {"layers", layers}});
  return section("Time of each layer",
                 markup(R"(<div class="pair">{}<div class="compared layer-facts">{}</div></div>)",
                        bars, table.html()),
                 "For each input, as a mean. Layers are matched by their names.");
}

Html cycles_section(const std::vector<StoredRun>& runs) {
  Table table = table_for({"step"}, runs);
  for (const ComparedRow& row : compare_runs(runs)) {
    ComparedLine line;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      ComparedCell& cell = line.cells.emplace_back();
      cell.text = grouped(row.cycles[i].value_or(NAN));
      const double change = row.change(i).value_or(0);
      if (change != 0) cell.change = change;
      cell.is_better = change < 0;
    }
    std::vector<Html> cells = cells_of(line);
    if (row.kind == "layer") {
      table.add_layer(row.name, cells);
    } else {
      cells.insert(cells.begin(), row.kind == "total" ? "the whole run" : row.name);
      table.add(cells);
    }
  }
  // Fewer cycles need not be better then.
  const char* style = find_cautions(runs).empty() ? "compared" : "compared unjudged";
  return section("Cycles", markup(R"(<div class="{}">{}</div>)", style, table.html()),
                 "Phases and layers are totals over all the inputs, each at its run's own clock.");
}

}  // namespace

Html comparison_sections(const std::vector<StoredRun>& runs) {
  Html html;
  for (const std::string& caution : find_cautions(runs))
    html += warning(markup("<b>Caution:</b> {}", caution));
  for (const StoredRun& run : runs) {
    const std::vector<std::string> warnings = find_warnings(RunView(run.document));
    if (warnings.empty()) continue;
    Html text = markup("<b>Warning</b> for {}: {}", run.name, warnings[0]);
    if (warnings.size() > 1) text += markup(" ({} more below)", warnings.size() - 1);
    html += warning(text);
  }
  html += differences_section(runs);
  html += section("Time, energy and area", table_of("figure", runs, compare_figures(runs)),
                  "Each change is from the first run.");
  html += layer_times_section(runs);
  html += cycles_section(runs);
  return html;
}

}  // namespace rvdla::tools
