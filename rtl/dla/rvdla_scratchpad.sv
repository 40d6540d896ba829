// A banked memory that writes and reads a run of consecutive items from any address. Item n is in
// bank n mod Banks, so a run touches each bank at most once.
//
// Interface: addresses count items. A write has wcount_i items, and a read always ReadItems.
// Timing: a write and a read in each cycle. Read data follow a cycle after re_i, and then hold.
module rvdla_scratchpad #(
    parameter int ItemBits = 8,
    parameter int Items = 64,
    parameter int WriteItems = 8,
    parameter int ReadItems = 8
) (
    input  logic                           wclk_i,
    input  logic [                   31:0] waddr_i,
    input  logic [                   15:0] wcount_i,  // 0 writes nothing.
    input  logic [WriteItems*ItemBits-1:0] wdata_i,
    input  logic                           rclk_i,
    input  logic                           re_i,
    input  logic [                   31:0] raddr_i,
    output logic [ ReadItems*ItemBits-1:0] rdata_o
);
  localparam int Widest = WriteItems > ReadItems ? WriteItems : ReadItems;
  localparam int BankBits = Widest > 1 ? $clog2(Widest) : 1;
  localparam int Banks = 1 << BankBits;
  localparam int Rows = (Items + Banks - 1) / Banks;
  localparam int RowBits = Rows > 1 ? $clog2(Rows) : 1;

  logic [Banks*ItemBits-1:0] padded, banked;
  logic [BankBits-1:0] first_bank_q;
  logic unused_address_bits;

  assign padded = (Banks * ItemBits)'(wdata_i);
  assign unused_address_bits = ^{waddr_i >> (BankBits + RowBits), raddr_i >> (BankBits + RowBits)};

  for (genvar bank = 0; bank < Banks; bank++) begin : g_bank
    // Which item of each run falls in this bank, and whether the run has wrapped to the next row.
    logic [BankBits:0] witem, ritem;
    assign witem = (BankBits + 1)'(bank) - {1'b0, waddr_i[BankBits-1:0]};
    assign ritem = (BankBits + 1)'(bank) - {1'b0, raddr_i[BankBits-1:0]};

    rvdla_sram #(
        .Width(ItemBits),
        .Depth(Rows)
    ) u_sram (
        .wclk_i,
        .we_i   (16'(witem[BankBits-1:0]) < wcount_i),
        .waddr_i(waddr_i[BankBits+:RowBits] + RowBits'(witem[BankBits])),
        .wdata_i(padded[witem[BankBits-1:0]*ItemBits+:ItemBits]),
        .rclk_i,
        .re_i   (re_i && 16'(ritem[BankBits-1:0]) < 16'(ReadItems)),
        .raddr_i(raddr_i[BankBits+:RowBits] + RowBits'(ritem[BankBits])),
        .rdata_o(banked[bank*ItemBits+:ItemBits])
    );
  end

  always_ff @(posedge rclk_i) if (re_i) first_bank_q <= raddr_i[BankBits-1:0];

  // Rotates the banks, so that the run's first item is at the bottom.
  assign rdata_o = (ReadItems * ItemBits)'({banked, banked} >> (first_bank_q * ItemBits));
endmodule
