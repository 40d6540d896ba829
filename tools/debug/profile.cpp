#include "tools/debug/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace rvdla::tools {
namespace {

constexpr std::size_t kRows = 15;

template <typename Visit>
void for_each_cost(const Profile& profile, Visit visit) {
  for (const Profile::Stack& stack : profile.stacks) {
    for (const auto& [pc, cost] : stack.costs) visit(stack, pc, cost);
  }
}

// DWARF is slow to ask.
class Lines {
 public:
  explicit Lines(const Program& program) : program_(program) {}

  const SourceLine& at(Address pc) {
    const auto [entry, is_new] = known_.try_emplace(pc);
    if (is_new) entry->second = program_.line_at(pc);
    return entry->second;
  }

 private:
  const Program& program_;
  std::unordered_map<Address, SourceLine> known_;
};

std::string format_row(const Cost& cost, Cycles total, std::string_view last) {
  return fmt::format("{:5.1f}%{:>13}  {}\n",
                     100.0 * static_cast<double>(cost[0]) / static_cast<double>(total),
                     fmt::join(cost, ""), last);
}

}  // namespace

std::vector<FunctionCost> costs_by_function(const Profile& profile, const Program& program) {
  std::map<std::string_view, FunctionCost> functions;
  for_each_cost(profile, [&](const Profile::Stack& stack, Address pc, const Cost& cost) {
    std::set<std::string_view> active{program.function_at(pc).name};
    functions[*active.begin()].own += cost;
    for (const Address caller : stack.returns) active.insert(program.function_at(caller - 1).name);
    for (const std::string_view name : active) functions[name].inclusive += cost[0];
  });
  std::vector<FunctionCost> result;
  result.reserve(functions.size());
  for (const auto& [name, cost] : functions)
    result.push_back({std::string(name), cost.own, cost.inclusive});
  std::stable_sort(result.begin(), result.end(),
                   [](const auto& a, const auto& b) { return a.own[0] > b.own[0]; });
  return result;
}

std::string format_profile_table(const Profile& profile, const Program& program) {
  Lines lines(program);
  std::map<std::string, Cost> by_line;
  Cost total{};
  for_each_cost(profile, [&](const Profile::Stack&, Address pc, const Cost& cost) {
    if (const SourceLine& source = lines.at(pc); source.line != 0)
      by_line[fmt::format("{}:{}", source.file, source.line)] += cost;
    total += cost;
  });
  std::string text = fmt::format("\n      {:>13}  function, and cycles with its callees\n",
                                 fmt::join(kCostNames, ""));
  const std::vector<FunctionCost> functions = costs_by_function(profile, program);
  for (std::size_t i = 0; i < std::min(functions.size(), kRows); ++i) {
    text += format_row(functions[i].own, total[0],
                       fmt::format("{} {}", functions[i].name, functions[i].inclusive));
  }
  text += format_row(total, total[0], "in all") + '\n';

  std::vector<std::pair<std::string, Cost>> hottest(by_line.begin(), by_line.end());
  std::stable_sort(hottest.begin(), hottest.end(),
                   [](const auto& a, const auto& b) { return a.second[0] > b.second[0]; });
  hottest.resize(std::min(hottest.size(), kRows));
  for (const auto& [line, cost] : hottest) text += format_row(cost, total[0], line);
  if (profile.sampled_cycles != 0) {
    text += fmt::format(
        "These are estimates: {} of the cycles were sampled. --profile-exact counts them all.\n",
        profile.sampled_cycles);
  }
  if (profile.stack_bytes) {
    text += fmt::format("Peak stack use: {}{} bytes.\n",
                        profile.sampled_cycles != 0 ? "at least " : "", *profile.stack_bytes);
  }
  return text;
}

std::string format_task_table(const std::vector<Interval>& tasks) {
  if (tasks.empty()) return {};
  Cycles total = 1;
  for (const Interval& task : tasks) total += task.cycles;
  std::string text = fmt::format("\n      {:>13}  task, counted exactly\n", "cycles");
  for (const Interval& task : tasks) {
    const double percent = 100.0 * static_cast<double>(task.cycles) / static_cast<double>(total);
    text += fmt::format("{:5.1f}%{:>13}  {}\n", percent, task.cycles, task.name);
  }
  return text;
}

std::string format_callgrind(const Profile& profile, const Program& program) {
  std::map<Address, Cost> own;
  struct Calls {
    std::uint64_t count = 0;
    Cost cost{};
  };
  using Edge = std::pair<Address, Address>;  // The site of a call, and its callee.
  std::map<Edge, Calls> calls;
  Cost total{};
  for_each_cost(profile, [&](const Profile::Stack& stack, Address pc, const Cost& cost) {
    own[pc] += cost;
    total += cost;
    // A recursive call counts once.
    std::set<Edge> edges;
    Address in_callee = pc;
    for (const Address caller : stack.returns) {
      const Address site = caller - 1;
      edges.emplace(site, program.function_at(in_callee).first);
      in_callee = site;
    }
    for (const Edge& edge : edges) calls[edge].cost += cost;
  });
  for (const Profile::Stack& stack : profile.stacks) {
    for (const auto& [callee, count] : stack.calls) {
      if (!stack.returns.empty()) calls[{stack.returns[0] - 1, callee}].count += count;
    }
  }

  Lines lines(program);
  std::string text = fmt::format(
      "# callgrind format\nversion: 1\ncreator: rvdla\ncmd: {}\npositions: instr line\nevents: "
      "{}\nsummary: {}\n",
      program.elf().path, fmt::join(kCostNames, " "), fmt::join(total, " "));
  std::string current;
  const auto move_to = [&](Address pc) {
    const Program::Function& function = program.function_at(pc);
    const std::string place = fmt::format("\nfl={}\nfn={}\nfi={}\n", lines.at(function.first).file,
                                          function.name, lines.at(pc).file);
    if (place != current) text += place;
    current = place;
  };
  for (const auto& [pc, cost] : own) {
    move_to(pc);
    text += fmt::format("{:#x} {} {}\n", pc, lines.at(pc).line, fmt::join(cost, " "));
  }
  for (const auto& [edge, call] : calls) {
    const auto& [site, callee] = edge;
    move_to(site);
    text += fmt::format("cfi={}\ncfn={}\ncalls={} {:#x} {}\n{:#x} {} {}\n", lines.at(callee).file,
                        program.function_at(callee).name, std::max<std::uint64_t>(call.count, 1),
                        callee, lines.at(callee).line, site & ~1U, lines.at(site).line,
                        fmt::join(call.cost, " "));
  }
  return text;
}

std::string format_folded(const Profile& profile, const Program& program) {
  std::map<std::string, Cycles> folded;
  for_each_cost(profile, [&](const Profile::Stack& stack, Address pc, const Cost& cost) {
    std::string names = stack.task;
    std::replace(names.begin(), names.end(), ';', ',');
    if (!names.empty()) names += ';';
    for (auto caller = stack.returns.rbegin(); caller != stack.returns.rend(); ++caller)
      names += program.function_at(*caller - 1).name + ';';
    folded[names + program.function_at(pc).name] += cost[0];
  });
  std::string text;
  for (const auto& [names, cycles] : folded) text += fmt::format("{} {}\n", names, cycles);
  return text;
}

}  // namespace rvdla::tools
