// The one exception type of the backend. The API layer turns it into a status and a message.
#pragma once

#include <sortcl/sortcl.h>

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace scl {

// Joins its arguments as text. The program's locale has no say, as this also writes kernel source.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);  // or a lack of memory would cut the text short
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

class Error : public std::runtime_error {
 public:
  Error(scl_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  scl_status status() const { return status_; }

 private:
  scl_status status_;
};

template <class... Parts>
[[noreturn]] void fail(scl_status status, const Parts&... parts) {
  throw Error(status, concat(parts...));
}

}  // namespace scl
