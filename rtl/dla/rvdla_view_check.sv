// Checks that an image is aligned, does not overlap itself and lies inside its scratchpad.
//
// Interface: the inputs hold still. An image with no height or no width passes.
// Timing: cause_o follows two enabled cycles after the inputs.
module rvdla_view_check #(
    parameter int Capacity = 64
) (
    input  logic                         clk_i,
    input  logic                         enable_i,
    input  rvdla_spec::dla_view_t        view_i,
    input  logic                  [17:0] height_i,
    input  logic                  [17:0] width_i,
    input  logic                  [31:0] channels_i,
    input  logic                  [ 1:0] size_i,      // Of an element: log2 of its bytes.
    output rvdla_spec::dla_error_cause_e cause_o
);
  logic [33:0] pixel_bytes;
  logic [50:0] row_bytes_q, last_row_q;
  logic [1:0] low_bits;
  logic misaligned, pixels_overlap, rows_overlap;

  assign pixel_bytes = 34'(channels_i) << size_i;
  assign low_bits = 2'(view_i.offset | view_i.pixel_stride | view_i.row_stride);
  assign misaligned = (low_bits & ~(2'b11 << size_i)) != 0;
  assign pixels_overlap = width_i > 1 && 34'(view_i.pixel_stride) < pixel_bytes;
  assign rows_overlap = height_i > 1 && 51'(view_i.row_stride) < row_bytes_q;

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      row_bytes_q <= 51'(18'(width_i - 1'b1)) * 51'(view_i.pixel_stride) + 51'(pixel_bytes);
      last_row_q  <= 51'(18'(height_i - 1'b1)) * 51'(view_i.row_stride) + 51'(view_i.offset);
      if (height_i == 0 || width_i == 0) begin
        cause_o <= rvdla_spec::DLA_ERROR_CAUSE_NONE;
      end else if (misaligned) begin
        cause_o <= rvdla_spec::DLA_ERROR_CAUSE_ALIGNMENT;
      end else if (pixels_overlap || rows_overlap) begin
        cause_o <= rvdla_spec::DLA_ERROR_CAUSE_SHAPE;
      end else if (52'(last_row_q) + 52'(row_bytes_q) > 52'(Capacity)) begin
        cause_o <= rvdla_spec::DLA_ERROR_CAUSE_RANGE;
      end else begin
        cause_o <= rvdla_spec::DLA_ERROR_CAUSE_NONE;
      end
    end
  end
endmodule
