#include "tools/cli/reports.hpp"

#include "support/output.hpp"
#include "tools/html/run_page.hpp"
#include "tools/report/exports.hpp"

namespace rvdla::tools {

std::vector<std::string> ReportFiles::and_also(std::vector<std::string> others) const {
  others.insert(others.end(), {json, html, csv, perfetto});
  return others;
}

void ReportFiles::write(const std::vector<StoredRun>& runs) const {
  if (!json.empty()) write_file(json, format_document(runs[0].document));
  if (!html.empty()) write_file(html, format_run_page(runs));
  if (!csv.empty()) write_file(csv, format_csv(runs));
  if (!perfetto.empty()) write_file(perfetto, format_perfetto(runs));
}

Reporter::Reporter(const ReportFiles& files, const std::vector<std::string>& arguments)
    : files_(files), arguments_(arguments) {
  if (files.any()) inputs_.emplace();
}

void Reporter::write(const std::string& name, const RunRecord& record) const {
  if (!inputs_) return;
  std::vector<StoredRun> runs{{name, to_document(record)}};
  add_provenance(arguments_, *inputs_, runs[0].document);
  files_.write(runs);
}

}  // namespace rvdla::tools
