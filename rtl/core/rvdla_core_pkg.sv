// The types that the core's modules share.
package rvdla_core_pkg;
  typedef enum logic [6:0] {
    OpcodeLoad   = 7'h03,
    OpcodeFence  = 7'h0f,
    OpcodeOpImm  = 7'h13,
    OpcodeAuipc  = 7'h17,
    OpcodeStore  = 7'h23,
    OpcodeAtomic = 7'h2f,
    OpcodeOp     = 7'h33,
    OpcodeLui    = 7'h37,
    OpcodeBranch = 7'h63,
    OpcodeJalr   = 7'h67,
    OpcodeJal    = 7'h6f,
    OpcodeSystem = 7'h73,
    OpcodeDot    = 7'h7b
  } opcode_e;

  localparam logic [31:0] Ecall = 32'h0000_0073, Ebreak = 32'h0010_0073;
  localparam logic [31:0] Mret = 32'h3020_0073, Wfi = 32'h1050_0073;

  // Bits 31:27 of an atomic.
  typedef enum logic [4:0] {
    AmoAdd  = 5'b00000,
    AmoSwap = 5'b00001,
    AmoLr   = 5'b00010,
    AmoSc   = 5'b00011,
    AmoXor  = 5'b00100,
    AmoOr   = 5'b01000,
    AmoAnd  = 5'b01100,
    AmoMin  = 5'b10000,
    AmoMax  = 5'b10100,
    AmoMinu = 5'b11000,
    AmoMaxu = 5'b11100
  } amo_e;

  typedef enum logic [4:0] {
    KindIllegal,
    KindLui,
    KindAuipc,
    KindAlu,
    KindAluImmediate,
    KindMulDiv,
    KindDot,
    KindMemory,
    KindBranch,
    KindJal,
    KindJalr,
    KindFence,
    KindFenceI,
    KindCsr,
    KindEcall,
    KindEbreak,
    KindMret,
    KindWfi
  } kind_e;

  typedef enum logic [2:0] {
    AccessLoad,
    AccessStore,
    AccessLr,
    AccessSc,
    AccessUpdate  // An atomic read and write.
  } access_e;

  // An instruction as it comes from memory.
  typedef struct packed {
    logic [31:0] pc;
    logic [31:0] bits;          // The upper half is zero for a compressed instruction.
    logic        compressed;
    logic        first_failed;  // The fetch of its first half got a bus error.
    logic        second_failed;
  } fetched_t;

  // A register that the instruction does not use is x0.
  typedef struct packed {
    kind_e       kind;
    access_e     access;
    amo_e        amo;
    logic [2:0]  funct3;
    logic        alternate;  // Subtract, or shift arithmetically.
    logic        writes_csr;
    logic [4:0]  rd;
    logic [4:0]  rs1;
    logic [4:0]  rs2;
    logic [31:0] immediate;  // For a CSR: its number in 11:0, and a constant operand in 16:12.
  } decoded_t;

  // What the load-store unit is asked to do.
  typedef struct packed {
    access_e     access;
    amo_e        amo;
    logic [2:0]  funct3;
    logic [31:0] address;
    logic [31:0] operand;
  } transfer_t;

  // Values of mcause.
  typedef enum logic [31:0] {
    CauseFetchMisaligned = 32'd0,
    CauseFetchAccess     = 32'd1,
    CauseIllegal         = 32'd2,
    CauseBreakpoint      = 32'd3,
    CauseLoadMisaligned  = 32'd4,
    CauseLoadAccess      = 32'd5,
    CauseStoreMisaligned = 32'd6,
    CauseStoreAccess     = 32'd7,
    CauseEnvironmentCall = 32'd11,
    CauseSoftware        = 32'h8000_0003,
    CauseTimer           = 32'h8000_0007,
    CauseExternal        = 32'h8000_000b
  } cause_e;

  typedef struct packed {
    cause_e      cause;
    logic [31:0] value;  // mtval
  } trap_t;

  // What RVFI says of an instruction.
  typedef struct packed {
    logic [31:0] bits;
    logic        trap;
    logic [31:0] pc;
    logic [31:0] next_pc;
    logic [4:0]  rs1;
    logic [4:0]  rs2;
    logic [4:0]  rd;
    logic [31:0] a;
    logic [31:0] b;
    logic [31:0] result;
    logic [31:0] address;
    logic [3:0]  read_mask;
    logic [3:0]  write_mask;
    logic        conditional;  // An sc.w, which writes only if its result is 0.
  } trace_t;

  typedef enum logic [11:0] {
    CsrMstatus       = 12'h300,
    CsrMisa          = 12'h301,
    CsrMie           = 12'h304,
    CsrMtvec         = 12'h305,
    CsrMstatush      = 12'h310,
    CsrMcountinhibit = 12'h320,
    CsrMscratch      = 12'h340,
    CsrMepc          = 12'h341,
    CsrMcause        = 12'h342,
    CsrMtval         = 12'h343,
    CsrMip           = 12'h344
  } csr_e;

  // What a cycle was spent on, by the number of the counter that counts it.
  typedef enum logic [3:0] {
    Retired       = 4'd2,
    LoadStall     = 4'd3,
    MultiplyStall = 4'd4,
    BranchStall   = 4'd5,
    BusStall      = 4'd6,
    SystemStall   = 4'd7,
    Asleep        = 4'd8
  } spent_e;
endpackage
