#include "tools/explore/sweep_table.hpp"

#include <charconv>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace rvdla::tools {
namespace {

struct CsvRow {
  std::size_t line;
  std::vector<std::string> cells;
};

// As RFC 4180 has it. Rows with nothing in them are left out.
std::vector<CsvRow> split_csv(std::string_view text, const std::string& path) {
  std::vector<CsvRow> rows{{1, {""}}};
  std::size_t line = 1;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    std::vector<std::string>& cells = rows.back().cells;
    if (letter == '\n') ++line;
    if (quoted && text.substr(i, 2) == "\"\"") {
      cells.back() += text[++i];
    } else if (letter == '"') {
      quoted = !quoted;
    } else if (letter == ',' && !quoted) {
      cells.emplace_back();
    } else if (letter == '\n' && !quoted) {
      rows.push_back({line, {""}});
    } else {
      cells.back() += letter;
    }
  }
  if (quoted) throw InputError("{}:{}: a quote is not closed", path, rows.back().line);
  const auto is_blank = [](const CsvRow& row) {
    return std::all_of(row.cells.begin(), row.cells.end(),
                       [](const std::string& cell) { return trim(cell).empty(); });
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), is_blank), rows.end());
  return rows;
}

// Undoes what keeps a spreadsheet from running it.
std::string as_text(const std::string& cell) {
  const bool is_guarded = cell.size() > 1 && cell[0] == '\'' &&
                          std::string_view("=+-@\t\r").find(cell[1]) != std::string_view::npos;
  return cell.substr(is_guarded ? 1 : 0);
}

std::optional<double> as_number(std::string_view cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  if (error != std::errc() || end != cell.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

json::array columns_of(const CsvRow& header, const std::string& path) {
  json::array columns;
  for (const std::string& cell : header.cells)
    columns.emplace_back(as_text(std::string(trim(cell))));
  const auto find = [&columns](const char* name) {
    return std::find(columns.begin(), columns.end(), name);
  };
  for (const char* needed : {"network", "status", "cycles", "pareto", "message"}) {
    if (find(needed) != columns.end()) continue;
    throw InputError("{}:{}: a sweep's results have the column {}, with commas between columns",
                     path, header.line, needed);
  }
  if (columns[0] != "network")
    throw InputError("{}:{}: a sweep's results start with the column network", path, header.line);
  // Before there were two rates, this name stood for that of the network alone.
  if (find("inferences_per_second") == columns.end() && find("inputs_per_second") != columns.end())
    *find("inputs_per_second") = "inferences_per_second";
  return columns;
}

}  // namespace

SweepTable::SweepTable(json::array columns, std::size_t points)
    : columns_(std::move(columns)),
      status_(index_of("status")),
      pareto_(index_of("pareto")),
      message_(index_of("message")),
      keep_one_in_(std::max<std::size_t>(ceil_div(points, kMostPagePoints), 1)) {}

std::size_t SweepTable::index_of(std::string_view column) const {
  const auto is_it = [column](const json::value& each) { return each.as_string() == column; };
  return std::find_if(columns_.begin(), columns_.end(), is_it) - columns_.begin();
}

void SweepTable::add(json::array row, const std::string& command) {
  const std::string status = text_of(row[status_]);
  ++statuses_[status];
  if (const std::string message = text_of(row[message_]); !message.empty())
    ++problems_[{status, message}];
  // A fixed step would keep only some values of the last axis.
  const std::uint64_t scattered = added_++ * 0x9e3779b97f4a7c15 >> 32;
  if (scattered % keep_one_in_ != 0 && !is_on_front(row)) return;
  rows_.push_back(std::move(row));
  commands_.emplace_back(command);
}

SweepTable to_table(const SweepPlan& plan, const std::vector<PointResult>& results) {
  SweepTable table(column_names(plan), results.size());
  for (const PointResult& result : results)
    table.add(row_of(plan, result), command_for(plan, result.point));
  return table;
}

SweepTable parse_sweep_table(std::string_view text, const std::string& path) {
  static const std::set<std::string> kTexts{"network", "status",     "slowest_layer",
                                            "bound",   "crosscheck", "message"};
  const std::vector<CsvRow> rows = split_csv(text, path);
  if (rows.empty()) throw InputError("{}: the file is empty", path);
  SweepTable table(columns_of(rows[0], path), rows.size() - 1);
  const std::size_t axes = table.axes();
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    if (row->cells.size() != table.columns().size()) {
      throw InputError("{}:{}: the row has {} cells, and the header {}", path, row->line,
                       row->cells.size(), table.columns().size());
    }
    if (trim(row->cells[axes]).empty())
      throw InputError("{}:{}: the row has no status, so it is no point", path, row->line);
    json::array values;
    for (std::size_t i = 0; i < row->cells.size(); ++i) {
      const std::string column = text_of(table.columns()[i]);
      const std::string_view cell = trim(row->cells[i]);
      const std::optional<double> number = as_number(cell);
      if (kTexts.count(column) != 0 || (i < axes && !number)) {
        values.emplace_back(as_text(std::string(cell)));
      } else if (number) {
        values.emplace_back(*number);
      } else if (cell.empty()) {
        values.emplace_back(nullptr);
      } else {
        throw InputError("{}:{}: {} is \"{}\", which is no number", path, row->line, column, cell);
      }
    }
    table.add(std::move(values), {});
  }
  return table;
}

}  // namespace rvdla::tools
