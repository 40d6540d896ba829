namespace rvdla::compiler {
using Sweep = WindowAxis;
using Sweeps = WindowAxes;
}  // namespace rvdla::compiler
