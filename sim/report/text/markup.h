/* Text and tables in HTML, Markdown and LaTeX. Whatever the text holds, it stays text. */
#pragma once

#include "sim/report/text/grid.h"

enum markup { MARKUP_HTML, MARKUP_MARKDOWN, MARKUP_LATEX };

void markup_add_text(struct buf *out, enum markup markup, struct span text);
/* The first row is the headings. LaTeX needs the booktabs package. */
void markup_add_grid(struct buf *out, enum markup markup, struct grid *grid);
