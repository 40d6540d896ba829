#include "models/core/x86/region.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "models/core/x86/arithmetic.hpp"

namespace rvdla::core::x64 {
namespace {

constexpr std::size_t kMaxNodes = 256;

bool translatable(const Context& context, const Instruction& instruction) {
  switch (instruction.kind()) {
    case Kind::Load:
    case Kind::Store: return true;
    case Kind::Branch:
    case Kind::Jump:
      return instruction.op() == Op::Jalr || (instruction.imm & context.target_mask()) == 0;
    default: return Arithmetic::supports(instruction);
  }
}

std::uint32_t worst_cycles(const Context& context, const Instruction& instruction) {
  const Timing& timing = context.config.timing;
  const std::uint32_t target = timing.split_target + context.ram.wait_states;
  switch (instruction.kind()) {
    case Kind::Load:
    case Kind::Store: return instruction.cycles + context.ram.wait_states;
    case Kind::Multiply: return instruction.cycles + timing.multiply_steps(32);
    case Kind::Divide: return instruction.cycles + std::max(timing.divide, timing.divide_by_zero);
    case Kind::Branch:
      return instruction.cycles + std::max(timing.branch_taken + target, timing.branch_not_taken);
    case Kind::Jump: return instruction.cycles + target;
    default: return instruction.cycles;
  }
}

}  // namespace

Region::Region(Context& context, Address entry) : entry_(entry) {
  discover(context);
  find_loops();
  find_selects();
  find_longest_path(context);
}

std::optional<std::size_t> Region::index_of(Address pc) const {
  const auto node = std::lower_bound(nodes_.begin(), nodes_.end(), pc,
                                     [](const Node& n, Address value) { return n.pc < value; });
  if (node == nodes_.end() || node->pc != pc) return std::nullopt;
  return node - nodes_.begin();
}

void Region::discover(Context& context) {
  std::map<Address, Node> found;
  for (std::deque<Address> starts{entry_}; !starts.empty(); starts.pop_front()) {
    Address pc = starts.front();
    while (found.size() < kMaxNodes && context.code.covers(pc) && found.count(pc) == 0) {
      const Instruction& instruction = context.code.decoded(pc);
      const Node node{pc, instruction, !translatable(context, instruction)};
      // The cost of a jump depends on its target's length, even if the interpreter runs that.
      context.code.mark_translated(pc);
      found.emplace(pc, node);
      if (node.has_local_target()) starts.push_back(instruction.imm);
      if (!node.falls_through()) break;
      pc = node.next();
    }
  }
  for (const auto& [pc, node] : found) nodes_.push_back(node);
}

void Region::find_loops() {
  // A loop is taken to be the addresses from its head to the last jump back to it.
  std::map<std::size_t, std::size_t> loop_ends;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (const auto target = index_of(node.instruction.imm); target && node.has_local_target()) {
      ++nodes_[*target].jumps_here;
      if (*target <= i) loop_ends[*target] = i;
    }
    // Instructions can overlap, and then the next one is not the next node.
    if (const auto next = index_of(node.next()); next && node.falls_through() && *next != i + 1) {
      ++nodes_[*next].jumps_here;
    }
  }
  std::vector<unsigned> depths(nodes_.size());
  for (const auto& [head, end] : loop_ends) {
    nodes_[head].loop_head = true;
    for (std::size_t i = head; i <= end; ++i) ++depths[i];
  }
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (depths[i] == 0 || nodes_[i].interpreted) continue;
    const Instruction& in = nodes_[i].instruction;
    const std::uint32_t weight = 1U << 2 * std::min(depths[i] - 1, 8U);
    for (const std::uint8_t reg : {in.rd, in.rs1, in.rs2}) loop_uses_[reg] += weight;
  }
}

void Region::find_selects() {
  for (std::size_t i = 0; i + 2 < nodes_.size(); ++i) {
    Node& branch = nodes_[i];
    const Node& skipped = nodes_[i + 1];
    Node& target = nodes_[i + 2];
    branch.skips_one = branch.has_local_target() && branch.falls_through() &&
                       branch.next() == skipped.pc && skipped.next() == target.pc &&
                       branch.instruction.imm == target.pc && !skipped.interpreted &&
                       skipped.instruction.kind() == Kind::Alu && skipped.jumps_here == 0 &&
                       skipped.pc != entry_;
    if (branch.skips_one) --target.jumps_here;
  }
}

void Region::find_longest_path(const Context& context) {
  std::vector<std::uint32_t> longest(nodes_.size());
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    const Node& node = nodes_[i];
    if (node.interpreted) continue;
    const auto after = [&](Address pc) {
      const auto index = index_of(pc);
      return index && *index > i ? longest[*index] : 0;
    };
    longest[i] = worst_cycles(context, node.instruction) +
                 std::max(node.falls_through() ? after(node.next()) : 0,
                          node.has_local_target() ? after(node.instruction.imm) : 0);
  }
  longest_path_ = static_cast<std::int32_t>(*std::max_element(longest.begin(), longest.end()));
}

}  // namespace rvdla::core::x64
