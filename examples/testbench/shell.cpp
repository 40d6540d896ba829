// A board with a serial shell, a button that toggles a light, and a camera. Bytes and presses come
// as interrupts, and the core sleeps between them.

#include <stdio.h>
#include <string.h>

#include "drivers/camera.h"
#include "drivers/interrupts.h"
#include "drivers/marker.h"
#include "drivers/uart.h"

volatile uint32_t presses;

namespace {

constexpr uint32_t kButton = 1U << 24;
constexpr uint32_t kLight = 1U << 25;
constexpr uint32_t kCoreHz = 100'000'000;
constexpr uint32_t kLongestCommandCycles = kCoreHz / 2;

// Filled by the interrupt handler, and emptied by the shell.
class Queue {
 public:
  bool empty() const { return taken_ == added_; }
  bool full() const { return added_ - taken_ == kBytes; }
  void add(char letter) {
    letters_[added_ % kBytes] = letter;
    ++added_;
  }
  char take() {
    const char letter = letters_[taken_ % kBytes];
    ++taken_;
    return letter;
  }

 private:
  static constexpr uint32_t kBytes = 64;
  volatile char letters_[kBytes] = {};
  volatile uint32_t added_ = 0;
  volatile uint32_t taken_ = 0;
};

Queue typed;

// While the queue is full, bytes wait in the UART.
void on_uart() {
  while (!typed.full()) {
    const int letter = rvdla_uart_receive();
    if (letter < 0) return;
    typed.add(static_cast<char>(letter));
  }
  RVDLA_UART_REG(IER) = 0;
}

void on_button() {
  RVDLA_REG(GPIO, EDGES) = kButton;
  RVDLA_REG(GPIO, OUTPUT) ^= kLight;
  ++presses;
}

__attribute__((interrupt("machine"), aligned(4))) void on_interrupt() {
  const uint32_t source = RVDLA_REG(PLIC, CLAIM);
  if (source == RVDLA_UART_INTERRUPT) on_uart();
  if (source == RVDLA_GPIO_INTERRUPT) on_button();
  RVDLA_REG(PLIC, CLAIM) = source;
}

void set_up() {
  rvdla_uart_begin(1);
  RVDLA_REG(GPIO, DIRECTION) = kLight;
  RVDLA_REG(GPIO, ON_RISE) = kButton;
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[RVDLA_UART_INTERRUPT] = 1;
  RVDLA_REG_ARRAY(PLIC, PRIORITY)[RVDLA_GPIO_INTERRUPT] = 2;
  RVDLA_REG(PLIC, ENABLE) = 1U << RVDLA_UART_INTERRUPT | 1U << RVDLA_GPIO_INTERRUPT;
  RVDLA_CSR_WRITE(mtvec, on_interrupt);
  RVDLA_CSR_WRITE(mie, RVDLA_MIE_EXTERNAL);
  RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
}

// Interrupts are off between the look and the sleep, so that none can come unnoticed.
char next_letter() {
  while (typed.empty()) {
    RVDLA_UART_REG(IER) = RVDLA_UART_IER_RECEIVE;
    rvdla_hold_interrupts();
    if (typed.empty()) __asm__ volatile("wfi");
    RVDLA_CSR_SET(mstatus, RVDLA_MSTATUS_MIE);
  }
  return typed.take();
}

template <size_t kRoom>
void read_line(char (&line)[kRoom]) {
  size_t length = 0;
  for (char letter = next_letter(); letter != '\n' && letter != '\r'; letter = next_letter()) {
    if (length + 1 < kRoom) line[length++] = letter;
  }
  line[length] = '\0';
}

void look() {
  static uint8_t frame[160 * 120];
  rvdla_camera_config config{};
  config.core_hz = kCoreHz;
  config.xclk_hz = 24'000'000;
  config.pll = 1;
  config.pixel_format = RVDLA_PIXEL_FORMAT_GREY;
  config.resolution = RVDLA_RESOLUTION_QQVGA;
  config.strategy = RVDLA_STRATEGY_DMA;
  config.wiring = {{0, 1, 2, 3, 4, 5, 6, 7}, 8, 9, 10, 16, 17, {}};

  rvdla_mark_phase("camera", rvdla_cycles());
  rvdla_camera camera;
  rvdla_status status = rvdla_camera_begin(&config, &camera);
  if (status == RVDLA_OK) status = rvdla_camera_read_frame(&camera, frame);
  rvdla_mark_phase("shell", rvdla_cycles());
  if (status != RVDLA_OK) {
    puts("the camera does not answer");
    return;
  }
  uint32_t sum = 0;
  for (const uint8_t level : frame) sum += level;
  printf("brightness %u\n", static_cast<unsigned>(sum / sizeof frame));
}

void execute(const char* command) {
  if (strcmp(command, "ping") == 0) {
    puts("PING");
  } else if (strcmp(command, "presses") == 0) {
    printf("%u presses\n", static_cast<unsigned>(presses));
  } else if (strcmp(command, "look") == 0) {
    look();
  } else if (strcmp(command, "hang") == 0) {
    for (;;) __asm__ volatile("");
  } else if (command[0] != '\0') {
    printf("unknown command: %s\n", command);
  }
}

}  // namespace

int main() {
  set_up();
  if (RVDLA_REG(WATCHDOG, CAUSE) == RVDLA_WATCHDOG_CAUSE_WATCHDOG) puts("reset by the watchdog");
  for (;;) {
    printf("> ");
    char line[32];
    read_line(line);
    if (strcmp(line, "exit") == 0) return 0;
    RVDLA_REG(WATCHDOG, TIMEOUT) = kLongestCommandCycles;
    execute(line);
    RVDLA_REG(WATCHDOG, TIMEOUT) = 0;
  }
}
