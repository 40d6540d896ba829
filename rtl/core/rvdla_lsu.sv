// Loads, stores and atomics. An access that crosses a word, or an atomic update, requests its
// second access in the cycle that the first is answered.
module rvdla_lsu (
    input logic clk_i,
    input logic rst_ni,

    input  logic        enable_i,   // The other inputs hold until done_o.
    input  logic        store_i,
    input  logic        atomic_i,
    input  logic [ 4:0] funct5_i,
    input  logic [ 2:0] funct3_i,
    input  logic [31:0] address_i,
    input  logic [31:0] operand_i,
    output logic        done_o,
    output logic        waiting_o,  // For the bus.
    output logic        failed_o,
    output logic [31:0] failed_address_o,
    output logic [31:0] result_o,

    input  logic        drop_reservation_i,
    output logic        reserved_o,
    output logic [31:0] reservation_o,

    output logic        req_o,
    output logic        we_o,
    output logic [31:0] addr_o,
    output logic [ 3:0] be_o,
    output logic [31:0] wdata_o,
    input  logic        gnt_i,
    input  logic        rvalid_i,
    input  logic [31:0] rdata_i,
    input  logic        err_i
);
  import rvdla_core_pkg::*;

  logic [1:0] sent_q;  // Requests granted.
  logic outstanding_q, refused_q;
  logic [31:0] first_q, first, updated;
  logic [7:0] lanes;
  logic [63:0] stored;
  logic [31:0] loaded;
  logic is_lr, is_sc, updates, two, refuses, second;

  assign is_lr = atomic_i && funct5_i == Lr;
  assign is_sc = atomic_i && funct5_i == Sc;
  assign updates = atomic_i && !is_lr && !is_sc;
  assign lanes = {4'b0, {2{funct3_i[1]}}, |funct3_i[1:0], 1'b1} << address_i[1:0];
  assign two = updates || lanes[4];
  assign second = sent_q != 0;
  assign refuses = is_sc && !second &&
      !(reserved_o && !drop_reservation_i && reservation_o == address_i);

  assign failed_o = rvalid_i && err_i;
  assign done_o = refused_q || failed_o || (rvalid_i && sent_q == 2'(two) + 1'b1);
  assign waiting_o = outstanding_q && !rvalid_i;
  assign failed_address_o = sent_q == 2 && !updates ? {address_i[31:2] + 1'b1, 2'b0} : address_i;

  assign first = sent_q == 1 && rvalid_i ? rdata_i : first_q;
  assign stored = {32'b0, operand_i} << (8 * address_i[1:0]);
  assign loaded = 32'({rdata_i, first} >> (8 * address_i[1:0]));

  assign req_o = enable_i && !done_o && !waiting_o && !refuses;
  assign we_o = store_i || is_sc || (updates && second);
  assign addr_o = {address_i[31:2] + 30'(second && !updates), 2'b0};
  assign be_o = second && !updates ? lanes[7:4] : lanes[3:0];
  assign wdata_o = updates ? updated : second ? stored[63:32] : stored[31:0];

  always_comb begin
    case (funct5_i[4:2])
      3'd0: updated = funct5_i[0] ? operand_i : first + operand_i;
      3'd1: updated = first ^ operand_i;
      3'd2: updated = first | operand_i;
      3'd3: updated = first & operand_i;
      3'd4, 3'd5: updated =
          ($signed(first) < $signed(operand_i)) != funct5_i[2] ? first : operand_i;
      default: updated = (first < operand_i) != funct5_i[2] ? first : operand_i;
    endcase
    case (funct3_i[1:0])
      2'd0: result_o = {{24{!funct3_i[2] && loaded[7]}}, loaded[7:0]};
      2'd1: result_o = {{16{!funct3_i[2] && loaded[15]}}, loaded[15:0]};
      default: result_o = is_sc ? 32'(refused_q) : loaded;
    endcase
  end

  always_ff @(posedge clk_i) begin
    first_q <= first;
    if (!rst_ni) begin
      {sent_q, outstanding_q, refused_q, reserved_o} <= '0;
    end else begin
      sent_q <= done_o ? '0 : sent_q + 2'(req_o && gnt_i);
      outstanding_q <= (req_o && gnt_i) || waiting_o;
      refused_q <= enable_i && refuses && !refused_q;
      if (done_o && is_lr && !failed_o) begin
        reserved_o <= 1'b1;
        reservation_o <= address_i;
      end else if (drop_reservation_i || (done_o && is_sc)) begin
        reserved_o <= 1'b0;
      end
    end
  end
endmodule
