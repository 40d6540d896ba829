#include "tlm/rtl/rtl_core.hpp"

#include <utility>

#include "models/core/privileged.hpp"

namespace rvdla::sim {
namespace {

// The first fetch takes these cycles. They pass before time zero, when the first instruction
// starts.
constexpr int kBootCycles = 2;

// By the numbers of spent_on_o. Waits for the bus are whatever is left.
constexpr std::array<Cycles core::Counters::*, 9> kCounterOf{nullptr,
                                                             nullptr,
                                                             &core::Counters::instructions,
                                                             &core::Counters::load_stalls,
                                                             &core::Counters::multiply_stalls,
                                                             &core::Counters::branch_stalls,
                                                             nullptr,
                                                             &core::Counters::system_stalls,
                                                             &core::Counters::sleep};

// Whether it sets bits of a pmpcfg from a register. This core has no PMP.
bool writes_pmp(std::uint32_t bits, std::uint32_t rs1) {
  constexpr std::uint32_t kPmpcfg0 = 0x3a0;
  const auto is = [bits](core::Op op) {
    return (bits & core::info(op).mask) == core::info(op).match;
  };
  const bool is_pmpcfg = (bits >> 20 & ~3U) == kPmpcfg0;
  return is_pmpcfg && (is(core::Op::Csrrw) || is(core::Op::Csrrs)) && rs1 != 0;
}

}  // namespace

std::shared_ptr<Block> RtlCore::build(const RtlConfig& config, const core::Isa& isa,
                                      std::uint32_t stages) {
  const BlockSpec spec{"core",
                       "rvdla_core",
                       {{"HasM", isa.has(core::Extension::M)},
                        {"HasA", isa.has(core::Extension::A)},
                        {"HasC", isa.has(core::Extension::C)},
                        {"HasDot", isa.has(core::Extension::Xdot)},
                        {"MaxPerf", stages == 3}}};
  return std::make_shared<Block>(spec, config, config.dla ? "core" : "");
}

RtlCore::Obi::Obi(Block& block, const std::string& prefix)
    : req(block.port<U8>((prefix + "req_o").c_str())),
      gnt(block.port<U8>((prefix + "gnt_i").c_str())),
      rvalid(block.port<U8>((prefix + "rvalid_i").c_str())),
      err(block.port<U8>((prefix + "err_i").c_str())),
      addr(block.port<U32>((prefix + "addr_o").c_str())),
      rdata(block.port<U32>((prefix + "rdata_i").c_str())) {}

// A port takes a new request in the cycle that it answers the last.
void RtlCore::Obi::respond(std::deque<Response>& responses, std::uint64_t edge) {
  rvalid = !responses.empty() && responses.front().edge == edge;
  if (rvalid != 0) {
    rdata = responses.front().reply.data;
    err = !responses.front().reply.ok;
    responses.pop_front();
  }
  gnt = responses.empty();
}

RtlCore::RtlCore(std::shared_ptr<Block> block, core::Bus& bus, const core::DirectMemory& ram,
                 Address entry, const core::CacheShape& cache)
    : block_(std::move(block)), bus_(bus), ram_(ram), fetcher_(cache, bus, ram) {
  hart_.pc = entry;
  port<U32>("boot_address_i") = entry;
  block_->reset();
}

void RtlCore::run(Cycles deadline) {
  hart_.deadline = deadline;
  for (; edges_ < kBootCycles; ++edges_) {
    present_inputs();
    elapsed_ = 0;
    block_->settle();
    serve_requests();
    block_->clock_unseen();
  }
  while (hart_.state == core::State::Running && hart_.counters.cycles < hart_.deadline) tick();
}

void RtlCore::halt() {
  halting_ = true;
  if (hart_.state == core::State::Sleeping) hart_.state = core::State::Halted;
}

void RtlCore::present_inputs() {
  instr_.respond(fetches_, edges_);
  data_.respond(accesses_, edges_);
  interrupts_ = hart_.pending_at(hart_.counters.cycles);
  time_ = bus_.timer(hart_.counters.cycles);
  elapsed_ = 1;
  call_served_ = 0;
  if (reserved_ != 0) bus_.synchronise(hart_.counters.cycles);
  reservation_lost_ = reserved_ != 0 && !hart_.reservation;
}

void RtlCore::tick() {
  const Cycles now = hart_.counters.cycles;
  present_inputs();
  block_->settle();
  if (ebreak_ != 0 && core::is_host_call(bus_, pc_)) {
    call_result_ = bus_.host_call(call_operation_, call_argument_, now);
    call_served_ = 1;
    block_->settle();
  }
  serve_requests();
  follow_trace();
  if (hart_.fault) return;
  count_cycle();

  block_->clock(now);
  ++edges_;
  ++hart_.counters.cycles;
  hart_.csr.mie = mie_;
  hart_.reservation = reserved_ != 0 ? std::optional(reservation_) : std::nullopt;
  if (sleep_ != 0 && hart_.state == core::State::Running) hart_.state = core::State::Sleeping;
}

void RtlCore::serve_requests() {
  const Cycles now = hart_.counters.cycles;
  if (data_.req != 0 && data_.gnt != 0) {
    const unsigned first = __builtin_ctz(data_be_);
    const unsigned bytes = __builtin_popcount(data_be_);
    core::BusReply reply{};
    if (data_we_ != 0) {
      reply = bus_.write(data_.addr + first, bytes, data_wdata_ >> (8 * first), now);
    } else {
      reply = bus_.read(data_.addr + first, bytes, now);
    }
    reply.data <<= 8 * first;
    accesses_.push_back({edges_ + 1 + reply.wait, reply});
  }
  if (flush_fetches_ != 0) {
    bus_.synchronise(now);
    fetcher_.invalidate();
  }
  if (instr_.req != 0 && instr_.gnt != 0) {
    const core::BusReply reply = fetcher_.fetch(instr_.addr, now);
    fetches_.push_back({edges_ + 1 + reply.wait, reply});
  }
}

void RtlCore::follow_trace() {
  if (rvfi_valid_ != 0 && rvfi_trap_ == 0) {
    hart_.x[rvfi_rd_] = rvfi_rd_data_;
    hart_.pc = rvfi_next_pc_;
    if (rvfi_insn_ == core::info(core::Op::Mret).match) hart_.last_trap.reset();
    follow_mcycle();
    if (writes_pmp(rvfi_insn_, rvfi_rs1_) && !hart_.unprotected_at)
      hart_.unprotected_at = hart_.pc - 4;
    breakpoints_.stop(hart_);
  }
  if (trap_ == 0) return;
  const core::Trap trap{static_cast<core::Cause>(trap_cause_), pc_, trap_value_};
  const bool has_memory = ram_.holds(trap_vector_, 2) || bus_.peek(trap_vector_);
  const bool admitted = core::admit_trap(hart_, trap, trap_vector_, has_memory);
  if (!admitted) return;
  hart_.pc = trap_vector_;
  breakpoints_.stop(hart_);
}

void RtlCore::count_cycle() {
  core::Counters& counters = hart_.counters;
  if (revoked_ != 0) {
    --counters.instructions;
    ++counters.load_stalls;
  }
  const auto counter = kCounterOf[spent_on_];
  if (counter != nullptr) ++(counters.*counter);
  const bool ends_instruction = counter == &core::Counters::instructions || trap_ != 0;
  if (halting_ && ends_instruction) hart_.state = core::State::Halted;
}

// Repeats a retired write to mcycle or mcountinhibit in the hart, from which marks are timed.
void RtlCore::follow_mcycle() {
  constexpr std::uint32_t kMcountinhibit = 0x320;
  constexpr std::uint32_t kMcycle = 0xb00;
  constexpr std::uint32_t kMcycleh = 0xb80;
  const std::uint32_t number = rvfi_insn_ >> 20;
  if (number != kMcountinhibit && number != kMcycle && number != kMcycleh) return;
  for (const core::Op op : {core::Op::Csrrw, core::Op::Csrrs, core::Op::Csrrc, core::Op::Csrrwi,
                            core::Op::Csrrsi, core::Op::Csrrci}) {
    if ((rvfi_insn_ & core::info(op).mask) != core::info(op).match) continue;
    const std::uint32_t source = core::field(rvfi_insn_, 19, 15);
    if (source == 0 && op != core::Op::Csrrw && op != core::Op::Csrrwi) return;
    const std::uint32_t operand = core::info(op).format == core::Format::CsrI ? source : rvfi_rs1_;

    core::Csrs& csr = hart_.csr;
    const Cycles now = hart_.counters.cycles - trace_lag_;
    const auto counted = [&csr](Cycles cycle) { return (csr.mcountinhibit & 1) != 0 ? 0 : cycle; };
    std::uint64_t next_value = 0;
    if (number == kMcountinhibit) {
      next_value = csr.counter_base[0] + counted(now + 1);
      csr.mcountinhibit = core::evaluate(op, csr.mcountinhibit, operand);
    } else {
      const std::uint64_t value = csr.counter_base[0] + counted(now);
      const unsigned shift = number == kMcycleh ? 32 : 0;
      const std::uint64_t half = core::evaluate(op, value >> shift, operand);
      next_value = (value & ~(std::uint64_t{0xffffffff} << shift)) | half << shift;
    }
    csr.counter_base[0] = next_value - counted(now + 1);
  }
}

void RtlCore::sleep_until(Cycles cycle) {
  const Cycles slept = cycle - hart_.counters.cycles;
  hart_.counters.cycles = cycle;
  hart_.counters.sleep += slept;
  unclocked_ += slept;
  if ((hart_.pending_at(cycle) & hart_.csr.mie) == 0) return;
  hart_.state = core::State::Running;
  if (unclocked_ == 0) return;
  // One edge, with the interrupt not yet showing, brings the counters up to date.
  instr_.rvalid = 0;
  elapsed_ = std::exchange(unclocked_, 0);
  block_->settle();
  block_->clock(cycle - 1);
}

}  // namespace rvdla::sim
