namespace rvdla::compiler {
using Device = Fpga;
}
