// The weight scratchpad: written a bus beat at a time, and read a whole line at a time. Byte n of a
// line is in bank n mod PortBytes.
//
// Interface: a write has wcount_i bytes, at any address. Lines lie 2^StrideBits addresses apart,
// and the gaps between them hold nothing.
// Timing: a write and a read in each cycle. A line follows two cycles after re_i, and then holds.
module rvdla_weights #(
    parameter int LineBytes = 512,
    parameter int Lines = 128,
    parameter int StrideBits = 9,
    parameter int PortBytes = 8,
    localparam int LineBits = $clog2(Lines)
) (
    input  logic                   wclk_i,
    input  logic [           31:0] waddr_i,
    input  logic [           15:0] wcount_i,
    input  logic [8*PortBytes-1:0] wdata_i,
    input  logic                   rclk_i,
    input  logic                   re_i,
    input  logic [   LineBits-1:0] line_i,
    output logic [8*LineBytes-1:0] rdata_o
);
  localparam int BankBits = $clog2(PortBytes);
  localparam int Columns = (LineBytes + PortBytes - 1) / PortBytes;

  logic [8*Columns*PortBytes-1:0] banked;
  logic read_q;

  for (genvar bank = 0; bank < PortBytes; bank++) begin : g_bank
    logic [8*Columns-1:0] lines[Lines];
    logic [BankBits-1:0] item;  // Which byte of the beat falls in this bank.
    logic [31:0] address, column;
    assign item = BankBits'(bank) - waddr_i[BankBits-1:0];
    assign address = waddr_i + 32'(item);
    assign column = 32'(address[StrideBits-1:0]) >> BankBits;

`ifndef SYNTHESIS
    initial for (int i = 0; i < Lines; i++) lines[i] = '0;  // As in rvdla_sram.
`endif

    always_ff @(posedge wclk_i) begin
      if (16'(item) < wcount_i && column < Columns) begin
        lines[LineBits'(address>>StrideBits)][8*column+:8] <= wdata_i[8*item+:8];
      end
    end

    always_ff @(posedge rclk_i) if (re_i) banked[bank*8*Columns+:8*Columns] <= lines[line_i];
  end

  always_ff @(posedge rclk_i) begin
    read_q <= re_i;
    if (read_q) begin
      for (int n = 0; n < LineBytes; n++) begin
        rdata_o[8*n+:8] <= banked[8*(n%PortBytes*Columns+n/PortBytes)+:8];
      end
    end
  end
endmodule
