rvdla_library(html
  SOURCES charts.cpp markup.cpp run_page.cpp
  PUBLIC rvdla_report)
rvdla_embed(report.css tools/report.css.inc)
