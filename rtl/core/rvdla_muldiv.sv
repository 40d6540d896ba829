// The M extension. One 17 x 17 multiplier takes 3 steps for the low half of a product and 4 for the
// high. Division takes 37: a test for zero, two magnitudes, 32 bits, the sign and the result.
module rvdla_muldiv (
    input  logic        clk_i,
    input  logic        enable_i,
    input  logic [ 5:0] step_i,    // Counts from 0 while the operands hold.
    input  logic [ 2:0] funct3_i,
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    output logic        done_o,
    output logic [31:0] result_o
);
  // Steps 0 to 3 take low x low, high x low, low x high and high x high.
  logic signed [16:0] left, right;
  logic [63:0] product, product_q;
  assign left = step_i[0] ? {funct3_i != 3 && a_i[31], a_i[31:16]} : {1'b0, a_i[15:0]};
  assign right = step_i[1] ? {funct3_i == 1 && b_i[31], b_i[31:16]} : {1'b0, b_i[15:0]};
  assign product = (step_i == 0 ? 64'd0 : product_q) +
      (64'(34'(left) * 34'(right)) << (16 * (32'(step_i[0]) + 32'(step_i[1]))));

  logic [31:0] divisor_q, quotient_q, remainder_q;
  logic [32:0] shifted;
  logic a_negative, b_negative, wants_remainder, fits;
  assign a_negative = !funct3_i[0] && a_i[31];
  assign b_negative = !funct3_i[0] && b_i[31];
  assign wants_remainder = funct3_i[1];
  assign shifted = {remainder_q, quotient_q[31]};
  assign fits = shifted >= {1'b0, divisor_q};

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      product_q <= product;
      case (step_i)
        0: begin
          quotient_q  <= '1;
          remainder_q <= a_i;
        end
        1: quotient_q <= a_negative ? -a_i : a_i;
        2: begin
          divisor_q   <= b_negative ? -b_i : b_i;
          remainder_q <= '0;
        end
        35: begin
          if (a_negative != b_negative) quotient_q <= -quotient_q;
          if (a_negative) remainder_q <= -remainder_q;
        end
        default: begin
          remainder_q <= shifted[31:0] - (fits ? divisor_q : 32'd0);
          quotient_q  <= {quotient_q[30:0], fits};
        end
      endcase
    end
  end

  always_comb begin
    if (funct3_i[2]) begin
      done_o   = step_i == (b_i == 0 ? 1 : 36);
      result_o = wants_remainder ? remainder_q : quotient_q;
    end else begin
      done_o   = step_i == (funct3_i == 0 ? 2 : 3);
      result_o = funct3_i == 0 ? product[31:0] : product[63:32];
    end
  end
endmodule
