#pragma once

// The rows of spec/kernels.toml, and their configurations.

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "spec/kernel_rows.h"
#include "spec/kernels.h"

namespace rvdla::compiler {

// How a kernel's operands get their formats. spec/kernels.toml explains each.
enum class KernelFormats : std::uint8_t { Own, Same, Index, Given };

struct KernelRow {
  std::uint32_t kernel;
  std::string_view operation;  // For people.
  std::string_view function;   // Between rvdla_krn_ and the type.
  std::string_view sources;    // The files of firmware/kernels that it needs, beyond tensor.c.
  std::uint32_t types;         // A bit for each type that its first input may have.
  KernelFormats formats;
  bool generic;  // One function takes all its types.
  bool tuned;    // It has a function for the packed dot product too.
  std::uint32_t loadable_version;

  bool takes(std::uint32_t type) const { return (types >> type & 1) != 0; }
};

const KernelRow& kernel_row(std::uint32_t kernel);
std::vector<KernelRow> kernel_rows();

#define RVDLA_ALTERNATIVE(record) , rvdla_##record
using KernelConfig = std::variant<std::monostate RVDLA_KERNEL_RECORDS(RVDLA_ALTERNATIVE)>;
#undef RVDLA_ALTERNATIVE

// Such as "hard_swish", if the configuration says which function it is. Otherwise the row's name.
std::string_view name_of(std::uint32_t kernel, const KernelConfig& config);

// Empty for no configuration.
std::string_view bytes_of_config(const KernelConfig& config);

}  // namespace rvdla::compiler
