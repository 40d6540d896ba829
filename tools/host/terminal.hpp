#pragma once

#include <string>

namespace rvdla::tools {

// Has the terminal on standard input pass on each key as it is, with no echo. Ctrl-C still works.
void take_terminal();
// Undoes that, if it was done. A signal handler may call it.
void restore_terminal();

// A pseudo-terminal that passes bytes unchanged. Programs may open and close its other side at
// will.
class PseudoTerminal {
 public:
  PseudoTerminal();
  ~PseudoTerminal();
  PseudoTerminal(const PseudoTerminal&) = delete;
  PseudoTerminal& operator=(const PseudoTerminal&) = delete;

  int descriptor() const { return ours_; }
  std::string path() const;
  // Waits while its buffer is full.
  void write(char letter) const;

 private:
  int ours_ = -1;
  int theirs_ = -1;  // Kept open, or ours would fail whenever no program has it.
};

}  // namespace rvdla::tools
