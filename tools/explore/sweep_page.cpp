#include "tools/explore/sweep_page.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <numeric>

#include "tools/explore/sweep_table.hpp"
#include "tools/html/charts.hpp"

namespace rvdla::tools {
namespace {

constexpr const char* kScript =
#include "tools/sweep.js.inc"
    ;
constexpr std::size_t kMostProblems = 30;
constexpr std::size_t kMostFrontRows = 100;

// An objective, by its column.
struct Goal {
  std::string column;
  bool maximised;

  std::string aim() const { return (maximised ? "most " : "least ") + column; }
};

// With spaces, a long name can take several lines.
std::string heading_for(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  return name;
}

std::string text_for(std::string_view column, const json::value& value) {
  if (!value.is_number()) return text_of(value);
  // As in max(latency_seconds).
  if (boost::ends_with(column, ")")) column.remove_suffix(1);
  if (boost::ends_with(column, "_seconds")) return format_seconds(number_of(value));
  if (boost::ends_with(column, "_uj")) return format_microjoules(number_of(value));
  if (boost::ends_with(column, "_hz")) return format_hertz(number_of(value));
  return rounded(number_of(value));
}

std::vector<const json::array*> front_of(const SweepTable& table) {
  std::vector<const json::array*> front;
  for (const json::value& row : table.rows()) {
    if (table.is_on_front(row.as_array())) front.push_back(&row.as_array());
  }
  return front;
}

Html front_section(const SweepTable& table, const std::vector<Goal>& goals) {
  std::vector<const json::array*> front = front_of(table);
  if (front.empty()) return {};
  std::vector<std::size_t> shown(table.axes());
  std::iota(shown.begin(), shown.end(), 0);
  std::vector<std::string> aims;
  for (const Goal& goal : goals) {
    shown.push_back(table.index_of(goal.column));
    aims.push_back(goal.aim());
  }
  if (goals.empty()) shown.push_back(table.index_of("cycles"));
  std::stable_sort(front.begin(), front.end(), [by = shown[table.axes()]](auto* a, auto* b) {
    return number_of((*a)[by]) < number_of((*b)[by]);
  });
  for (const char* column : {"slowest_layer", "bound", "crosscheck"}) {
    if (table.index_of(column) < table.columns().size()) shown.push_back(table.index_of(column));
  }
  std::vector<std::string> headings;
  for (const std::size_t i : shown) {
    headings.push_back(heading_for(text_of(table.columns()[i])));
    if ((*front[0])[i].is_number()) headings.back() += '#';
  }
  Table rows(headings);
  for (std::size_t place = 0; place < std::min(front.size(), kMostFrontRows); ++place) {
    std::vector<Html> cells;
    cells.reserve(shown.size());
    for (const std::size_t i : shown)
      cells.emplace_back(text_for(text_of(table.columns()[i]), (*front[place])[i]));
    rows.add(cells);
  }
  std::string note = "This is the column pareto of results.csv";
  if (!aims.empty()) note += fmt::format(", for the {}", fmt::join(aims, " and the "));
  note += ". The axes and limits above do not change it.";
  if (front.size() > kMostFrontRows)
    note += fmt::format(" These are the first {} of its {} points.", kMostFrontRows, front.size());
  return section("The sweep's own front", rows.html(), note);
}

Html problems_section(const SweepTable& table) {
  if (table.problems().empty()) return {};
  Table rows({"cause, or warning", "status", "points#"});
  std::size_t shown = 0;
  for (const auto& [problem, count] : table.problems()) {
    if (shown == kMostProblems) break;
    rows.add({problem.second, problem.first, grouped(count)});
    ++shown;
  }
  return section("Failures, exclusions and warnings", rows.html(),
                 table.problems().size() > shown ? "results.csv has the rest." : "");
}

Html explorer_section(const SweepTable& table, const std::vector<Goal>& goals) {
  json::array objectives;
  for (const Goal& goal : goals)
    objectives.push_back(json::object{{"column", goal.column}, {"maximised", goal.maximised}});
  Html body;
  if (table.rows().size() < table.points()) {
    body += warning(fmt::format(
        "The page holds the sweep's own front and a sample of the rest: {} of the {} points. The "
        "fronts that it works out are those of that sample.",
        grouped(static_cast<double>(table.rows().size())),
        grouped(static_cast<double>(table.points()))));
  }
  body += chart("sweep", "The points",
                json::object{{"columns", table.columns()},
                             {"axes", table.axes()},
                             {"objectives", objectives},
                             {"rows", table.rows()},
                             {"commands", table.commands()}});
  body.source += fmt::format("<script>{}</script>", kScript);
  Html note = legend();
  note +=
      "A point has the colour of what bounds its slowest layer, and a ring if it is on the front. "
      "A grey one failed a constraint of the sweep. Cycles are simulated; area and "
      "energy are estimates.";
  return section("Explore", body, note);
}

// Those of several networks would not compare.
Html best_cards(const SweepTable& table, const std::vector<Goal>& goals) {
  const std::vector<const json::array*> front = front_of(table);
  const auto is_other_network = [&](const json::array* row) { return (*row)[0] != (*front[0])[0]; };
  if (front.empty() || std::any_of(front.begin(), front.end(), is_other_network)) return {};
  Html figures;
  for (const Goal& goal : goals) {
    const std::size_t column = table.index_of(goal.column);
    const auto [least, most] = std::minmax_element(
        front.begin(), front.end(),
        [column](auto* a, auto* b) { return number_of((*a)[column]) < number_of((*b)[column]); });
    const json::array& best = goal.maximised ? **most : **least;
    figures += card(text_for(goal.column, best[column]), "the " + heading_for(goal.aim()));
  }
  return figures;
}

Html summary_cards(const SweepTable& table, const std::vector<Goal>& goals) {
  Html figures = card(grouped(static_cast<double>(table.points())), "points");
  figures += card(grouped(static_cast<double>(front_of(table).size())), "on the Pareto front");
  for (const auto& [status, count] : table.statuses()) figures += card(grouped(count), status);
  figures += best_cards(table, goals);
  return cards(figures);
}

Html sections_of(const SweepTable& table, const std::vector<Goal>& goals) {
  return markup("{}{}{}", explorer_section(table, goals), front_section(table, goals),
                problems_section(table));
}

}  // namespace

std::string format_sweep_page(const SweepPlan& plan, const std::vector<PointResult>& results,
                              const std::string& simulator_hash) {
  const SweepTable table = to_table(plan, results);
  std::vector<Goal> goals;
  goals.reserve(plan.objectives.size());
  for (const Objective& objective : plan.objectives)
    goals.push_back({name_of(objective), objective.maximised});
  Html body = summary_cards(table, goals);
  if (const std::string unfair = describe_unfair_totals(plan, results); !unfair.empty())
    body += warning("Warning: " + unfair + ".");
  body += sections_of(table, goals);
  Html again = markup("<pre>{}</pre><pre>{}</pre>",
                      format_command({"sweep", plan.path, "--out", "results"}), plan.text);
  if (!plan.command.empty())
    again = markup("<pre>{}</pre>",
                   format_command(json::array(plan.command.begin(), plan.command.end())));
  body += section("To run it again", again,
                  "rvdla " RVDLA_VERSION ", whose program and firmware hash to " + simulator_hash);
  return page(plan.path, body);
}

std::string format_stored_sweep_page(std::string_view csv, const std::string& path) {
  const SweepTable table = parse_sweep_table(csv, path);
  return page(path, markup("{}{}", summary_cards(table, {}), sections_of(table, {})));
}

}  // namespace rvdla::tools
