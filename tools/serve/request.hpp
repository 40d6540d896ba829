#pragma once

#include <boost/json/object.hpp>
#include <initializer_list>
#include <string>

namespace rvdla::tools {

// One line from the client. Whatever is wrong with it is an InputError.
class Request {
 public:
  explicit Request(const std::string& line);

  const std::string& action() const { return action_; }
  // Refuses any other field, so that none is ignored.
  void allow(std::initializer_list<std::string_view> keys) const;

  bool has(std::string_view key) const { return fields_.contains(key); }
  std::uint64_t number(std::string_view key, std::uint64_t max) const;
  bool flag(std::string_view key) const;
  std::string text(std::string_view key) const;
  // They travel as hex digits.
  std::string bytes(std::string_view key) const;

 private:
  const boost::json::value& field(std::string_view key) const;

  boost::json::object fields_;
  std::string action_;
};

std::string to_hex(std::string_view bytes);

}  // namespace rvdla::tools
