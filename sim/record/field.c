#include "sim/record/field.h"

#define TEXT VALUE_TEXT, QUANTITY_COUNT
#define FLAG VALUE_FLAG, QUANTITY_COUNT
#define WHOLE(quantity) VALUE_INTEGER, QUANTITY_##quantity
#define REAL(quantity) VALUE_REAL, QUANTITY_##quantity

/* The same, as the rows of options.def spell them. */
#define AXIS_TEXT(kind) TEXT
#define AXIS_NUMBER(quantity) AXIS_VALUE_KIND(QUANTITY_##quantity), QUANTITY_##quantity
#define AXIS_TRAITS(...) __VA_ARGS__

const struct column field_columns[FIELD_COUNT] = {
#define FIELD(identifier, name, role, type, ...) [identifier] = {name, COLUMN_##role, type},
#include "sim/record/fields.def"
#undef FIELD
};

static const struct field_traits traits[FIELD_COUNT] = {
#define FIELD(identifier, name, role, type, ...) [identifier] = {__VA_ARGS__},
#include "sim/record/fields.def"
#undef FIELD
};

const struct column *record_column(enum field field)
{
    return &field_columns[field];
}

const struct field_traits *field_traits(enum field field)
{
    return &traits[field];
}

const char *field_words(enum field field)
{
    return traits[field].words != NULL ? traits[field].words : field_columns[field].name;
}

const char *field_heading(enum field field)
{
    return traits[field].heading != NULL ? traits[field].heading : field_words(field);
}

bool field_is_in(enum field field, enum field_table table)
{
    const unsigned tables = traits[field].tables != 0 ? traits[field].tables : IN_CELLS;
    return (tables & table) != 0;
}

bool field_is_range(enum field field)
{
    return traits[field].over_seeds == SEEDS_LEAST || traits[field].over_seeds == SEEDS_MOST;
}

const char *column_unit(const struct column *column)
{
    if (column->kind != VALUE_INTEGER && column->kind != VALUE_REAL)
        return NULL;
    switch (column->quantity) {
    case QUANTITY_COUNT:
    case QUANTITY_FACTOR:
        break;
    case QUANTITY_SHARE:
    case QUANTITY_INCREASE:
        return "fraction";
    case QUANTITY_DURATION:
        return "ms";
    case QUANTITY_RATE:
        return "bit/s";
    case QUANTITY_SIZE:
        return "B";
    case QUANTITY_PERIOD:
        return "s";
    case QUANTITY_MONEY:
        return "currency";
    }
    return "1";
}
