#pragma once

#include <deque>
#include <memory>

#include "models/core/breakpoints.hpp"
#include "models/core/bus.hpp"
#include "models/core/bus_fetcher.hpp"
#include "models/core/config.hpp"
#include "models/core/processor.hpp"
#include "tlm/rtl/block.hpp"

namespace rvdla::sim {

// The Verilated core behind the interface of the model. Its OBI ports become calls of the bus, and
// its hart is a copy that follows RVFI. It is not clocked while it sleeps. The instruction cache is
// the model's.
class RtlCore final : public core::Processor {
 public:
  // The ISA must be within RV32IMAC and Xdot. Two stages are ibex-small, and three ibex-maxperf.
  static std::shared_ptr<Block> build(const RtlConfig& config, const core::Isa& isa,
                                      std::uint32_t stages = 2);
  RtlCore(std::shared_ptr<Block> block, core::Bus& bus, const core::DirectMemory& ram,
          Address entry, const core::CacheShape& cache = {});

  void run(Cycles deadline) override;
  void shorten_deadline(Cycles deadline) override {
    hart_.deadline = std::min(hart_.deadline, deadline);
  }
  void halt() override;
  void set_interrupt(core::Cause interrupt, bool pending) override {
    hart_.set_interrupt(interrupt, pending);
  }
  void set_interrupt_at(core::Cause interrupt, bool pending, Cycles at) override {
    hart_.set_interrupt(interrupt, pending, at);
  }
  void sleep_until(Cycles cycle) override;
  // Every load and store goes over the bus anyway.
  void allow_direct_data(bool /*allowed*/) override {}
  void watch(Address /*address*/) override {}
  void written(Address address, Bytes bytes) override { hart_.break_reservation(address, bytes); }
  // It stops once the instruction before has retired.
  void set_breakpoints(const std::vector<Address>& addresses) override {
    breakpoints_.set(addresses);
  }
  bool take_stop() override { return breakpoints_.take_stop(); }
  const core::Hart& hart() const override { return hart_; }

 private:
  struct Response {
    std::uint64_t edge;  // The value of edges_ when it is due.
    core::BusReply reply;
  };

  void tick();
  void present_inputs();
  void serve_requests();
  void follow_trace();
  void follow_mcycle();
  void count_cycle();

  std::shared_ptr<Block> block_;
  core::Bus& bus_;
  core::DirectMemory ram_;
  core::BusFetcher fetcher_;
  core::Hart hart_;
  core::Breakpoints breakpoints_;
  bool halting_ = false;
  Cycles unclocked_ = 0;
  std::uint64_t edges_ = 0;
  std::deque<Response> fetches_;
  std::deque<Response> accesses_;

  template <typename T>
  T& port(const char* name) {
    return block_->port<T>(name);
  }
  using U8 = std::uint8_t;
  using U32 = std::uint32_t;
  using U64 = std::uint64_t;

  struct Obi {
    Obi(Block& block, const std::string& prefix);
    void respond(std::deque<Response>& responses, std::uint64_t edge);

    U8 &req, &gnt, &rvalid, &err;
    U32 &addr, &rdata;
  };
  Obi instr_{*block_, "instr_"};
  Obi data_{*block_, "data_"};
  U8& data_we_ = port<U8>("data_we_o");
  U8& data_be_ = port<U8>("data_be_o");
  U32& data_wdata_ = port<U32>("data_wdata_o");
  U8& reserved_ = port<U8>("reserved_o");
  U32& reservation_ = port<U32>("reservation_o");
  U8& reservation_lost_ = port<U8>("reservation_lost_i");
  U32& interrupts_ = port<U32>("interrupts_i");
  U32& mie_ = port<U32>("mie_o");
  U64& time_ = port<U64>("time_i");
  U8& sleep_ = port<U8>("sleep_o");
  U64& elapsed_ = port<U64>("elapsed_i");
  U8& spent_on_ = port<U8>("spent_on_o");
  U8& revoked_ = port<U8>("revoked_o");
  U8& flush_fetches_ = port<U8>("flush_fetches_o");
  U32& pc_ = port<U32>("pc_o");
  U32& call_operation_ = port<U32>("call_operation_o");
  U32& call_argument_ = port<U32>("call_argument_o");
  U8& ebreak_ = port<U8>("ebreak_o");
  U8& call_served_ = port<U8>("call_served_i");
  U32& call_result_ = port<U32>("call_result_i");
  U8& trap_ = port<U8>("trap_o");
  U32& trap_cause_ = port<U32>("trap_cause_o");
  U32& trap_value_ = port<U32>("trap_value_o");
  U32& trap_vector_ = port<U32>("trap_vector_o");
  U8& trace_lag_ = port<U8>("trace_lag_o");
  U8& rvfi_valid_ = port<U8>("rvfi_valid");
  U32& rvfi_insn_ = port<U32>("rvfi_insn");
  U32& rvfi_rs1_ = port<U32>("rvfi_rs1_rdata");
  U8& rvfi_trap_ = port<U8>("rvfi_trap");
  U8& rvfi_rd_ = port<U8>("rvfi_rd_addr");
  U32& rvfi_rd_data_ = port<U32>("rvfi_rd_wdata");
  U32& rvfi_next_pc_ = port<U32>("rvfi_pc_wdata");
};

}  // namespace rvdla::sim
