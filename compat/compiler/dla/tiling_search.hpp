namespace rvdla::compiler {
using Surroundings = LayerHardware;
}
