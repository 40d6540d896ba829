#pragma once

#include "models/core/context.hpp"

namespace rvdla::core {

inline constexpr std::array<std::pair<std::string_view, std::uint32_t>, 48> kNamedCsrs{
    {{"mstatus", 0x300},      {"misa", 0x301},         {"mie", 0x304},
     {"mtvec", 0x305},        {"mcounteren", 0x306},   {"mcountinhibit", 0x320},
     {"mscratch", 0x340},     {"mepc", 0x341},         {"mcause", 0x342},
     {"mtval", 0x343},        {"mip", 0x344},          {"pmpcfg0", 0x3a0},
     {"pmpcfg1", 0x3a1},      {"pmpcfg2", 0x3a2},      {"pmpcfg3", 0x3a3},
     {"pmpaddr0", 0x3b0},     {"pmpaddr1", 0x3b1},     {"pmpaddr2", 0x3b2},
     {"pmpaddr3", 0x3b3},     {"pmpaddr4", 0x3b4},     {"pmpaddr5", 0x3b5},
     {"pmpaddr6", 0x3b6},     {"pmpaddr7", 0x3b7},     {"pmpaddr8", 0x3b8},
     {"pmpaddr9", 0x3b9},     {"pmpaddr10", 0x3ba},    {"pmpaddr11", 0x3bb},
     {"pmpaddr12", 0x3bc},    {"pmpaddr13", 0x3bd},    {"pmpaddr14", 0x3be},
     {"pmpaddr15", 0x3bf},    {"mcycle", 0xb00},       {"minstret", 0xb02},
     {"mhpmcounter3", 0xb03}, {"mhpmcounter4", 0xb04}, {"mhpmcounter5", 0xb05},
     {"mhpmcounter6", 0xb06}, {"mhpmcounter7", 0xb07}, {"mhpmcounter8", 0xb08},
     {"mcycleh", 0xb80},      {"minstreth", 0xb82},    {"cycle", 0xc00},
     {"time", 0xc01},         {"instret", 0xc02},      {"cycleh", 0xc80},
     {"timeh", 0xc81},        {"instreth", 0xc82},     {"mhartid", 0xf14}}};

void execute_csr(Context& context, const Instruction& instruction);
// As a reset does. The true totals go on.
void zero_counters(Hart& hart);

// In no simulated time. They fail for a CSR that does not exist, and the second for a read-only
// one.
std::optional<std::uint32_t> read_csr(Context& context, std::uint32_t number);
bool write_csr(Context& context, std::uint32_t number, std::uint32_t value);

}  // namespace rvdla::core
