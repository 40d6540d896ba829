// Prefetches words over an OBI port into a queue, and presents the next instruction.
//
// advance_i takes that instruction at the end of the cycle. A redirect empties the queue, and
// requests its target in the same cycle, so with a memory that answers in the next it is presented
// two cycles later. Unlike strict OBI, a request that has not been granted can change its address.
`include "rvdla_assert.svh"

module rvdla_fetch
  import rvdla_core_pkg::*;
(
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

    output logic     valid_o,
    output fetched_t fetched_o,
    output logic     straddling_o,  // Its first half is here, but not its second.
    output logic     quiet_o        // No request is outstanding.
);
  localparam int Depth = 4;

  typedef struct packed {
    logic        failed;
    logic [31:0] data;
  } word_t;

  word_t queue_q[Depth];
  logic [1:0] head_q;
  logic [2:0] count_q, pending_q, stale_q;  // Stale responses are for an earlier pc.
  logic [31:2] address_q;
  logic [31:0] pc_q;

  word_t first, second;
  logic [31:0] bits;
  logic compressed, straddles, granted, pop, push;

  assign first = queue_q[head_q];
  assign second = queue_q[head_q+1'b1];
  assign bits = pc_q[1] ? {second.data[15:0], first.data[31:16]} : first.data;
  assign compressed = bits[1:0] != 2'b11;
  assign straddles = pc_q[1] && !compressed && !first.failed;
  assign valid_o = count_q > 3'(straddles);
  assign straddling_o = count_q == 1 && straddles;
  assign quiet_o = pending_q == 0;
  assign fetched_o = '{
          pc: pc_q,
          bits: compressed ? 32'(bits[15:0]) : bits,
          compressed: compressed,
          first_failed: first.failed,
          second_failed: straddles && second.failed
      };

  logic unused_bits;
  assign unused_bits = ^{second.data[31:16], target_i[0]};

  logic [2:0] kept;
  assign kept = redirect_i ? '0 : count_q;
  assign req_o = !pause_i && 32'(pending_q) + 32'(kept) < Depth;
  assign addr_o = {redirect_i ? target_i[31:2] : address_q, 2'b0};
  assign granted = req_o && gnt_i;
  assign pop = advance_i && (pc_q[1] || !compressed);
  assign push = rvalid_i && stale_q == 0;

  always_ff @(posedge clk_i) begin
    if (push) queue_q[head_q+count_q[1:0]] <= '{failed: err_i, data: rdata_i};
    if (!rst_ni) begin
      pc_q <= boot_address_i;
      address_q <= boot_address_i[31:2];
      head_q <= '0;
      count_q <= '0;
      pending_q <= '0;
      stale_q <= '0;
    end else begin
      address_q <= addr_o[31:2] + 30'(granted);
      pending_q <= pending_q + 3'(granted) - 3'(rvalid_i);
      if (redirect_i) begin
        pc_q <= {target_i[31:1], 1'b0};
        count_q <= '0;
        stale_q <= pending_q - 3'(rvalid_i);
      end else begin
        if (advance_i) pc_q <= pc_q + (compressed ? 2 : 4);
        head_q  <= head_q + 2'(pop);
        count_q <= count_q + 3'(push) - 3'(pop);
        stale_q <= stale_q - 3'(rvalid_i && !push);
      end
    end
  end

  `RVDLA_ASSERT(AnswerWasAskedFor, rvalid_i |-> pending_q != 0)
  `RVDLA_ASSERT(QueueHasRoom, 32'(count_q) + 32'(pending_q) <= Depth)
  `RVDLA_ASSERT(StaleAnswersArePending, stale_q <= pending_q)
  `RVDLA_ASSERT(TakenInstructionIsThere, advance_i |-> valid_o)
endmodule
