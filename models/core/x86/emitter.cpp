// Control flow and timing of translated code.
//
// Static costs are summed while translating, and charged only where control can divide or join.
// Inside a region kBudget is lowered by the region's longest path, so the subtraction that charges
// a backward jump is also the check of the deadline: a negative result means "too close".

#include "models/core/x86/emitter.hpp"

#include <deque>
#include <functional>

#include "models/core/x86/accesses.hpp"
#include "models/core/x86/cache_checks.hpp"
#include "models/core/x86/charger.hpp"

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
  Emitter(Context& context, const CodeCache& code, const Region& region, const CodeBuffer& buffer,
          x86::Assembler& as)
      : context_(context),
        code_(code),
        region_(region),
        buffer_(buffer),
        as_(as),
        map_(region.loop_uses()),
        arithmetic_(as, map_),
        accesses_(context, as, map_, arithmetic_),
        cache_(context.fetcher.cache(), as),
        charger_(as),
        margin_(Cost::wait(region.longest_path() + 1)),
        start_(as.newLabel()),
        to_interpreter_(as.newLabel()) {
    labels_.reserve(region.size());
    for (std::size_t i = 0; i < region.size(); ++i) labels_.push_back(as.newLabel());
  }

  Linkage emit() {
    const std::vector<std::size_t>& layout = region_.layout();
    if (!layout.empty()) next_ = layout.front();
    emit_entry();
    for (std::size_t position = 0; position < layout.size(); ++position) {
      const Node& node = region_.node(layout[position]);
      if (node.jumped_to) {
        settle();
        if (node.loop_head) as_.align(asmjit::AlignMode::kCode, 16);
        as_.bind(labels_[layout[position]]);
      }
      next_.reset();
      if (position + 1 < layout.size()) next_ = layout[position + 1];
      emit_node(node);
    }
    for (; !cold_.empty(); cold_.pop_front()) cold_.front()();
    as_.bind(to_interpreter_);
    RegisterMap().switch_from(map_, as_);
    as_.jmp(buffer_.interpret_exit());
    cache_.emit_subroutine();
    charger_.emit_constants();
    return linkage_;
  }

 private:
  void emit_entry() {
    const Place& entry = region_.entry();
    const Edge& edge = region_.entry_edge();
    as_.bind(start_);
    as_.cmp(RVDLA_FRAME(state), entry.state);
    as_.jne(cold([this, pc = entry.pc] { leave_for_later({pc, Place::kAnyState}); }));
    linkage_.entry = as_.offset();

    charger_.charge(edge.cost + margin_, true);
    const Label too_close = cold([this, entry, cost = edge.cost + margin_] {
      charger_.charge(Cost{} - cost);
      set_place(entry);
      as_.jmp(buffer_.interpret_exit());
    });
    as_.js(too_close);
    use_lines(edge, too_close);
    map_.switch_from(RegisterMap(), as_);
    go_on(edge, {});
  }

  void emit_node(const Node& node) {
    const Instruction& in = node.instruction;
    if (node.skipped) return emit_select(node, region_.node(*node.skipped));
    if (!node.costs_by_width.empty()) return emit_variable(node);
    switch (in.kind()) {
      case Kind::Load:
      case Kind::Store: return emit_access(node);
      case Kind::Branch: return emit_branch(node);
      case Kind::Jump: return in.op() == Op::Jal ? emit_jal(node) : emit_jalr(node);
      default: break;
    }
    use_lines(node, node.edges[0], pending_);
    arithmetic_.emit(in, map_[in.rd]);
    go_on(node.edges[0], node.edges[0].cost);
  }

  // This is operand_width(): 2b + 1 is never zero, and its highest bit is at the width of b.
  void emit_variable(const Node& node) {
    const Instruction& in = node.instruction;
    const Label slow = exit_before(node, pending_);
    arithmetic_.move(eax, map_[in.rs2]);
    if (in.op() == Op::Div || in.op() == Op::Rem) {
      as_.lea(ecx, x86::ptr(rax, rax));
      as_.not_(ecx);
      as_.test(eax, eax);
      as_.cmovs(eax, ecx);
    }
    as_.lea(rax, x86::ptr(1, rax, 1));
    as_.bsr(rax, rax);
    if (__builtin_popcountll(node.usual_widths) != kOperandWidths) {
      as_.mov(rcx, node.usual_widths);
      as_.bt(rcx, rax);
      as_.jnc(slow);
    }
    use_lines(node.edges[0], slow);
    as_.mov(ecx, eax);
    charger_.charge_one_of(node.costs_by_width);
    arithmetic_.emit(in, map_[in.rd]);
    go_on(node.edges[0], {});
  }

  void emit_access(const Node& node) {
    const Label slow = exit_before(node, pending_);
    Label elsewhere = slow;
    if (node.edges.size() == 2) {
      elsewhere = cold([this, &node, slow, pending = pending_] {
        pending_ = pending;
        access(node, node.edges[1], slow, slow);
        jump_along(node.edges[1], std::exchange(pending_, {}) + node.edges[1].cost);
      });
    }
    access(node, node.edges[0], elsewhere, slow);
    go_on(node.edges[0], node.edges[0].cost);
  }

  void access(const Node& node, const Edge& edge, const Label& elsewhere, const Label& slow) {
    const Instruction& in = node.instruction;
    const bool shares_port = region_.beside_masters() && !edge.external;
    accesses_.locate(in, edge.external, elsewhere);
    accesses_.check_permitted(in, edge.external, slow);
    if (shares_port) accesses_.check_uncontested(slow);
    if (in.kind() == Kind::Store) accesses_.check_flags(edge.external, slow);
    use_lines(edge, slow);
    accesses_.transfer(in, edge.external);
    if (shares_port) accesses_.note_cycle(margin_.cycles - pending_.cycles - edge.access_cycle);
  }

  void emit_branch(const Node& node) {
    const Instruction& in = node.instruction;
    const Edge& not_taken = node.edges[0];
    const Edge& taken = node.edges[1];
    const x86::CondCode condition = condition_of(in.op());
    if (taken.to != Edge::To::Node) {
      arithmetic_.compare(in.rs1, in.rs2);
      as_.j(condition, cold([this, &node, &taken, pending = pending_] {
              use_lines(node, taken, pending);
              jump_along(taken, pending + taken.cost);
            }));
    } else {
      charge_local_jump(node, taken);
      arithmetic_.compare(in.rs1, in.rs2);
      if (taken.lines.empty()) {
        as_.j(condition, labels_[taken.node]);
      } else {
        const Label stay = as_.newLabel();
        as_.j(x86::negateCond(condition), stay);
        use_lines(node, taken, pending_);
        as_.jmp(labels_[taken.node]);
        as_.bind(stay);
      }
    }
    use_lines(node, not_taken, pending_);
    go_on(not_taken, not_taken.cost);
  }

  // A branch over one instruction usually depends on data, and would defeat the host's predictor.
  void emit_select(const Node& branch, const Node& skipped) {
    const Instruction& in = branch.instruction;
    const Edge& taken = branch.edges[1];
    const x86::CondCode condition = condition_of(in.op());
    const asmjit::Operand result = map_[skipped.instruction.rd];
    use_lines(branch, taken, pending_);
    arithmetic_.emit(skipped.instruction, eax);
    arithmetic_.compare(in.rs1, in.rs2);
    as_.emit(x86::Inst::cmovccFromCond(condition), eax, result);
    arithmetic_.move(result, eax);
    charger_.charge_either(condition, taken.cost, branch.edges[0].cost + skipped.edges[0].cost);
    go_on(taken, {});
  }

  // Charges as if the jump were made. Any other way on carries the difference as pending.
  void charge_local_jump(const Node& node, const Edge& edge) {
    charger_.charge(pending_ + edge.cost, node.leads_back(edge));
    pending_ = Cost{} - edge.cost;
    if (node.leads_back(edge)) as_.js(exit_before(node, pending_));
  }

  void emit_jal(const Node& node) {
    const Instruction& in = node.instruction;
    const Edge& edge = node.edges[0];
    if (node.leads_back(edge)) {
      charge_local_jump(node, edge);
      use_lines(node, edge, std::exchange(pending_, {}));
      as_.jmp(labels_[edge.node]);
      return;
    }
    use_lines(node, edge, pending_);
    if (in.rd == kSink) return go_on(edge, edge.cost);

    leave_by_jump(node);
    if (!is_link_register(in.rd)) return link(edge.place);
    push_return(node);
    if (const std::uint8_t* code = buffer_.find(edge.place)) {
      as_.call(code);
    } else {
      as_.call(cold([this, &edge] { link(edge.place); }));
    }
    link({node.next(), Place::kAnyState});
  }

  void emit_jalr(const Node& node) {
    const Instruction& in = node.instruction;
    const Edge& edge = node.edges[0];
    const Label slow = exit_before(node, pending_);
    const x86::Mem window_offset = x86::ptr(rax, s32(-code_.window_base()));
    arithmetic_.add_to_eax(in.rs1, in.imm);
    as_.and_(eax, -2);
    if (context_.target_mask() != 0) {
      as_.test(x86::al, context_.target_mask());
      as_.jnz(slow);
    }
    // Code elsewhere has other waits.
    as_.lea(ecx, window_offset);
    as_.cmp(ecx, code_.window_bytes());
    as_.jae(slow);
    use_lines(edge, slow);
    cache_.use_words_at_eax(edge.words_at_target, slow);
    leave_by_jump(node);
    as_.mov(RVDLA_FRAME(state), edge.place.state);

    // A return to the address on top of the call stack needs no look-up.
    if (is_link_register(in.rs1) && !is_link_register(in.rd)) {
      const Label other = as_.newLabel();
      as_.cmp(eax, x86::dword_ptr(x86::rsp, 8));
      as_.jne(other);
      as_.ret(8);
      as_.bind(other);
    }
    if (!edge.lines.empty() || edge.words_at_target != 0) as_.lea(ecx, window_offset);
    as_.add(ecx, ecx);
    as_.add(rcx, RVDLA_FRAME(entries));
    as_.mov(ecx, x86::dword_ptr(rcx));
    as_.add(rcx, RVDLA_FRAME(code_base));
    if (is_link_register(in.rd)) {
      push_return(node);
      as_.call(rcx);
      link({node.next(), Place::kAnyState});
    } else {
      as_.jmp(rcx);
    }
  }

  void leave_by_jump(const Node& node) {
    const Instruction& in = node.instruction;
    if (in.rd != kSink) arithmetic_.move(map_[in.rd], asmjit::Imm(s32(node.next())));
    leave(std::exchange(pending_, {}) + node.edges[0].cost);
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

  // These come after an instruction's other checks, and before its effect.
  void use_lines(const Edge& edge, const Label& miss) {
    for (const Address line : edge.lines) {
      const Label back = as_.newLabel();
      cache_.compare_first(line);
      as_.jne(cold([this, line, miss, back] {
        cache_.use(line, miss);
        as_.jmp(back);
      }));
      as_.bind(back);
    }
  }

  void use_lines(const Node& node, const Edge& edge, const Cost& uncharged) {
    if (!edge.lines.empty()) use_lines(edge, exit_before(node, uncharged));
  }

  // Follows an edge from the end of a node's code, with `cost` still to be charged for it.
  void go_on(const Edge& edge, const Cost& cost) {
    pending_ = pending_ + cost;
    if (next_ && edge.leads_to(*next_)) return;
    jump_along(edge, std::exchange(pending_, {}));
  }

  void jump_along(const Edge& edge, const Cost& cost) {
    switch (edge.to) {
      case Edge::To::Node:
        charger_.charge(cost);
        as_.jmp(labels_[edge.node]);
        break;
      case Edge::To::Region:
        leave(cost);
        link(edge.place);
        break;
      case Edge::To::Interpreter: interpret_from(edge.place, cost); break;
    }
  }

  void leave(const Cost& cost) {
    charger_.charge(cost - margin_);
    RegisterMap().switch_from(map_, as_);
  }

  void link(const Place& target) {
    if (const std::uint8_t* code = buffer_.find(target)) {
      as_.jmp(code);
    } else if (target.pc == region_.entry().pc && target.state == Place::kAnyState) {
      as_.jmp(start_);
    } else {
      leave_for_later(target);
    }
  }

  // The next translation of the target makes this a jump to itself.
  void leave_for_later(const Place& target) {
    linkage_.links.push_back({target, as_.offset()});
    set_place(target);
    as_.jmp(buffer_.jump_exit());
  }

  void set_place(const Place& place) {
    as_.mov(eax, place.pc);
    if (place.state != Place::kAnyState) as_.mov(RVDLA_FRAME(state), place.state);
  }

  void interpret_from(const Place& place, const Cost& cost) {
    charger_.charge(cost - margin_);
    set_place(place);
    as_.jmp(to_interpreter_);
  }

  Label exit_before(const Node& node, const Cost& cost) {
    return cold([this, &node, cost] { interpret_from(node.place, cost); });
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
  const CodeCache& code_;
  const Region& region_;
  const CodeBuffer& buffer_;
  x86::Assembler& as_;
  const RegisterMap map_;
  Arithmetic arithmetic_;
  Accesses accesses_;
  CacheChecks cache_;
  Charger charger_;
  const Cost margin_;
  Cost pending_;                     // Of the instructions emitted since the last charge.
  std::optional<std::size_t> next_;  // The node whose code follows.
  Label start_;
  Label to_interpreter_;
  std::vector<Label> labels_;
  std::deque<std::function<void()>> cold_;
  Linkage linkage_;
};

}  // namespace

Linkage emit_region(Context& context, const CodeCache& code, const Region& region,
                    const CodeBuffer& buffer, x86::Assembler& as) {
  return Emitter(context, code, region, buffer, as).emit();
}

}  // namespace rvdla::core::x64
