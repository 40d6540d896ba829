// A memory with one write port and one read port, each with its own clock.
//
// Interface: we_i writes a word, and re_i reads one.
// Timing: read data follow a cycle after re_i, and hold until the next read. A read in the cycle of
// a write to its word gives the old data.
module rvdla_sram #(
    parameter int Width = 8,
    parameter int Depth = 2,
    localparam int AddrBits = Depth > 1 ? $clog2(Depth) : 1
) (
    input  logic                wclk_i,
    input  logic                we_i,
    input  logic [AddrBits-1:0] waddr_i,
    input  logic [   Width-1:0] wdata_i,
    input  logic                rclk_i,
    input  logic                re_i,
    input  logic [AddrBits-1:0] raddr_i,
    output logic [   Width-1:0] rdata_o
);
  logic [Width-1:0] words[Depth];

`ifndef SYNTHESIS
  // An FPGA's memories hold zeros once it is configured, as the model's do.
  initial for (int i = 0; i < Depth; i++) words[i] = '0;
`endif

  always_ff @(posedge wclk_i) if (we_i) words[waddr_i] <= wdata_i;
  always_ff @(posedge rclk_i) if (re_i) rdata_o <= words[raddr_i];
endmodule
