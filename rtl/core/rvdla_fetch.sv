// Prefetches words into a queue, and presents the instruction at the pc. A redirect requests its
// target in the same cycle, so with a memory that answers in the next it executes two cycles later.
module rvdla_fetch (
    input logic        clk_i,
    input logic        rst_ni,
    input logic [31:0] boot_address_i,

    output logic        req_o,
    output logic [31:0] addr_o,
    input  logic        gnt_i,
    input  logic        rvalid_i,
    input  logic [31:0] rdata_i,
    input  logic        err_i,

    input logic        pause_i,
    input logic        advance_i,
    input logic        redirect_i,
    input logic [31:0] target_i,

    output logic [31:0] pc_o,
    output logic        valid_o,
    output logic [31:0] bits_o,        // The upper half is zero for a compressed instruction.
    output logic        compressed_o,
    output logic        straddling_o,  // Its first half is here, but not its second.
    output logic [ 1:0] fault_o,       // In the first half, or in the second.
    output logic        quiet_o
);
  localparam int Depth = 4;

  logic [32:0] queue_q[Depth];  // The error flag, and the word.
  logic [1:0] head_q;
  logic [2:0] count_q, pending_q, stale_q;  // Stale responses are for an earlier pc.
  logic [31:2] address_q;

  logic [32:0] first, second;
  logic [15:0] low;
  logic straddles, pop, push;

  assign first = queue_q[head_q];
  assign second = queue_q[head_q+1'b1];
  assign low = pc_o[1] ? first[31:16] : first[15:0];
  assign compressed_o = low[1:0] != 2'b11;
  assign straddles = pc_o[1] && !compressed_o && !first[32];
  assign bits_o = {compressed_o ? 16'b0 : pc_o[1] ? second[15:0] : first[31:16], low};
  assign valid_o = count_q > 3'(straddles);
  assign straddling_o = count_q == 1 && straddles;
  assign fault_o = {straddles && second[32], first[32]};
  assign quiet_o = pending_q == 0;

  logic unused_bits;
  assign unused_bits = ^{second[31:16], target_i[0]};

  // Unlike strict OBI, a request that has not been granted can change its address.
  assign req_o = !pause_i && 32'(pending_q) + (redirect_i ? 0 : 32'(count_q)) < Depth;
  assign addr_o = {redirect_i ? target_i[31:2] : address_q[31:2], 2'b0};
  assign pop = advance_i && (pc_o[1] || !compressed_o);
  assign push = rvalid_i && stale_q == 0;

  always_ff @(posedge clk_i) begin
    if (push) queue_q[head_q+count_q[1:0]] <= {err_i, rdata_i};
    if (!rst_ni) begin
      pc_o <= boot_address_i;
      address_q <= boot_address_i[31:2];
      {head_q, count_q, pending_q, stale_q} <= '0;
    end else begin
      address_q <= addr_o[31:2] + 30'(req_o && gnt_i);
      pending_q <= pending_q + 3'(req_o && gnt_i) - 3'(rvalid_i);
      if (redirect_i) begin
        pc_o <= {target_i[31:1], 1'b0};
        count_q <= '0;
        stale_q <= pending_q - 3'(rvalid_i);
      end else begin
        if (advance_i) pc_o <= pc_o + (compressed_o ? 2 : 4);
        head_q  <= head_q + 2'(pop);
        count_q <= count_q + 3'(push) - 3'(pop);
        stale_q <= stale_q - 3'(rvalid_i && !push);
      end
    end
  end
endmodule
