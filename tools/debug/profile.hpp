#pragma once

#include <array>
#include <map>

#include "tools/debug/program.hpp"
#include "tools/record/debug_results.hpp"
#include "tools/record/marks.hpp"

namespace rvdla::tools {

inline void operator+=(Cost& total, const Cost& more) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i] += more[i];
}

struct Profile {
  struct Stack {
    std::vector<Address> returns;             // Innermost first.
    std::unordered_map<Address, Cost> costs;  // By pc.
    std::map<Address, std::uint64_t> calls;   // By the start of the function.
    std::string task{};                       // Empty if the firmware has marked none.
  };

  std::vector<Stack> stacks;
  Cycles sampled_cycles = 0;  // The rest were counted exactly.
  std::optional<Bytes> stack_bytes;
};

// The most costly first.
std::vector<FunctionCost> costs_by_function(const Profile& profile, const Program& program);

std::string format_profile_table(const Profile& profile, const Program& program);
std::string format_task_table(const std::vector<Interval>& tasks);
std::string format_callgrind(const Profile& profile, const Program& program);
std::string format_folded(const Profile& profile, const Program& program);

}  // namespace rvdla::tools
