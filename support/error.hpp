#pragma once

#include <fmt/core.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

namespace rvdla {

// Something that the user gave us is wrong. The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Receives what the user should know about an input that was accepted.
using Warn = std::function<void(const std::string&)>;

}  // namespace rvdla
