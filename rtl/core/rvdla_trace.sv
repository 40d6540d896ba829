// Completes the record of each instruction that leaves the decoder, for RVFI.
//
// With Late, accesses retire before their answers. Then each record waits for a cycle, or for its
// answer, so that the records stay in order and no cycle has two.
module rvdla_trace
  import rvdla_core_pkg::*;
#(
    parameter bit Late = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input logic   valid_i,
    input trace_t record_i,    // Without the results of its access.
    input logic   interrupt_i,

    input logic        lsu_done_i,
    input logic        lsu_failed_i,
    input logic [31:0] loaded_i,
    input logic [31:0] vector_i,

    output logic        valid_o,
    output trace_t      record_o,
    output logic [63:0] order_o,
    output logic        first_of_handler_o
);
  logic valid, valid_q, accesses;
  trace_t record, record_q;

  assign valid = Late ? valid_q : valid_i;
  assign record = Late ? record_q : record_i;
  assign accesses = (record.read_mask | record.write_mask) != 0;
  assign valid_o = valid && (!accesses || lsu_done_i);

  always_comb begin
    record_o = record;
    if (accesses) record_o.result = loaded_i;
    if (record.conditional && loaded_i != 0) record_o.write_mask = '0;
    if (accesses && lsu_failed_i) begin
      record_o.trap = 1'b1;
      record_o.next_pc = vector_i;
      record_o.rd = '0;
      record_o.read_mask = '0;
      record_o.write_mask = '0;
    end
    if (record_o.rd == 0) record_o.result = '0;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) record_q <= record_i;
    if (!rst_ni) begin
      valid_q <= 1'b0;
      order_o <= '0;
      first_of_handler_o <= 1'b0;
    end else begin
      valid_q <= valid_i || (valid_q && !valid_o);
      order_o <= order_o + 64'(valid_o);
      if (interrupt_i) first_of_handler_o <= 1'b1;
      else if (valid_o) first_of_handler_o <= record_o.trap;
    end
  end
endmodule
