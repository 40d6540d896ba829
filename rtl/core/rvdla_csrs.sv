// The machine-mode CSRs and counters of docs/core.md.
//
// A read is combinational. A write, a trap or an mret, of which there is one at a time, takes
// effect at the end of its cycle. Each cycle counts in mcycle and in the counter of spent_on_i.
// revoke_i moves an earlier cycle from the instructions to the load stalls.
`include "rvdla_assert.svh"

module rvdla_csrs
  import rvdla_core_pkg::*;
#(
    parameter logic [31:0] Misa = 32'h4000_1105
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [11:0] number_i,
    output logic        exists_o,
    output logic [31:0] rdata_o,
    input  logic        write_i,
    input  logic [31:0] wdata_i,

    input  logic        trap_i,
    input  trap_t       trap_info_i,
    input  logic [31:0] trap_pc_i,
    input  logic        mret_i,
    output logic [31:0] mtvec_o,
    output logic [31:0] mepc_o,
    output logic [31:0] mie_o,
    output logic        interrupts_enabled_o,
    input  logic [31:0] mip_i,

    input logic [63:0] time_i,
    input logic [63:0] elapsed_i,
    input spent_e      spent_on_i,
    input logic        revoke_i
);
  localparam int Counters = 9;

  logic were_enabled_q;
  logic [31:0] mscratch_q, mcause_q, mtval_q;
  logic [Counters-1:0] inhibit_q;
  logic [64*Counters-1:0] counters;

  logic [4:0] index;
  logic [63:0] counter;
  logic is_machine_counter, is_counter;
  assign index = number_i[4:0];
  assign is_machine_counter = number_i[11:8] == 4'hb && number_i[6:5] == 0 && index != 1;
  assign is_counter = is_machine_counter || (number_i[11:8] == 4'hc && number_i[6:5] == 0);
  assign counter = 32'(index) < Counters ? counters[64*index+:64] : '0;

  logic is_event, is_pmp, is_trigger, is_identity, reads_as_zero;
  assign is_event = number_i >= 12'h323 && number_i <= 12'h33f;
  assign is_pmp = number_i >= 12'h3a0 && number_i <= 12'h3ef;
  localparam logic [11:0] CsrMimpid = 12'hf13;
  localparam logic [31:0] MimpidWithDotProduct = 32'h5d07_0000;

  assign is_trigger = number_i >= 12'h7a0 && number_i <= 12'h7a3;
  assign is_identity = number_i >= 12'hf11 && number_i <= 12'hf15;
  assign reads_as_zero = number_i == CsrMstatush || is_pmp || is_trigger || is_identity;

  always_comb begin
    exists_o = 1'b1;
    rdata_o  = '0;
    case (number_i)
      CsrMstatus: rdata_o = {19'b0, 2'b11, 3'b0, were_enabled_q, 3'b0, interrupts_enabled_o, 3'b0};
      CsrMisa: rdata_o = Misa;
      CsrMimpid: rdata_o = Misa[23] ? MimpidWithDotProduct : '0;
      CsrMie: rdata_o = mie_o;
      CsrMtvec: rdata_o = mtvec_o;
      CsrMcountinhibit: rdata_o = 32'(inhibit_q);
      CsrMscratch: rdata_o = mscratch_q;
      CsrMepc: rdata_o = mepc_o;
      CsrMcause: rdata_o = mcause_q;
      CsrMtval: rdata_o = mtval_q;
      CsrMip: rdata_o = mip_i;
      default: begin
        exists_o = is_counter || is_event || reads_as_zero;
        if (is_counter) rdata_o = counter[32*number_i[7]+:32];
        // Each mhpmevent is fixed, and names its own counter.
        if (is_event && 32'(index) < Counters) rdata_o = 32'(index);
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      interrupts_enabled_o <= '0;
      were_enabled_q <= '0;
      inhibit_q <= '0;
      mie_o <= '0;
      mtvec_o <= '0;
      mscratch_q <= '0;
      mepc_o <= '0;
      mcause_q <= '0;
      mtval_q <= '0;
    end else if (trap_i) begin
      were_enabled_q <= interrupts_enabled_o;
      interrupts_enabled_o <= 1'b0;
      mepc_o <= trap_pc_i;
      mcause_q <= trap_info_i.cause;
      mtval_q <= trap_info_i.value;
    end else if (mret_i) begin
      were_enabled_q <= 1'b1;
      interrupts_enabled_o <= were_enabled_q;
    end else if (write_i) begin
      case (number_i)
        CsrMstatus: begin
          were_enabled_q <= wdata_i[7];
          interrupts_enabled_o <= wdata_i[3];
        end
        CsrMie: mie_o <= wdata_i & 32'h888;
        CsrMtvec: mtvec_o <= wdata_i & ~32'd2;
        CsrMcountinhibit: inhibit_q <= wdata_i[Counters-1:0] & ~Counters'(2);
        CsrMscratch: mscratch_q <= wdata_i;
        CsrMepc: mepc_o <= {wdata_i[31:2], wdata_i[1] && Misa[2], 1'b0};
        CsrMcause: mcause_q <= wdata_i;
        CsrMtval: mtval_q <= wdata_i;
        default: ;
      endcase
    end
  end

  for (genvar i = 0; i < Counters; i++) begin : g_counter
    if (i == 1) begin : g_time
      assign counters[64*i+:64] = time_i;
    end else begin : g_events
      logic [63:0] count_q;
      assign counters[64*i+:64] = count_q;
      always_ff @(posedge clk_i) begin
        if (!rst_ni) count_q <= '0;
        else if (write_i && is_machine_counter && index == i) begin
          count_q[32*number_i[7]+:32] <= wdata_i;
        end else if (!inhibit_q[i] && (i == 0 || spent_on_i == i)) begin
          count_q <= count_q + elapsed_i;
        end else if (!inhibit_q[i] && revoke_i) begin
          if (i == 32'(Retired)) count_q <= count_q - 1;
          if (i == 32'(LoadStall)) count_q <= count_q + 1;
        end
      end
    end
  end

  `RVDLA_ASSERT(OneChangeAtATime, $onehot0({write_i, trap_i, mret_i}))
  `RVDLA_ASSERT(WrittenCsrExists, write_i |-> exists_o)
  `RVDLA_ASSERT(TrapDisablesInterrupts, trap_i |=> !interrupts_enabled_o)
endmodule
