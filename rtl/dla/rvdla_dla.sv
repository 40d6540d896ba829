`include "rvdla_assert.svh"

// The accelerator: registers, a sequencer that runs command lists, a mover on the bus, four
// scratchpads and the engine. docs/accelerator.md has its block diagram.
//
// Interface: the reg_* ports are those of rvdla_registers, and the bus_* ports those of
// rvdla_mover.
// Timing: busy_o rises in the cycle after START is written, and falls when the list has ended and
// the engine is idle. models/dla/timing/equations.hpp gives the cycles in between.
// The reset is synchronous, and must last for four edges of each clock. It leaves the scratchpads
// as they are.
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
    parameter int BurstBytes = 256,
    parameter int OwnClock = 0  // 1: the engine runs on engine_clk_i.
) (
    input  logic clk_i,
    input  logic engine_clk_i,
    input  logic rst_ni,
    output logic busy_o,  // While this and reg_req_i are low, the clocks may stop.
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
  // A line of weights has one for each multiplier. Moves see lines a power of two apart.
  localparam int LineBytes = 2 * Workers * Convolvers * Multipliers;
  localparam int StrideBits = $clog2(LineBytes > rvdla_spec::DLA_MIN_LINE_STRIDE ?
                                     LineBytes : rvdla_spec::DLA_MIN_LINE_STRIDE);
  // The engine's ports are as wide as its widest unit needs.
  localparam int InputPortBytes = 2 * (Workers > PoolLanes ? Workers : PoolLanes);
  localparam int DrainBytes = 4 * ((Convolvers + 1) / 2);
  localparam int OutputPortBytes = DrainBytes > 2 * PoolLanes ? DrainBytes : 2 * PoolLanes;

  // Registers.

  logic start, finish;
  rvdla_spec::dla_error_cause_e cause, decoder_cause;
  logic [31:0] list_address, list_length, index;
  logic [32*rvdla_spec::DLA_REGION_COUNT-1:0] regions;
  logic [32*rvdla_spec::DLA_COUNTERS_COUNT-1:0] counters;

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
      .counters_i    (counters),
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

  // Commands and moves, on the system's clock.

  rvdla_dla_pkg::transfer_t transfer;
  rvdla_dla_pkg::geometry_t geometry;
  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command;
  logic mover_start, mover_done, mover_failed, decode, decoded;
  logic compute, computing;
  logic [3:0] moving;
  logic store_re;
  logic [31:0] store_raddr, load_waddr;
  logic [15:0] load_wcount, moved;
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
      .moving_o       (moving),
      .command_o      (command),
      .decode_o       (decode),
      .decoded_i      (decoded),
      .decoder_cause_i(decoder_cause),
      .engine_busy_i  (computing),
      .compute_o      (compute)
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
      .rst_ni,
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
      .moved_o       (moved),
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

  // The way to the engine's clock.

  logic engine_clk, engine_rst_n, engine_start, engine_busy;
  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] engine_command;
  rvdla_dla_pkg::geometry_t engine_geometry;
  logic [63:0] saturations;

  if (OwnClock != 0) begin : g_own_clock
    assign engine_clk = engine_clk_i;
    rvdla_crossing u_crossing (
        .clk_i,
        .rst_ni,
        .start_i          (compute),
        .command_i        (command),
        .geometry_i       (geometry),
        .busy_o           (computing),
        .engine_clk_i,
        .engine_rst_no    (engine_rst_n),
        .engine_start_o   (engine_start),
        .engine_command_o (engine_command),
        .engine_geometry_o(engine_geometry),
        .engine_busy_i    (engine_busy)
    );
  end else begin : g_one_clock
    logic unused_clock;
    assign unused_clock = engine_clk_i;
    assign engine_clk = clk_i;
    assign engine_rst_n = rst_ni;
    assign engine_start = compute;
    assign engine_command = command;
    assign engine_geometry = geometry;
    assign computing = engine_busy;
  end

  rvdla_counters u_counters (
      .clk_i,
      .rst_ni,
      .busy_i       (busy_o),
      .computing_i  (compute || computing),
      .saturations_i(saturations),
      .moving_i     (moving),
      .moved_i      (moved),
      .counters_o   (counters)
  );

  // The scratchpads, and the engine between them.

  logic input_re, weights_re, channel_re;
  logic [31:0] input_raddr, channel_raddr, output_waddr;
  logic [15:0] output_wcount;
  logic [$clog2(WeightLines)-1:0] weights_line;
  logic [8*InputPortBytes-1:0] input_rdata;
  logic [8*LineBytes-1:0] weights_rdata;
  logic [96*Convolvers-1:0] channel_rdata;
  logic [8*OutputPortBytes-1:0] output_wdata;

  rvdla_scratchpad #(
      .Items     (InputBytes),
      .WriteItems(PortBytes),
      .ReadItems (InputPortBytes)
  ) u_input (
      .wclk_i  (clk_i),
      .waddr_i (load_waddr),
      .wcount_i(moving[rvdla_spec::DLA_PAD_INPUT] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .rclk_i  (engine_clk),
      .re_i    (input_re),
      .raddr_i (input_raddr),
      .rdata_o (input_rdata)
  );

  rvdla_weights #(
      .LineBytes (LineBytes),
      .Lines     (WeightLines),
      .StrideBits(StrideBits),
      .PortBytes (PortBytes)
  ) u_weights (
      .wclk_i  (clk_i),
      .waddr_i (load_waddr),
      .wcount_i(moving[rvdla_spec::DLA_PAD_WEIGHTS] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .rclk_i  (engine_clk),
      .re_i    (weights_re),
      .line_i  (weights_line),
      .rdata_o (weights_rdata)
  );

  rvdla_channels #(
      .Bytes    (ChannelBytes),
      .PortBytes(PortBytes),
      .ReadWords(3 * Convolvers)
  ) u_channel (
      .wclk_i  (clk_i),
      .waddr_i (load_waddr),
      .wcount_i(moving[rvdla_spec::DLA_PAD_CHANNEL] ? load_wcount : 16'd0),
      .wdata_i (load_wdata),
      .rclk_i  (engine_clk),
      .re_i    (channel_re),
      .raddr_i (channel_raddr),
      .rdata_o (channel_rdata)
  );

  rvdla_scratchpad #(
      .Items     (OutputBytes),
      .WriteItems(OutputPortBytes),
      .ReadItems (PortBytes)
  ) u_output (
      .wclk_i  (engine_clk),
      .waddr_i (output_waddr),
      .wcount_i(output_wcount),
      .wdata_i (output_wdata),
      .rclk_i  (clk_i),
      .re_i    (store_re),
      .raddr_i (store_raddr),
      .rdata_o (store_rdata)
  );

  rvdla_engine #(
      .Workers        (Workers),
      .Convolvers     (Convolvers),
      .Multipliers    (Multipliers),
      .PoolLanes      (PoolLanes),
      .InputBytes     (InputBytes),
      .WeightLines    (WeightLines),
      .SumEntries     (SumEntries),
      .WindowEntries  (WindowEntries),
      .InputPortBytes (InputPortBytes),
      .OutputPortBytes(OutputPortBytes)
  ) u_engine (
      .clk_i          (engine_clk),
      .rst_ni         (engine_rst_n),
      .start_i        (engine_start),
      .command_i      (engine_command),
      .geometry_i     (engine_geometry),
      .busy_o         (engine_busy),
      .saturations_o  (saturations),
      .input_re_o     (input_re),
      .input_raddr_o  (input_raddr),
      .input_rdata_i  (input_rdata),
      .weights_re_o   (weights_re),
      .weights_line_o (weights_line),
      .weights_rdata_i(weights_rdata),
      .channel_re_o   (channel_re),
      .channel_raddr_o(channel_raddr),
      .channel_rdata_i(channel_rdata),
      .output_waddr_o (output_waddr),
      .output_wcount_o(output_wcount),
      .output_wdata_o (output_wdata)
  );

  // The clocks may stop while busy_o is low, so nothing may be under way then.
  `RVDLA_ASSERT(IdleMeansStill, !busy_o |-> !bus_req_o && !computing && load_wcount == 0)
  `RVDLA_ASSERT(OnlyOutputIsStored, store_re |-> moving[rvdla_spec::DLA_PAD_OUTPUT])
endmodule
