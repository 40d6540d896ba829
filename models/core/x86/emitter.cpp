// Control flow, memory accesses and timing of translated code.
//
// Static costs are summed while translating, and charged only where control can divide or join.
// Inside a region kBudget is lowered by the region's longest path, so the subtraction that charges
// a backward jump is also the check of the deadline: a negative result means "too close".

#include "models/core/x86/emitter.hpp"

#include <deque>
#include <functional>

#include "models/core/x86/arithmetic.hpp"
#include "models/core/x86/cost.hpp"

namespace rvdla::core::x64 {
namespace {

using asmjit::Label;
using x86::eax;
using x86::ecx;
using x86::rax;
using x86::rcx;

x86::CondCode condition_of(Op op) {
  switch (op) {
    case Op::Beq: return x86::CondCode::kE;
    case Op::Bne: return x86::CondCode::kNE;
    case Op::Blt: return x86::CondCode::kL;
    case Op::Bge: return x86::CondCode::kGE;
    case Op::Bltu: return x86::CondCode::kB;
    default: return x86::CondCode::kAE;
  }
}

// ra and t0, by the ISA's hints for return prediction.
bool is_link_register(std::uint8_t reg) { return reg == 1 || reg == 5; }

class Emitter {
 public:
  Emitter(const Context& context, const Region& region, const CodeBuffer& buffer,
          x86::Assembler& as)
      : context_(context),
        timing_(context.config.timing),
        region_(region),
        buffer_(buffer),
        as_(as),
        map_(region.loop_uses()),
        arithmetic_(as, map_),
        charger_(as),
        margin_(Cost::wait(region.longest_path())),
        to_interpreter_(as.newLabel()) {
    for (std::size_t i = 0; i < region.nodes().size(); ++i) labels_.push_back(as.newLabel());
  }

  std::vector<Link> emit() {
    const std::size_t entry = *region_.index_of(region_.entry());
    emit_entry(entry);
    for (std::size_t i = 0; i < region_.nodes().size(); ++i) {
      const Node& node = region_.nodes()[i];
      if (node.jumps_here != 0 || (i == entry && i != 0)) {
        settle();
        if (node.loop_head) as_.align(asmjit::AlignMode::kCode, 16);
        as_.bind(labels_[i]);
      }
      if (node.skips_one) {
        emit_select(node, region_.nodes()[++i]);
      } else {
        emit_node(node);
      }
      const Node& last = region_.nodes()[i];
      if (last.falls_through() && region_.index_of(last.next()) != i + 1) fall_to(last.next());
    }
    for (; !cold_.empty(); cold_.pop_front()) cold_.front()();
    as_.bind(to_interpreter_);
    RegisterMap().switch_from(map_, as_);
    as_.jmp(buffer_.interpret_exit());
    charger_.emit_constants();
    return links_;
  }

 private:
  // Every way into a region is a jump, which leaves the cost of its target to be charged here.
  void emit_entry(std::size_t entry) {
    charger_.charge(cost_of(context_.code.target_cost(region_.entry())) + margin_, true);
    as_.js(cold([this] {
      charger_.charge(Cost{} - margin_);
      as_.mov(eax, region_.entry());
      as_.jmp(buffer_.interpret_exit());
    }));
    map_.switch_from(RegisterMap(), as_);
    if (entry != 0) as_.jmp(labels_[entry]);
  }

  void emit_node(const Node& node) {
    const Instruction& in = node.instruction;
    if (node.interpreted) return interpret_from(node.pc, std::exchange(pending_, {}));
    switch (in.kind()) {
      case Kind::Load:
      case Kind::Store: return emit_access(node);
      case Kind::Branch: return emit_branch(node);
      case Kind::Jump: return in.op() == Op::Jal ? emit_jal(node) : emit_jalr(node);
      case Kind::Multiply: charge_multiply_steps(in); break;
      case Kind::Divide: charge_divide(in); break;
      default: break;
    }
    arithmetic_.emit(in, map_[in.rd]);
    pending_ = pending_ + cost_of(in, kMultiplyStalls);
  }

  void charge_multiply_steps(const Instruction& in) {
    if (timing_.multiply_bits_per_cycle == 0) return;
    as_.lea(rcx, x86::ptr(1, arithmetic_.in_register(map_[in.rs2], ecx).r64(), 1));
    as_.bsr(rcx, rcx);
    as_.shl(ecx, 4);
    const x86::Mem steps = x86::ptr(kFrame, rcx, 0, RVDLA_FRAME(multiply_steps).offsetLo32());
    as_.paddd(kCounts, steps);
    as_.mov(ecx, steps.cloneAdjusted(kMultiplyStalls * sizeof(std::int32_t)));
    as_.sub(kBudget, rcx);
  }

  void charge_divide(const Instruction& in) {
    const Cost usual = Cost::stall(kMultiplyStalls, timing_.divide - 1);
    const Label back = as_.newLabel();
    arithmetic_.compare(in.rs2, 0);
    as_.je(cold([this, usual, back] {
      charger_.charge(Cost::stall(kMultiplyStalls, timing_.divide_by_zero - 1) - usual);
      as_.jmp(back);
    }));
    as_.bind(back);
    pending_ = pending_ + usual;
  }

  // Guest addresses are checked against RAM here, so no guest can reach other host memory.
  void emit_access(const Node& node) {
    const Instruction& in = node.instruction;
    const DirectMemory& ram = context_.ram;
    const std::uint32_t bytes = access_bytes(in.op());
    const Label slow = exit_before(node, pending_);
    arithmetic_.add_to_eax(in.rs1, in.imm - ram.base);
    const bool power_of_two = (ram.bytes & (ram.bytes - 1)) == 0;
    if (const std::uint32_t mask = (power_of_two ? -ram.bytes : 0) | (bytes - 1); mask != 0) {
      as_.test(eax, s32(mask));
      as_.jnz(slow);
    }
    if (!power_of_two) {
      as_.cmp(eax, ram.bytes);
      as_.jae(slow);
    }

    const x86::Mem place = x86::ptr(kRam, rax, 0, 0, bytes);
    if (in.kind() == Kind::Store) {
      as_.mov(ecx, eax);
      as_.shr(ecx, 2);
      as_.add(rcx, RVDLA_FRAME(flags));
      as_.cmp(x86::byte_ptr(rcx), 0);
      as_.jne(slow);
      const x86::Gpd value = arithmetic_.in_register(map_[in.rs2], ecx);
      if (bytes == 1) as_.mov(place, value.r8());
      if (bytes == 2) as_.mov(place, value.r16());
      if (bytes == 4) as_.mov(place, value);
    } else {
      const bool is_signed = in.op() == Op::Lb || in.op() == Op::Lh;
      const auto extend = is_signed ? x86::Inst::kIdMovsx : x86::Inst::kIdMovzx;
      const x86::Gpd data = map_[in.rd].isReg() ? map_[in.rd].as<x86::Gpd>() : eax;
      as_.emit(bytes == 4 ? x86::Inst::kIdMov : extend, data, place);
      arithmetic_.move(map_[in.rd], data);
    }
    pending_ = pending_ + cost_of(in, kLoadStalls) + Cost::wait(ram.wait_states);
  }

  // Charges as if the branch were taken; the other path carries the difference as pending.
  void emit_branch(const Node& node) {
    const Instruction& in = node.instruction;
    const Cost taken = branch_cost(in, true);
    const Cost not_taken = branch_cost(in, false);
    const auto target = region_.index_of(in.imm);
    if (!target) {
      arithmetic_.compare(in.rs1, in.rs2);
      as_.j(condition_of(in.op()), cold([this, cost = pending_ + taken, to = in.imm] {
              leave(cost);
              link(to);
            }));
      pending_ = pending_ + not_taken;
      return;
    }
    const Cost charged = charge_local_jump(node, taken);
    arithmetic_.compare(in.rs1, in.rs2);
    as_.j(condition_of(in.op()), labels_[*target]);
    pending_ = not_taken - charged;
  }

  // A branch over one instruction usually depends on data, and would defeat the host's predictor.
  void emit_select(const Node& branch, const Node& skipped) {
    const Instruction& in = branch.instruction;
    const x86::CondCode taken = condition_of(in.op());
    const asmjit::Operand result = map_[skipped.instruction.rd];
    arithmetic_.emit(skipped.instruction, eax);
    arithmetic_.compare(in.rs1, in.rs2);
    as_.emit(x86::Inst::cmovccFromCond(taken), eax, result);
    arithmetic_.move(result, eax);
    charger_.charge_either(taken,
                           branch_cost(in, true) + cost_of(context_.code.target_cost(in.imm)),
                           branch_cost(in, false) + cost_of(skipped.instruction, kMultiplyStalls));
  }

  Cost branch_cost(const Instruction& in, bool taken) const {
    const std::uint32_t cycles = taken ? timing_.branch_taken : timing_.branch_not_taken;
    return cost_of(in, kBranchStalls) + Cost::stall(kBranchStalls, cycles - 1);
  }

  // Returns what it charged for the jump itself, with its target.
  Cost charge_local_jump(const Node& node, const Cost& jump) {
    const Cost cost = jump + cost_of(context_.code.target_cost(node.instruction.imm));
    const bool backward = node.instruction.imm <= node.pc;
    charger_.charge(std::exchange(pending_, {}) + cost, backward);
    if (backward) as_.js(exit_before(node, Cost{} - cost));
    return cost;
  }

  void emit_jal(const Node& node) {
    const Instruction& in = node.instruction;
    if (const auto target = region_.index_of(in.imm); target && node.has_local_target()) {
      charge_local_jump(node, cost_of(in, kBranchStalls));
      as_.jmp(labels_[*target]);
      return;
    }
    leave_by_jump(node);
    if (!is_link_register(in.rd)) return link(in.imm);
    push_return(node);
    if (const std::uint8_t* code = buffer_.find(in.imm)) {
      as_.call(code);
    } else {
      as_.call(cold([this, to = in.imm] { link(to); }));
    }
    link(node.next());
  }

  void emit_jalr(const Node& node) {
    const Instruction& in = node.instruction;
    arithmetic_.add_to_eax(in.rs1, in.imm);
    as_.and_(eax, -2);
    if (context_.target_mask() != 0) {
      as_.test(x86::al, context_.target_mask());
      as_.jnz(exit_before(node, pending_));
    }
    leave_by_jump(node);

    // A return to the address on top of the call stack needs no look-up.
    if (is_link_register(in.rs1) && !is_link_register(in.rd)) {
      const Label other = as_.newLabel();
      as_.cmp(eax, x86::dword_ptr(x86::rsp, 8));
      as_.jne(other);
      as_.ret(8);
      as_.bind(other);
    }
    as_.lea(ecx, x86::ptr(rax, s32(-context_.code.window_base())));
    as_.cmp(ecx, context_.code.window_bytes());
    as_.jae(buffer_.jump_exit());
    as_.add(ecx, ecx);
    as_.add(rcx, RVDLA_FRAME(entries));
    as_.mov(ecx, x86::dword_ptr(rcx));
    as_.add(rcx, RVDLA_FRAME(code_base));
    if (is_link_register(in.rd)) {
      push_return(node);
      as_.call(rcx);
      link(node.next());
    } else {
      as_.jmp(rcx);
    }
  }

  void leave_by_jump(const Node& node) {
    const Instruction& in = node.instruction;
    if (in.rd != kSink) arithmetic_.move(map_[in.rd], asmjit::Imm(s32(node.next())));
    leave(std::exchange(pending_, {}) + cost_of(in, kBranchStalls));
  }

  // A full stack is emptied: it is only a prediction.
  void push_return(const Node& node) {
    const Label back = as_.newLabel();
    as_.cmp(x86::rsp, RVDLA_FRAME(stack_limit));
    as_.jb(cold([this, back] {
      as_.mov(x86::rsp, RVDLA_FRAME(stack_base));
      as_.jmp(back);
    }));
    as_.bind(back);
    as_.push(s32(node.next()));
  }

  // Straight-line code whose next instruction is not the next node.
  void fall_to(Address pc) {
    if (const auto index = region_.index_of(pc)) {
      settle();
      as_.jmp(labels_[*index]);
    } else if ((pc & 2) == 0) {
      // An aligned target costs nothing, so going on to it is the same as a jump.
      leave(std::exchange(pending_, {}));
      link(pc);
    } else {
      interpret_from(pc, std::exchange(pending_, {}));
    }
  }

  void leave(const Cost& cost) {
    charger_.charge(cost - margin_);
    RegisterMap().switch_from(map_, as_);
  }

  void link(Address target) {
    if (const std::uint8_t* code = buffer_.find(target)) {
      as_.jmp(code);
      return;
    }
    links_.push_back({target, as_.offset()});
    as_.mov(eax, target);
    as_.jmp(buffer_.jump_exit());
  }

  void interpret_from(Address pc, const Cost& cost) {
    charger_.charge(cost - margin_);
    as_.mov(eax, pc);
    as_.jmp(to_interpreter_);
  }

  Label exit_before(const Node& node, const Cost& cost) {
    return cold([this, pc = node.pc, cost] { interpret_from(pc, cost); });
  }

  // Code that seldom runs goes after the region's own.
  Label cold(std::function<void()> emit_code) {
    const Label label = as_.newLabel();
    cold_.emplace_back([this, label, emit_code = std::move(emit_code)] {
      as_.bind(label);
      emit_code();
    });
    return label;
  }

  void settle() { charger_.charge(std::exchange(pending_, {})); }

  const Context& context_;
  const Timing& timing_;
  const Region& region_;
  const CodeBuffer& buffer_;
  x86::Assembler& as_;
  const RegisterMap map_;
  Arithmetic arithmetic_;
  Charger charger_;
  const Cost margin_;
  Cost pending_;  // Of the instructions emitted since the last charge.
  Label to_interpreter_;
  std::vector<Label> labels_;
  std::deque<std::function<void()>> cold_;
  std::vector<Link> links_;
};

}  // namespace

std::vector<Link> emit_region(const Context& context, const Region& region,
                              const CodeBuffer& buffer, x86::Assembler& as) {
  return Emitter(context, region, buffer, as).emit();
}

}  // namespace rvdla::core::x64
