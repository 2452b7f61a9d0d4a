#include "sim/report/output/page.h"

#include "base/text.h"
#include "sim/report/text/format.h"

enum { LONG_TEXT_BYTES = 60, MOST_TABLE_ROWS = 5000 };

/* clang-format off */
static const char tables_script[] =
    "<script>\n"
    /* With these headings, a narrow screen shows each row of a section's table as a card. */
    "for (const box of document.querySelectorAll('.fit')) {\n"
    "  const headings = box.querySelectorAll('th');\n"
    "  for (const cell of box.querySelectorAll('td'))\n"
    "    cell.dataset.heading = headings[cell.cellIndex].textContent;\n"
    "  box.classList.add('cards');\n"
    "}\n"
    "for (const heading of document.querySelectorAll('#records th')) heading.onclick = () => {\n"
    "  const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;\n"
    "  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');\n"
    "  heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');\n"
    "  const body = document.querySelector('#records tbody');\n"
    "  const keyed = [...body.rows].map(row => {\n"
    "    const cell = row.cells[heading.cellIndex];\n"
    "    return {row, key: 'n' in cell.dataset ? Number(cell.dataset.n) : cell.textContent};\n"
    "  });\n"
    "  keyed.sort((a, b) => (a.key === '') - (b.key === '') || sign * ((a.key > b.key) - (a.key < b.key)));\n"
    "  body.append(...keyed.map(entry => entry.row));\n"
    "};\n</script>\n";
/* clang-format on */

static void add_cell(struct buf *out, const struct column *column, struct value value)
{
    SCOPED(buf_free) struct buf text = {0};
    format_add_readable(&text, column, value);
    if (value.kind == VALUE_INTEGER || value.kind == VALUE_REAL)
        buf_printf(out, "<td data-n=\"%s\">", format_real(value_number(value)).text);
    else
        buf_add_text(out, value.kind == VALUE_TEXT && strlen(value.text) > LONG_TEXT_BYTES
                              ? "<td class=\"reason\">"
                              : "<td>");
    text_add_markup(out, buf_text(&text));
}

static bool is_shown(const struct rows *rows, enum field field)
{
    if (field == FIELD_FAILED_POLLS)
        return rows_any(rows, row_missed_polls);
    if (field == FIELD_HYPOTHETICAL)
        return rows_any(rows, row_is_hypothetical);
    return record_column(field)->role == COLUMN_HEADLINE && rows_have(rows, field);
}

/* The axes that vary, the measures that the report is about, and then the other results. */
static size_t choose_columns(const struct rows *rows, enum field columns[FIELD_COUNT])
{
    static const enum field leading[] = {FIELD_WIRE_BYTES, FIELD_TIME_MS, FIELD_REQUESTS};
    struct fields is_taken = rows_varying_axes(rows);
    size_t count = 0;
    is_taken.has[FIELD_SUITE] = is_taken.has[FIELD_SCENARIO] = is_taken.has[FIELD_PROTOCOL] = true;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (is_taken.has[field])
            columns[count++] = field;
    }
    for (size_t i = 0; i < COUNT_OF(leading); i++) {
        if (is_shown(rows, leading[i]))
            columns[count++] = leading[i];
        is_taken.has[leading[i]] = true;
    }
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!is_taken.has[field] && is_shown(rows, field))
            columns[count++] = field;
    }
    return count;
}

void page_add_records(struct buf *out, const struct rows *records)
{
    enum field columns[FIELD_COUNT];
    const size_t count = choose_columns(records, columns);
    buf_add_text(out, "<h2>Records</h2>\n<p>There is one for each case and seed. Click a heading "
                      "to sort by it. results.csv has every "
                      "field, in exact figures.</p>\n"
                      "<div class=\"table\"><table id=\"records\">\n<thead><tr>");
    for (size_t j = 0; j < count; j++) {
        const struct column *column = record_column(columns[j]);
        buf_printf(out, "<th%s><button>%s</button>",
                   column->kind == VALUE_TEXT ? "" : " class=\"n\"", field_words(columns[j]));
    }
    buf_add_text(out, "</thead>\n<tbody>\n");
    for (size_t i = 0; i < records->count && i < MOST_TABLE_ROWS; i++) {
        buf_add_text(out, "<tr>");
        for (size_t j = 0; j < count; j++)
            add_cell(out, record_column(columns[j]), records->items[i][columns[j]]);
        buf_add_byte(out, '\n');
    }
    buf_add_text(out, "</tbody></table></div>\n");
    if (records->count > MOST_TABLE_ROWS)
        buf_printf(out, "<p>These are the first %d of %zu records.</p>\n", MOST_TABLE_ROWS,
                   records->count);
    buf_add_text(out, tables_script);
}
