namespace rvdla::sim {
using Engine = AcceleratorControl;
}
