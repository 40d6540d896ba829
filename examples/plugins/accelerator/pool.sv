// 2 x 2 max pooling of 16-bit elements, with registers on APB and a master on OBI. For each word of
// the output it reads four words, and writes one. ROWS and COLUMNS are those of the output.
module pool #(
    parameter int Lanes = 4
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic busy_o,
    output logic irq_o,

    input  logic        psel_i,
    input  logic        penable_i,
    input  logic        pwrite_i,
    input  logic [11:0] paddr_i,
    input  logic [31:0] pwdata_i,
    output logic [31:0] prdata_o,

    output logic                mem_req_o,
    input  logic                mem_gnt_i,
    output logic [        31:0] mem_addr_o,
    output logic                mem_we_o,
    output logic [16*Lanes-1:0] mem_wdata_o,
    input  logic                mem_rvalid_i,
    input  logic [16*Lanes-1:0] mem_rdata_i
);
  localparam logic [11:0] Control = 'h00, Status = 'h04, Source = 'h08, Destination = 'h0c;
  localparam logic [11:0] Rows = 'h10, Columns = 'h14, PixelBytes = 'h18, RowBytes = 'h1c;
  localparam int WordBytes = 2 * Lanes;

  logic [31:0] source_q, destination_q, rows_q, columns_q, pixel_bytes_q, row_bytes_q;
  logic [31:0] column_q, offset_q;
  logic [2:0] step_q;  // 0 to 3 read the window, and 4 writes.
  logic done_q, waiting_q;

  assign irq_o = done_q;
  assign prdata_o = paddr_i == Status ? {30'b0, done_q, busy_o} : '0;
  assign mem_req_o = busy_o && !waiting_q;
  assign mem_we_o = step_q[2];

  always_comb begin
    mem_addr_o = source_q + 2 * column_q * pixel_bytes_q + offset_q;
    if (step_q[0]) mem_addr_o += pixel_bytes_q;
    if (step_q[1]) mem_addr_o += row_bytes_q;
    if (mem_we_o) mem_addr_o = destination_q;
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lanes
    logic signed [15:0] element, largest_q;
    assign element = mem_rdata_i[16*lane+:16];
    assign mem_wdata_o[16*lane+:16] = largest_q;
    always_ff @(posedge clk_i) begin
      if (mem_rvalid_i && (step_q == 0 || element > largest_q)) largest_q <= element;
    end
  end

  logic ends_word, ends_pixel, ends_row;
  assign ends_word = mem_rvalid_i && mem_we_o;
  assign ends_pixel = ends_word && offset_q + WordBytes == pixel_bytes_q;
  assign ends_row = ends_pixel && column_q + 1 == columns_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {busy_o, done_q, waiting_q, step_q, column_q, offset_q} <= '0;
    end else begin
      if (psel_i && penable_i && pwrite_i) begin
        case (paddr_i)
          Control: busy_o <= 1'b1;
          Status: if (pwdata_i[1]) done_q <= 1'b0;
          Source: source_q <= pwdata_i;
          Destination: destination_q <= pwdata_i;
          Rows: rows_q <= pwdata_i;
          Columns: columns_q <= pwdata_i;
          PixelBytes: pixel_bytes_q <= pwdata_i;
          RowBytes: row_bytes_q <= pwdata_i;
          default: ;
        endcase
      end
      if (mem_req_o && mem_gnt_i) waiting_q <= 1'b1;
      if (mem_rvalid_i) begin
        waiting_q <= 1'b0;
        step_q <= step_q + 1;
      end
      if (ends_word) begin
        step_q <= '0;
        destination_q <= destination_q + WordBytes;
        offset_q <= offset_q + WordBytes;
      end
      if (ends_pixel) begin
        offset_q <= '0;
        column_q <= column_q + 1;
      end
      if (ends_row) begin
        column_q <= '0;
        source_q <= source_q + 2 * row_bytes_q;
        rows_q <= rows_q - 1;
        if (rows_q == 1) {busy_o, done_q} <= 2'b01;
      end
    end
  end
endmodule
