// The exception that an instruction raises before it does anything, which is any but a bus error
// on its data. Combinational.
module rvdla_exceptions
  import rvdla_core_pkg::*;
#(
    parameter bit HasC = 1'b1
) (
    input fetched_t    fetched_i,
    input decoded_t    decoded_i,
    input logic [31:0] target_i,
    input logic [31:0] address_i,
    input logic        csr_exists_i,
    input logic        call_served_i,

    output logic  raised_o,
    output trap_t trap_o
);
  logic unused_fields;
  assign unused_fields = ^{fetched_i.compressed, decoded_i};

  logic csr_is_read_only, bad_csr, is_atomic;
  assign csr_is_read_only = decoded_i.immediate[11:10] == 2'b11;
  assign bad_csr = !csr_exists_i || (decoded_i.writes_csr && csr_is_read_only);
  assign is_atomic = decoded_i.access inside {AccessLr, AccessSc, AccessUpdate};

  always_comb begin
    raised_o = 1'b1;
    trap_o   = '{cause: CauseIllegal, value: fetched_i.bits};
    if (fetched_i.first_failed) begin
      trap_o = '{cause: CauseFetchAccess, value: fetched_i.pc};
    end else if (fetched_i.second_failed) begin
      trap_o = '{cause: CauseFetchAccess, value: fetched_i.pc + 32'd2};
    end else begin
      case (decoded_i.kind)
        KindIllegal: ;
        KindCsr: raised_o = bad_csr;
        KindEcall: trap_o = '{cause: CauseEnvironmentCall, value: '0};
        KindEbreak: begin
          raised_o = !call_served_i;
          trap_o   = '{cause: CauseBreakpoint, value: fetched_i.pc};
        end
        KindBranch, KindJal, KindJalr: begin
          raised_o = !HasC && target_i[1];
          trap_o   = '{cause: CauseFetchMisaligned, value: target_i};
        end
        KindMemory: begin
          raised_o = is_atomic && address_i[1:0] != 0;
          trap_o   = '{cause: CauseStoreMisaligned, value: address_i};
          if (decoded_i.access == AccessLr) trap_o.cause = CauseLoadMisaligned;
        end
        default: raised_o = 1'b0;
      endcase
    end
  end
endmodule
