`include "rvdla_assert.svh"

// Shares one memory port. The request that has waited longest wins, and of those that arrive
// together the lowest-numbered. With first_has_priority_i, master 0 wins whenever it asks.
//
// Interface: master n raises req_i[n] with its part of request_i, and holds both until gnt_o[n].
// The winner's request is passed on as memory_request_o.
// Timing: a grant is combinational, in any cycle in which memory_ready_i is high.
module rvdla_arbiter #(
    parameter int Masters = 3,
    parameter int RequestBits = 32
) (
    input logic clk_i,
    input logic rst_ni,
    input logic first_has_priority_i,

    input  logic [            Masters-1:0] req_i,
    input  logic [Masters*RequestBits-1:0] request_i,
    output logic [            Masters-1:0] gnt_o,

    input  logic                   memory_ready_i,
    output logic                   memory_req_o,
    output logic [RequestBits-1:0] memory_request_o
);
  logic [Masters-1:0] waiting_q;  // It asked in the cycle before, and was not granted.
  logic [Masters-1:0] wins;
  // Bit Masters * a + b: a is ahead of b. Only the bits of two waiting masters are ever read back.
  logic [Masters*Masters-1:0] ahead_d, ahead_q;

  for (genvar a = 0; a < Masters; a++) begin : g_master
    for (genvar b = 0; b < Masters; b++) begin : g_rival
      localparam int Pair = Masters * a + b;
      always_comb begin
        if (a == b) begin
          ahead_d[Pair] = 1'b1;
        end else if (first_has_priority_i && (a == 0 || b == 0)) begin
          ahead_d[Pair] = a == 0;
        end else if (waiting_q[a] && waiting_q[b]) begin
          ahead_d[Pair] = ahead_q[Pair];
        end else if (waiting_q[a] || waiting_q[b]) begin
          ahead_d[Pair] = waiting_q[a];
        end else begin
          ahead_d[Pair] = a < b;
        end
      end
    end

    // It wins if it is ahead of every master that asks.
    assign wins[a] = req_i[a] && (req_i & ~ahead_d[Masters*a+:Masters]) == 0;
  end

  always_comb begin
    memory_request_o = '0;
    for (int a = 0; a < Masters; a++) begin
      if (wins[a]) memory_request_o = request_i[RequestBits*a+:RequestBits];
    end
  end

  assign memory_req_o = |req_i;
  assign gnt_o = memory_ready_i ? wins : '0;

  always_ff @(posedge clk_i) begin
    ahead_q <= ahead_d;
    if (!rst_ni) waiting_q <= '0;
    else waiting_q <= req_i & ~gnt_o;
  end

  `RVDLA_ASSERT(OneGrant, $onehot0(gnt_o))
  `RVDLA_ASSERT(GrantWasRequested, (gnt_o & ~req_i) == 0)
  `RVDLA_ASSERT(ReadyMemoryIsUsed, memory_req_o && memory_ready_i |-> gnt_o != 0)
  `RVDLA_ASSERT(FirstNeverLoses, first_has_priority_i && req_i[0] |-> wins[0])
endmodule
