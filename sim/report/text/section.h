/*
 * One part of a report: a table, a list of sentences, or a table with notes. The terminal, the
 * page, Markdown and LaTeX all show the same sections.
 */
#pragma once

#include "sim/report/text/markup.h"

/* It owns its text. One with neither a table nor lines has nothing to say, and is never shown. */
struct section {
    const char *name; /* of its files */
    const char *title;
    struct buf intro; /* one paragraph */
    struct grid grid;
    struct buf lines; /* sentences, one to a line */
};

bool section_is_empty(const struct section *section);
void section_free(struct section *section);

/* For a terminal. A list is cut after `most_lines`. */
void section_add_plain(struct buf *out, struct section *section, size_t most_lines);
/* Without its title, but for a comment in LaTeX. HTML folds a long list. */
void section_add_markup(struct buf *out, enum markup markup, struct section *section);

/* Each of `lines` as a paragraph for a terminal, or as an item of an HTML list. */
void lines_add_plain(struct buf *out, const struct buf *lines, const char *bullet, size_t most);
void lines_add_html(struct buf *out, const struct buf *lines, size_t most_unfolded);
