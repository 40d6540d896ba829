#include "tlm/devices/capture.hpp"

#include "spec/registers.h"

namespace rvdla::sim {

Capture::Capture(const sc_core::sc_module_name& name, const Clock& clock,
                 const memory::BusShape& bus, Camera& camera)
    : TaskDevice(name, clock), engine_(camera.sensor(), camera.monitor(), bus, *this, finisher()) {
  add(RVDLA_CAPTURE_ADDRESS).holds(&address_);
  add(RVDLA_CAPTURE_BYTES).holds(&bytes_);
  add(RVDLA_CAPTURE_MODE).holds(&mode_, RVDLA_CAPTURE_MODE_FIRST_OF_TWO);
}

}  // namespace rvdla::sim
