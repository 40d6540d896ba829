`include "rvdla_assert.svh"

// Carries a computation to the engine's clock, and its end back.
//
// Interface: start_i is a pulse, given only while busy_o is low. It becomes the pulse
// engine_start_o, and the command and the geometry hold still until busy_o falls again.
// Timing: the start and the end each travel as a toggle through two flip-flops.
module rvdla_crossing (
    input  logic                                       clk_i,
    input  logic                                       rst_ni,
    input  logic                                       start_i,
    input  logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] command_i,
    input  rvdla_dla_pkg::geometry_t                   geometry_i,
    output logic                                       busy_o,

    input  logic                                       engine_clk_i,
    output logic                                       engine_rst_no,
    output logic                                       engine_start_o,
    output logic [8*rvdla_spec::DLA_COMMAND_BYTES-1:0] engine_command_o,
    output rvdla_dla_pkg::geometry_t                   engine_geometry_o,
    input  logic                                       engine_busy_i
);
  // These three toggle in turn: a computation is asked for, has started, and has ended.
  logic request_q, taken_q, answer_q;
  logic [1:0] request_sync_q, answer_sync_q, reset_sync_q;

  assign busy_o = request_q != answer_sync_q[1];
  assign engine_start_o = request_sync_q[1] != taken_q;
  // The engine's reset begins at once, and ends in step with its own clock.
  assign engine_rst_no = rst_ni && reset_sync_q[1];

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      engine_command_o  <= command_i;
      engine_geometry_o <= geometry_i;
    end
    if (!rst_ni) begin
      request_q <= 1'b0;
      answer_sync_q <= '0;
    end else begin
      if (start_i) request_q <= !request_q;
      answer_sync_q <= {answer_sync_q[0], answer_q};
    end
  end

  always_ff @(posedge engine_clk_i) begin
    reset_sync_q <= {reset_sync_q[0], rst_ni};
    if (!engine_rst_no) begin
      request_sync_q <= '0;
      taken_q <= 1'b0;
      answer_q <= 1'b0;
    end else begin
      request_sync_q <= {request_sync_q[0], request_q};
      taken_q <= request_sync_q[1];
      if (!engine_busy_i) answer_q <= taken_q;
    end
  end

  `RVDLA_ASSERT(StartsWhenIdle, start_i |-> !busy_o)
  `RVDLA_ASSERT(StartMakesBusy, start_i |=> busy_o)
  `RVDLA_ASSERT_ON(EngineTakesTheStart, engine_clk_i, engine_rst_no,
                   engine_start_o |=> engine_busy_i && !engine_start_o)
  `RVDLA_ASSERT_ON(EngineWorksOnlyWhenAsked, engine_clk_i, engine_rst_no,
                   engine_busy_i |-> answer_q != taken_q)
endmodule
