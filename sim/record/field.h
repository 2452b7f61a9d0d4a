/* The fields of a record, and all that is known of each. fields.def has their rows. */
#pragma once

#include "sim/record/sheet.h"

enum field {
#define FIELD(identifier, ...) identifier,
#include "sim/record/fields.def"
#undef FIELD
    FIELD_COUNT
};

/* How an option keeps a quantity. It is a macro because the table of columns needs a constant. */
#define AXIS_VALUE_KIND(quantity)                                                                  \
    ((quantity) == QUANTITY_SHARE || (quantity) == QUANTITY_INCREASE ||                            \
             (quantity) == QUANTITY_DURATION || (quantity) == QUANTITY_FACTOR ||                   \
             (quantity) == QUANTITY_MONEY                                                          \
         ? VALUE_REAL                                                                              \
         : VALUE_INTEGER)

/* The tables of results, as members of a set. */
enum field_table {
    IN_CELLS = 1 << 0,
    IN_HOSTS = 1 << 1,
    IN_PROFILES = 1 << 2,
    IN_SEEDS = 1 << 3,
    IN_POLLS = 1 << 4,
    IN_REQUESTS = 1 << 5,
    IN_MONTHS = 1 << 6,
    IN_REPORTS = 1 << 7, /* only a report makes it */
};

/* Fields that are handled together. A report's sentences name the axes of a topic that are set. */
enum field_topic {
    TOPIC_NONE,
    TOPIC_MIGRATION,
    TOPIC_RESHAPING,
    TOPIC_VALIDATORS,
    TOPIC_POLLING,
    TOPIC_WORKLOAD,
    TOPIC_SERVERS,
    TOPIC_DELIVERY,
    TOPIC_TLS,
    TOPIC_LINK,
    TOPIC_TCP,
    TOPIC_LAYERS,   /* what HTTP and TLS add to the payload */
    TOPIC_PURPOSES, /* the payload, by what it was for */
    TOPIC_BASIS,    /* how the figures were got */
};

/* What becomes of a number when seeds are taken together. Text and flags are the worst seed's. */
enum over_seeds {
    SEEDS_MEAN,
    SEEDS_MEAN_ROUNDED_UP, /* so that rounding does not hide the one seed that had any */
    SEEDS_WORST,           /* that of the seed with the worst verdict */
    SEEDS_LEAST,           /* of the field `range_of` */
    SEEDS_MOST,
};

/* How a report's tables write a figure, but for the table of records. */
enum figure_style {
    STYLE_QUANTITY, /* as any other of its quantity */
    STYLE_MILLIONS, /* "1.2 million", where the last digits mean nothing */
    STYLE_BILL,     /* "9.90" or "1,234" */
};

/* A row leaves out those that do not apply. */
struct field_traits {
    const char *help; /* whole sentences, in Markdown; an axis's only add to its option's */
    const char *starts_section; /* of docs/fields.md, as its heading */
    const char *words;          /* in a sentence, if not its name */
    const char *heading;        /* over a column that shows its own units, if not its words */
    const char *suffix;         /* after a bare value */
    const char *unit;           /* for programs, where its quantity does not say it all */
    enum figure_style style;
    enum field_topic topic;
    enum over_seeds over_seeds;
    enum field range_of;
    bool is_bare;    /* its value speaks for itself, and needs no words before it */
    bool has_margin; /* its mean is given with a confidence interval */
    /* Its default is a value, so where it is null it does not apply, even in the same scenario. */
    bool is_never_left_out;
    unsigned tables; /* that hold it, if not IN_CELLS alone */
};

/* One for each field. */
extern const struct column field_columns[FIELD_COUNT];

const struct column *record_column(enum field field);
const struct field_traits *field_traits(enum field field);
const char *field_words(enum field field);
const char *field_heading(enum field field);
bool field_is_in(enum field field, enum field_table table);
/* Whether it is the least or the most of another, over seeds or repeats. */
bool field_is_range(enum field field);
/* As programs read it, such as "B", or "1" for a count; NULL unless it holds numbers. */
const char *column_unit(const struct column *column);
