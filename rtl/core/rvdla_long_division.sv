// Division, a bit of the quotient in each cycle. It takes 37 cycles, or 2 for a divisor of zero.
//
// The inputs hold while enable_i is high, up to the cycle of done_o, in which result_o is valid.
`include "rvdla_assert.svh"

module rvdla_long_division (
    input logic clk_i,
    input logic rst_ni,

    input  logic        enable_i,
    input  logic        unsigned_i,
    input  logic        remainder_i,  // The result is the remainder, and not the quotient.
    input  logic [31:0] a_i,
    input  logic [31:0] b_i,
    output logic        done_o,
    output logic [31:0] result_o
);
  typedef enum logic [2:0] {
    Idle,
    MagnitudeOfA,
    MagnitudeOfB,
    Divide,
    Sign,
    Finish
  } state_e;

  state_e state_d, state_q;
  logic [4:0] bit_q;
  logic [31:0] divisor_q, quotient_q, remainder_q;
  logic [32:0] shifted;
  logic a_negative, b_negative, fits;

  assign a_negative = !unsigned_i && a_i[31];
  assign b_negative = !unsigned_i && b_i[31];
  assign shifted = {remainder_q, quotient_q[31]};
  assign fits = shifted >= {1'b0, divisor_q};

  always_comb begin
    state_d = state_q;
    case (state_q)
      Idle: if (enable_i) state_d = b_i == 0 ? Finish : MagnitudeOfA;
      MagnitudeOfA: state_d = MagnitudeOfB;
      MagnitudeOfB: state_d = Divide;
      Divide: if (bit_q == 31) state_d = Sign;
      Sign: state_d = Finish;
      default: state_d = Idle;
    endcase
  end

  always_ff @(posedge clk_i) begin
    state_q <= rst_ni ? state_d : Idle;
    case (state_q)
      // The results for a divisor of zero.
      Idle: begin
        quotient_q  <= '1;
        remainder_q <= a_i;
      end
      // The dividend is shifted out of quotient_q as the quotient is shifted in.
      MagnitudeOfA: quotient_q <= a_negative ? -a_i : a_i;
      MagnitudeOfB: begin
        divisor_q <= b_negative ? -b_i : b_i;
        remainder_q <= '0;
        bit_q <= '0;
      end
      Divide: begin
        remainder_q <= fits ? shifted[31:0] - divisor_q : shifted[31:0];
        quotient_q <= {quotient_q[30:0], fits};
        bit_q <= bit_q + 1'b1;
      end
      Sign: begin
        if (a_negative != b_negative) quotient_q <= -quotient_q;
        if (a_negative) remainder_q <= -remainder_q;
      end
      default: ;
    endcase
  end

  assign done_o = state_q == Finish;
  assign result_o = remainder_i ? remainder_q : quotient_q;

  `RVDLA_ASSERT(StateIsKnown, state_q <= Finish)
  `RVDLA_ASSERT(InputsHold, enable_i && !done_o |=> enable_i && $stable(a_i) && $stable(b_i))
endmodule
