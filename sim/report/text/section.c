#include "sim/report/text/section.h"

enum { MOST_UNFOLDED = 10 };

static bool has_table(const struct section *section)
{
    return section->grid.cells.count > 0;
}

bool section_is_empty(const struct section *section)
{
    return !has_table(section) && section->lines.len == 0;
}

void section_free(struct section *section)
{
    buf_free(&section->intro);
    grid_free(&section->grid);
    buf_free(&section->lines);
}

void lines_add_plain(struct buf *out, const struct buf *lines, const char *bullet, size_t most)
{
    SCOPED(buf_free) struct buf line = {0};
    size_t count = 0;
    for (struct span rest = buf_span(lines); rest.len > 0;) {
        buf_clear(&line);
        buf_add(&line, span_take_until(&rest, '\n'));
        if (count++ >= most)
            continue;
        buf_add_text(out, bullet);
        paragraph_add(out, buf_text(&line), strlen(bullet));
    }
    if (count > most)
        buf_printf(out, "And %zu more; the report that --out saves has them all.\n", count - most);
}

void lines_add_html(struct buf *out, const struct buf *lines, size_t most_unfolded)
{
    size_t count = 0;
    for (struct span rest = buf_span(lines); rest.len > 0; count++) {
        buf_add_text(out, count == 0 ? "<ul>\n" : "");
        if (count == most_unfolded)
            buf_add_text(out, "</ul>\n<details><summary>More of these</summary><ul>\n");
        buf_add_text(out, "<li>");
        markup_add_text(out, MARKUP_HTML, span_take_until(&rest, '\n'));
        buf_add_text(out, "</li>\n");
    }
    buf_printf(out, "%s%s", count > 0 ? "</ul>\n" : "",
               count > most_unfolded ? "</details>\n" : "");
}

/* The title, and then the introduction, unless that starts with the title itself. */
static void add_opening(struct buf *out, const struct section *section)
{
    const struct span intro = buf_span(&section->intro);
    if (!span_starts_with(intro, span_of_text(section->title)))
        buf_printf(out, "%s%s", section->title, intro.len > 0 ? ". " : ":");
    buf_add(out, intro);
}

void section_add_plain(struct buf *out, struct section *section, size_t most_lines)
{
    SCOPED(buf_free) struct buf opening = {0};
    const bool is_list = !has_table(section);
    add_opening(&opening, section);
    paragraph_add(out, buf_text(&opening), 0);
    if (!is_list) {
        buf_add_byte(out, '\n');
        grid_finish_fitted(&section->grid, out);
        buf_add_text(out, section->lines.len > 0 ? "\n" : "");
    }
    lines_add_plain(out, &section->lines, is_list ? "- " : "", is_list ? most_lines : SIZE_MAX);
}

static void add_html(struct buf *out, struct section *section)
{
    if (section->intro.len > 0) {
        buf_add_text(out, "<p>");
        markup_add_text(out, MARKUP_HTML, buf_span(&section->intro));
        buf_add_text(out, "</p>\n");
    }
    if (has_table(section)) {
        buf_add_text(out, "<div class=\"table fit\">");
        markup_add_grid(out, MARKUP_HTML, &section->grid);
        buf_add_text(out, "</div>\n");
    }
    buf_add_text(out, has_table(section) ? "<div class=\"notes\">" : "<div>");
    lines_add_html(out, &section->lines, MOST_UNFOLDED);
    buf_add_text(out, "</div>\n");
}

static void add_markdown(struct buf *out, struct section *section)
{
    markup_add_text(out, MARKUP_MARKDOWN, buf_span(&section->intro));
    buf_add_text(out, section->intro.len > 0 ? "\n\n" : "");
    if (has_table(section)) {
        markup_add_grid(out, MARKUP_MARKDOWN, &section->grid);
        buf_add_text(out, section->lines.len > 0 ? "\n" : "");
    }
    for (struct span rest = buf_span(&section->lines); rest.len > 0;) {
        /* A note may start with a mark that would make a heading or another list of it. */
        buf_add_text(out, rest.data[0] == '#' || rest.data[0] == '+' ? "- \\" : "- ");
        markup_add_text(out, MARKUP_MARKDOWN, span_take_until(&rest, '\n'));
        buf_add_byte(out, '\n');
    }
}

/* The words go into comments, escaped, for the author to make a caption of. */
static void add_latex(struct buf *out, struct section *section)
{
    SCOPED(buf_free) struct buf words = {0};
    add_opening(&words, section);
    buf_add_byte(&words, '\n');
    buf_add(&words, buf_span(&section->lines));
    for (struct span rest = buf_span(&words); rest.len > 0;) {
        buf_add_text(out, "% ");
        markup_add_text(out, MARKUP_LATEX, span_take_until(&rest, '\n'));
        buf_add_byte(out, '\n');
    }
    if (has_table(section))
        markup_add_grid(out, MARKUP_LATEX, &section->grid);
}

void section_add_markup(struct buf *out, enum markup markup, struct section *section)
{
    static void (*const renderers[])(struct buf *, struct section *) = {
        [MARKUP_HTML] = add_html, [MARKUP_MARKDOWN] = add_markdown, [MARKUP_LATEX] = add_latex};
    renderers[markup](out, section);
}
