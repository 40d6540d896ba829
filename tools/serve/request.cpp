#include "tools/serve/request.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/json/parse.hpp>

#include "support/error.hpp"

namespace rvdla::tools {

namespace json = boost::json;

Request::Request(const std::string& line) {
  json::error_code error;
  json::value value = json::parse(line, error);
  if (error || !value.is_object())
    throw InputError("a request must be one line with a JSON object");
  fields_ = std::move(value.get_object());
  action_ = text("do");
}

void Request::allow(std::initializer_list<std::string_view> keys) const {
  for (const auto& entry : fields_) {
    const std::string_view key = entry.key();
    const bool known = key == "do" || std::find(keys.begin(), keys.end(), key) != keys.end();
    if (!known) throw InputError("{} has no field \"{}\"", action_, key);
  }
}

const json::value& Request::field(std::string_view key) const {
  if (!has(key)) throw InputError("the request needs the field \"{}\"", key);
  return fields_.at(key);
}

std::uint64_t Request::number(std::string_view key, std::uint64_t max) const {
  json::error_code error;
  const auto value = field(key).to_number<std::uint64_t>(error);
  if (error || value > max) throw InputError("{} must be a whole number from 0 to {}", key, max);
  return value;
}

bool Request::flag(std::string_view key) const {
  if (!field(key).is_bool()) throw InputError("{} must be true or false", key);
  return field(key).get_bool();
}

std::string Request::text(std::string_view key) const {
  if (!field(key).is_string()) throw InputError("{} must be a string", key);
  return std::string(field(key).get_string());
}

std::string Request::bytes(std::string_view key) const try {
  return boost::algorithm::unhex(text(key));
} catch (const boost::algorithm::hex_decode_error&) {
  throw InputError("{} must be bytes, as pairs of hex digits", key);
}

std::string to_hex(std::string_view bytes) {
  return boost::algorithm::hex_lower(std::string(bytes));
}

}  // namespace rvdla::tools
