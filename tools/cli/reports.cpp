#include "tools/cli/reports.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "support/output.hpp"
#include "support/text.hpp"
#include "tools/html/run_page.hpp"
#include "tools/report/exports.hpp"
#include "tools/report/markdown.hpp"

namespace rvdla::tools {

std::vector<std::string> ReportFiles::and_also(std::vector<std::string> others) const {
  others.insert(others.end(), {json, html, csv, perfetto});
  return others;
}

bool ReportFiles::wants_markdown() const {
  return boost::iends_with(html, ".md") || boost::iends_with(html, ".markdown");
}

void ReportFiles::write(const std::vector<StoredRun>& runs) const {
  if (!json.empty()) write_file(json, format_document(runs[0].document));
  if (wants_markdown()) {
    write_file(html, format_markdown(runs));
  } else if (!html.empty()) {
    write_file(html, format_run_page(runs));
  }
  if (!csv.empty()) write_file(csv, format_csv(runs));
  if (!perfetto.empty()) write_file(perfetto, format_perfetto(runs));
}

Reporter::Reporter(const ReportFiles& files, const std::vector<std::string>& arguments)
    : files_(files), arguments_(arguments) {
  if (files.any()) inputs_.emplace();
}

Warn Reporter::recording(const Warn& warn) {
  return [this, warn](const std::string& message) {
    // Firmware may keep finding new ones.
    constexpr std::size_t kMaxWarnings = 100;
    const bool is_new = std::find(warnings_.begin(), warnings_.end(), message) == warnings_.end();
    if (is_new && warnings_.size() < kMaxWarnings) {
      warnings_.push_back(message);
    } else if (is_new && warnings_.size() == kMaxWarnings) {
      warnings_.emplace_back("further warnings are not shown");
    }
    warn(message);
  };
}

void Reporter::write(const std::string& name, const RunRecord& record) const {
  if (!inputs_) return;
  std::vector<StoredRun> runs{{name, to_document(record)}};
  json::array& warnings = runs[0].document["warnings"].emplace_array();
  for (const std::string& warning : warnings_) warnings.emplace_back(as_utf8(warning));
  add_provenance(arguments_, *inputs_, runs[0].document);
  files_.write(runs);
}

}  // namespace rvdla::tools
