// Assertions. Every simulation checks them, and ends at the first that fails. Synthesis sees none.
//
//   `RVDLA_ASSERT(RequestHolds, req_o && !gnt_i |=> req_o)
//
// The property is checked at each rising edge of clk_i, unless rst_ni is low. A module that has
// other names for those two gives them to RVDLA_ASSERT_ON. Version 5.006 of Verilator takes one
// |-> or |=>, and $past, $stable, $rose, $fell, $onehot and $onehot0. It takes no ## delays.
`ifndef RVDLA_ASSERT_SVH
`define RVDLA_ASSERT_SVH

`ifdef SYNTHESIS
`define RVDLA_ASSERT_ON(name, clock, reset_n, condition)
`else
`define RVDLA_ASSERT_ON(name, clock, reset_n, condition) \
  name: assert property (@(posedge clock) disable iff (!(reset_n)) (condition)) else $fatal;
`endif

`define RVDLA_ASSERT(name, condition) `RVDLA_ASSERT_ON(name, clk_i, rst_ni, condition)

`endif
