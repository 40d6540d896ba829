#include "support/text.hpp"
#include "tools/html/markup.hpp"

namespace rvdla::tools {
namespace {

constexpr const char* kStyle =
#include "tools/page.css.inc"
    ;
constexpr const char* kScript =
#include "tools/page.js.inc"
    ;

}  // namespace

// The script comes first, so that a page's own script can use it.
std::string page(const Html& title, const Html& body) {
  return as_utf8(fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>rvdla: {0}</title><style>{1}</style>
<script>{2}</script></head>
<body><main><header><h1>{0}</h1></header>
<noscript><p class="note">The charts need JavaScript. The tables do not.</p></noscript>
{3}</main></body></html>
)",
      title.source, kStyle, kScript, body.source));
}

}  // namespace rvdla::tools
