#include "compiler/graph/kernel_table.hpp"

#include <map>
#include <stdexcept>

#include "support/bytes.hpp"

namespace rvdla::compiler {
namespace {

using Names = std::map<std::uint32_t, std::string_view>;

constexpr KernelRow kRows[] = {RVDLA_KERNEL_ROWS};

}  // namespace

const KernelRow& kernel_row(std::uint32_t kernel) {
  for (const KernelRow& row : kRows) {
    if (row.kernel == kernel) return row;
  }
  throw std::logic_error("a node names a kernel that spec/kernels.toml does not have");
}

std::vector<KernelRow> kernel_rows() { return {std::begin(kRows), std::end(kRows)}; }

std::string_view name_of(std::uint32_t kernel, const KernelConfig& config) {
  static const Names kFunctions{RVDLA_FUNCTION_NAMES};
  static const Names kBinaries{RVDLA_BINARY_NAMES};
  if (const auto* function = std::get_if<rvdla_function_config>(&config))
    return kFunctions.at(function->function);
  if (const auto* binary = std::get_if<rvdla_binary_config>(&config))
    return kBinaries.at(binary->operation);
  return kernel_row(kernel).operation;
}

std::string_view bytes_of_config(const KernelConfig& config) {
  if (std::holds_alternative<std::monostate>(config)) return {};
  return std::visit([](const auto& record) { return bytes_of(record); }, config);
}

}  // namespace rvdla::compiler
