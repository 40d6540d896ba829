#include "tools/host/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace rvdla::tools {
namespace {

constexpr char kStandIn = '_';

bool survives_splitting(const std::string& argument) {
  return !argument.empty() && argument.find(' ') == std::string::npos;
}

}  // namespace

CommandLine::CommandLine(sim::Platform& platform, std::vector<std::string> arguments, Warn warn)
    : platform_(platform), arguments_(std::move(arguments)), warn_(std::move(warn)) {}

void CommandLine::follow_main(Address main) {
  if (std::all_of(arguments_.begin(), arguments_.end(), survives_splitting)) return;
  follows_main_ = true;
  platform_.add_breakpoint(main, [this] {
    before_main_ = false;
    replace_stand_ins();
  });
}

// picolibc supplies argv[0] itself, so the line holds only the arguments.
std::optional<std::uint32_t> CommandLine::write_to(Address buffer, std::uint32_t buffer_bytes) {
  read_ = true;
  const bool uses_stand_ins = follows_main_ && before_main_;
  const std::string line = uses_stand_ins ? with_stand_ins() : with_quotes();
  if (line.size() >= buffer_bytes) {
    warn_(fmt::format("the arguments do not fit the firmware's buffer of {} bytes", buffer_bytes));
    return std::nullopt;
  }
  platform_.write(buffer, {line.c_str(), line.size() + 1});
  if (uses_stand_ins) line_with_stand_ins_ = buffer;
  return line.size();
}

std::string CommandLine::with_stand_ins() const {
  std::vector<std::string> words = arguments_;
  for (std::string& word : words) {
    std::replace(word.begin(), word.end(), ' ', kStandIn);
    if (word.empty()) word = kStandIn;
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string CommandLine::with_quotes() const {
  std::vector<std::string> words = arguments_;
  for (std::string& word : words) {
    if (survives_splitting(word)) continue;
    word = fmt::format("\"{}\"", word);
    warn_(fmt::format(
        "the firmware reads its command line itself, and not before a main(), so the argument {} "
        "comes in quotes",
        word));
  }
  return fmt::to_string(fmt::join(words, " "));
}

// The line has been split where it lies, so each word is still at its place.
void CommandLine::replace_stand_ins() {
  const std::optional<Address> line = std::exchange(line_with_stand_ins_, std::nullopt);
  if (!line) return;
  Address word = *line;
  for (const std::string& argument : arguments_) {
    const std::string bytes = argument.empty() ? std::string(1, '\0') : argument;
    if (!survives_splitting(argument)) platform_.write(word, bytes);
    word += bytes.size() + 1;
  }
}

}  // namespace rvdla::tools
