#include "tools/report/markdown.hpp"

#include <fmt/format.h>

#include "support/text.hpp"
#include "tools/report/differences.hpp"
#include "tools/report/findings.hpp"

namespace rvdla::tools {
namespace {

constexpr std::size_t kMostLayers = 8;
constexpr std::size_t kMostWarnings = 5;

// Text that stays text, on one line. It must not start the line.
std::string escaped(std::string_view text) {
  const auto is_word = [text](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  // A zero-width space keeps @ from notifying anyone.
  static const std::map<char, const char*> kEntities{
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'@', "@&#8203;"}};
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    bool is_markup = std::string_view("\\`*[]|~#$").find(letter) != std::string_view::npos;
    if (letter == '_') is_markup = !is_word(i - 1) || !is_word(i + 1);
    // These two would start a link or an emoji.
    if (letter == ':') is_markup = text.substr(i + 1, 1) != " ";
    if (letter == '.') is_markup = i >= 3 && text.substr(i - 3, 3) == "www";
    if (is_markup) result += '\\';
    if (kEntities.count(letter) != 0) {
      result += kEntities.at(letter);
    } else if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) {
      result += ' ';
    } else {
      result += letter;
    }
  }
  return result;
}

std::string table(const char* heading, const std::vector<StoredRun>& runs,
                  const std::vector<ComparedLine>& lines) {
  if (lines.empty()) return {};
  std::string text = fmt::format("\n| {} |", heading);
  std::string rule = "|---|";
  for (const StoredRun& run : runs) {
    text += fmt::format(" {} |", escaped(run.name));
    rule += "--:|";
  }
  text += '\n' + rule + '\n';
  for (const ComparedLine& line : lines) {
    text += fmt::format("| {} |", escaped(line.name));
    for (const ComparedCell& cell : line.cells) text += fmt::format(" {} |", escaped(cell.both()));
    text += '\n';
  }
  return text;
}

std::string warnings_of(const StoredRun& run) {
  std::vector<std::string> warnings = find_warnings(RunView(run.document));
  if (warnings.size() > kMostWarnings) {
    const std::size_t rest = warnings.size() - kMostWarnings;
    warnings.resize(kMostWarnings);
    warnings.push_back(fmt::format("{} more are in its HTML report.", rest));
  }
  std::string text;
  for (const std::string& warning : warnings)
    text += fmt::format("\n> **Warning** for {}: {}\n", escaped(run.name), escaped(warning));
  return text;
}

// Those whose time changed most or, in a single run, the slowest.
std::string layers_table(const std::vector<StoredRun>& runs) {
  const auto weight = [](const ComparedLine& line) {
    const auto seconds = [](const ComparedCell& cell) { return std::fmax(cell.value, 0); };
    if (line.cells.size() == 1) return seconds(line.cells[0]);
    double largest = 0;
    for (const ComparedCell& cell : line.cells)
      largest = std::max(largest, std::abs(seconds(cell) - seconds(line.cells[0])));
    return largest;
  };
  std::vector<ComparedLine> lines = compare_layer_times(runs);
  const std::size_t all = lines.size();
  std::stable_sort(lines.begin(), lines.end(),
                   [&](const auto& a, const auto& b) { return weight(a) > weight(b); });
  while (lines.size() > kMostLayers || (!lines.empty() && weight(lines.back()) == 0))
    lines.pop_back();
  if (all == 0) return {};
  if (lines.empty()) return runs.size() > 1 ? "\nNo layer's time changed.\n" : "";
  std::string text = table("layer's time for each input", runs, lines);
  if (lines.size() < all) {
    text += fmt::format("\nThese are the {} of {} layers that {}.\n", lines.size(), all,
                        runs.size() > 1 ? "changed most" : "took longest");
  }
  return text;
}

}  // namespace

std::string format_markdown(const std::vector<StoredRun>& runs) {
  std::string text = "### rvdla: " + escaped(runs[0].name) + '\n';
  if (runs.size() > 1) text = fmt::format("### rvdla: {} runs compared\n", runs.size());
  for (const std::string& caution : find_cautions(runs))
    text += fmt::format("\n> **Caution:** {}\n", escaped(caution));
  for (const StoredRun& run : runs) text += warnings_of(run);
  const std::vector<ComparedLine> differences = find_differences(runs);
  text += table("what differs", runs, differences);
  if (runs.size() > 1 && differences.empty()) text += fmt::format("\n{}\n", kNothingDiffers);
  text += table("figure", runs, compare_figures(runs));
  text += layers_table(runs);

  const RunView last(runs.back().document);
  for (const Bottleneck& bottleneck : find_bottlenecks(last))
    text += fmt::format("\nIn {}: {}\n", escaped(runs.back().name), escaped(bottleneck.cause));
  for (const ConfirmedChange& change : confirmed_changes(last))
    text += fmt::format("\nSimulated: {} ({})\n", escaped(change.text), escaped(change.option));
  return as_utf8(text);
}

}  // namespace rvdla::tools
