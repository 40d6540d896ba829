#pragma once

// What the firmware's symbols and DWARF say about its code.

#include <memory>
#include <unordered_map>

#include "tlm/platform.hpp"
#include "tools/formats/elf.hpp"

struct Dwarf;

namespace rvdla::tools {

struct SourceLine {
  std::string file = "??";
  int line = 0;
};

// The code of one row of a line table.
struct LineRange {
  std::string file;  // With the folder in which it was compiled.
  int line;
  Address first;
  Address end;
  bool starts_statement;
};

class Program {
 public:
  struct Function {
    std::string name;
    Address first;
    Address end;
  };

  // How deep the innermost frame goes, and who called it: return addresses, innermost first.
  struct CallStack {
    std::vector<Address> returns;
    Address frame_top = ~0U;
  };

  explicit Program(const ElfFile& firmware);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const ElfFile& elf() const { return elf_; }
  bool has_debug_information() const { return dwarf_ != nullptr; }
  // Code outside every symbol is in one function of no extent, "??".
  const Function& function_at(Address pc) const;
  const Function* find_function(std::string_view name) const;
  SourceLine line_at(Address pc) const;
  std::vector<LineRange> line_ranges() const;
  // Such as "main (main.c:12)".
  std::string describe(Address pc) const;

  // By the call frame information. It ends where there is none.
  void unwind(const core::Hart& hart, const sim::Platform& memory, CallStack& stack);

  std::optional<Address> stack_top() const;
  std::optional<Address> stack_limit() const;

 private:
  // Offsets are from the frame's top. A register that has none is unchanged.
  struct FrameRule {
    unsigned base;
    std::int32_t top;
    std::optional<std::int32_t> saved_ra;
    std::optional<std::int32_t> saved_fp;
  };

  std::optional<FrameRule> read_rule(Address pc) const;

  const ElfFile& elf_;
  std::vector<Function> functions_;  // In order of address.
  Function unknown_{"??", 0, 0};
  int file_ = -1;
  Dwarf* dwarf_ = nullptr;
  std::unordered_map<Address, std::optional<FrameRule>> rules_;
};

}  // namespace rvdla::tools
