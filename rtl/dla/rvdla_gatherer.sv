`include "rvdla_assert.svh"

// Copies the taps of each output pixel from the input scratchpad to the window buffer, in the order
// [kx][ky][input step]. A pixel that slides on from the one before needs only its new columns.
//
// Interface: the command and the geometry hold still from the cycle after start_i. issue_o takes
// one entry of the window buffer, and comes only with room_i.
// Timing: one vector of channels a cycle.
//
//   0 issue   1 read   2 write the window buffer
module rvdla_gatherer #(
    parameter int Workers = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                      start_i,
    input  rvdla_spec::dla_convolve_t command_i,
    input  rvdla_dla_pkg::geometry_t  geometry_i,
    input  logic                      room_i,
    output logic                      busy_o,
    output logic                      issue_o,

    output logic                  re_o,
    output logic [          31:0] raddr_o,
    input  logic [16*Workers-1:0] rdata_i,

    output logic                  window_we_o,
    output logic [16*Workers-1:0] window_wdata_o
);
  // The loops, innermost first: input steps, ky, columns of the window, ox, oy, groups.
  logic [15:0] group_q, step_q, channel_q, ky_q, column_q;
  logic [17:0] oy_q, ox_q;
  logic [31:0] group_channel_q;

  logic [15:0] columns, kx;
  logic narrow, ends_tap, ends_column, ends_pixel, ends_row, ends_group, ends_all, unused_fields;
  assign unused_fields = ^{command_i, geometry_i};

  assign narrow = 32'(command_i.element_type) == rvdla_spec::TYPE_SA8;
  assign columns = ox_q != 0 ? geometry_i.slide_columns : command_i.window.kernel_width;
  assign kx = command_i.window.kernel_width - columns + column_q;
  assign ends_tap = step_q == geometry_i.input_steps - 1'b1;
  assign ends_column = ends_tap && ky_q == command_i.window.kernel_height - 1'b1;
  assign ends_pixel = ends_column && column_q == columns - 1'b1;
  assign ends_row = ends_pixel && ox_q == geometry_i.output_width - 1'b1;
  assign ends_group = ends_row && oy_q == geometry_i.output_height - 1'b1;
  assign ends_all = ends_group && group_q == command_i.groups - 1'b1;
  assign issue_o = busy_o && room_i;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {group_q, step_q, channel_q, ky_q, column_q, oy_q, ox_q, group_channel_q} <= '0;
    end else if (issue_o) begin
      step_q <= ends_tap ? '0 : step_q + 1'b1;
      channel_q <= ends_tap ? '0 : channel_q + command_i.workers;
      if (ends_tap) ky_q <= ends_column ? '0 : ky_q + 1'b1;
      if (ends_column) column_q <= ends_pixel ? '0 : column_q + 1'b1;
      if (ends_pixel) ox_q <= ends_row ? '0 : ox_q + 1'b1;
      if (ends_row) oy_q <= ends_group ? '0 : oy_q + 1'b1;
      if (ends_group) begin
        group_q <= group_q + 1'b1;
        group_channel_q <= group_channel_q + 32'(command_i.input_channels);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_o <= 1'b0;
      re_o <= 1'b0;
      window_we_o <= 1'b0;
    end else begin
      if (start_i) busy_o <= 1'b1;
      else if (issue_o && ends_all) busy_o <= 1'b0;
      re_o <= issue_o;
      window_we_o <= re_o;
    end
  end

  // A position in the padding before the input wraps round, and so is also beyond its end.
  logic [18:0] y, x;
  logic [15:0] left;  // Channels of this tap, from this vector on.
  logic [15:0] count_q, data_count_q;  // Those that the vector has, at stages 1 and 2.
  assign y = 19'(oy_q) * 19'(command_i.window.stride_y) +
      19'(ky_q) * 19'(command_i.window.dilation_y) - 19'(command_i.window.pad_top);
  assign x = 19'(ox_q) * 19'(command_i.window.stride_x) +
      19'(kx) * 19'(command_i.window.dilation_x) - 19'(command_i.window.pad_left);
  assign left = command_i.input_channels - channel_q;

  always_ff @(posedge clk_i) begin
    if (issue_o) begin
      raddr_o <= command_i.input_.offset + 32'(y[15:0]) * command_i.input_.row_stride +
          32'(x[15:0]) * command_i.input_.pixel_stride +
          ((group_channel_q + 32'(channel_q)) << !narrow);
      if (y >= 19'(command_i.window.input_height) || x >= 19'(command_i.window.input_width)) begin
        count_q <= '0;
      end else begin
        count_q <= left < command_i.workers ? left : command_i.workers;
      end
    end
    data_count_q <= count_q;
  end

  // Padding and idle workers get zeros, so whatever weights they meet add nothing.
  for (genvar i = 0; i < Workers; i++) begin : g_worker
    logic [15:0] from_byte, value;
    assign from_byte = 16'($signed(rdata_i[8*i+:8])) - command_i.input_zero_point;
    assign value = narrow ? from_byte : rdata_i[16*i+:16];
    assign window_wdata_o[16*i+:16] = 16'(i) < data_count_q ? value : '0;
  end

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !busy_o && !re_o && !window_we_o)
  `RVDLA_ASSERT(ChannelIsInInput, busy_o |-> channel_q < command_i.input_channels)
  `RVDLA_ASSERT(VectorFitsWorkers, re_o |-> 32'(count_q) <= Workers)
endmodule
