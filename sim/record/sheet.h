/* Rows of typed values under named columns: all that a renderer ever sees. */
#pragma once

#include <jansson.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buf.h"
#include "base/units.h"

/* One byte wide, since a record has hundreds of values. */
enum __attribute__((packed)) value_kind {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_FLAG
};

struct seed_sample {
    uint64_t seed;
    double figure;
};

struct mean_samples {
    size_t count;
    const struct seed_sample *by_seed; /* in rising order; NULL for repeats on real sockets */
};

/* `{0}` is null. Text is borrowed. */
struct value {
    enum value_kind kind;
    bool is_default; /* a null that a report shows as a case of its own */
    float margin;    /* of a mean: half the width of its 95% confidence interval, if it has one */
    union {
        uint64_t integer;
        double real;
        const char *text;
        bool flag;
    };
    const struct mean_samples *samples; /* that it is the mean of, or NULL; borrowed */
};

static inline struct value value_integer(uint64_t integer)
{
    return (struct value){.kind = VALUE_INTEGER, .integer = integer};
}

static inline struct value value_real(double real)
{
    return (struct value){.kind = VALUE_REAL, .real = real};
}

/* Null if `text` is NULL. */
static inline struct value value_text(const char *text)
{
    return (struct value){.kind = text != NULL ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline struct value value_flag(bool flag)
{
    return (struct value){.kind = VALUE_FLAG, .flag = flag};
}

/* Zero for what is not a number. */
double value_number(struct value value);
bool value_equal(struct value a, struct value b);
bool value_is(struct value value, const char *text);
/* A value as programs read it; nothing for null. */
void value_add_plain(struct buf *out, struct value value);
/* In text that is not UTF-8, what is not printable becomes U+FFFD. */
void value_add_json(struct buf *out, struct value value);
/* Null if `json` is NULL or null, and false if it is of another kind. Text is borrowed from it. */
bool value_of_json(const json_t *json, enum value_kind kind, struct value *value);

enum column_role {
    COLUMN_DETAIL,   /* only in the formats for programs */
    COLUMN_AXIS,     /* says which cell of an experiment a row is */
    COLUMN_HEADLINE, /* a result that people read too */
};

struct column {
    const char *name;
    enum column_role role;
    enum value_kind kind;
    enum quantity quantity; /* of a number */
};

struct child_set;

/* Start it as `{columns, count}`. It borrows the columns, and owns the rows and their text. */
struct sheet {
    const struct column *columns;
    size_t column_count;
    ARRAY(struct value *) rows;
    struct arena arena;
    struct child_set *children; /* that join a sheet of records, or NULL; borrowed */
};

/* Copies a row, and gives the copy. In text, what is not printable becomes U+FFFD. */
struct value *sheet_add_row(struct sheet *sheet, const struct value *row);
void sheet_free(struct sheet *sheet);
