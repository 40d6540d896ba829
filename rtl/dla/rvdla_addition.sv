`include "rvdla_assert.svh"

// The addition unit. It adds two vectors, each with its own scale and zero point.
//
// Interface: start_i takes a command that the decoder has passed, while busy_o is low. The unit
// then reads the input scratchpad and writes the output scratchpad, neither of which can stall it.
// Timing: Lanes elements in two cycles, one for each operand.
//
//   0 issue   1 read   2 zero point   3 to 5 rescale   6 add   7 to 9 rescale   10 clamp   11 write
module rvdla_addition #(
    parameter int Lanes = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                 start_i,
    input  rvdla_spec::dla_add_t command_i,
    output logic                 busy_o,

    output logic                input_re_o,
    output logic [        31:0] input_raddr_o,
    input  logic [16*Lanes-1:0] input_rdata_i,
    output logic [        31:0] output_waddr_o,
    output logic [        15:0] output_wcount_o,
    output logic [16*Lanes-1:0] output_wdata_o,
    output logic [        15:0] saturations_o
);
  rvdla_spec::dla_add_t command_q;
  logic [31:0] element_q, left, offset;
  logic issuing_q, narrow, last, unused_fields;
  logic [11:1] valid_q;
  logic [9:0] second_q;  // The stages that have the second operand.

  assign narrow = 32'(command_q.element_type) == rvdla_spec::TYPE_SA8;
  assign left = command_q.elements - element_q;
  assign last = left <= 32'(command_q.lanes);
  assign offset = element_q << !narrow;
  assign unused_fields = ^command_q;
  assign busy_o = issuing_q || valid_q != 0;
  assign input_re_o = valid_q[1];

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      command_q <= command_i;
      element_q <= '0;
    end else if (issuing_q && second_q[0]) begin
      element_q <= element_q + 32'(command_q.lanes);
    end
    if (issuing_q) begin
      input_raddr_o <= offset + (second_q[0] ? command_q.second_offset : command_q.first_offset);
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      issuing_q <= 1'b0;
      valid_q   <= '0;
      second_q  <= '0;
    end else begin
      if (start_i) issuing_q <= 1'b1;
      else if (second_q[0] && last) issuing_q <= 1'b0;
      valid_q  <= {valid_q[10:1], issuing_q};
      second_q <= {second_q[8:0], issuing_q && !second_q[0]};
    end
  end

  logic [34*Lanes-1:0] results;
  logic [15:0] zero_point;
  assign zero_point = second_q[2] ? command_q.second_zero_point : command_q.first_zero_point;

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic [31:0] from_word, from_byte, operand_q, sum_q;
    logic [32:0] scaled, result;
    logic unused_sign;
    assign unused_sign = scaled[32];
    assign from_word = 32'($signed(input_rdata_i[16*i+:16]));
    assign from_byte = 32'($signed(input_rdata_i[8*i+:8])) - 32'($signed(zero_point));

    always_ff @(posedge clk_i) begin
      if (valid_q[2]) begin
        if (narrow) operand_q <= from_byte << rvdla_spec::HEADROOM_SA8;
        else operand_q <= from_word << rvdla_spec::HEADROOM_FX16;
      end
      if (valid_q[6]) sum_q <= (second_q[6] ? sum_q : '0) + scaled[31:0];
    end

    rvdla_rescaler u_operand (
        .clk_i,
        .valid_i (valid_q[5:3]),
        .value_i (operand_q),
        .scale_i (second_q[3] ? command_q.second_scale : command_q.first_scale),
        .result_o(scaled)
    );
    rvdla_rescaler u_sum (
        .clk_i,
        .valid_i (second_q[9:7]),
        .value_i (sum_q),
        .scale_i (command_q.output_scale),
        .result_o(result)
    );
    assign results[34*i+:34] = 34'($signed(result)) + 34'($signed(command_q.output_zero_point));
  end

  logic clamping;
  rvdla_dla_pkg::destination_t issued, destination;
  assign issued.count   = last ? left[15:0] : command_q.lanes;
  assign issued.address = command_q.output_offset + offset;

  rvdla_delay #(
      .Width ($bits(issued)),
      .Stages(10)
  ) u_to_clamp (
      .clk_i,
      .rst_ni,
      .valid_i(second_q[0]),
      .data_i (issued),
      .valid_o(clamping),
      .data_o (destination)
  );

  rvdla_clamp #(
      .Lanes(Lanes),
      .Bits (34)
  ) u_clamp (
      .clk_i,
      .valid_i     (clamping),
      .count_i     (destination.count),
      .values_i    (results),
      .saturated_i ({Lanes{1'b0}}),
      .narrow_i    (narrow),
      .zero_point_i(command_q.output_zero_point),
      .min_i       (command_q.output_min),
      .max_i       (command_q.output_max),
      .elements_o  (output_wdata_o),
      .saturations_o
  );

  always_ff @(posedge clk_i) begin
    if (rst_ni && clamping) output_wcount_o <= destination.count << !narrow;
    else output_wcount_o <= '0;
    output_waddr_o <= destination.address;
  end

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !busy_o)
  `RVDLA_ASSERT(ElementIsInVector, issuing_q |-> element_q < command_q.elements)
  `RVDLA_ASSERT(SecondFollowsFirst, issuing_q && !second_q[0] |=> issuing_q && second_q[0])
  `RVDLA_ASSERT(CountFitsLanes,
                clamping |-> destination.count != 0 && 32'(destination.count) <= Lanes)
endmodule
