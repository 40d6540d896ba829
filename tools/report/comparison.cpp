#include "tools/report/comparison.hpp"

#include <fmt/format.h>

namespace rvdla::tools {
namespace {

std::string subject_of(const ComparedRow& row) {
  if (row.kind == "total") return "the run";
  if (row.kind.empty()) return "the " + row.name;
  return row.kind + ' ' + row.name;
}

}  // namespace

std::optional<double> ComparedRow::change(std::size_t run) const {
  const std::optional<double>& before = cycles[0];
  const std::optional<double>& after = cycles[run];
  if (run == 0 || !before || !after) return std::nullopt;
  return 100 * (*after - *before) / std::max(*before, 1.0);
}

std::vector<ComparedRow> compare_runs(const std::vector<StoredRun>& runs) {
  std::vector<ComparedRow> rows;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  const auto add = [&](const std::string& kind, const std::string& name, std::size_t run,
                       const json::value& cycles) {
    const auto [position, is_new] = positions.try_emplace({kind, name}, rows.size());
    if (is_new) rows.push_back({kind, name, std::vector<std::optional<double>>(runs.size())});
    rows[position->second].cycles[run] = number_of(cycles);
  };
  for (const std::string kind : {"phase", "layer"}) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      for (const json::value& entry : list_of(field(runs[i].document, kind + 's')))
        add(kind, text_of(field(entry, "name")), i, field(entry, "cycles"));
    }
  }
  for (std::size_t i = 0; i < runs.size(); ++i)
    add("total", "", i, field(runs[i].document, "cycles"));
  // A run that drops frames does less in every phase, so only these show that it is slower.
  for (const std::string name : {"latency", "interval"}) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const json::value& cycles = field(field(runs[i].document, "end_to_end"), name + "_cycles");
      if (cycles.is_number()) add("", "end-to-end " + name, i, cycles);
    }
  }
  return rows;
}

std::string describe_unequal_work(const std::vector<StoredRun>& runs) {
  std::vector<double> counts;
  for (const StoredRun& run : runs) {
    const json::value& results = field(field(run.document, "end_to_end"), "results");
    if (results.is_number()) counts.push_back(number_of(results));
  }
  if (std::adjacent_find(counts.begin(), counts.end(), std::not_equal_to()) == counts.end())
    return {};
  return fmt::format(
      "The runs gave different numbers of results ({}), so only the end-to-end rows compare like "
      "with like.",
      fmt::join(counts, ", "));
}

std::string format_comparison(const std::vector<StoredRun>& runs) {
  const std::vector<ComparedRow> rows = compare_runs(runs);
  std::size_t width = 0;
  for (const ComparedRow& row : rows) width = std::max(width, row.name.size());
  const auto column = [](const StoredRun& run) {
    return std::max<std::size_t>(run.name.size(), 22) + 2;
  };
  std::string text(width + 6, ' ');
  for (const StoredRun& run : runs) text += fmt::format("{:>{}}", run.name, column(run));
  for (const ComparedRow& row : rows) {
    text += fmt::format("\n{:<5} {:<{}}", row.kind, row.name, width);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::optional<double>& cycles = row.cycles[i];
      std::string cell = cycles ? fmt::format("{:.0f}", *cycles) : "-";
      if (const auto change = row.change(i)) cell += fmt::format(" {:>+8.2f}%", *change);
      text += fmt::format("{:>{}}", cell, column(runs[i]));
    }
  }
  if (const std::string note = describe_unequal_work(runs); !note.empty()) text += '\n' + note;
  return text + '\n';
}

std::vector<std::string> find_regressions(const std::vector<StoredRun>& runs, double percent) {
  std::vector<std::string> found;
  const std::vector<ComparedRow> rows = compare_runs(runs);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    // A run that ended early would otherwise pass for a faster one.
    if (field(runs[i].document, "exit_code") != 0)
      found.push_back(runs[i].name + ": the run did not succeed");
    for (const ComparedRow& row : rows) {
      if (const auto change = row.change(i); change && *change > percent) {
        found.push_back(fmt::format("{}: {} takes {:.2f}% more cycles", runs[i].name,
                                    subject_of(row), *change));
      }
    }
  }
  return found;
}

}  // namespace rvdla::tools
