#include "tools/explore/sweep_page.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>

#include "tools/html/charts.hpp"

namespace rvdla::tools {
namespace {

constexpr const char* kScript =
#include "tools/sweep.js.inc"
    ;
constexpr std::size_t kMostDrawn = 5000;
constexpr std::size_t kMostProblems = 30;

// With spaces, a long name can take several lines.
std::string heading_for(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  return name;
}

Html front_table(const SweepPlan& plan, const std::vector<PointResult>& results) {
  std::vector<const PointResult*> front;
  bool checked = false;
  for (const PointResult& result : results) {
    if (result.on_front) front.push_back(&result);
    checked = checked || !result.crosscheck.empty();
  }
  std::stable_sort(front.begin(), front.end(), [by = plan.objectives[0].figure](auto* a, auto* b) {
    return a->figures[by] < b->figures[by];
  });
  std::vector<std::string> headings;
  for (const SweepAxis& axis : plan.space.axes()) {
    headings.push_back(heading_for(axis.key));
    if (axis.choices[0].value.is_number()) headings.back() += '#';
  }
  for (const Objective& objective : plan.objectives)
    headings.push_back(heading_for(std::string(kFigureNames[objective.figure])) + '#');
  headings.insert(headings.end(), {"slowest layer", "bound by", checked ? "on the RTL" : ""});
  Table table(headings);
  for (const PointResult* result : front) {
    std::vector<Html> cells;
    for (std::size_t axis = 0; axis < plan.space.axes().size(); ++axis)
      cells.emplace_back(text_of(plan.space.choice(result->point, axis).value));
    for (const Objective& objective : plan.objectives) {
      const double figure = result->figures[objective.figure];
      cells.emplace_back(figure >= 1000 ? grouped(figure) : fmt::format("{:.4g}", figure));
    }
    cells.insert(cells.end(), {result->slowest_layer, result->bound, result->crosscheck});
    table.add(cells);
  }
  return table.html();
}

Html problems(const std::vector<PointResult>& results) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> counts;
  for (const PointResult& result : results) {
    if (!result.message.empty()) ++counts[{result.status, result.message}];
  }
  if (counts.empty()) return {};
  Table table({"points#", "status", "cause, or warning"});
  std::size_t shown = 0;
  for (const auto& [problem, count] : counts) {
    if (shown == kMostProblems) break;
    table.add({std::to_string(count), problem.first, problem.second});
    ++shown;
  }
  return section("Failures, exclusions and warnings", table.html(),
                 counts.size() > shown ? "results.csv has the rest." : "");
}

Html chart(const SweepPlan& plan, const std::vector<PointResult>& results) {
  const std::size_t every = ceil_div(results.size(), kMostDrawn);
  std::string rows;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (std::isnan(results[i].figures[0]) || (!results[i].on_front && i % every != 0)) continue;
    json::array row = row_of(plan, results[i]);
    row.emplace_back(command_for(plan, results[i].point));
    if (!rows.empty()) rows += ",\n";
    rows += json::serialize(row);
  }
  json::array objectives;
  for (const Objective& objective : plan.objectives)
    objectives.emplace_back(kFigureNames[objective.figure]);
  std::string data =
      fmt::format(R"({{"columns":{},"objectives":{},"rows":[{}]}})",
                  json::serialize(column_names(plan)), json::serialize(objectives), rows);
  // So that no name can end the script.
  boost::replace_all(data, "<", "\\u003c");
  Html html = markup(
      R"(<div id="controls"></div><svg id="chart" role="img" aria-label="The points" viewBox="0 0 1000 420"></svg><pre id="detail">Choose a point to see its figures and its command.</pre>)");
  html.source +=
      fmt::format("<script type=\"application/json\" id=\"data\">{}</script>\n<script>{}</script>",
                  data, kScript);
  Html note = legend();
  note +=
      "A point has the colour of what bounds its slowest layer, and a ring if it is on the front.";
  if (every > 1) note += fmt::format(" Of the others, one in {} is drawn.", every);
  return section("All the points", html, note);
}

}  // namespace

std::string format_sweep_page(const SweepPlan& plan, const std::vector<PointResult>& results,
                              const std::string& simulator_hash) {
  std::map<std::string, double> counts;
  for (const PointResult& result : results) {
    ++counts[result.status];
    if (result.on_front) ++counts["on the Pareto front"];
  }
  Html cards = card(grouped(static_cast<double>(results.size())), "points");
  for (const auto& [status, count] : counts) cards += card(grouped(count), status);
  Html body = markup(R"(<div class="cards">{}</div>)", cards);
  if (const std::string warning = describe_unfair_totals(plan, results); !warning.empty())
    body += markup(R"(<p class="warning">Warning: {}.</p>)", warning);
  body += chart(plan, results);
  body += section("The Pareto front", front_table(plan, results),
                  "Cycles are simulated. Area and energy are estimates.");
  body += problems(results);
  body += section("To run it again",
                  markup("<pre>{}</pre><pre>{}</pre>",
                         format_command({"sweep", plan.path, "--out", "results"}), plan.text),
                  "rvdla " RVDLA_VERSION ", whose program and firmware hash to " + simulator_hash);
  return page(plan.path, body);
}

}  // namespace rvdla::tools
