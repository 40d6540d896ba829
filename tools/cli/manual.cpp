#include "tools/cli/manual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace rvdla::tools {
namespace {

struct Row {
  std::string term;
  std::string meaning;
};

struct Table {
  std::string title;
  std::string heading;  // Of the terms.
  std::vector<Row> rows;
};

constexpr std::string_view kSummary =
    "a RISC-V system with a deep-learning accelerator, simulated with cycle counts";

constexpr std::string_view kNotes =
    "NET is a network: an fpgaConvNet descriptor, an ONNX or TensorFlow Lite model, or a loadable\n"
    "that `rvdla compile` has made from one of those.\n"
    "`rvdla COMMAND --help` lists a command's options, and `rvdla --version` gives the version.";

std::vector<Table> general_tables() {
  return {{"Exit status",
           "status",
           {{"0", "Success. `run` exits with the firmware's code instead."},
            {"1", "The host failed: a full disk, no memory, a missing program."},
            {"2", "Bad input. The message names the file, the place and the cause."},
            {"3", "The simulated run failed: a fault, a deadlock, --max-cycles."},
            {"4", "The model and the RTL disagree."},
            {"5", "--check found a fault, or --max-regression a regression."}}},
          {"Environment",
           "variable",
           {{"XDG_CACHE_HOME",
             "Builds of the RTL are kept in rvdla/rtl under this folder (default: ~/.cache)."},
            {"TMPDIR", "The RTL is built under this folder, whose path must have no space."},
            {"RVDLA_PYTHON", "The interpreter for --scheduler (default: /usr/bin/python3)."}}}};
}

std::string usage_of(const CommandHelp& command) {
  return fmt::format("rvdla {} {}", command.name, command.usage);
}

std::string example_of(const CommandHelp& command) {
  return fmt::format("rvdla {} {}", command.name, command.example);
}

// As "-o, --output FILE".
Row row_of(const OptionHelp& option) {
  Row row{option.name, option.meaning};
  if (!option.letter.empty()) row.term.insert(0, option.letter + ", ");
  if (!option.value.empty()) row.term += ' ' + option.value;
  return row;
}

// What is between backquotes becomes bold. The leading \& keeps a line from being a request.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  bool bold = false;
  for (const char letter : text) {
    if (letter == '`') {
      bold = !bold;
      result += bold ? "\\fB" : "\\fR";
      continue;
    }
    if (letter == '-') result += '\\';
    result += letter;
  }
  return result;
}

std::string roff_row(const Row& row) {
  return fmt::format(".TP\n.B {}\n{}\n", roff(row.term), roff(row.meaning));
}

std::string markdown_table(std::string_view heading, const std::vector<Row>& rows) {
  std::string text = fmt::format("\n| {} | meaning |\n|---|---|\n", heading);
  for (const Row& row : rows) {
    text += "| `";
    for (const char letter : row.term) {
      if (letter == '|') text += '\\';
      text += letter;
    }
    text += fmt::format("` | {} |\n", row.meaning);
  }
  return text;
}

bool has_option(const CommandHelp& command, const std::string& name) {
  return std::any_of(command.options.begin(), command.options.end(),
                     [&name](const OptionHelp& option) { return option.name == name; });
}

}  // namespace

std::string format_help() {
  std::string text = fmt::format("rvdla: {}\n\n", kSummary);
  for (const CommandHelp& command : describe_commands())
    text += fmt::format("  {}\n      {}\n", usage_of(command), command.purpose);
  text += fmt::format("\n{}\n", kNotes);
  for (const Table& table : general_tables()) {
    text += fmt::format("\n{}:\n", table.title);
    for (const Row& row : table.rows) text += fmt::format("  {}  {}\n", row.term, row.meaning);
  }
  return text;
}

std::string format_man_page() {
  const std::vector<CommandHelp> commands = describe_commands();
  std::string text = fmt::format(
      ".TH RVDLA 1 \"\" \"rvdla {}\"\n.nh\n.ad l\n.SH NAME\nrvdla \\- {}\n.SH SYNOPSIS\n",
      RVDLA_VERSION, kSummary);
  for (const CommandHelp& command : commands) text += roff(usage_of(command)) + "\n.br\n";
  text += fmt::format(".SH DESCRIPTION\n{}\n", roff(kNotes));
  for (const CommandHelp& command : commands) {
    text += fmt::format(".SS rvdla {}\n{}\nFor example:\n.IP\n{}\n", command.name,
                        roff(command.purpose), roff(example_of(command)));
    for (const OptionHelp& option : command.options) text += roff_row(row_of(option));
  }
  for (const Table& table : general_tables()) {
    text += ".SH ";
    for (const char letter : table.title) text += static_cast<char>(std::toupper(letter));
    text += '\n';
    for (const Row& row : table.rows) text += roff_row(row);
  }
  return text + ".SH SEE ALSO\nThe manual, in share/doc/rvdla of the same prefix.\n";
}

std::string format_markdown() {
  const std::vector<CommandHelp> commands = describe_commands();
  std::string text = fmt::format(
      "# The command line\n\n<!-- Made from tools/cli/command_table.cpp, by the build's target "
      "commands_page. -->\n\n{}\n\n"
      "The folder `examples` is at the top of a checkout, and in `share/rvdla` of an "
      "installation.\n"
      "Other pages explain [networks](networks.md), [the platform's settings](platform.md),\n"
      "[file formats](formats.md), [debugging](debugging.md) and [sweeps](sweeps.md).\n",
      kNotes);
  const CommandHelp& infer = commands.front();
  for (const CommandHelp& command : commands) {
    text += fmt::format("\n## {}\n\n```\n{}\n```\n\n{} For example:\n\n```\n{}\n```\n",
                        command.name, usage_of(command), command.purpose, example_of(command));
    std::vector<Row> rows;
    for (const OptionHelp& option : command.options) {
      const bool listed_above = command.name == "crosscheck" && has_option(infer, option.name);
      if (!listed_above) rows.push_back(row_of(option));
    }
    text += markdown_table("option", rows);
  }
  for (const Table& table : general_tables())
    text += fmt::format("\n## {}\n{}", table.title, markdown_table(table.heading, table.rows));
  return text;
}

// Bash passes the word that is being typed as $2, and the one before it as $3.
std::string format_completion() {
  std::string cases;
  std::string first_words = "--help --version";
  for (const CommandHelp& command : describe_commands()) {
    first_words += ' ' + command.name;
    std::string names = "--help";
    for (const OptionHelp& option : command.options) {
      names += ' ' + option.name;
      if (option.value.find('|') == std::string::npos) continue;
      std::string choices = option.value;
      std::replace(choices.begin(), choices.end(), '|', ' ');
      cases += fmt::format("    {},{},*) words=\"{}\" ;;\n", command.name, option.name, choices);
    }
    cases += fmt::format("    {},*,-*) words=\"{}\" ;;\n", command.name, names);
  }
  return fmt::format(R"(_rvdla() {{
  local words=""
  case "${{COMP_WORDS[1]}},$3,$2" in
{}  esac
  [ "$COMP_CWORD" -gt 1 ] || words="{}"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _rvdla rvdla
)",
                     cases, first_words);
}

}  // namespace rvdla::tools
