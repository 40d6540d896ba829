// An RV32IMAC core with the timing of docs/core.md: ibex-small or, with MaxPerf, ibex-maxperf.
//
// It has an OBI port for instructions and one for data, and an RVFI trace. The reset is
// synchronous, and the first fetch, from boot_address_i, is requested in the cycle after it.
`include "rvdla_assert.svh"

module rvdla_core #(
    parameter bit HasM = 1'b1,
    parameter bit HasA = 1'b1,
    parameter bit HasC = 1'b1,
    parameter bit HasDot = 1'b0,
    parameter bit MaxPerf = 1'b0
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [31:0] boot_address_i,

    output logic        instr_req_o,
    output logic [31:0] instr_addr_o,
    input  logic        instr_gnt_i,
    input  logic        instr_rvalid_i,
    input  logic [31:0] instr_rdata_i,
    input  logic        instr_err_i,
    output logic        flush_fetches_o,  // A fence.i: a cache empties itself before this request.

    output logic        data_req_o,
    output logic        data_we_o,
    output logic [31:0] data_addr_o,
    output logic [ 3:0] data_be_o,
    output logic [31:0] data_wdata_o,
    input  logic        data_gnt_i,
    input  logic        data_rvalid_i,
    input  logic [31:0] data_rdata_i,
    input  logic        data_err_i,

    output logic        reserved_o,
    output logic [31:0] reservation_o,
    input  logic        reservation_lost_i,

    input  logic [31:0] interrupts_i,  // As in mip.
    output logic [31:0] mie_o,
    input  logic [63:0] time_i,
    output logic        sleep_o,       // The clock may stop until an interrupt of mie_o.
    input  logic [63:0] elapsed_i,     // Cycles since the last edge: 1 unless it did stop.
    output logic [ 3:0] spent_on_o,
    output logic        revoked_o,     // The last cycle that counted as Retired is a LoadStall.
    output logic [31:0] pc_o,          // Of an ebreak or a trap.

    // A debugger may serve an ebreak as a call, from a0 and a1 to a0.
    output logic        ebreak_o,
    output logic [31:0] call_operation_o,
    output logic [31:0] call_argument_o,
    input  logic        call_served_i,
    input  logic [31:0] call_result_i,

    output logic        trap_o,         // Interrupts too.
    output logic [31:0] trap_cause_o,
    output logic [31:0] trap_value_o,
    output logic [31:0] trap_vector_o,

    // An instruction that retires or raises an exception shows in that cycle or, with trace_lag_o,
    // in the next. A load or store shows with its answer.
    output logic        trace_lag_o,
    output logic        rvfi_valid,
    output logic [63:0] rvfi_order,
    output logic [31:0] rvfi_insn,
    output logic        rvfi_trap,
    output logic        rvfi_halt,
    output logic        rvfi_intr,
    output logic [ 1:0] rvfi_mode,
    output logic [ 1:0] rvfi_ixl,
    output logic [ 4:0] rvfi_rs1_addr,
    output logic [ 4:0] rvfi_rs2_addr,
    output logic [31:0] rvfi_rs1_rdata,
    output logic [31:0] rvfi_rs2_rdata,
    output logic [ 4:0] rvfi_rd_addr,
    output logic [31:0] rvfi_rd_wdata,
    output logic [31:0] rvfi_pc_rdata,
    output logic [31:0] rvfi_pc_wdata,
    output logic [31:0] rvfi_mem_addr,
    output logic [ 3:0] rvfi_mem_rmask,
    output logic [ 3:0] rvfi_mem_wmask,
    output logic [31:0] rvfi_mem_rdata,
    output logic [31:0] rvfi_mem_wdata
);
  import rvdla_core_pkg::*;

  // Fetch and decode.

  fetched_t offered, fetched_q;
  decoded_t decoded;
  logic fetch_valid, straddling, fetch_quiet, fetch_failed, pause, take, redirect, retire;
  logic [31:0] next_pc, redirect_target;

  rvdla_fetch u_fetch (
      .clk_i,
      .rst_ni,
      .req_o       (instr_req_o),
      .addr_o      (instr_addr_o),
      .gnt_i       (instr_gnt_i),
      .rvalid_i    (instr_rvalid_i),
      .rdata_i     (instr_rdata_i),
      .err_i       (instr_err_i),
      .pause_i     (pause),
      .take_i      (take),
      .redirect_i  (redirect),
      .target_i    (redirect_target),
      .valid_o     (fetch_valid),
      .fetched_o   (offered),
      .straddling_o(straddling),
      .quiet_o     (fetch_quiet)
  );

  always_ff @(posedge clk_i) if (take) fetched_q <= offered;

  rvdla_decode #(
      .HasM  (HasM),
      .HasA  (HasA),
      .HasC  (HasC),
      .HasDot(HasDot)
  ) u_decode (
      .bits_i      (fetched_q.bits),
      .compressed_i(fetched_q.compressed),
      .decoded_o   (decoded)
  );

  assign next_pc = fetched_q.pc + (fetched_q.compressed ? 2 : 4);
  assign fetch_failed = fetched_q.first_failed || fetched_q.second_failed;

  // Execute.

  logic [31:0] a, b, c, computed, target, csr_rdata, csr_wdata;
  logic executing, computing, jumps;
  transfer_t transfer;

  rvdla_execute #(
      .HasDot(HasDot),
      .FastMultiplier(MaxPerf)
  ) u_execute (
      .clk_i,
      .rst_ni,
      .enable_i   (executing),
      .decoded_i  (decoded),
      .pc_i       (fetched_q.pc),
      .next_pc_i  (next_pc),
      .a_i        (a),
      .b_i        (b),
      .c_i        (c),
      .csr_rdata_i(csr_rdata),
      .call_result_i,
      .busy_o     (computing),
      .result_o   (computed),
      .jumps_o    (jumps),
      .target_o   (target),
      .transfer_o (transfer),
      .csr_wdata_o(csr_wdata)
  );

  logic lsu_start, lsu_accepted, lsu_sent, lsu_waiting, lsu_done, lsu_failed, mret;
  logic [31:0] loaded;
  trap_t bus_error;

  assign mret = retire && decoded.kind == KindMret;

  rvdla_lsu u_lsu (
      .clk_i,
      .rst_ni,
      .start_i           (lsu_start),
      .transfer_i        (transfer),
      .accepted_o        (lsu_accepted),
      .sent_o            (lsu_sent),
      .waiting_o         (lsu_waiting),
      .done_o            (lsu_done),
      .result_o          (loaded),
      .failed_o          (lsu_failed),
      .failure_o         (bus_error),
      .written_o         (rvfi_mem_wdata),
      .reservation_lost_i,
      .drop_reservation_i(mret),
      .reserved_o,
      .reservation_o,
      .req_o             (data_req_o),
      .we_o              (data_we_o),
      .addr_o            (data_addr_o),
      .be_o              (data_be_o),
      .wdata_o           (data_wdata_o),
      .gnt_i             (data_gnt_i),
      .rvalid_i          (data_rvalid_i),
      .rdata_i           (data_rdata_i),
      .err_i             (data_err_i)
  );

  logic accesses, awaits_answer, awaits_operand;
  logic [31:0] access_pc_q;

  assign accesses = decoded.kind == KindMemory;
  assign awaits_answer = MaxPerf && accesses;

  rvdla_register_file u_register_file (
      .clk_i,
      .rst_ni,
      .rs1_i     (decoded.rs1),
      .rs2_i     (decoded.rs2),
      .rd_i      (decoded.rd),
      .reads_rd_i(decoded.kind == KindDot),
      .a_o       (a),
      .b_o       (b),
      .c_o       (c),
      .hazard_o  (awaits_operand),
      .write_i   (retire && !awaits_answer),
      .result_i  (accesses ? loaded : computed),
      .await_i   (retire && awaits_answer),
      .answered_i(lsu_done),
      .failed_i  (lsu_failed),
      .answer_i  (loaded)
  );

  always_ff @(posedge clk_i) if (lsu_accepted) access_pc_q <= fetched_q.pc;

  // CSRs and traps.

  logic csr_exists, interrupts_enabled, interrupt, exception;
  logic [31:0] mtvec, mepc, pending;
  trap_t raised, trap;
  spent_e spent_on;

  rvdla_csrs #(
      .Misa({8'h40, HasDot, 10'b0, HasM, 3'b0, 1'b1, 5'b0, HasC, 1'b0, HasA})
  ) u_csrs (
      .clk_i,
      .rst_ni,
      .number_i            (decoded.immediate[11:0]),
      .exists_o            (csr_exists),
      .rdata_o             (csr_rdata),
      .write_i             (retire && decoded.writes_csr),
      .wdata_i             (csr_wdata),
      .trap_i              (trap_o),
      .trap_info_i         (trap),
      .trap_pc_i           (pc_o),
      .mret_i              (mret),
      .mtvec_o             (mtvec),
      .mepc_o              (mepc),
      .mie_o,
      .interrupts_enabled_o(interrupts_enabled),
      .mip_i               (interrupts_i),
      .time_i,
      .elapsed_i,
      .spent_on_i          (spent_on),
      .revoke_i            (revoked_o)
  );

  rvdla_exceptions #(
      .HasC(HasC)
  ) u_exceptions (
      .fetched_i   (fetched_q),
      .decoded_i   (decoded),
      .target_i    (target),
      .address_i   (transfer.address),
      .csr_exists_i(csr_exists),
      .call_served_i,
      .raised_o    (exception),
      .trap_o      (raised)
  );

  assign pending = interrupts_i & mie_o;

  always_comb begin
    if (lsu_failed) trap = bus_error;
    else if (!interrupt) trap = raised;
    else if (pending[11]) trap = '{cause: CauseExternal, value: '0};
    else if (pending[3]) trap = '{cause: CauseSoftware, value: '0};
    else trap = '{cause: CauseTimer, value: '0};
  end

  logic is_vectored, unused_mode;
  assign is_vectored = interrupt && mtvec[0];
  assign unused_mode = mtvec[1];
  assign trap_cause_o = trap.cause;
  assign trap_value_o = trap.value;
  assign trap_vector_o = {mtvec[31:2] + (is_vectored ? 30'(trap_cause_o[3:0]) : '0), 2'b0};

  always_comb begin
    if (lsu_failed) pc_o = access_pc_q;
    else if (interrupt) pc_o = offered.pc;
    else pc_o = fetched_q.pc;
  end

  // Control.

  logic starting, hazard, flushes, jump, redirect_late, asleep;
  logic [31:0] onward, onward_q;  // Where an instruction or a trap leads.

  // A call's operands are loaded by the time that its ebreak comes.
  assign hazard  = awaits_operand && !fetch_failed && decoded.kind != KindEbreak;
  assign flushes = decoded.writes_csr && !(decoded.immediate[11:0] inside {CsrMscratch, CsrMepc});

  rvdla_controller #(
      .MaxPerf(MaxPerf)
  ) u_controller (
      .clk_i,
      .rst_ni,
      .fetch_valid_i       (fetch_valid),
      .straddling_i        (straddling),
      .kind_i              (decoded.kind),
      .jumps_i             (jumps),
      .flushes_i           (flushes),
      .exception_i         (exception),
      .computing_i         (computing),
      .hazard_i            (hazard),
      .lsu_accepted_i      (lsu_accepted),
      .lsu_sent_i          (lsu_sent),
      .lsu_waiting_i       (lsu_waiting),
      .lsu_done_i          (lsu_done),
      .lsu_failed_i        (lsu_failed),
      .interrupt_pending_i (pending != 0),
      .interrupts_enabled_i(interrupts_enabled),
      .take_o              (take),
      .starting_o          (starting),
      .executing_o         (executing),
      .lsu_start_o         (lsu_start),
      .retire_o            (retire),
      .revoked_o,
      .interrupt_o         (interrupt),
      .trap_o,
      .jump_o              (jump),
      .redirect_late_o     (redirect_late),
      .pause_o             (pause),
      .asleep_o            (asleep),
      .spent_on_o          (spent_on)
  );

  always_comb begin
    if (trap_o) onward = trap_vector_o;
    else if (decoded.kind == KindMret) onward = mepc;
    else onward = target;
  end

  always_ff @(posedge clk_i) onward_q <= rst_ni ? onward : boot_address_i;

  assign redirect = jump || interrupt || redirect_late;
  assign redirect_target = redirect_late ? onward_q : onward;
  assign flush_fetches_o = jump && decoded.kind == KindFenceI;
  assign ebreak_o = starting && !fetch_failed && fetched_q.bits == Ebreak;
  assign call_operation_o = a;
  assign call_argument_o = b;
  assign sleep_o = asleep && pending == 0 && fetch_quiet;
  assign spent_on_o = spent_on;

  // RVFI.

  logic [3:0] mask;
  logic reads, writes, unused_flag;
  trace_t leaving, traced;

  assign mask = {{2{decoded.funct3[1]}}, |decoded.funct3[1:0], 1'b1};
  assign reads = retire && accesses && decoded.access inside {AccessLoad, AccessLr, AccessUpdate};
  assign writes = retire && accesses && !(decoded.access inside {AccessLoad, AccessLr});
  assign leaving = '{
          bits: fetched_q.bits,
          trap: trap_o,
          pc: fetched_q.pc,
          next_pc: onward,
          rs1: decoded.rs1,
          rs2: decoded.rs2,
          rd: retire ? decoded.rd : '0,
          a: a,
          b: b,
          result: computed,
          address: transfer.address,
          read_mask: reads ? mask : '0,
          write_mask: writes ? mask : '0,
          conditional: decoded.access == AccessSc
      };

  rvdla_trace #(
      .Late(MaxPerf)
  ) u_trace (
      .clk_i,
      .rst_ni,
      .valid_i           (retire || (trap_o && !interrupt && !revoked_o)),
      .record_i          (leaving),
      .interrupt_i       (interrupt),
      .lsu_done_i        (lsu_done),
      .lsu_failed_i      (lsu_failed),
      .loaded_i          (loaded),
      .vector_i          (trap_vector_o),
      .valid_o           (rvfi_valid),
      .record_o          (traced),
      .order_o           (rvfi_order),
      .first_of_handler_o(rvfi_intr)
  );

  assign trace_lag_o = MaxPerf;
  assign rvfi_insn = traced.bits;
  assign rvfi_trap = traced.trap;
  assign rvfi_halt = 1'b0;
  assign rvfi_mode = 2'd3;
  assign rvfi_ixl = 2'd1;
  assign rvfi_rs1_addr = traced.rs1;
  assign rvfi_rs2_addr = traced.rs2;
  assign rvfi_rs1_rdata = traced.a;
  assign rvfi_rs2_rdata = traced.b;
  assign rvfi_rd_addr = traced.rd;
  assign rvfi_rd_wdata = traced.result;
  assign rvfi_pc_rdata = traced.pc;
  assign rvfi_pc_wdata = traced.next_pc;
  assign rvfi_mem_addr = traced.address;
  assign rvfi_mem_rmask = traced.read_mask;
  assign rvfi_mem_wmask = traced.write_mask;
  assign rvfi_mem_rdata = loaded;
  assign unused_flag = traced.conditional;

  `RVDLA_ASSERT(ServedCallIsAnEbreak, call_served_i |-> ebreak_o)
  `RVDLA_ASSERT(SleepMakesNoRequest, sleep_o |-> !instr_req_o && !data_req_o)
endmodule
