#include "tools/host/terminal.hpp"

#include <poll.h>
#include <pty.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>
#include <tuple>

namespace rvdla::tools {
namespace {

termios settings_before;
volatile std::sig_atomic_t is_taken = 0;

}  // namespace

void take_terminal() {
  if (tcgetattr(STDIN_FILENO, &settings_before) != 0) return;
  termios keys = settings_before;
  keys.c_lflag &= ~(ICANON | ECHO | IEXTEN);
  keys.c_iflag &= ~(ICRNL | IXON);
  keys.c_cc[VMIN] = 1;
  is_taken = 1;
  tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

void restore_terminal() {
  if (is_taken != 0) tcsetattr(STDIN_FILENO, TCSANOW, &settings_before);
  is_taken = 0;
}

PseudoTerminal::PseudoTerminal() {
  if (openpty(&ours_, &theirs_, nullptr, nullptr, nullptr) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pseudo-terminal");
  termios raw{};
  tcgetattr(theirs_, &raw);
  cfmakeraw(&raw);
  tcsetattr(theirs_, TCSANOW, &raw);
}

// Closing it drops what has not been read, so a reader gets a second for the firmware's last words.
PseudoTerminal::~PseudoTerminal() {
  using namespace std::chrono_literals;
  pollfd unread{theirs_, POLLIN, 0};
  for (int turn = 0; turn < 100 && poll(&unread, 1, 0) > 0; ++turn)
    std::this_thread::sleep_for(10ms);
  close(theirs_);
  close(ours_);
}

std::string PseudoTerminal::path() const { return ttyname(theirs_); }

void PseudoTerminal::write(char letter) const { std::ignore = ::write(ours_, &letter, 1); }

}  // namespace rvdla::tools
