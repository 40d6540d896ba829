#include <gtest/gtest.h>

#include "compiler/importers/onnx_node.hpp"
#include "support/files.hpp"

namespace rvdla::compiler {
namespace {

// When this fails, it prints the rows to put there.
TEST(Onnx, TheManualListsTheTableOfOperators) {
  std::string rows = "|---|---|\n";
  for (const OnnxFamily& family : onnx_families()) {
    rows += fmt::format("| {} |", family.name);
    for (const auto& row : family.operators) rows += fmt::format(" `{}`", row.first);
    rows += " |\n";
  }
  const std::string manual = read_file(RVDLA_SOURCE "/docs/onnx.md", "manual");
  EXPECT_NE(manual.find(rows + "\n"), std::string::npos) << rows;
}

}  // namespace
}  // namespace rvdla::compiler
