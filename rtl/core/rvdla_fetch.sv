// Prefetches words over an OBI port into a queue, and offers the next instruction to the decoder.
//
// As in Ibex, three words can be queued or on their way, with up to two requests out. A word is
// offered in the cycle in which it comes, and take_i takes the instruction at the end of that cycle.
// A redirect empties the queue and requests its target at once, unless an earlier request still
// waits for its grant: that one stays, and its answer is dropped.
`include "rvdla_assert.svh"

module rvdla_fetch
  import rvdla_core_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    output logic        req_o,
    output logic [31:0] addr_o,
    input  logic        gnt_i,
    input  logic        rvalid_i,
    input  logic [31:0] rdata_i,
    input  logic        err_i,

    input logic        pause_i,
    input logic        take_i,
    input logic        redirect_i,
    input logic [31:0] target_i,

    output logic     valid_o,
    output fetched_t fetched_o,
    output logic     straddling_o,  // Its first half is here, but not its second.
    output logic     quiet_o        // No request is out.
);
  localparam int Depth = 3;
  localparam int Requests = 2;

  typedef struct packed {
    logic        failed;
    logic [31:0] data;
  } word_t;

  // The queue.

  word_t queue_q[Depth], words[Depth];
  logic [1:0] count_q, count;
  logic [1:0] pending_q, stale_q;  // Stale answers are for an earlier pc.
  logic [31:0] pc_q, bits;
  logic compressed, straddles, push, pop;

  assign push  = rvalid_i && stale_q == 0;
  assign count = count_q + 2'(push);

  always_comb begin
    for (int i = 0; i < Depth; i++) begin
      words[i] = queue_q[i];
      if (i >= 32'(count_q)) words[i] = '{failed: err_i, data: rdata_i};
    end
  end

  assign bits = pc_q[1] ? {words[1].data[15:0], words[0].data[31:16]} : words[0].data;
  assign compressed = bits[1:0] != 2'b11;
  assign straddles = pc_q[1] && !compressed && !words[0].failed;
  assign valid_o = count > 2'(straddles);
  assign straddling_o = count == 1 && straddles;
  assign pop = take_i && (pc_q[1] || !compressed);
  assign fetched_o = '{
          pc: pc_q,
          bits: compressed ? 32'(bits[15:0]) : bits,
          compressed: compressed,
          first_failed: words[0].failed,
          second_failed: straddles && words[1].failed
      };

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < Depth - 1; i++) queue_q[i] <= pop ? words[i+1] : words[i];
    queue_q[Depth-1] <= words[Depth-1];
    if (redirect_i) pc_q <= {target_i[31:1], 1'b0};
    else if (take_i) pc_q <= pc_q + (compressed ? 2 : 4);
    if (!rst_ni || redirect_i) count_q <= '0;
    else count_q <= count - 2'(pop);
  end

  // Requests.

  logic held_q, held_is_stale_q;  // A request that was not granted at once.
  logic [31:2] held_address_q, address_q, address;
  logic [1:0] kept, stale;
  logic has_room, asks, granted, is_stale, unused_bit;

  assign kept = redirect_i ? '0 : count_q;
  assign has_room = 32'(kept) + 32'(pending_q) < Depth && 32'(pending_q) < Requests;
  assign asks = has_room && !held_q && !pause_i;
  assign address = redirect_i ? target_i[31:2] : address_q;
  assign req_o = held_q || asks;
  assign addr_o = {held_q ? held_address_q : address, 2'b0};
  assign granted = req_o && gnt_i;
  assign is_stale = held_q && (held_is_stale_q || redirect_i);
  assign stale = redirect_i ? pending_q : stale_q;
  assign quiet_o = pending_q == 0 && !held_q;
  assign unused_bit = target_i[0];

  always_ff @(posedge clk_i) begin
    address_q <= address + 30'(asks);
    held_address_q <= addr_o[31:2];
    held_is_stale_q <= is_stale;
    if (!rst_ni) begin
      held_q <= 1'b0;
      pending_q <= '0;
      stale_q <= '0;
    end else begin
      held_q <= req_o && !gnt_i;
      pending_q <= pending_q + 2'(granted) - 2'(rvalid_i);
      stale_q <= stale + 2'(granted && is_stale) - 2'(rvalid_i && stale != 0);
    end
  end

  `RVDLA_ASSERT(AnswerWasAskedFor, rvalid_i |-> pending_q != 0)
  `RVDLA_ASSERT(QueueHasRoom, 32'(count_q) + 32'(pending_q) <= Depth)
  `RVDLA_ASSERT(StaleAnswersArePending, stale_q <= pending_q)
  `RVDLA_ASSERT(TakenInstructionIsThere, take_i |-> valid_o && !redirect_i)
  `RVDLA_ASSERT(RequestHolds, req_o && !gnt_i |=> req_o && $stable(addr_o))
endmodule
