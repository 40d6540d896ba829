package rvdla_core_pkg;
  // Major opcodes, which also say what kind an instruction is.
  localparam logic [6:0] Load = 7'h03, Fence = 7'h0f, OpImm = 7'h13, Auipc = 7'h17, Store = 7'h23;
  localparam logic [6:0] Atomic = 7'h2f, Op = 7'h33, Lui = 7'h37, Branch = 7'h63, Jalr = 7'h67;
  localparam logic [6:0] Jal = 7'h6f, System = 7'h73;

  localparam logic [31:0] Ecall = 32'h0000_0073, Ebreak = 32'h0010_0073;
  localparam logic [31:0] Mret = 32'h3020_0073, Wfi = 32'h1050_0073;

  // Bits 31:27 of an atomic.
  localparam logic [4:0] Lr = 5'b00010, Sc = 5'b00011;

  // Exception codes.
  localparam logic [3:0] FetchMisaligned = 0, FetchAccess = 1, Illegal = 2, Breakpoint = 3;
  localparam logic [3:0] LoadMisaligned = 4, LoadAccess = 5, StoreMisaligned = 6, StoreAccess = 7;
  localparam logic [3:0] EnvironmentCall = 11;

  // What a cycle was spent on, by the number of the counter that counts it.
  localparam logic [3:0] Retired = 2, LoadStall = 3, MultiplyStall = 4, BranchStall = 5;
  localparam logic [3:0] BusStall = 6, SystemStall = 7, Asleep = 8;
endpackage
