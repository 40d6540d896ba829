#pragma once

namespace rvdla::tools {

// From now on, a signal that ends the process first removes its unfinished files and says so.
void handle_signals();

}  // namespace rvdla::tools
