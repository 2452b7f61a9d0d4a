#include "sim/report/text/markup.h"

#include "base/text.h"

static bool is_alphanumeric(uint8_t byte)
{
    return text_is_digit(byte) || text_is_letter(byte);
}

/* Each of these adds the character at the start of `rest`, and takes it off. */

static void add_html_character(struct buf *out, struct span *rest)
{
    text_add_markup(out, (const char[]){(char)span_take(rest, 1).data[0], '\0'});
}

static void add_markdown_character(struct buf *out, struct span *rest)
{
    const char character = (char)rest->data[0];
    if (character == '<' || character == '>' || character == '&') {
        add_html_character(out, rest);
        return;
    }
    /* Between letters or digits, as in a field's name, an underscore starts no emphasis. */
    const bool is_in_word = character == '_' && out->len > 0 &&
                            is_alphanumeric(out->data[out->len - 1]) && rest->len > 1 &&
                            is_alphanumeric(rest->data[1]);
    buf_add_text(out, !is_in_word && strchr("\\|`*_[]~$", character) != NULL ? "\\" : "");
    buf_add(out, span_take(rest, 1));
}

static void add_latex_character(struct buf *out, struct span *rest)
{
    /* Braces keep [ and * from the \\ before them, and break the ligatures --, '', !` and ?`. */
    static const char *const spellings[][2] = {{"\\", "\\textbackslash{}"},
                                               {"^", "\\textasciicircum{}"},
                                               {"~", "\\textasciitilde{}"},
                                               {"<", "\\textless{}"},
                                               {">", "\\textgreater{}"},
                                               {"|", "\\textbar{}"},
                                               {"\"", "\\texttt{\\char34}"},
                                               {"`", "\\textasciigrave{}"},
                                               {"'", "\\textquotesingle{}"},
                                               {"[", "{[}"},
                                               {"*", "{*}"},
                                               {"±", "$\\pm$"},
                                               {"×", "$\\times$"},
                                               {"\xef\xbf\xbd", "?"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (span_starts_with(*rest, span_of_text(spellings[i][0]))) {
            (void)span_take(rest, strlen(spellings[i][0]));
            buf_add_text(out, spellings[i][1]);
            return;
        }
    }
    const bool is_double_hyphen = span_starts_with(*rest, SPAN("--"));
    buf_add_text(out, strchr("{}$&#_%", rest->data[0]) != NULL ? "\\" : "");
    buf_add(out, span_take(rest, 1));
    buf_add_text(out, is_double_hyphen ? "{}" : "");
}

void markup_add_text(struct buf *out, enum markup markup, struct span text)
{
    static void (*const adders[])(struct buf *,
                                  struct span *) = {[MARKUP_HTML] = add_html_character,
                                                    [MARKUP_MARKDOWN] = add_markdown_character,
                                                    [MARKUP_LATEX] = add_latex_character};
    while (text.len > 0)
        adders[markup](out, &text);
}

/* What stands around the parts of a table. Where there are two, the second is for figures. */
static const struct {
    const char *start;
    const char *heading_row;
    const char *heading[2];
    const char *rule;
    const char *row;
    const char *cell[2];
    const char *between;
    const char *row_end;
    const char *bold[2]; /* before, and after */
    const char *end;
} forms[] = {
    [MARKUP_HTML] = {"<table><thead>",
                     "<tr>",
                     {"<th>", "<th class=\"n\">"},
                     "</thead><tbody>\n",
                     "<tr>",
                     {"<td>", "<td class=\"n\">"},
                     "",
                     "\n",
                     {"<b>", "</b>"},
                     "</table>\n"},
    [MARKUP_MARKDOWN] =
        {"", "| ", {"", ""}, "|\n", "| ", {"", ""}, " | ", " |\n", {"**", "**"}, ""},
    [MARKUP_LATEX] = {"}\n\\toprule\n",
                      "",
                      {"", ""},
                      "\\midrule\n",
                      "",
                      {"", ""},
                      " & ",
                      " \\\\\n",
                      {"\\textbf{", "}"},
                      "\\bottomrule\n\\end{tabular}\n"},
};

static void add_alignments(struct buf *out, const struct grid *grid, const char *left,
                           const char *right)
{
    for (size_t i = 0; i < grid->cells.count && grid->cells.items[i].column == i; i++)
        buf_add_text(out, grid->cells.items[i].alignment == ALIGN_LEFT ? left : right);
}

void markup_add_grid(struct buf *out, enum markup markup, struct grid *grid)
{
    const char *text = buf_text(&grid->text);
    bool is_heading = true;
    if (markup == MARKUP_LATEX) {
        buf_add_text(out, "\\begin{tabular}{");
        add_alignments(out, grid, "l", "r");
    }
    buf_add_text(out, forms[markup].start);
    for (size_t i = 0; i < grid->cells.count; i++) {
        const struct grid_cell *cell = &grid->cells.items[i];
        const size_t is_figure = cell->alignment != ALIGN_LEFT;
        const char *row = is_heading ? forms[markup].heading_row : forms[markup].row;
        buf_add_text(out, cell->column == 0 ? row : forms[markup].between);
        buf_add_text(out, (is_heading ? forms[markup].heading : forms[markup].cell)[is_figure]);
        buf_add_text(out, cell->is_best ? forms[markup].bold[0] : "");
        markup_add_text(out, markup, text_trim(span_of_text(text + cell->start)));
        buf_add_text(out, cell->is_best ? forms[markup].bold[1] : "");
        if (i + 1 < grid->cells.count && cell[1].column > 0)
            continue;
        buf_add_text(out, forms[markup].row_end);
        if (is_heading && markup == MARKUP_MARKDOWN)
            add_alignments(out, grid, "| --- ", "| ---: ");
        buf_add_text(out, is_heading ? forms[markup].rule : "");
        is_heading = false;
    }
    buf_add_text(out, forms[markup].end);
}
