// Copies up to 16 words in two AXI4 bursts, with registers on AXI4-Lite: SOURCE, DESTINATION, WORDS,
// which starts it, BUSY, FAULT, which breaks a rule, and HANG, whose read is never answered.
module axi_copier (
    input  logic aclk,
    input  logic aresetn,
    output logic busy,

    input  logic        S_AXI_AWVALID, S_AXI_WVALID, S_AXI_BREADY, S_AXI_ARVALID, S_AXI_RREADY,
    output logic        S_AXI_AWREADY, S_AXI_WREADY, S_AXI_BVALID, S_AXI_ARREADY, S_AXI_RVALID,
    input  logic [ 7:0] S_AXI_AWADDR, S_AXI_ARADDR,
    input  logic [31:0] S_AXI_WDATA,
    output logic [31:0] S_AXI_RDATA,

    output logic        m_axi_arvalid, m_axi_rready, m_axi_awvalid, m_axi_wvalid, m_axi_wlast,
    output logic        m_axi_bready,
    input  logic        m_axi_arready, m_axi_rvalid, m_axi_rlast, m_axi_awready, m_axi_wready,
    input  logic        m_axi_bvalid,
    output logic [31:0] m_axi_araddr, m_axi_awaddr, m_axi_wdata,
    output logic [ 7:0] m_axi_arlen, m_axi_awlen,
    input  logic [31:0] m_axi_rdata
);
  typedef enum {Idle, AskRead, Read, AskWrite, Write, Answer} state_e;
  localparam logic [31:0] DropsValid = 1, EarlyLast = 2, NeverEnds = 3, MovesAddress = 4;

  state_e state_q;
  logic [31:0] fault_q, buffer_q[16];
  logic [3:0] beat_q;

  assign busy = state_q != Idle;
  assign S_AXI_AWREADY = S_AXI_AWVALID && S_AXI_WVALID && !S_AXI_BVALID;
  assign S_AXI_WREADY = S_AXI_AWREADY;
  assign S_AXI_ARREADY = !S_AXI_RVALID;
  assign m_axi_arvalid = state_q == AskRead;
  assign m_axi_rready = state_q == Read;
  assign m_axi_awvalid = state_q == AskWrite;
  assign m_axi_wvalid = state_q == Write;
  assign m_axi_bready = state_q == Answer;
  assign m_axi_awlen = m_axi_arlen;
  assign m_axi_wdata = buffer_q[beat_q];
  assign m_axi_wlast = 8'(beat_q) == m_axi_awlen || fault_q == EarlyLast;

  always_ff @(posedge aclk or negedge aresetn) begin
    if (!aresetn) begin
      state_q <= Idle;
      {fault_q, beat_q, S_AXI_BVALID, S_AXI_RVALID} <= '0;
    end else begin
      if (S_AXI_BREADY) S_AXI_BVALID <= 1'b0;
      if (S_AXI_RREADY) S_AXI_RVALID <= 1'b0;
      if (S_AXI_ARVALID && S_AXI_ARREADY) begin
        S_AXI_RVALID <= S_AXI_ARADDR != 'h14;
        S_AXI_RDATA  <= 32'(busy);
      end
      if (S_AXI_AWREADY) begin
        S_AXI_BVALID <= 1'b1;
        if (S_AXI_AWADDR == 'h00) m_axi_araddr <= S_AXI_WDATA;
        if (S_AXI_AWADDR == 'h04) m_axi_awaddr <= S_AXI_WDATA;
        if (S_AXI_AWADDR == 'h08) m_axi_arlen <= S_AXI_WDATA[7:0] - 1;
        if (S_AXI_AWADDR == 'h08) state_q <= AskRead;
        if (S_AXI_AWADDR == 'h10) fault_q <= S_AXI_WDATA;
      end
      if (m_axi_arvalid && fault_q == MovesAddress) m_axi_araddr <= m_axi_araddr + 4;
      if (m_axi_arvalid && (m_axi_arready || fault_q == DropsValid)) state_q <= Read;
      if (m_axi_rready && m_axi_rvalid) begin
        buffer_q[beat_q] <= m_axi_rdata;
        beat_q <= m_axi_rlast ? 0 : beat_q + 1;
        if (m_axi_rlast) state_q <= AskWrite;
      end
      if (m_axi_awvalid && m_axi_awready) state_q <= Write;
      if (m_axi_wvalid && m_axi_wready) begin
        beat_q <= m_axi_wlast ? 0 : beat_q + 1;
        if (m_axi_wlast) state_q <= Answer;
      end
      if (m_axi_bvalid && fault_q != NeverEnds) state_q <= Idle;
    end
  end
endmodule
