#pragma once

#include <boost/json/object.hpp>
#include <cstdio>
#include <optional>
#include <string>

namespace rvdla::tools {

// Lines of JSON, on what were standard input and output. From then on the firmware finds its
// standard input empty, and whatever else is printed goes to standard error.
class Channel {
 public:
  Channel();
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  // The next line that is not blank, or nothing at the end.
  std::optional<std::string> receive();
  void send(const boost::json::object& reply);
  bool client_has_left() const;

 private:
  std::FILE* requests_;
  std::FILE* replies_;
};

}  // namespace rvdla::tools
