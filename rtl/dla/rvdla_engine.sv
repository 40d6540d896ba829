// The four units that compute, of which one works at a time, and their ways into the scratchpads.
module rvdla_engine #(
    parameter int Workers = 8,
    parameter int Convolvers = 8,
    parameter int Multipliers = 4,
    parameter int PoolLanes = 8,
    parameter int InputBytes = 32768,
    parameter int WeightLines = 128,
    parameter int SumEntries = 2048,
    parameter int WindowEntries = 256,
    parameter int InputPortBytes = 16,
    parameter int OutputPortBytes = 16
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                                       start_i,
    input  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command_i,
    input  rvdla_dla_pkg::geometry_t                   geometry_i,
    output logic                                       busy_o,
    output logic [                               63:0] saturations_o,

    output logic                                         input_re_o,
    output logic [                                 31:0] input_raddr_o,
    input  logic [                 8*InputPortBytes-1:0] input_rdata_i,
    output logic                                         weights_re_o,
    output logic [              $clog2(WeightLines)-1:0] weights_line_o,
    input  logic [16*Workers*Convolvers*Multipliers-1:0] weights_rdata_i,
    output logic                                         channel_re_o,
    output logic [                                 31:0] channel_raddr_o,
    input  logic [                    96*Convolvers-1:0] channel_rdata_i,
    output logic [                                 31:0] output_waddr_o,
    output logic [                                 15:0] output_wcount_o,
    output logic [                8*OutputPortBytes-1:0] output_wdata_o
);
  localparam int Conv = 0, Pool = 1, Norm = 2, Add = 3;
  localparam int OutputBits = 8 * OutputPortBytes;

  // These have a part for each unit, in the order of the opcodes.
  logic [3:0] start, busy, re;
  logic [127:0] raddr, waddr;
  logic [63:0] wcount, saturations;
  logic [1:0] unit, unit_q;

  logic [32*((Convolvers+1)/2)-1:0] conv_wdata;
  logic [16*PoolLanes-1:0] pool_wdata, norm_wdata, add_wdata, lanes_wdata;
  logic records_re, table_re;
  logic [31:0] records_raddr, table_raddr;

  assign unit = 2'(32'(command_i[7:0]) - rvdla_spec::DLA_OP_CONVOLVE);
  assign start = 4'(start_i) << unit;
  assign busy_o = busy != 0;
  assign saturations[16*Pool+:16] = '0;

  assign input_re_o = re != 0;
  assign input_raddr_o = raddr[32*unit_q+:32];
  assign channel_re_o = records_re || table_re;
  assign channel_raddr_o = table_re ? table_raddr : records_raddr;
  assign output_waddr_o = waddr[32*unit_q+:32];
  assign output_wcount_o = rst_ni ? wcount[16*unit_q+:16] : '0;
  assign lanes_wdata = busy[Pool] ? pool_wdata : busy[Norm] ? norm_wdata : add_wdata;
  assign output_wdata_o = busy[Conv] ? OutputBits'(conv_wdata) : OutputBits'(lanes_wdata);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {unit_q, saturations_o} <= '0;
    end else begin
      if (start_i) unit_q <= unit;
      saturations_o <= saturations_o + 64'(saturations[16*unit_q+:16]);
    end
  end

  rvdla_convolution #(
      .Workers      (Workers),
      .Convolvers   (Convolvers),
      .Multipliers  (Multipliers),
      .WeightLines  (WeightLines),
      .SumEntries   (SumEntries),
      .WindowEntries(WindowEntries)
  ) u_convolution (
      .clk_i,
      .rst_ni,
      .start_i        (start[Conv]),
      .command_i,
      .geometry_i,
      .busy_o         (busy[Conv]),
      .input_re_o     (re[Conv]),
      .input_raddr_o  (raddr[32*Conv+:32]),
      .input_rdata_i  (input_rdata_i[16*Workers-1:0]),
      .weights_re_o,
      .weights_line_o,
      .weights_rdata_i,
      .records_re_o   (records_re),
      .records_raddr_o(records_raddr),
      .records_rdata_i(channel_rdata_i),
      .output_waddr_o (waddr[32*Conv+:32]),
      .output_wcount_o(wcount[16*Conv+:16]),
      .output_wdata_o (conv_wdata),
      .saturations_o  (saturations[16*Conv+:16])
  );

  rvdla_pooling #(
      .Lanes     (PoolLanes),
      .InputBytes(InputBytes)
  ) u_pooling (
      .clk_i,
      .rst_ni,
      .start_i        (start[Pool]),
      .command_i,
      .output_height_i(geometry_i.output_height),
      .output_width_i (geometry_i.output_width),
      .busy_o         (busy[Pool]),
      .input_re_o     (re[Pool]),
      .input_raddr_o  (raddr[32*Pool+:32]),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (waddr[32*Pool+:32]),
      .output_wcount_o(wcount[16*Pool+:16]),
      .output_wdata_o (pool_wdata)
  );

  rvdla_normalisation #(
      .Lanes(PoolLanes)
  ) u_normalisation (
      .clk_i,
      .rst_ni,
      .start_i        (start[Norm]),
      .command_i,
      .output_height_i(geometry_i.output_height),
      .output_width_i (geometry_i.output_width),
      .busy_o         (busy[Norm]),
      .table_re_o     (table_re),
      .table_raddr_o  (table_raddr),
      .table_rdata_i  (channel_rdata_i[31:0]),
      .input_re_o     (re[Norm]),
      .input_raddr_o  (raddr[32*Norm+:32]),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (waddr[32*Norm+:32]),
      .output_wcount_o(wcount[16*Norm+:16]),
      .output_wdata_o (norm_wdata),
      .saturations_o  (saturations[16*Norm+:16])
  );

  rvdla_addition #(
      .Lanes(PoolLanes)
  ) u_addition (
      .clk_i,
      .rst_ni,
      .start_i        (start[Add]),
      .command_i,
      .busy_o         (busy[Add]),
      .input_re_o     (re[Add]),
      .input_raddr_o  (raddr[32*Add+:32]),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (waddr[32*Add+:32]),
      .output_wcount_o(wcount[16*Add+:16]),
      .output_wdata_o (add_wdata),
      .saturations_o  (saturations[16*Add+:16])
  );
endmodule
