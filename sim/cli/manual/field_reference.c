#include "sim/cli/manual/manual.h"

#include "protocols/common/cause.h"
#include "sim/config/option.h"
#include "sim/record/tables.h"

void reference_add_tables(struct buf *out)
{
    buf_add_text(out, "| `--by` | file | comes from | columns |\n| --- | --- | --- | --- |\n");
    for (enum table table = TABLE_CELLS + 1; table < TABLE_COUNT; table++) {
        const struct field_list fields = table_fields(table);
        buf_printf(out, "| `%s` | `%s.csv` | %s | `cell`", table_row_name(table), table_name(table),
                   table_source(table));
        for (size_t i = 0; i < fields.count; i++)
            buf_printf(out, ", `%s`", record_column(fields.items[i])->name);
        buf_add_text(out, " |\n");
    }
}

static const char *unit_in_words(enum field field)
{
    const struct column *column = record_column(field);
    if (field_traits(field)->unit != NULL)
        return field_traits(field)->unit;
    if (column->kind == VALUE_FLAG)
        return "true or false";
    if (column->kind == VALUE_TEXT)
        return "text";
    return strcmp(column_unit(column), "1") == 0 ? "number" : column_unit(column);
}

static void add_field(struct buf *out, enum field field)
{
    buf_printf(out, "| `%s` | %s |", record_column(field)->name, unit_in_words(field));
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (option_of(id)->field == field && option_of(id)->commands != 0)
            buf_printf(out, " The value of `--%s`.", option_of(id)->name);
    }
    if (field_traits(field)->help != NULL)
        buf_printf(out, " %s", field_traits(field)->help);
    if (!field_is_in(field, IN_CELLS))
        buf_add_text(out, " †");
    buf_add_text(out, " |\n");
}

void reference_add_fields(struct buf *out)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        const char *heading = field_traits(field)->starts_section;
        if (heading != NULL)
            buf_printf(out, "\n### %s\n\n| field | unit | meaning |\n| --- | --- | --- |\n",
                       heading);
        add_field(out, field);
    }
}

/* CAUSE_NONE after the gravest. */
static enum cause next_graver(enum cause last)
{
    enum cause next = CAUSE_NONE;
    for (enum cause cause = CAUSE_NONE + 1; cause < CAUSE_COUNT; cause++) {
        if (cause_is_graver(cause, last) && (next == CAUSE_NONE || cause_is_graver(next, cause)))
            next = cause;
    }
    return next;
}

void reference_add_causes(struct buf *out)
{
    buf_add_text(out, "| `limit` | effect | what happened |\n| --- | --- | --- |\n");
    for (enum cause cause = next_graver(CAUSE_NONE); cause != CAUSE_NONE;
         cause = next_graver(cause))
        buf_printf(out, "| `%s` | %s | %s |\n", cause_name(cause),
                   cause_has(cause, TAKES_SNAPSHOT) ? "snapshot" : "failure", cause_meaning(cause));
}
