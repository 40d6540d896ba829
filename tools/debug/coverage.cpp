#include "tools/debug/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace rvdla::tools {

void Coverage::after_step(const core::Hart& hart) {
  if (step_.is_interrupt) return;
  Counts& counts = counts_[step_.pc];
  ++counts.runs;
  if (hart.pc != step_.pc + step_.instruction.length()) ++counts.taken;
}

Coverage::Counts Coverage::counts_at(Address pc) const {
  const auto found = counts_.find(pc);
  return found != counts_.end() ? found->second : Counts{};
}

void Coverage::add_branches(const LineRange& range, File& file) const {
  for (Bytes pc = range.first; pc < range.end;) {
    const core::Instruction in = decoder_.instruction_at(pc);
    if (in.kind() == core::Kind::Branch) {
      const Counts counts = counts_at(pc);
      Line& line = file.lines[range.line];
      line.runs = std::max(line.runs, counts.runs);
      line.branches.push_back(counts);
    }
    pc += in.length();
  }
}

// A line has run as often as that of its statements which ran the most.
std::map<std::string, Coverage::File> Coverage::by_file() const {
  std::map<Address, std::string> entries;
  for (const ElfFile::Symbol& symbol : program_.elf().symbols) {
    if (symbol.is_code && symbol.has_size) entries.emplace(symbol.address, symbol.name);
  }
  std::map<std::string, File> files;
  for (LineRange& range : program_.line_ranges()) {
    // The linker leaves the rows of the code that it has dropped, at addresses of no function.
    const Program::Function& function = program_.function_at(range.first);
    if (function.first == function.end) continue;
    range.end = std::min(range.end, function.end);
    File& file = files[range.file];
    const std::uint64_t runs = counts_at(range.first).runs;
    if (range.starts_statement) {
      Line& line = file.lines[range.line];
      line.runs = std::max(line.runs, runs);
    }
    // A function starts on the line of its first row.
    if (const auto entry = entries.extract(range.first))
      file.functions.try_emplace(entry.mapped(), Function{range.line, runs});
    add_branches(range, file);
  }
  return files;
}

std::string Coverage::format_file(const File& file) {
  std::string text;
  std::size_t functions_hit = 0;
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FN:{},{}\nFNDA:{},{}\n", function.line, name, function.calls, name);
    if (function.calls != 0) ++functions_hit;
  }
  text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), functions_hit);

  std::size_t ways = 0;
  std::size_t ways_hit = 0;
  for (const auto& [number, line] : file.lines) {
    std::size_t way = 0;
    for (const Counts& branch : line.branches) {
      for (const std::uint64_t count : {branch.taken, branch.runs - branch.taken}) {
        const std::string taken = branch.runs == 0 ? "-" : std::to_string(count);
        text += fmt::format("BRDA:{},0,{},{}\n", number, way, taken);
        ++way;
        if (count != 0) ++ways_hit;
      }
    }
    ways += way;
  }
  text += fmt::format("BRF:{}\nBRH:{}\n", ways, ways_hit);

  std::size_t lines_hit = 0;
  for (const auto& [number, line] : file.lines) {
    text += fmt::format("DA:{},{}\n", number, line.runs);
    if (line.runs != 0) ++lines_hit;
  }
  return text + fmt::format("LF:{}\nLH:{}\n", file.lines.size(), lines_hit);
}

// genhtml stops at a source that it cannot find, such as one of the C library's. But if none can be
// found, the firmware was built elsewhere, and the user has to say where they are.
std::string Coverage::format() const {
  std::string found;
  std::string missing;
  for (const auto& [path, file] : by_file()) {
    if (file.lines.empty()) continue;
    std::error_code ignored;
    std::string& text = std::filesystem::exists(path, ignored) ? found : missing;
    text += fmt::format("TN:\nSF:{}\n{}end_of_record\n", path, format_file(file));
  }
  return found.empty() ? missing : found;
}

}  // namespace rvdla::tools
