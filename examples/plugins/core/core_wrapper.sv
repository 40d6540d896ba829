// Gives a core the ports that rvdla looks for, and ties off the rest. docs/plugins.md lists them.
module core_wrapper (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [31:0] boot_address_i,
    input  logic [31:0] interrupts_i,    // As in mip.
    input  logic [63:0] time_i,

    output logic        instr_req_o,
    input  logic        instr_gnt_i,
    output logic [31:0] instr_addr_o,
    input  logic        instr_rvalid_i,
    input  logic [31:0] instr_rdata_i,
    input  logic        instr_err_i,

    output logic        data_req_o,
    input  logic        data_gnt_i,
    output logic [31:0] data_addr_o,
    output logic        data_we_o,
    output logic [ 3:0] data_be_o,
    output logic [31:0] data_wdata_o,
    input  logic        data_rvalid_i,
    input  logic [31:0] data_rdata_i,
    input  logic        data_err_i,

    // The rest is optional.
    output logic        sleep_o,
    output logic        rvfi_valid,
    output logic        rvfi_trap,
    output logic        rvfi_intr,
    output logic [31:0] rvfi_pc_rdata,
    output logic [31:0] rvfi_pc_wdata,
    output logic [31:0] rvfi_rs1_rdata,
    output logic [31:0] rvfi_rs2_rdata,
    output logic [ 4:0] rvfi_rd_addr,
    output logic [31:0] rvfi_rd_wdata
);
  // verilator lint_off PINMISSING
  rvdla_core u_core (
      .clk_i, .rst_ni, .boot_address_i, .instr_req_o, .instr_addr_o, .instr_gnt_i, .instr_rvalid_i,
      .instr_rdata_i, .instr_err_i, .data_req_o, .data_we_o, .data_addr_o, .data_be_o,
      .data_wdata_o, .data_gnt_i, .data_rvalid_i, .data_rdata_i, .data_err_i, .interrupts_i,
      .time_i, .sleep_o, .rvfi_valid, .rvfi_trap, .rvfi_intr, .rvfi_rs1_rdata, .rvfi_rs2_rdata,
      .rvfi_rd_addr, .rvfi_rd_wdata, .rvfi_pc_rdata, .rvfi_pc_wdata,
      .elapsed_i(64'd1),
      .reservation_lost_i(1'b0),
      .call_served_i(1'b0),
      .call_result_i('0)
  );
  // verilator lint_on PINMISSING
endmodule
