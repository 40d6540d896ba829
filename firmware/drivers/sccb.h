#pragma once

/* An SCCB master on two GPIO pins, at no more than 400 kHz. */

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint8_t write_address;
  uint32_t sioc; /* Masks of the port. */
  uint32_t siod;
  uint32_t half_period; /* In cycles. */
} rvdla_sccb;

rvdla_sccb rvdla_sccb_begin(uint8_t write_address, uint32_t sioc_pin, uint32_t siod_pin,
                            uint32_t core_hz);

/* These return false if the device does not answer. */
bool rvdla_sccb_write(const rvdla_sccb* bus, uint8_t index, uint8_t value);
bool rvdla_sccb_read(const rvdla_sccb* bus, uint8_t index, uint8_t* value);

#ifdef __cplusplus
}
#endif
