// An accumulator of 48 bits, with CFU Playground's ports. `start` sets it to the first input. `add`
// adds the two products of the inputs' 16-bit halves, in Latency cycles. `round` returns it, shifted
// right by the first input with halves up, and saturated.
module mac #(
    parameter int Latency = 1
) (
    input  logic        clk,
    input  logic        reset,
    input  logic        cmd_valid,
    output logic        cmd_ready,
    input  logic [ 9:0] cmd_payload_function_id,
    input  logic [31:0] cmd_payload_inputs_0,
    input  logic [31:0] cmd_payload_inputs_1,
    output logic        rsp_valid,
    input  logic        rsp_ready,
    output logic [31:0] rsp_payload_outputs_0
);
  localparam logic [9:0] Start = 0, Add = 1, Round = 2;

  logic signed [47:0] sum_q, low, high;
  logic signed [48:0] rounded;
  logic [4:0] shift;
  int waited_q;

  assign low = $signed(cmd_payload_inputs_0[15:0]) * $signed(cmd_payload_inputs_1[15:0]);
  assign high = $signed(cmd_payload_inputs_0[31:16]) * $signed(cmd_payload_inputs_1[31:16]);
  assign shift = cmd_payload_inputs_0[4:0];
  assign rounded = (49'(sum_q) + (49'sd1 <<< shift >>> 1)) >>> shift;
  assign rsp_valid = cmd_valid && (cmd_payload_function_id != Add || waited_q == Latency - 1);
  assign cmd_ready = rsp_valid && rsp_ready;

  always_comb begin
    rsp_payload_outputs_0 = rounded[31:0];
    if (rounded != 49'($signed(rounded[31:0]))) begin
      rsp_payload_outputs_0 = {rounded[48], {31{!rounded[48]}}};
    end
    if (cmd_payload_function_id != Round) rsp_payload_outputs_0 = '0;
  end

  always_ff @(posedge clk) begin
    if (reset) begin
      sum_q <= '0;
      waited_q <= 0;
    end else if (cmd_ready) begin
      if (cmd_payload_function_id == Start) sum_q <= 48'($signed(cmd_payload_inputs_0));
      if (cmd_payload_function_id == Add) sum_q <= sum_q + low + high;
      waited_q <= 0;
    end else if (cmd_valid && !rsp_valid) begin
      waited_q <= waited_q + 1;
    end
  end
endmodule
