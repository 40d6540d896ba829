// The channel scratchpad, for biases, scales and coefficients. Word n is in bank n mod Banks.
//
// Interface: addresses count bytes. A write has wcount_i bytes, at any address. A read has
// ReadWords aligned words.
// Timing: a write and a read in each cycle. Read data follow a cycle after re_i, and then hold.
module rvdla_channels #(
    parameter int Bytes = 4096,
    parameter int PortBytes = 8,
    parameter int ReadWords = 24
) (
    input  logic                    wclk_i,
    input  logic [            31:0] waddr_i,
    input  logic [            15:0] wcount_i,
    input  logic [ 8*PortBytes-1:0] wdata_i,
    input  logic                    rclk_i,
    input  logic                    re_i,
    input  logic [            31:0] raddr_i,
    output logic [32*ReadWords-1:0] rdata_o
);
  // A beat that is not aligned touches one word more.
  localparam int BankBits = $clog2(ReadWords > PortBytes / 4 ? ReadWords : PortBytes / 4 + 1);
  localparam int Banks = 1 << BankBits;
  localparam int Rows = (Bytes + 4 * Banks - 1) / (4 * Banks);
  localparam int RowBits = Rows > 1 ? $clog2(Rows) : 1;

  logic [32*Banks-1:0] banked;
  logic [BankBits-1:0] first_bank_q;
  logic unused_address_bits;
  assign unused_address_bits = ^{waddr_i, raddr_i};

  for (genvar bank = 0; bank < Banks; bank++) begin : g_bank
    logic [31:0] words[Rows];
    // Which word of each run falls in this bank, and whether the run has wrapped to the next row.
    logic [BankBits:0] wword, rword;
    logic [RowBits-1:0] wrow, rrow;
    logic [15:0] first_byte;  // Of this bank's word, counted in the beat. It wraps below zero.
    assign wword = (BankBits + 1)'(bank) - {1'b0, waddr_i[2+:BankBits]};
    assign rword = (BankBits + 1)'(bank) - {1'b0, raddr_i[2+:BankBits]};
    assign wrow = waddr_i[2+BankBits+:RowBits] + RowBits'(wword[BankBits]);
    assign rrow = raddr_i[2+BankBits+:RowBits] + RowBits'(rword[BankBits]);
    assign first_byte = 4 * 16'(wword[BankBits-1:0]) - 16'(waddr_i[1:0]);

`ifndef SYNTHESIS
    initial for (int i = 0; i < Rows; i++) words[i] = '0;  // As in rvdla_sram.
`endif

    always_ff @(posedge wclk_i) begin
      if (wcount_i != 0) begin
        for (int i = 0; i < 4; i++) begin
          if (16'(first_byte + 16'(i)) < wcount_i) begin
            words[wrow][8*i+:8] <= wdata_i[8*((32'(first_byte)+i)%PortBytes)+:8];
          end
        end
      end
    end

    always_ff @(posedge rclk_i) if (re_i) banked[32*bank+:32] <= words[rrow];
  end

  always_ff @(posedge rclk_i) if (re_i) first_bank_q <= raddr_i[2+:BankBits];

  // Rotates the banks, so that the run's first word is at the bottom.
  assign rdata_o = (32 * ReadWords)'({banked, banked} >> (32 * first_bank_q));
endmodule
