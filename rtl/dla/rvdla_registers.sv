// The accelerator's registers. A read answers in the cycle of its request.
module rvdla_registers (
    input logic clk_i,
    input logic rst_ni,
    input logic [32*rvdla_spec::DLA_BUILD_COUNT-1:0] build_i,
    input logic [32*rvdla_spec::DLA_COUNTERS_COUNT-1:0] counters_i,

    input  logic        req_i,
    input  logic        write_i,
    input  logic [11:0] address_i,
    input  logic [31:0] wdata_i,
    output logic [31:0] rdata_o,
    output logic        error_o,
    output logic        interrupt_o,

    output logic                                       start_o,
    output logic [                               31:0] list_address_o,
    output logic [                               31:0] list_length_o,
    output logic [32*rvdla_spec::DLA_REGION_COUNT-1:0] regions_o,
    input  logic                                       busy_i,
    input  logic                                       finish_i,
    input  logic [                                3:0] cause_i,
    input  logic [                               31:0] index_i
);
  logic interrupt_enable_q, done_q, failed_q;
  logic [31:0] offset, region, build, counter;
  logic asks_start, writes;

  assign offset = 32'(address_i);
  assign region = (offset - rvdla_spec::DLA_REGION) / 4;
  assign build = (offset - rvdla_spec::DLA_BUILD) / 4;
  assign counter = (offset - rvdla_spec::DLA_COUNTERS) / 4;
  assign asks_start = write_i && offset == rvdla_spec::DLA_CONTROL &&
      (wdata_i & rvdla_spec::DLA_CONTROL_START) != 0;
  assign writes = req_i && write_i && !error_o;
  assign start_o = writes && asks_start;
  assign interrupt_o = interrupt_enable_q && (done_q || failed_q);

  always_comb begin
    rdata_o = '0;
    error_o = 1'b0;
    case (offset)
      rvdla_spec::DLA_CONTROL: begin
        if (interrupt_enable_q) rdata_o = rvdla_spec::DLA_CONTROL_INTERRUPT_ENABLE;
        error_o = asks_start && busy_i;
      end
      rvdla_spec::DLA_STATUS: begin
        rdata_o = (busy_i ? rvdla_spec::DLA_STATUS_BUSY : 0) |
            (done_q ? rvdla_spec::DLA_STATUS_DONE : 0) |
            (failed_q ? rvdla_spec::DLA_STATUS_ERROR : 0);
      end
      rvdla_spec::DLA_LIST_ADDRESS: rdata_o = list_address_o;
      rvdla_spec::DLA_LIST_LENGTH: rdata_o = list_length_o;
      rvdla_spec::DLA_ERROR_CAUSE: begin
        if (!busy_i) rdata_o = 32'(cause_i);
        error_o = write_i;
      end
      rvdla_spec::DLA_ERROR_INDEX: begin
        if (!busy_i && cause_i != 0) rdata_o = index_i;
        error_o = write_i;
      end
      default: begin
        if (region < rvdla_spec::DLA_REGION_COUNT) rdata_o = regions_o[32*region+:32];
        else if (build < rvdla_spec::DLA_BUILD_COUNT && !write_i) rdata_o = build_i[32*build+:32];
        else if (counter < rvdla_spec::DLA_COUNTERS_COUNT && !write_i) begin
          rdata_o = counters_i[32*counter+:32];
        end else error_o = 1'b1;
        if (offset[1:0] != 0) error_o = 1'b1;
      end
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      interrupt_enable_q <= 1'b0;
      done_q <= 1'b0;
      failed_q <= 1'b0;
      list_address_o <= '0;
      list_length_o <= '0;
      regions_o <= '0;
    end else begin
      if (writes) begin
        case (offset)
          rvdla_spec::DLA_CONTROL: begin
            interrupt_enable_q <= (wdata_i & rvdla_spec::DLA_CONTROL_INTERRUPT_ENABLE) != 0;
          end
          rvdla_spec::DLA_STATUS: begin
            if ((wdata_i & rvdla_spec::DLA_STATUS_DONE) != 0) done_q <= 1'b0;
            if ((wdata_i & rvdla_spec::DLA_STATUS_ERROR) != 0) failed_q <= 1'b0;
          end
          rvdla_spec::DLA_LIST_ADDRESS: list_address_o <= wdata_i;
          rvdla_spec::DLA_LIST_LENGTH: list_length_o <= wdata_i;
          default: regions_o[32*region+:32] <= wdata_i;
        endcase
      end
      if (start_o || finish_i) begin
        done_q   <= finish_i && cause_i == 0;
        failed_q <= finish_i && cause_i != 0;
      end
    end
  end
endmodule
