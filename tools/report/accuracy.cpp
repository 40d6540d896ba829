#include "tools/report/accuracy.hpp"

#include <fmt/format.h>

#include <set>

namespace rvdla::tools {
namespace {

// With more, the matrix has only the classes that occur, and then there is none.
constexpr std::size_t kMostListedWhole = 128;
constexpr std::size_t kMostListed = 2048;
constexpr std::size_t kMostPrinted = 20;

struct Confusion {
  std::vector<std::uint32_t> classes;
  std::vector<std::vector<std::uint64_t>> counts;  // By true class, and then by predicted class.
};

std::uint64_t count_correct(const RunRecord& record) {
  std::uint64_t correct = 0;
  for (std::size_t i = 0; i < record.labels.size(); ++i) {
    if (record.labels[i] == record.predictions.at(i)) ++correct;
  }
  return correct;
}

double accuracy_of(const RunRecord& record) {
  return static_cast<double>(count_correct(record)) / static_cast<double>(record.labels.size());
}

std::optional<Confusion> confusion_of(const RunRecord& record) {
  const std::uint64_t rows = record.predictions.size() / record.inputs;
  const std::uint64_t all =
      compiler::shape_of(record.ports.outputs.at(0).record.tensor).elements() / rows;
  std::set<std::uint32_t> listed(record.labels.begin(), record.labels.end());
  listed.insert(record.predictions.begin(), record.predictions.end());
  if (all <= kMostListedWhole) {
    for (std::uint32_t each = 0; each < all; ++each) listed.insert(each);
  }
  if (listed.size() > kMostListed) return std::nullopt;

  Confusion confusion{{listed.begin(), listed.end()}, {}};
  confusion.counts.assign(listed.size(), std::vector<std::uint64_t>(listed.size()));
  const auto place = [&classes = confusion.classes](std::uint32_t label) {
    return std::lower_bound(classes.begin(), classes.end(), label) - classes.begin();
  };
  for (std::size_t i = 0; i < record.labels.size(); ++i)
    ++confusion.counts[place(record.labels[i])][place(record.predictions[i])];
  return confusion;
}

}  // namespace

void add_accuracy(const RunRecord& record, json::object& top) {
  if (record.labels.empty()) return;
  top["accuracy"] = accuracy_of(record);
  top["labels"] = json::array(record.labels.begin(), record.labels.end());
  top["confusion_classes"] = nullptr;
  top["confusion_matrix"] = nullptr;
  const std::optional<Confusion> confusion = confusion_of(record);
  if (!confusion) return;
  top["confusion_classes"] = json::array(confusion->classes.begin(), confusion->classes.end());
  json::array& matrix = top["confusion_matrix"].emplace_array();
  for (const std::vector<std::uint64_t>& row : confusion->counts)
    matrix.push_back(json::array(row.begin(), row.end()));
}

std::string format_accuracy(const RunRecord& record) {
  if (record.labels.empty()) return {};
  std::string text = fmt::format("Top-1 accuracy: {:.2f}%, {} of {}.\n", 100 * accuracy_of(record),
                                 count_correct(record), record.labels.size());
  const std::optional<Confusion> confusion = confusion_of(record);
  if (!confusion || confusion->classes.size() > kMostPrinted) return text;
  const std::size_t width = std::max<std::size_t>(std::to_string(record.labels.size()).size(), 3);
  text += fmt::format("  {:>{}}  predicted; a row for each true class\n",
                      fmt::join(confusion->classes, " "), width);
  for (std::size_t row = 0; row < confusion->classes.size(); ++row) {
    const std::uint32_t label = confusion->classes[row];
    text += fmt::format("  {:>{}}  {}", fmt::join(confusion->counts[row], " "), width, label);
    if (label < record.class_names.size()) text += ' ' + record.class_names[label];
    text += '\n';
  }
  return text;
}

}  // namespace rvdla::tools
