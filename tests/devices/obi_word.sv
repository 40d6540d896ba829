// One word of storage at offset 0 of an OBI target. Any other offset is an error.
module obi_word #(
    parameter logic [31:0] First = 0
) (
    input  logic        clock, reset, obi_req_i, obi_we_i,
    output logic        obi_gnt_o, obi_rvalid_o, obi_err_o,
    input  logic [31:0] obi_addr_i, obi_wdata_i,
    input  logic [ 3:0] obi_be_i,
    output logic [31:0] obi_rdata_o
);
  assign obi_gnt_o = 1'b1;

  always_ff @(posedge clock) begin
    obi_rvalid_o <= obi_req_i && !reset;
    obi_err_o <= obi_addr_i != 0;
    for (int i = 0; i < 4; i++) begin
      if (obi_req_i && obi_we_i && obi_be_i[i]) obi_rdata_o[8*i+:8] <= obi_wdata_i[8*i+:8];
    end
    if (reset) obi_rdata_o <= First;
  end
endmodule
