rvdla_library(html
  SOURCES charts.cpp comparison_sections.cpp detail_sections.cpp diagrams.cpp headline.cpp
          layer_sections.cpp markup.cpp memory_section.cpp page.cpp run_page.cpp
  PUBLIC rvdla_report)

set(styles theme.css layout.css tables.css charts.css)
set(scripts dom.js units.js axes.js figures.js choice.js tables.js timeline.js roofline.js
            network.js system.js memory.js bars.js confusion.js start.js)
list(TRANSFORM styles PREPEND page/)
list(TRANSFORM scripts PREPEND page/)
rvdla_embed("${styles}" tools/page.css.inc)
rvdla_embed("${scripts}" tools/page.js.inc)
