#pragma once

// A sweep's results as its page shows them: the table of results.csv, and what is known around it.

#include <map>
#include <string>
#include <vector>

#include "tools/explore/results.hpp"

namespace rvdla::tools {

// A browser cannot hold a million points. Beyond this many, only some that are off the front stay.
inline constexpr std::size_t kMostPagePoints = 50'000;

class SweepTable {
 public:
  // `points` is the number of rows that will be added.
  SweepTable(json::array columns, std::size_t points);

  void add(json::array row, const std::string& command);

  const json::array& columns() const { return columns_; }
  // The axes are the columns before `status`.
  std::size_t axes() const { return index_of("status"); }
  // The number of columns if there is no such one.
  std::size_t index_of(std::string_view column) const;
  bool is_on_front(const json::array& row) const { return number_of(row[pareto_]) != 0; }

  // Those that were kept.
  const json::array& rows() const { return rows_; }
  const json::array& commands() const { return commands_; }

  // These count every point.
  std::size_t points() const { return added_; }
  const std::map<std::string, double>& statuses() const { return statuses_; }
  // By status and message.
  const std::map<std::pair<std::string, std::string>, double>& problems() const {
    return problems_;
  }

 private:
  json::array columns_;
  std::size_t status_;
  std::size_t pareto_;
  std::size_t message_;
  std::size_t keep_one_in_;
  std::size_t added_ = 0;
  json::array rows_;
  json::array commands_;
  std::map<std::string, double> statuses_;
  std::map<std::pair<std::string, std::string>, double> problems_;
};

SweepTable to_table(const SweepPlan& plan, const std::vector<PointResult>& results);

// Reads a results.csv of any release. It has no commands.
SweepTable parse_sweep_table(std::string_view text, const std::string& path);

}  // namespace rvdla::tools
