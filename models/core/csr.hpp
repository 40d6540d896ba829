#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

inline constexpr std::array<std::pair<std::string_view, std::uint32_t>, 27> kNamedCsrs{
    {{"mstatus", 0x300},      {"misa", 0x301},          {"mie", 0x304},
     {"mtvec", 0x305},        {"mcountinhibit", 0x320}, {"mscratch", 0x340},
     {"mepc", 0x341},         {"mcause", 0x342},        {"mtval", 0x343},
     {"mip", 0x344},          {"mcycle", 0xb00},        {"minstret", 0xb02},
     {"mhpmcounter3", 0xb03}, {"mhpmcounter4", 0xb04},  {"mhpmcounter5", 0xb05},
     {"mhpmcounter6", 0xb06}, {"mhpmcounter7", 0xb07},  {"mhpmcounter8", 0xb08},
     {"mcycleh", 0xb80},      {"minstreth", 0xb82},     {"cycle", 0xc00},
     {"time", 0xc01},         {"instret", 0xc02},       {"cycleh", 0xc80},
     {"timeh", 0xc81},        {"instreth", 0xc82},      {"mhartid", 0xf14}}};

void execute_csr(Context& context, const Instruction& instruction);

// In no simulated time. They fail for a CSR that does not exist, and the second for a read-only
// one.
std::optional<std::uint32_t> read_csr(Context& context, std::uint32_t number);
bool write_csr(Context& context, std::uint32_t number, std::uint32_t value);

}  // namespace rvdla::core
