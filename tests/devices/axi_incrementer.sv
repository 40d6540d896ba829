// A write to its AXI4 target gives an address. Its AXI4-Lite master then adds one to the word there.
// A read of the target says whether it is still busy, and gives the length, size and kind of burst if
// those are the write's too.
module axi_incrementer (
    input  logic clk, rst,
    output logic busy,

    input  logic        s_awvalid, s_wvalid, s_wlast, s_bready, s_arvalid, s_rready,
    output logic        s_awready, s_wready, s_bvalid, s_arready, s_rvalid, s_rlast,
    input  logic [11:0] s_awaddr, s_araddr,
    input  logic [ 7:0] s_awlen, s_arlen,
    input  logic [ 2:0] s_awsize, s_arsize,
    input  logic [ 1:0] s_awburst, s_arburst,
    input  logic [31:0] s_wdata,
    output logic [31:0] s_rdata,

    output logic        m_arvalid, m_rready, m_awvalid, m_wvalid, m_bready,
    input  logic        m_arready, m_rvalid, m_awready, m_wready, m_bvalid,
    output logic [31:0] m_araddr, m_awaddr, m_wdata,
    input  logic [31:0] m_rdata
);
  logic [15:0] write_burst_q, read_burst;

  assign {s_awready, s_arready, s_rlast, m_rready, m_bready} = '1;
  assign m_awaddr = m_araddr;
  assign read_burst = {s_arlen, 1'b0, s_arsize, 2'b0, s_arburst};
  assign s_rdata = {15'b0, busy, write_burst_q == read_burst ? read_burst : 16'b0};

  always_ff @(posedge clk) begin
    // The data are taken a cycle after their address.
    s_wready <= s_awvalid;
    if (s_bready) s_bvalid <= s_wvalid && s_wready && s_wlast && s_awaddr == 0;
    if (s_rready) s_rvalid <= s_arvalid && s_araddr == 0;
    if (s_awvalid) write_burst_q <= {s_awlen, 1'b0, s_awsize, 2'b0, s_awburst};

    if (m_arready) m_arvalid <= 1'b0;
    if (m_awready) m_awvalid <= 1'b0;
    if (m_wready) m_wvalid <= 1'b0;
    if (m_bvalid) busy <= 1'b0;
    if (s_wvalid && s_wready) {busy, m_arvalid, m_araddr} <= {2'b11, s_wdata};
    if (m_rvalid) {m_awvalid, m_wvalid, m_wdata} <= {2'b11, m_rdata + 32'd1};
    if (rst) {s_wready, s_bvalid, s_rvalid, m_arvalid, m_awvalid, m_wvalid, busy} <= '0;
  end
endmodule
