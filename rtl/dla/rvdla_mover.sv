`include "rvdla_assert.svh"

// The DMA master: carries one transfer between memory and a local buffer, a beat at a time.
//
// Interface: start_i takes a transfer, and either done_o or failed_o ends it. On the bus, a beat is
// requested until it is granted. bus_bytes_o is what is left of its burst, bus_error_i comes with
// the grant, and read data follow in the next cycle. The local buffer answers a read in the next
// cycle too, and holds that answer.
// Timing: three stages, which carry a beat a cycle if the bus grants it.
//
//   0 walk the addresses, and read the local buffer   1 request the beat   2 write what was read
//
// The first request comes two cycles after start_i, and done_o one cycle after the last grant.
module rvdla_mover #(
    parameter int PortBytes  = 8,
    parameter int BurstBytes = 256
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                     start_i,
    input  rvdla_dla_pkg::transfer_t transfer_i,
    output logic                     done_o,
    output logic                     failed_o,
    output logic              [15:0] moved_o,     // Bytes, in this cycle.

    output logic                   bus_req_o,
    output logic                   bus_write_o,
    output logic [           31:0] bus_address_o,
    output logic [           15:0] bus_bytes_o,
    output logic [  PortBytes-1:0] bus_strobes_o,
    output logic [8*PortBytes-1:0] bus_wdata_o,
    input  logic                   bus_gnt_i,
    input  logic                   bus_error_i,
    input  logic [8*PortBytes-1:0] bus_rdata_i,

    output logic                   local_re_o,
    output logic [           31:0] local_raddr_o,
    input  logic [8*PortBytes-1:0] local_rdata_i,
    output logic [           31:0] local_waddr_o,
    output logic [           15:0] local_wcount_o,
    output logic [8*PortBytes-1:0] local_wdata_o
);
  localparam int PortBits = $clog2(PortBytes);
  localparam int BurstBits = $clog2(BurstBytes);

  // Stage 0.

  // The addresses in it are those of the current plane, and `planes` counts down.
  rvdla_dla_pkg::transfer_t transfer_q;
  logic walking_q;
  logic [31:0] memory_row_q, local_row_q;  // Where the current run starts.
  logic [31:0] rows_q;  // Left in the plane, this one included.
  logic [31:0] position_q;  // In the run.

  logic [31:0] address, left;
  logic [15:0] to_beat_end, to_burst_end, beat_bytes;
  logic advance, ends_run, ends_plane, ends_transfer;

  assign address = memory_row_q + position_q;
  assign left = transfer_q.run_bytes - position_q;
  assign to_beat_end = 16'(PortBytes) - 16'(address[PortBits-1:0]);
  assign to_burst_end = 16'(BurstBytes) - 16'(address[BurstBits-1:0]);
  assign ends_run = left <= 32'(to_beat_end);
  assign ends_plane = ends_run && rows_q == 1;
  assign ends_transfer = ends_plane && transfer_q.planes == 1;
  assign beat_bytes = ends_run ? left[15:0] : to_beat_end;
  assign advance = walking_q && (!bus_req_o || bus_gnt_i);

  assign local_re_o = advance && transfer_q.store;
  assign local_raddr_o = local_row_q + position_q;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      transfer_q <= transfer_i;
      memory_row_q <= transfer_i.memory_address;
      local_row_q <= transfer_i.local_address;
      rows_q <= transfer_i.rows;
      position_q <= '0;
    end else if (advance) begin
      position_q <= ends_run ? '0 : position_q + 32'(beat_bytes);
      if (ends_plane) begin
        transfer_q.planes <= transfer_q.planes - 1;
        transfer_q.memory_address <= transfer_q.memory_address + transfer_q.memory_plane_stride;
        transfer_q.local_address <= transfer_q.local_address + transfer_q.local_plane_stride;
        memory_row_q <= transfer_q.memory_address + transfer_q.memory_plane_stride;
        local_row_q <= transfer_q.local_address + transfer_q.local_plane_stride;
        rows_q <= transfer_q.rows;
      end else if (ends_run) begin
        memory_row_q <= memory_row_q + transfer_q.memory_row_stride;
        local_row_q <= local_row_q + transfer_q.local_row_stride;
        rows_q <= rows_q - 1;
      end
    end
  end

  // Stages 1 and 2.

  logic [31:0] beat_local_q;
  logic [15:0] beat_bytes_q;
  logic [PortBits-1:0] response_offset_q;
  logic accepted;

  assign failed_o = bus_req_o && bus_gnt_i && bus_error_i;
  assign accepted = bus_req_o && bus_gnt_i && !bus_error_i;
  assign moved_o = accepted ? beat_bytes_q : '0;
  assign bus_write_o = transfer_q.store;
  assign bus_wdata_o = local_rdata_i << (8 * bus_address_o[PortBits-1:0]);
  assign bus_strobes_o = ~({PortBytes{1'b1}} << beat_bytes_q) << bus_address_o[PortBits-1:0];
  assign local_wdata_o = bus_rdata_i >> (8 * response_offset_q);

  always_ff @(posedge clk_i) begin
    if (advance) begin
      bus_address_o <= address;
      bus_bytes_o <= left < 32'(to_burst_end) ? left[15:0] : to_burst_end;
      beat_bytes_q <= beat_bytes;
      beat_local_q <= local_raddr_o;
    end
    if (accepted) begin
      local_waddr_o <= beat_local_q;
      response_offset_q <= bus_address_o[PortBits-1:0];
    end

    if (!rst_ni || failed_o) begin
      walking_q <= 1'b0;
      bus_req_o <= 1'b0;
      local_wcount_o <= '0;
      done_o <= 1'b0;
    end else begin
      if (start_i) walking_q <= 1'b1;
      else if (advance && ends_transfer) walking_q <= 1'b0;
      if (advance) bus_req_o <= 1'b1;
      else if (bus_gnt_i) bus_req_o <= 1'b0;
      local_wcount_o <= accepted && !transfer_q.store ? beat_bytes_q : '0;
      done_o <= accepted && !walking_q;
    end
  end

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !walking_q && !bus_req_o)
  `RVDLA_ASSERT(TransferIsNotEmpty,
                start_i |-> transfer_i.run_bytes != 0 && transfer_i.rows != 0 &&
                transfer_i.planes != 0)
  `RVDLA_ASSERT(GrantWasRequested, bus_gnt_i |-> bus_req_o)
  `RVDLA_ASSERT(RequestHolds,
                bus_req_o && !bus_gnt_i |=> bus_req_o && $stable(bus_address_o) &&
                $stable(bus_write_o) && $stable(bus_bytes_o) && $stable(bus_strobes_o))
  `RVDLA_ASSERT(WriteDataHold, bus_req_o && bus_write_o && !bus_gnt_i |=> $stable(bus_wdata_o))
  `RVDLA_ASSERT(BeatWithinBurst, bus_req_o |-> beat_bytes_q != 0 && beat_bytes_q <= bus_bytes_o)
  `RVDLA_ASSERT(BurstWithinBlock,
                bus_req_o |-> 32'(bus_address_o[BurstBits-1:0]) + 32'(bus_bytes_o) <= BurstBytes)
  `RVDLA_ASSERT(DoneIsLast, done_o |-> !walking_q && !bus_req_o)
endmodule
