`include "rvdla_assert.svh"

// Divides sums of 16-bit values by their count, to the nearest with halves away from zero.
//
// Interface: valid_i takes a sum for each lane, and their one count. The caller keeps track of when
// the averages are due.
// Timing: a vector a cycle, in 17 stages: one to round, and one for each bit of the quotient.
module rvdla_average #(
    parameter  int Lanes     = 8,
    parameter  int CountBits = 15,
    localparam int SumBits   = CountBits + 16
) (
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic                     valid_i,
    input  logic [    CountBits-1:0] count_i,
    input  logic [Lanes*SumBits-1:0] sums_i,
    output logic [     16*Lanes-1:0] averages_o
);
  logic [15:0] valid_q;
  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else valid_q <= {valid_q[14:0], valid_i};
  end

  function automatic logic [SumBits-1:0] absolute(logic [SumBits-1:0] sum);
    absolute = sum[SumBits-1] ? -sum : sum;
  endfunction

  // A lane's work is its remainder above what is left of its dividend, into which the quotient
  // shifts.
  function automatic logic [SumBits-1:0] step(logic [SumBits-1:0] work,
      logic [CountBits-1:0] count);
    logic [CountBits:0] top;
    top = work[SumBits-1:15];
    if (top >= {1'b0, count}) step = {top[CountBits-1:0] - count, work[14:0], 1'b1};
    else step = {top[CountBits-1:0], work[14:0], 1'b0};
  endfunction

  for (genvar stage = 0; stage <= 16; stage++) begin : g_stage
    logic [Lanes*SumBits-1:0] work_q;
    logic [Lanes-1:0] negative_q;
    logic [CountBits-1:0] count_q;

    if (stage == 0) begin : g_round
      always_ff @(posedge clk_i) begin
        if (valid_i) begin
          count_q <= count_i;
          for (int i = 0; i < Lanes; i++) begin
            negative_q[i] <= sums_i[SumBits*(i+1)-1];
            work_q[SumBits*i+:SumBits] <=
                absolute(sums_i[SumBits*i+:SumBits]) + SumBits'(count_i[CountBits-1:1]);
          end
        end
      end
    end else begin : g_divide
      always_ff @(posedge clk_i) begin
        if (valid_q[stage-1]) begin
          count_q <= g_stage[stage-1].count_q;
          negative_q <= g_stage[stage-1].negative_q;
          for (int i = 0; i < Lanes; i++) begin
            work_q[SumBits*i+:SumBits] <=
                step(g_stage[stage-1].work_q[SumBits*i+:SumBits], g_stage[stage-1].count_q);
          end
        end
      end
    end
  end

  logic unused_remainders;
  assign unused_remainders = ^{g_stage[16].work_q, g_stage[16].count_q};

  for (genvar i = 0; i < Lanes; i++) begin : g_sign
    logic [15:0] magnitude;
    assign magnitude = g_stage[16].work_q[SumBits*i+:16];
    assign averages_o[16*i+:16] = g_stage[16].negative_q[i] ? -magnitude : magnitude;
  end

  `RVDLA_ASSERT(CountIsNotZero, valid_i |-> count_i != 0)
endmodule
