// An RV32IMAC core in two stages, fetch and execute, with the ibex-small timing of docs/core.md.
//
// It has an OBI port for instructions and one for data, and an RVFI trace. The reset is
// synchronous, and the first fetch, from boot_address_i, is requested in the cycle after it.
`include "rvdla_assert.svh"

module rvdla_core #(
    parameter bit HasM = 1'b1,
    parameter bit HasA = 1'b1,
    parameter bit HasC = 1'b1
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

    // A debugger may serve an ebreak as a call, from a0 and a1 (rvfi_rs*_rdata) to a0.
    output logic        ebreak_o,
    input  logic        call_served_i,
    input  logic [31:0] call_result_i,

    output logic        trap_o,         // Interrupts too.
    output logic [31:0] trap_cause_o,
    output logic [31:0] trap_value_o,
    output logic [31:0] trap_vector_o,

    // Valid in the cycle in which an instruction retires or raises an exception.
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

  fetched_t fetched;
  decoded_t decoded;
  logic valid, straddling, fetch_quiet, asleep, retire, redirect;
  logic [31:0] next_pc, redirect_target;

  rvdla_fetch u_fetch (
      .clk_i,
      .rst_ni,
      .boot_address_i,
      .req_o       (instr_req_o),
      .addr_o      (instr_addr_o),
      .gnt_i       (instr_gnt_i),
      .rvalid_i    (instr_rvalid_i),
      .rdata_i     (instr_rdata_i),
      .err_i       (instr_err_i),
      .pause_i     (asleep),
      .advance_i   (retire),
      .redirect_i  (redirect),
      .target_i    (redirect_target),
      .valid_o     (valid),
      .fetched_o   (fetched),
      .straddling_o(straddling),
      .quiet_o     (fetch_quiet)
  );

  rvdla_decode #(
      .HasM(HasM),
      .HasA(HasA),
      .HasC(HasC)
  ) u_decode (
      .bits_i      (fetched.bits),
      .compressed_i(fetched.compressed),
      .decoded_o   (decoded)
  );

  assign next_pc = fetched.pc + (fetched.compressed ? 2 : 4);

  // Execute.

  logic [31:0] registers_q[32];
  logic [31:0] a, b, computed, target, csr_rdata, csr_wdata;
  logic executing, computing, jumps;
  transfer_t transfer;

  assign a = registers_q[decoded.rs1];
  assign b = registers_q[decoded.rs2];

  rvdla_execute u_execute (
      .clk_i,
      .rst_ni,
      .enable_i   (executing),
      .decoded_i  (decoded),
      .pc_i       (fetched.pc),
      .next_pc_i  (next_pc),
      .a_i        (a),
      .b_i        (b),
      .csr_rdata_i(csr_rdata),
      .call_result_i,
      .busy_o     (computing),
      .result_o   (computed),
      .jumps_o    (jumps),
      .target_o   (target),
      .transfer_o (transfer),
      .csr_wdata_o(csr_wdata)
  );

  logic lsu_start, lsu_accepted, lsu_waiting, lsu_done, lsu_failed, mret;
  logic [31:0] loaded, result;
  trap_t bus_error;

  assign mret = retire && decoded.kind == KindMret;

  rvdla_lsu u_lsu (
      .clk_i,
      .rst_ni,
      .start_i           (lsu_start),
      .transfer_i        (transfer),
      .accepted_o        (lsu_accepted),
      .waiting_o         (lsu_waiting),
      .done_o            (lsu_done),
      .result_o          (loaded),
      .failed_o          (lsu_failed),
      .failure_o         (bus_error),
      .written_o         (rvfi_mem_wdata),
      .drop_reservation_i(reservation_lost_i || mret),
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

  assign result = decoded.kind == KindMemory ? loaded : computed;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) for (int i = 0; i < 32; i++) registers_q[i] <= '0;
    else if (retire && decoded.rd != 0) registers_q[decoded.rd] <= result;
  end

  // CSRs and traps.

  logic csr_exists, interrupts_enabled, interrupt, exception;
  logic [31:0] mtvec, mepc, pending;
  trap_t raised, trap;
  spent_e spent_on;

  rvdla_csrs #(
      .Misa({19'h2_0000, HasM, 3'b0, 1'b1, 5'b0, HasC, 1'b0, HasA})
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
      .trap_pc_i           (fetched.pc),
      .mret_i              (mret),
      .mtvec_o             (mtvec),
      .mepc_o              (mepc),
      .mie_o,
      .interrupts_enabled_o(interrupts_enabled),
      .mip_i               (interrupts_i),
      .time_i,
      .elapsed_i,
      .spent_on_i          (spent_on)
  );

  rvdla_exceptions #(
      .HasC(HasC)
  ) u_exceptions (
      .fetched_i   (fetched),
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

  // Control.

  logic starting, to_vector;
  logic [31:0] vector_q;

  rvdla_controller u_controller (
      .clk_i,
      .rst_ni,
      .valid_i             (valid),
      .straddling_i        (straddling),
      .kind_i              (decoded.kind),
      .jumps_i             (jumps),
      .exception_i         (exception),
      .computing_i         (computing),
      .lsu_accepted_i      (lsu_accepted),
      .lsu_waiting_i       (lsu_waiting),
      .lsu_done_i          (lsu_done),
      .lsu_failed_i        (lsu_failed),
      .interrupt_pending_i (pending != 0),
      .interrupts_enabled_i(interrupts_enabled),
      .starting_o          (starting),
      .executing_o         (executing),
      .lsu_start_o         (lsu_start),
      .retire_o            (retire),
      .interrupt_o         (interrupt),
      .trap_o,
      .redirect_o          (redirect),
      .to_vector_o         (to_vector),
      .asleep_o            (asleep),
      .spent_on_o          (spent_on)
  );

  always_ff @(posedge clk_i) vector_q <= trap_vector_o;

  always_comb begin
    if (to_vector) redirect_target = vector_q;
    else if (trap_o) redirect_target = trap_vector_o;
    else if (decoded.kind == KindMret) redirect_target = mepc;
    else redirect_target = target;
  end

  logic fetch_failed;
  assign fetch_failed = fetched.first_failed || fetched.second_failed;
  assign ebreak_o = starting && !fetch_failed && fetched.bits == Ebreak;
  assign sleep_o = asleep && pending == 0 && fetch_quiet;
  assign spent_on_o = spent_on;

  // RVFI.

  logic [3:0] mask;
  logic reads, writes;

  assign mask = {{2{decoded.funct3[1]}}, |decoded.funct3[1:0], 1'b1};
  assign reads = decoded.access inside {AccessLoad, AccessLr, AccessUpdate};
  assign writes = decoded.access inside {AccessStore, AccessUpdate} ||
      (decoded.access == AccessSc && loaded == 0);

  assign rvfi_valid = retire || rvfi_trap;
  assign rvfi_insn = fetched.bits;
  assign rvfi_trap = trap_o && !interrupt;
  assign rvfi_halt = 1'b0;
  assign rvfi_mode = 2'd3;
  assign rvfi_ixl = 2'd1;
  assign rvfi_rs1_addr = decoded.rs1;
  assign rvfi_rs2_addr = decoded.rs2;
  assign rvfi_rs1_rdata = a;
  assign rvfi_rs2_rdata = b;
  assign rvfi_rd_addr = retire ? decoded.rd : '0;
  assign rvfi_rd_wdata = rvfi_rd_addr != 0 ? result : '0;
  assign rvfi_pc_rdata = fetched.pc;
  assign rvfi_pc_wdata = redirect_target;
  assign rvfi_mem_addr = transfer.address;
  assign rvfi_mem_rmask = retire && lsu_done && reads ? mask : '0;
  assign rvfi_mem_wmask = retire && lsu_done && writes ? mask : '0;
  assign rvfi_mem_rdata = loaded;

  always_ff @(posedge clk_i) begin
    rvfi_order <= rst_ni ? rvfi_order + 64'(rvfi_valid) : '0;
    rvfi_intr  <= rst_ni && (trap_o || (rvfi_intr && !rvfi_valid));
  end

  `RVDLA_ASSERT(ZeroStaysZero, decoded.rs1 == 0 |-> a == 0)
  `RVDLA_ASSERT(ServedCallIsAnEbreak, call_served_i |-> ebreak_o)
  `RVDLA_ASSERT(SleepMakesNoRequest, sleep_o |-> !instr_req_o && !data_req_o)
endmodule
