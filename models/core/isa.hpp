#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rvdla::core {

enum class Extension : std::uint8_t { I, M, A, C, Zba, Zbb, Xdot, Custom0, Custom1 };

// The extensions of a core. Zicsr, Zicntr and Zifencei are always there, as part of I.
class Isa {
 public:
  // Reads names such as "rv32imac_zba_zbb_xdot".
  static std::optional<Isa> parse(std::string_view name);

  bool has(Extension extension) const { return (bits_ & mask(extension)) != 0; }
  void add(Extension extension) { bits_ |= mask(extension); }
  std::uint32_t misa() const;

 private:
  static constexpr unsigned mask(Extension extension) {
    return 1U << static_cast<unsigned>(extension);
  }

  unsigned bits_ = mask(Extension::I);
};

}  // namespace rvdla::core
