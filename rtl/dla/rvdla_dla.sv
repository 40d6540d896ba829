// The accelerator. docs/accelerator.md describes it, and rvdla_mover its bus. The reset is
// synchronous.
module rvdla_dla #(
    parameter int Workers = 8,
    parameter int Convolvers = 8,
    parameter int Multipliers = 4,
    parameter int PoolLanes = 8,
    parameter int InputBytes = 32768,
    parameter int WeightLines = 128,
    parameter int ChannelBytes = 4096,
    parameter int OutputBytes = 16384,
    parameter int SumEntries = 2048,
    parameter int WindowEntries = 256,
    parameter int PortBytes = 8,
    parameter int BurstBytes = 256
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic busy_o,  // While this and reg_req_i are low, the clock may stop.
    output logic interrupt_o,

    input  logic        reg_req_i,
    input  logic        reg_write_i,
    input  logic [11:0] reg_address_i,
    input  logic [31:0] reg_wdata_i,
    output logic [31:0] reg_rdata_o,
    output logic        reg_error_o,

    output logic                   bus_req_o,
    output logic                   bus_write_o,
    output logic [           31:0] bus_address_o,
    output logic [           15:0] bus_bytes_o,
    output logic [  PortBytes-1:0] bus_strobes_o,
    output logic [8*PortBytes-1:0] bus_wdata_o,
    input  logic                   bus_gnt_i,
    input  logic                   bus_error_i,
    input  logic [8*PortBytes-1:0] bus_rdata_i
);
  localparam int LineBytes = 2 * Workers * Convolvers * Multipliers;
  localparam int StrideBits = $clog2(LineBytes > rvdla_spec::DLA_MIN_LINE_STRIDE ?
                                     LineBytes : rvdla_spec::DLA_MIN_LINE_STRIDE);
  localparam int InputPortBytes = 2 * (Workers > PoolLanes ? Workers : PoolLanes);
  localparam int DrainBytes = 4 * ((Convolvers + 1) / 2);
  localparam int OutputPortBytes = DrainBytes > 2 * PoolLanes ? DrainBytes : 2 * PoolLanes;

  logic start, finish;
  logic [3:0] cause, decoder_cause;
  logic [31:0] list_address, list_length, index;
  logic [32*rvdla_spec::DLA_REGION_COUNT-1:0] regions;

  rvdla_spec::dla_build_t build;
  assign build.workers = Workers;
  assign build.convolvers = Convolvers;
  assign build.multipliers = Multipliers;
  assign build.pool_lanes = PoolLanes;
  assign build.input_bytes = InputBytes;
  assign build.weight_lines = WeightLines;
  assign build.channel_bytes = ChannelBytes;
  assign build.output_bytes = OutputBytes;
  assign build.sum_entries = SumEntries;
  assign build.window_entries = WindowEntries;

  rvdla_registers u_registers (
      .clk_i,
      .rst_ni,
      .build_i       (build),
      .req_i         (reg_req_i),
      .write_i       (reg_write_i),
      .address_i     (reg_address_i),
      .wdata_i       (reg_wdata_i),
      .rdata_o       (reg_rdata_o),
      .error_o       (reg_error_o),
      .interrupt_o,
      .start_o       (start),
      .list_address_o(list_address),
      .list_length_o (list_length),
      .regions_o     (regions),
      .busy_i        (busy_o),
      .finish_i      (finish),
      .cause_i       (cause),
      .index_i       (index)
  );

  rvdla_dla_pkg::transfer_t transfer;
  rvdla_dla_pkg::geometry_t geometry;
  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command;
  logic mover_start, mover_done, mover_failed, decode, decoded;
  logic start_convolution, start_pooling, convolving, pooling;
  logic [2:0] loading;
  logic store_re;
  logic [31:0] store_raddr, load_waddr;
  logic [15:0] load_wcount;
  logic [8*PortBytes-1:0] store_rdata, load_wdata;

  rvdla_sequencer #(
      .PortBytes(PortBytes)
  ) u_sequencer (
      .clk_i,
      .rst_ni,
      .start_i        (start),
      .list_address_i (list_address),
      .list_length_i  (list_length),
      .regions_i      (regions),
      .busy_o,
      .finish_o       (finish),
      .cause_o        (cause),
      .index_o        (index),
      .mover_start_o  (mover_start),
      .transfer_o     (transfer),
      .mover_done_i   (mover_done),
      .mover_failed_i (mover_failed),
      .local_wcount_i (load_wcount),
      .local_wdata_i  (load_wdata),
      .loading_o      (loading),
      .command_o      (command),
      .decode_o       (decode),
      .decoded_i      (decoded),
      .decoder_cause_i(decoder_cause),
      .engine_busy_i  (convolving || pooling),
      .convolve_o     (start_convolution),
      .pool_o         (start_pooling)
  );

  rvdla_decoder #(
      .Workers      (Workers),
      .Convolvers   (Convolvers),
      .Multipliers  (Multipliers),
      .PoolLanes    (PoolLanes),
      .InputBytes   (InputBytes),
      .WeightLines  (WeightLines),
      .WeightBytes  (WeightLines << StrideBits),
      .ChannelBytes (ChannelBytes),
      .OutputBytes  (OutputBytes),
      .SumEntries   (SumEntries),
      .WindowEntries(WindowEntries)
  ) u_decoder (
      .clk_i,
      .enable_i  (decode),
      .command_i (command),
      .done_o    (decoded),
      .cause_o   (decoder_cause),
      .geometry_o(geometry)
  );

  rvdla_mover #(
      .PortBytes (PortBytes),
      .BurstBytes(BurstBytes)
  ) u_mover (
      .clk_i,
      .rst_ni,
      .start_i       (mover_start),
      .transfer_i    (transfer),
      .done_o        (mover_done),
      .failed_o      (mover_failed),
      .bus_req_o,
      .bus_write_o,
      .bus_address_o,
      .bus_bytes_o,
      .bus_strobes_o,
      .bus_wdata_o,
      .bus_gnt_i,
      .bus_error_i,
      .bus_rdata_i,
      .local_re_o    (store_re),
      .local_raddr_o (store_raddr),
      .local_rdata_i (store_rdata),
      .local_waddr_o (load_waddr),
      .local_wcount_o(load_wcount),
      .local_wdata_o (load_wdata)
  );

  logic conv_re, pool_re, weights_re, bias_re;
  logic [31:0] conv_raddr, pool_raddr, bias_raddr, conv_waddr, pool_waddr;
  logic [15:0] conv_wcount, pool_wcount;
  logic [$clog2(WeightLines)-1:0] weights_line;
  logic [8*InputPortBytes-1:0] input_rdata;
  logic [8*LineBytes-1:0] weights_rdata;
  logic [32*Convolvers-1:0] bias_rdata;
  logic [8*DrainBytes-1:0] conv_wdata;
  logic [16*PoolLanes-1:0] pool_wdata;

  rvdla_scratchpad #(
      .Items     (InputBytes),
      .WriteItems(PortBytes),
      .ReadItems (InputPortBytes)
  ) u_input (
      .clk_i,
      .waddr_i (load_waddr),
      .wcount_i(loading[rvdla_spec::DLA_PAD_INPUT] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .re_i    (conv_re || pool_re),
      .raddr_i (pool_re ? pool_raddr : conv_raddr),
      .rdata_o (input_rdata)
  );

  rvdla_weights #(
      .LineBytes (LineBytes),
      .Lines     (WeightLines),
      .StrideBits(StrideBits),
      .PortBytes (PortBytes)
  ) u_weights (
      .clk_i,
      .waddr_i (load_waddr),
      .wcount_i(loading[rvdla_spec::DLA_PAD_WEIGHTS] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .re_i    (weights_re),
      .line_i  (weights_line),
      .rdata_o (weights_rdata)
  );

  rvdla_scratchpad #(
      .Items     (ChannelBytes),
      .WriteItems(PortBytes),
      .ReadItems (4 * Convolvers)
  ) u_channel (
      .clk_i,
      .waddr_i (load_waddr),
      .wcount_i(loading[rvdla_spec::DLA_PAD_CHANNEL] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .re_i    (bias_re),
      .raddr_i (bias_raddr),
      .rdata_o (bias_rdata)
  );

  rvdla_scratchpad #(
      .Items     (OutputBytes),
      .WriteItems(OutputPortBytes),
      .ReadItems (PortBytes)
  ) u_output (
      .clk_i,
      .waddr_i (pooling ? pool_waddr : conv_waddr),
      .wcount_i(pooling ? pool_wcount : conv_wcount),
      .wdata_i (pooling ? (8 * OutputPortBytes)'(pool_wdata) : (8 * OutputPortBytes)'(conv_wdata)),
      .re_i    (store_re),
      .raddr_i (store_raddr),
      .rdata_o (store_rdata)
  );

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
      .start_i        (start_convolution),
      .command_i      (command),
      .geometry_i     (geometry),
      .busy_o         (convolving),
      .input_re_o     (conv_re),
      .input_raddr_o  (conv_raddr),
      .input_rdata_i  (input_rdata[16*Workers-1:0]),
      .weights_re_o   (weights_re),
      .weights_line_o (weights_line),
      .weights_rdata_i(weights_rdata),
      .bias_re_o      (bias_re),
      .bias_raddr_o   (bias_raddr),
      .bias_rdata_i   (bias_rdata),
      .output_waddr_o (conv_waddr),
      .output_wcount_o(conv_wcount),
      .output_wdata_o (conv_wdata)
  );

  rvdla_pooling #(
      .Lanes     (PoolLanes),
      .InputBytes(InputBytes)
  ) u_pooling (
      .clk_i,
      .rst_ni,
      .start_i        (start_pooling),
      .command_i      (command),
      .output_height_i(geometry.output_height),
      .output_width_i (geometry.output_width),
      .busy_o         (pooling),
      .input_re_o     (pool_re),
      .input_raddr_o  (pool_raddr),
      .input_rdata_i  (input_rdata[16*PoolLanes-1:0]),
      .output_waddr_o (pool_waddr),
      .output_wcount_o(pool_wcount),
      .output_wdata_o (pool_wdata)
  );
endmodule
