#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/units.hpp"

namespace rvdla::tools {

// A linked 32-bit RISC-V program.
struct ElfFile {
  struct Segment {
    Address load_address;
    std::string bytes;
  };

  struct Symbol {
    std::string name;
    Address address;
    Address size;
    bool is_code;
    bool has_size;  // As stated in the file.
  };

  std::optional<Address> find(std::string_view name) const;
  // Such as "main+0x1c"; nothing if no code is there.
  std::optional<std::string> function_at(Address address) const;

  std::string path;
  Address entry = 0;
  std::vector<Segment> segments;
  std::vector<Symbol> symbols;
};

ElfFile read_elf(const std::string& path);

}  // namespace rvdla::tools
