#include "base/csv_rows.h"

#include <csv.h>

#include "base/array.h"
#include "base/text.h"

enum { MOST_FIELDS = 10000 };

struct csv_reading {
    bool (*take)(void *context, const struct csv_row *row, struct error *err);
    void *context;
    struct error *err;
    bool has_failed; /* libcsv's callbacks cannot stop it */
    struct csv_row row;
    struct buf text; /* of all the row's fields */
    ARRAY(struct span) fields;
};

static void end_field(void *bytes, size_t len, void *context)
{
    struct csv_reading *self = context;
    if (self->has_failed)
        return;
    if (self->fields.count == MOST_FIELDS) {
        error_set(self->err, "line %zu has more than the limit of %d fields", self->row.line,
                  MOST_FIELDS);
        self->has_failed = true;
        return;
    }
    buf_add(&self->text, span_of(bytes, len));
    /* The text may yet move, so only the length is known. */
    ARRAY_PUSH(&self->fields, span_of(NULL, len));
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct csv_reading *self = context;
    if (!self->has_failed && self->text.len > 0) {
        struct span rest = buf_span(&self->text);
        for (size_t i = 0; i < self->fields.count; i++)
            self->fields.items[i] = span_take(&rest, self->fields.items[i].len);
        self->row.fields = self->fields.items;
        self->row.count = self->fields.count;
        self->has_failed = !self->take(self->context, &self->row, self->err);
        self->row.is_first = false;
    }
    buf_clear(&self->text);
    self->fields.count = 0;
}

/* Line by line, as libcsv does not count them. */
static bool parse_lines(struct csv_parser *parser, struct span text, struct csv_reading *self)
{
    while (text.len > 0) {
        const struct span line = span_take_until(&text, '\n');
        self->row.line++;
        const bool is_sound =
            csv_parse(parser, line.data, line.len, end_field, end_row, self) == line.len &&
            csv_parse(parser, "\n", 1, end_field, end_row, self) == 1;
        if (self->has_failed)
            return false;
        if (!is_sound)
            return fail(self->err, "line %zu has a quote that is out of place", self->row.line);
    }
    return csv_fini(parser, NULL, NULL, NULL) == 0 ||
           fail(self->err, "a quote is still open at the end, on line %zu", self->row.line);
}

static void *grow(void *memory, size_t bytes)
{
    return xreallocarray(memory, bytes, 1);
}

bool csv_rows_read(struct span text,
                   bool (*take)(void *context, const struct csv_row *row, struct error *err),
                   void *context, struct error *err)
{
    struct csv_reading self = {.take = take, .context = context, .err = err, .row.is_first = true};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_realloc_func(&parser, grow);
    const bool ok = parse_lines(&parser, text_skip_bom(text), &self);
    csv_free(&parser);
    buf_free(&self.text);
    ARRAY_FREE(&self.fields);
    return ok;
}
