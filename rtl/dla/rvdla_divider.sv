// Unsigned division, a bit a cycle.
//
// Interface: start_i takes the dividend. The divisor holds still during the steps.
// Timing: the quotient is ready after Bits cycles with step_i, and holds until the next.
module rvdla_divider #(
    parameter int Bits = 18
) (
    input  logic            clk_i,
    input  logic            start_i,
    input  logic            step_i,
    input  logic [Bits-1:0] dividend_i,
    input  logic [    15:0] divisor_i,
    output logic [Bits-1:0] quotient_o
);
  // The dividend shifts out of the top of quotient_o as the quotient shifts in.
  logic [15:0] remainder_q;
  logic [16:0] shifted;
  logic fits;

  assign shifted = {remainder_q, quotient_o[Bits-1]};
  assign fits = shifted >= {1'b0, divisor_i};

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      remainder_q <= '0;
      quotient_o  <= dividend_i;
    end else if (step_i) begin
      remainder_q <= shifted[15:0] - (fits ? divisor_i : 16'd0);
      quotient_o  <= {quotient_o[Bits-2:0], fits};
    end
  end
endmodule
