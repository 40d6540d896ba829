// The last stage of a unit: clamps a vector of results, packs them as elements, and counts those
// that saturate. A clamped result counts only if its bound is the end of the type's range. One that
// a ReLU clamps to the zero point does not.
//
// Interface: elements_o has sa8 elements as consecutive bytes.
// Timing: both outputs follow a cycle after valid_i.
module rvdla_clamp #(
    parameter int Lanes = 8,
    parameter int Bits  = 49
) (
    input  logic                  clk_i,
    input  logic                  valid_i,
    input  logic [          15:0] count_i,       // Of the lanes in use.
    input  logic [Lanes*Bits-1:0] values_i,
    input  logic [     Lanes-1:0] saturated_i,   // Already, at an earlier stage.
    input  logic                  narrow_i,      // sa8, rather than fx16.
    input  logic [          15:0] zero_point_i,
    input  logic [          15:0] min_i,
    input  logic [          15:0] max_i,
    output logic [  16*Lanes-1:0] elements_o,
    output logic [          15:0] saturations_o  // 0 unless valid_i was high.
);
  logic signed [Bits-1:0] low, high;
  logic low_counts, high_counts;
  assign low = Bits'($signed(min_i));
  assign high = Bits'($signed(max_i));
  assign low_counts = min_i == (narrow_i ? 16'hff80 : 16'h8000) && min_i != zero_point_i;
  assign high_counts = max_i == (narrow_i ? 16'h007f : 16'h7fff);

  logic [16*Lanes-1:0] elements;
  logic [15:0] saturations;

  always_comb begin
    elements = '0;
    saturations = '0;
    if (valid_i) begin
      for (int i = 0; i < Lanes; i++) begin
        if ($signed(values_i[Bits*i+:Bits]) < low) begin
          elements[16*i+:16] = min_i;
          saturations += 16'(16'(i) < count_i && (low_counts || saturated_i[i]));
        end else if ($signed(values_i[Bits*i+:Bits]) > high) begin
          elements[16*i+:16] = max_i;
          saturations += 16'(16'(i) < count_i && (high_counts || saturated_i[i]));
        end else begin
          elements[16*i+:16] = values_i[Bits*i+:16];
          saturations += 16'(16'(i) < count_i && saturated_i[i]);
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    saturations_o <= saturations;
    if (valid_i) begin
      elements_o <= elements;
      if (narrow_i) for (int i = 0; i < Lanes; i++) elements_o[8*i+:8] <= elements[16*i+:8];
    end
  end
endmodule
