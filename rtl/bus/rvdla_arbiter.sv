// Shares one memory port. The request that has waited longest wins, and of those that arrive
// together the lowest-numbered. With first_has_priority_i, master 0 wins whenever it asks.
`include "rvdla_assert.svh"

module rvdla_arbiter #(
    parameter int Masters = 3,
    parameter int RequestBits = 32
) (
    input logic clk_i,
    input logic rst_ni,
    input logic first_has_priority_i,

    input  logic [            Masters-1:0] req_i,      // Held until granted.
    input  logic [Masters*RequestBits-1:0] request_i,
    output logic [            Masters-1:0] gnt_o,

    input  logic                   memory_ready_i,
    output logic                   memory_req_o,
    output logic [RequestBits-1:0] memory_request_o
);
  logic [Masters-1:0] waiting_q, wins;
  // Bit Masters * a + b: a is ahead of b.
  logic [Masters*Masters-1:0] ahead_d, ahead_q;

  always_comb begin
    memory_request_o = '0;
    for (int a = 0; a < Masters; a++) begin
      wins[a] = req_i[a];
      for (int b = 0; b < Masters; b++) begin
        if (a == b || (first_has_priority_i && (a == 0 || b == 0))) ahead_d[Masters*a+b] = a <= b;
        else if (waiting_q[a] && waiting_q[b]) ahead_d[Masters*a+b] = ahead_q[Masters*a+b];
        else ahead_d[Masters*a+b] = waiting_q[a] || (!waiting_q[b] && a < b);
        if (req_i[b] && !ahead_d[Masters*a+b]) wins[a] = 1'b0;
      end
      if (wins[a]) memory_request_o = request_i[RequestBits*a+:RequestBits];
    end
  end

  assign memory_req_o = |req_i;
  assign gnt_o = memory_ready_i ? wins : '0;

  always_ff @(posedge clk_i) begin
    waiting_q <= rst_ni ? req_i & ~gnt_o : '0;
    ahead_q   <= ahead_d;
  end

  `RVDLA_ASSERT(OneGrant, $onehot0(gnt_o))
  `RVDLA_ASSERT(GrantWasRequested, (gnt_o & ~req_i) == 0)
  `RVDLA_ASSERT(ReadyMemoryIsUsed, memory_req_o && memory_ready_i |-> gnt_o != 0)
endmodule
