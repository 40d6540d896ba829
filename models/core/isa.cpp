#include "models/core/isa.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

namespace rvdla::core {
namespace {

constexpr std::array<std::pair<std::string_view, Extension>, 9> kNames{{
    {"m", Extension::M},
    {"a", Extension::A},
    {"c", Extension::C},
    {"_zba", Extension::Zba},
    {"_zbb", Extension::Zbb},
    {"_xdot", Extension::Xdot},
    {"_zicsr", Extension::I},
    {"_zicntr", Extension::I},
    {"_zifencei", Extension::I},
}};

}  // namespace

std::optional<Isa> Isa::parse(std::string_view name) {
  std::string lower(name);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter & 0xff));
  std::string_view rest = lower;
  const auto take = [&rest](std::string_view prefix) {
    if (rest.substr(0, prefix.size()) != prefix) return false;
    rest.remove_prefix(prefix.size());
    return true;
  };
  if (!take("rv32i")) return std::nullopt;

  Isa isa;
  while (!rest.empty()) {
    // Single letters come before any longer name: "_zbac" is not Zba and C.
    const bool letters_allowed = lower.find('_') >= lower.size() - rest.size();
    const auto* known = std::find_if(kNames.begin(), kNames.end(), [&](const auto& entry) {
      return (letters_allowed || entry.first[0] == '_') && take(entry.first);
    });
    if (known == kNames.end()) return std::nullopt;
    isa.bits_ |= mask(known->second);
  }
  return isa;
}

std::uint32_t Isa::misa() const {
  const auto letter = [this](Extension extension, char name) {
    return has(extension) ? 1U << (name - 'A') : 0U;
  };
  constexpr std::uint32_t kXlen32 = 1U << 30;
  return kXlen32 | letter(Extension::I, 'I') | letter(Extension::M, 'M') |
         letter(Extension::A, 'A') | letter(Extension::C, 'C') | letter(Extension::Xdot, 'X');
}

}  // namespace rvdla::core
