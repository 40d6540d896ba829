`include "rvdla_assert.svh"

// The four units that compute, of which one works at a time, and their ways into the scratchpads.
//
// Interface: start_i takes a command that the decoder has passed, while busy_o is low. Its opcode
// picks the unit. saturations_o is the total since reset.
// Timing: busy_o is high from the cycle after start_i until the last result is written. The engine
// adds no cycles to those of its units.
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
  localparam int OutputBits = 8 * OutputPortBytes;

  typedef enum logic [1:0] {
    Conv,
    Pool,
    Norm,
    Add
  } unit_e;

  // What a unit asks of the input and output scratchpads.
  typedef struct packed {
    logic        re;
    logic [31:0] raddr;
    logic [31:0] waddr;
    logic [15:0] wcount;
  } access_t;

  unit_e unit_d, unit_q;
  logic [3:0] start, busy;  // A bit for each unit.

  always_comb begin
    case (32'(command_i[7:0]))
      rvdla_spec::DLA_OP_CONVOLVE: unit_d = Conv;
      rvdla_spec::DLA_OP_POOL: unit_d = Pool;
      rvdla_spec::DLA_OP_NORMALISE: unit_d = Norm;
      default: unit_d = Add;
    endcase
  end

  assign start  = 4'(start_i) << unit_d;
  assign busy_o = busy != 0;

  access_t conv_access, pool_access, norm_access, add_access, access;
  logic [32*((Convolvers+1)/2)-1:0] conv_wdata;
  logic [16*PoolLanes-1:0] pool_wdata, norm_wdata, add_wdata;
  logic [15:0] conv_saturations, norm_saturations, add_saturations, saturations;

  always_comb begin
    case (unit_q)
      Conv: begin
        access = conv_access;
        output_wdata_o = OutputBits'(conv_wdata);
        saturations = conv_saturations;
      end
      Pool: begin
        access = pool_access;
        output_wdata_o = OutputBits'(pool_wdata);
        saturations = '0;
      end
      Norm: begin
        access = norm_access;
        output_wdata_o = OutputBits'(norm_wdata);
        saturations = norm_saturations;
      end
      default: begin
        access = add_access;
        output_wdata_o = OutputBits'(add_wdata);
        saturations = add_saturations;
      end
    endcase
  end

  assign input_re_o = access.re;
  assign input_raddr_o = access.raddr;
  assign output_waddr_o = access.waddr;
  // The units are in any state until the first edge of a reset, and must not write then.
  assign output_wcount_o = rst_ni ? access.wcount : '0;

  // A convolution reads biases and scales from the channel scratchpad, and LRN its coefficients.
  logic records_re, table_re;
  logic [31:0] records_raddr, table_raddr;
  assign channel_re_o = records_re || table_re;
  assign channel_raddr_o = table_re ? table_raddr : records_raddr;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      unit_q <= Conv;
      saturations_o <= '0;
    end else begin
      if (start_i) unit_q <= unit_d;
      saturations_o <= saturations_o + 64'(saturations);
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
      .input_re_o     (conv_access.re),
      .input_raddr_o  (conv_access.raddr),
      .input_rdata_i  (input_rdata_i[16*Workers-1:0]),
      .weights_re_o,
      .weights_line_o,
      .weights_rdata_i,
      .records_re_o   (records_re),
      .records_raddr_o(records_raddr),
      .records_rdata_i(channel_rdata_i),
      .output_waddr_o (conv_access.waddr),
      .output_wcount_o(conv_access.wcount),
      .output_wdata_o (conv_wdata),
      .saturations_o  (conv_saturations)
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
      .input_re_o     (pool_access.re),
      .input_raddr_o  (pool_access.raddr),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (pool_access.waddr),
      .output_wcount_o(pool_access.wcount),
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
      .input_re_o     (norm_access.re),
      .input_raddr_o  (norm_access.raddr),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (norm_access.waddr),
      .output_wcount_o(norm_access.wcount),
      .output_wdata_o (norm_wdata),
      .saturations_o  (norm_saturations)
  );

  rvdla_addition #(
      .Lanes(PoolLanes)
  ) u_addition (
      .clk_i,
      .rst_ni,
      .start_i        (start[Add]),
      .command_i,
      .busy_o         (busy[Add]),
      .input_re_o     (add_access.re),
      .input_raddr_o  (add_access.raddr),
      .input_rdata_i  (input_rdata_i[16*PoolLanes-1:0]),
      .output_waddr_o (add_access.waddr),
      .output_wcount_o(add_access.wcount),
      .output_wdata_o (add_wdata),
      .saturations_o  (add_saturations)
  );

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !busy_o)
  `RVDLA_ASSERT(StartMakesBusy, start_i |=> busy_o)
  `RVDLA_ASSERT(OnlyChosenUnitWorks, busy_o |-> busy == 4'b1 << unit_q)
  `RVDLA_ASSERT(IdleMeansStill,
                !busy_o |-> !input_re_o && !weights_re_o && !channel_re_o &&
                output_wcount_o == 0 && saturations == 0)
  `RVDLA_ASSERT(WriteFitsPort, 32'(output_wcount_o) <= OutputPortBytes)
endmodule
