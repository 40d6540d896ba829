#include "drivers/sccb.h"

#include "drivers/hardware.h"

#define MAX_HZ 400000

/* The wires are open-drain: a pin is driven low, or released to its pull-up. */
static void set_pin(uint32_t pin, bool high) {
  const uint32_t driven = RVDLA_REG(GPIO, DIRECTION);
  RVDLA_REG(GPIO, DIRECTION) = high ? driven & ~pin : driven | pin;
}

static void hold_pin(const rvdla_sccb* bus, uint32_t pin, bool high) {
  set_pin(pin, high);
  rvdla_delay(bus->half_period);
}

static void start(const rvdla_sccb* bus) {
  hold_pin(bus, bus->siod, false);
  set_pin(bus->sioc, false);
}

static void stop(const rvdla_sccb* bus) {
  hold_pin(bus, bus->siod, false);
  hold_pin(bus, bus->sioc, true);
  hold_pin(bus, bus->siod, true);
}

/* Clocks out a byte and a released ninth bit, and returns the nine bits seen on the wire. */
static uint32_t exchange(const rvdla_sccb* bus, uint8_t byte) {
  const uint32_t sent = (uint32_t)byte << 1 | 1;
  uint32_t seen = 0;
  for (uint32_t bit = 1U << 8; bit != 0; bit >>= 1) {
    hold_pin(bus, bus->siod, (sent & bit) != 0);
    hold_pin(bus, bus->sioc, true);
    if ((RVDLA_REG(GPIO, INPUT) & bus->siod) != 0) seen |= bit;
    set_pin(bus->sioc, false);
  }
  return seen;
}

static bool send(const rvdla_sccb* bus, uint8_t byte) { return (exchange(bus, byte) & 1) == 0; }

rvdla_sccb rvdla_sccb_begin(uint8_t write_address, uint32_t sioc_pin, uint32_t siod_pin,
                            uint32_t core_hz) {
  const rvdla_sccb bus = {write_address, 1U << sioc_pin, 1U << siod_pin,
                          core_hz / (2 * MAX_HZ) + 1};
  hold_pin(&bus, bus.sioc | bus.siod, true);
  RVDLA_REG(GPIO, CLEAR) = bus.sioc | bus.siod;
  return bus;
}

bool rvdla_sccb_write(const rvdla_sccb* bus, uint8_t index, uint8_t value) {
  start(bus);
  bool answered = send(bus, bus->write_address);
  if (answered) answered = send(bus, index);
  if (answered) answered = send(bus, value);
  stop(bus);
  return answered;
}

bool rvdla_sccb_read(const rvdla_sccb* bus, uint8_t index, uint8_t* value) {
  /* SCCB has no repeated start, so the index goes in a transmission of its own. */
  start(bus);
  bool answered = send(bus, bus->write_address) && send(bus, index);
  stop(bus);
  start(bus);
  answered = send(bus, bus->write_address | 1) && answered;
  *value = (uint8_t)(exchange(bus, 0xff) >> 1);
  stop(bus);
  return answered;
}
