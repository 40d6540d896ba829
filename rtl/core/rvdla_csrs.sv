// The machine-mode CSRs and counters of docs/core.md.
module rvdla_csrs #(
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
    input  logic [31:0] trap_cause_i,
    input  logic [31:0] trap_value_i,
    input  logic [31:0] trap_pc_i,
    input  logic        mret_i,
    output logic [31:0] mtvec_o,
    output logic [31:0] mepc_o,
    output logic [31:0] mie_o,
    output logic        interrupts_enabled_o,
    input  logic [31:0] mip_i,

    input logic [63:0] time_i,
    input logic [63:0] elapsed_i,
    input logic [ 3:0] spent_on_i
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

  always_comb begin
    exists_o = 1'b1;
    rdata_o  = '0;
    case (number_i)
      12'h300: rdata_o = {19'b0, 2'b11, 3'b0, were_enabled_q, 3'b0, interrupts_enabled_o, 3'b0};
      12'h301: rdata_o = Misa;
      12'h304: rdata_o = mie_o;
      12'h305: rdata_o = mtvec_o;
      12'h320: rdata_o = 32'(inhibit_q);
      12'h340: rdata_o = mscratch_q;
      12'h341: rdata_o = mepc_o;
      12'h342: rdata_o = mcause_q;
      12'h343: rdata_o = mtval_q;
      12'h344: rdata_o = mip_i;
      default: begin
        if (is_counter) rdata_o = number_i[7] ? counter[63:32] : counter[31:0];
        else if (number_i >= 12'h323 && number_i <= 12'h33f) begin
          if (32'(index) < Counters) rdata_o = 32'(index);
        end else begin
          // These read as zero: mstatush, PMP, triggers and identity.
          exists_o = number_i == 12'h310 || (number_i >= 12'h3a0 && number_i <= 12'h3ef) ||
              number_i[11:2] == 10'h1e8 || (number_i >= 12'hf11 && number_i <= 12'hf15);
        end
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {interrupts_enabled_o, were_enabled_q, inhibit_q} <= '0;
      {mie_o, mtvec_o, mscratch_q, mepc_o, mcause_q, mtval_q} <= '0;
    end else if (trap_i) begin
      {were_enabled_q, interrupts_enabled_o} <= {interrupts_enabled_o, 1'b0};
      mepc_o <= trap_pc_i;
      mcause_q <= trap_cause_i;
      mtval_q <= trap_value_i;
    end else if (mret_i) begin
      {were_enabled_q, interrupts_enabled_o} <= {1'b1, were_enabled_q};
    end else if (write_i) begin
      case (number_i)
        12'h300: {were_enabled_q, interrupts_enabled_o} <= {wdata_i[7], wdata_i[3]};
        12'h304: mie_o <= wdata_i & 32'h888;
        12'h305: mtvec_o <= wdata_i & ~32'd2;
        12'h320: inhibit_q <= wdata_i[Counters-1:0] & ~Counters'(2);
        12'h340: mscratch_q <= wdata_i;
        12'h341: mepc_o <= {wdata_i[31:2], wdata_i[1] && Misa[2], 1'b0};
        12'h342: mcause_q <= wdata_i;
        12'h343: mtval_q <= wdata_i;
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
        end
      end
    end
  end
endmodule
