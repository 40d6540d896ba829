#pragma once

#include <boost/program_options.hpp>
#include <sstream>

#include "support/text.hpp"
#include "tools/cli/options.hpp"

namespace rvdla::tools {

namespace po = boost::program_options;

// The options of one command, which takes one operand unless it allows more.
class Parser {
 public:
  Parser(std::string command, std::string operand_name, std::string& operand)
      : command_(std::move(command)), operand_name_(std::move(operand_name)), operand_(operand) {
    flag("help,h", "show this help", help_);
  }

  void flag(const char* name, const char* help, bool& value) {
    options_.add_options()(name, po::bool_switch(&value), help);
  }

  // An empty value, as from an unset shell variable, would otherwise pass for no option at all.
  void text(const char* name, const char* value_name, const char* help, std::string& value) {
    const auto refuse_empty = [name](const std::string& given) {
      if (given.empty()) throw InputError("--{} was given an empty value", long_name(name));
    };
    options_.add_options()(name, po::value(&value)->value_name(value_name)->notifier(refuse_empty),
                           help);
  }

  void list(const char* name, const char* value_name, const char* help,
            std::vector<std::string>& values, bool several_at_once) {
    auto* value = po::value(&values)->value_name(value_name);
    options_.add_options()(name, several_at_once ? value->multitoken() : value, help);
  }

  // They all go there, the first too.
  void allow_more_operands(std::vector<std::string>& all) { all_operands_ = &all; }

  // Returns the help, if that is what was asked for.
  std::optional<PrintCommand> parse(const std::vector<std::string>& arguments) {
    std::vector<std::string> operands;
    try {
      // An abbreviation that works today would break when a later option shares its start.
      constexpr int kStyle =
          po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
      const po::parsed_options parsed =
          po::command_line_parser(arguments).options(options_).style(kStyle).run();
      operands = po::collect_unrecognized(parsed.options, po::include_positional);
      po::variables_map values;
      po::store(parsed, values);
      po::notify(values);
    } catch (const po::unknown_option& error) {
      std::vector<std::string> known;
      for (const auto& option : options_.options()) known.push_back("--" + option->long_name());
      throw InputError("{} has no option {}{}", command_, error.get_option_name(),
                       suggest(error.get_option_name(), known));
    } catch (const po::error& error) {
      throw InputError("{}: {}", command_, error.what());
    }
    if (help_) {
      std::ostringstream text;
      text << "rvdla " << command_ << ' ' << operand_name_ << " [OPTION...]\n\n" << options_;
      return PrintCommand{text.str()};
    }
    if (operands.empty()) throw InputError("{}: {} is missing", command_, operand_name_);
    if (all_operands_ != nullptr) {
      *all_operands_ = operands;
    } else if (operands.size() > 1) {
      throw InputError("{} takes one {}, but \"{}\" follows it", command_, operand_name_,
                       operands[1]);
    }
    operand_ = operands[0];
    return std::nullopt;
  }

 private:
  static std::string_view long_name(std::string_view name) {
    return name.substr(0, name.find(','));
  }

  std::string command_;
  std::string operand_name_;
  std::string& operand_;
  std::vector<std::string>* all_operands_ = nullptr;
  po::options_description options_{100};
  bool help_ = false;
};

}  // namespace rvdla::tools
