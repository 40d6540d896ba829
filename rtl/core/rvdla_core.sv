// An RV32IMAC core in two stages, fetch and execute, with the ibex-small timing of docs/core.md.
// The reset is synchronous.
//
// A jump redirects the fetch at once. A taken branch, a trap or an mret does so a cycle later,
// which keeps the comparator and the CSRs out of the path to the instruction port.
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

  logic [31:0] pc, next_pc, fetched, expanded, word, immediate, target;
  logic fetch_valid, compressed, straddling, fetch_quiet, retire, redirect, legal, writes_rd;
  logic [1:0] fetch_fault;
  logic sleeping_q;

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
      .pause_i     (sleeping_q),
      .advance_i   (retire),
      .redirect_i  (redirect),
      .target_i    (target),
      .pc_o        (pc),
      .valid_o     (fetch_valid),
      .bits_o      (fetched),
      .compressed_o(compressed),
      .straddling_o(straddling),
      .fault_o     (fetch_fault),
      .quiet_o     (fetch_quiet)
  );

  rvdla_expander u_expander (
      .half_i(fetched[15:0]),
      .word_o(expanded)
  );
  assign word = !compressed ? fetched : HasC ? expanded : '0;
  assign next_pc = pc + (compressed ? 2 : 4);

  rvdla_decode #(
      .HasM(HasM),
      .HasA(HasA)
  ) u_decode (
      .word_i     (word),
      .legal_o    (legal),
      .writes_rd_o(writes_rd),
      .immediate_o(immediate)
  );

  logic [6:0] opcode;
  logic [2:0] funct3;
  logic [4:0] rd, rs1, rs2;
  logic is_muldiv, is_memory, is_csr, is_fence_i;
  assign opcode = word[6:0];
  assign funct3 = word[14:12];
  assign {rd, rs1, rs2} =
      word == Ebreak ? {5'd10, 5'd10, 5'd11} : {word[11:7], word[19:15], word[24:20]};
  assign is_muldiv = opcode == Op && word[25];
  assign is_memory = opcode == Load || opcode == Store || opcode == Atomic;
  assign is_csr = opcode == System && funct3 != 0;
  assign is_fence_i = opcode == Fence && funct3[0];

  // Execute.

  logic [31:0] registers_q[32];
  logic [31:0] a, b, address, result;
  logic [5:0] step_q;  // Of the instruction in hand.
  logic executing;
  assign a = rs1 == 0 ? '0 : registers_q[rs1];
  assign b = rs2 == 0 ? '0 : registers_q[rs2];
  assign address = (opcode == Branch || opcode == Jal || opcode == Auipc ? pc : a) + immediate;

  logic [31:0] alu_result, muldiv_result, lsu_result, lsu_failed_address;
  logic [31:0] csr_rdata, csr_operand, csr_wdata;
  logic taken, muldiv_done, lsu_done, lsu_waiting, lsu_failed, csr_exists, csr_writes;
  logic [31:0] mtvec, mepc;
  logic interrupts_enabled, mret;

  rvdla_alu u_alu (
      .funct3_i   (funct3),
      .alternate_i(word[30] && (opcode == Op || funct3 == 5)),
      .a_i        (a),
      .b_i        (opcode == OpImm ? immediate : b),
      .result_o   (alu_result),
      .taken_o    (taken)
  );

  rvdla_muldiv u_muldiv (
      .clk_i,
      .enable_i(executing && is_muldiv),
      .step_i  (step_q),
      .funct3_i(funct3),
      .a_i     (a),
      .b_i     (b),
      .done_o  (muldiv_done),
      .result_o(muldiv_result)
  );

  rvdla_lsu u_lsu (
      .clk_i,
      .rst_ni,
      .enable_i          (executing && is_memory),
      .store_i           (opcode == Store),
      .atomic_i          (opcode == Atomic),
      .funct5_i          (word[31:27]),
      .funct3_i          (funct3),
      .address_i         (address),
      .operand_i         (b),
      .done_o            (lsu_done),
      .waiting_o         (lsu_waiting),
      .failed_o          (lsu_failed),
      .failed_address_o  (lsu_failed_address),
      .result_o          (lsu_result),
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

  assign csr_operand = funct3[2] ? 32'(rs1) : a;
  assign csr_writes = !funct3[1] || rs1 != 0;
  assign csr_wdata = !funct3[1] ? csr_operand :
      funct3[0] ? csr_rdata & ~csr_operand : csr_rdata | csr_operand;

  rvdla_csrs #(
      .Misa({19'h2_0000, HasM, 3'b0, 1'b1, 5'b0, HasC, 1'b0, HasA})
  ) u_csrs (
      .clk_i,
      .rst_ni,
      .number_i(word[31:20]),
      .exists_o(csr_exists),
      .rdata_o(csr_rdata),
      .write_i(retire && is_csr && csr_writes),
      .wdata_i(csr_wdata),
      .trap_i(trap_o),
      .trap_cause_i(trap_cause_o),
      .trap_value_i(trap_value_o),
      .trap_pc_i(pc),
      .mret_i(mret),
      .mtvec_o(mtvec),
      .mepc_o(mepc),
      .mie_o,
      .interrupts_enabled_o(interrupts_enabled),
      .mip_i(interrupts_i),
      .time_i,
      .elapsed_i,
      .spent_on_i(spent_on_o)
  );

  always_comb begin
    case (opcode)
      Lui: result = immediate;
      Auipc: result = address;
      Jal, Jalr: result = next_pc;
      Load, Atomic: result = lsu_result;
      System: result = is_csr ? csr_rdata : call_result_i;
      default: result = is_muldiv ? muldiv_result : alu_result;
    endcase
  end

  // Traps. All but a bus error are known in an instruction's first cycle.

  logic [31:0] pending;
  logic jumps, reads_only, starting, interrupt, exception, trapping_q;
  logic [3:0] exception_code;
  logic [31:0] exception_value, vector_q;

  assign pending = interrupts_i & mie_o;
  assign jumps = opcode == Jal || opcode == Jalr || (opcode == Branch && taken);
  assign reads_only = opcode == Load || (opcode == Atomic && word[31:27] == Lr);
  assign starting = fetch_valid && !sleeping_q && !trapping_q && step_q == 0;
  assign interrupt = starting && interrupts_enabled && pending != 0;
  assign ebreak_o = starting && !interrupt && fetch_fault == 0 && fetched == Ebreak;

  always_comb begin
    exception = 1'b1;
    exception_value = '0;
    if (fetch_fault != 0) begin
      {exception_code, exception_value} = {FetchAccess, pc + (fetch_fault[0] ? 32'd0 : 32'd2)};
    end else if (!legal || (is_csr && (!csr_exists || (csr_writes && word[31:30] == 3)))) begin
      {exception_code, exception_value} = {Illegal, fetched};
    end else if (word == Ecall) exception_code = EnvironmentCall;
    else if (word == Ebreak && !call_served_i) {exception_code, exception_value} = {Breakpoint, pc};
    else if (jumps && !HasC && address[1]) begin
      {exception_code, exception_value} = {FetchMisaligned, address[31:1], 1'b0};
    end else if (opcode == Atomic && address[1:0] != 0) begin
      {exception_code, exception_value} = {reads_only ? LoadMisaligned : StoreMisaligned, address};
    end else begin
      exception = 1'b0;
      {exception_code, exception_value} =
          {reads_only ? LoadAccess : StoreAccess, lsu_failed_address};
    end
  end

  assign executing = step_q != 0 || (starting && !interrupt && !exception);
  assign trap_o = interrupt || (starting && exception) || lsu_failed;
  assign trap_cause_o = !interrupt ? 32'(exception_code) :
      pending[11] ? 32'h8000_000b : pending[3] ? 32'h8000_0003 : 32'h8000_0007;
  assign trap_value_o = interrupt ? '0 : exception_value;
  assign trap_vector_o =
      {mtvec[31:2], 2'b0} + (interrupt && mtvec[0] ? {26'b0, trap_cause_o[3:0], 2'b0} : '0);

  // Control.

  logic done, leaves, unused_mode;
  logic [3:0] bubble_q;  // Who pays for the cycle after a redirect.
  logic redirected_q, refilling_q;

  assign unused_mode = mtvec[1];
  assign leaves = jumps || is_fence_i || word == Mret;
  assign done = is_memory ? lsu_done && !lsu_failed : is_muldiv ? muldiv_done :
      (opcode == Branch && taken) || word == Mret ? step_q == 1 : 1'b1;
  assign retire = executing && done;
  assign mret = executing && word == Mret && step_q == 1;
  // A bus error has already had its second cycle.
  assign redirect = trapping_q || lsu_failed || (retire && leaves);
  assign target = trapping_q ? vector_q : trap_o ? trap_vector_o : word == Mret ? mepc :
      jumps ? {address[31:1], 1'b0} : next_pc;
  assign sleep_o = sleeping_q && pending == 0 && fetch_quiet;

  always_comb begin
    if (retire) spent_on_o = Retired;
    else if (sleeping_q) spent_on_o = pending == 0 ? Asleep : SystemStall;
    else if (trap_o || trapping_q) spent_on_o = SystemStall;
    else if (redirected_q) spent_on_o = bubble_q;
    else if (!executing) spent_on_o = refilling_q && straddling ? BranchStall : BusStall;
    else if (is_memory) spent_on_o = lsu_waiting ? BusStall : LoadStall;
    else spent_on_o = is_muldiv ? MultiplyStall : jumps ? BranchStall : SystemStall;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) for (int i = 0; i < 32; i++) registers_q[i] <= '0;
    else if (retire && writes_rd) registers_q[rd] <= result;
    vector_q <= trap_vector_o;
    bubble_q <= retire && jumps ? BranchStall : SystemStall;
    if (!rst_ni) begin
      {step_q, sleeping_q, trapping_q, redirected_q, refilling_q} <= '0;
    end else begin
      // A wait for the bus may outlast the count, which then only has to stay above zero.
      step_q <= !executing || retire || lsu_failed ? '0 : step_q + 6'(step_q != '1);
      sleeping_q <= (sleeping_q || (retire && word == Wfi)) && pending == 0;
      trapping_q <= trap_o && !lsu_failed;
      redirected_q <= redirect;
      refilling_q <= redirect || (refilling_q && !straddling && !fetch_valid);
    end
  end

  // RVFI.

  logic [3:0] mask;
  logic stores;
  assign mask = retire && is_memory ? {{2{funct3[1]}}, |funct3[1:0], 1'b1} : '0;
  assign stores = !reads_only && !(word[31:27] == Sc && opcode == Atomic && lsu_result != 0);

  assign rvfi_valid = retire || rvfi_trap;
  assign rvfi_insn = fetched;
  assign rvfi_trap = trap_o && !interrupt;
  assign rvfi_halt = 1'b0;
  assign rvfi_mode = 2'd3;
  assign rvfi_ixl = 2'd1;
  assign {rvfi_rs1_addr, rvfi_rs2_addr, rvfi_rs1_rdata, rvfi_rs2_rdata} = {rs1, rs2, a, b};
  assign rvfi_rd_addr = retire && writes_rd ? rd : '0;
  assign rvfi_rd_wdata = rvfi_rd_addr != 0 ? result : '0;
  assign rvfi_pc_rdata = pc;
  assign rvfi_pc_wdata = target;
  assign rvfi_mem_addr = address;
  assign rvfi_mem_rmask = opcode == Load || (opcode == Atomic && word[31:27] != Sc) ? mask : '0;
  assign rvfi_mem_wmask = stores ? mask : '0;
  assign rvfi_mem_rdata = lsu_result;

  always_ff @(posedge clk_i) begin
    rvfi_order <= rst_ni ? rvfi_order + 64'(rvfi_valid) : '0;
    rvfi_intr <= rst_ni && (trap_o || (rvfi_intr && !rvfi_valid));
    if (data_req_o) rvfi_mem_wdata <= opcode == Atomic ? data_wdata_o : b;
  end
endmodule
