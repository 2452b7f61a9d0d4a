/* Records, regrouped so that those which differ only in some axes stand together. */
#pragma once

#include "base/buf.h"
#include "sim/record/record.h"

/* A set of fields. */
struct fields {
    bool has[FIELD_COUNT];
};

void fields_set_topic(struct fields *fields, enum field_topic topic, bool has);

/* Borrowed rows of a sheet of records. */
struct rows {
    ARRAY_MEMBERS(const struct value *);
};

struct groups {
    ARRAY_MEMBERS(struct rows);
};

struct values {
    ARRAY_MEMBERS(struct value);
};

/* The caller frees every list that a function here gives. */

/* Appends to `rows`. */
void rows_of_sheet(const struct sheet *records, struct rows *rows);
/* Groups rows that agree in `fields`. Groups, and the rows in each, keep the order of `rows`. */
struct groups rows_group(const struct rows *rows, const struct fields *fields);
/* The first row of each such group. */
struct rows rows_distinct(const struct rows *rows, const struct fields *fields);
/* The values other than null that a field takes, in order of appearance. */
struct values rows_values(const struct rows *rows, enum field field);
/* The rows of each group in turn. */
struct rows groups_flatten(const struct groups *groups);
void groups_free(struct groups *groups);

/* Whether rows that agree in `known` always agree in `others` too. */
bool rows_settle(const struct rows *rows, const struct fields *known, const struct fields *others);
/* The axes that take two values or more. A null counts only if it is marked as the default. */
struct fields rows_varying_axes(const struct rows *rows);
/*
 * Those of them, the protocol aside, that the axes before do not settle, as a link's name settles
 * its rate.
 */
struct fields rows_free_axes(const struct rows *rows);
/* The first row with this value; NULL if there is none. */
const struct value *rows_find(const struct rows *rows, enum field field, struct value value);
/* The first value other than null that a field has; null if there is none. */
struct value rows_first(const struct rows *rows, enum field field);
bool rows_have(const struct rows *rows, enum field field);
/* Those in which a field is not null. */
struct rows rows_having(const struct rows *rows, enum field field);

/* The smallest repository first, which is the order in which suites break things. */
void rows_sort_by_size(struct rows *rows);

typedef bool row_test(const struct value *row);

bool rows_any(const struct rows *rows, row_test *test);
struct rows rows_select(const struct rows *rows, row_test *test);

/* Whether its bytes went over real sockets. */
bool row_is_counted(const struct value *row);
bool row_is_hypothetical(const struct value *row);
bool row_has_usual_workload(const struct value *row);
bool row_fell_back(const struct value *row);
bool row_missed_polls(const struct value *row);
/* Whether its time is worth showing with how far single syncs lie from it. */
bool row_has_time_spread(const struct value *row);
/* Whether it has a cycle whose time leaves out the signature checks. */
bool row_lacks_checks(const struct value *row);
/* Whether it may be compared with others: every poll succeeded, and by its own protocol. */
bool row_competes(const struct value *row);
bool row_is_ok(const struct value *row);
bool row_delivers_less(const struct value *row);
/*
 * The row with the least of `measure`; NULL if none has it. One that does not compete never wins,
 * nor does one that delivered less than another.
 */
const struct value *rows_least(const struct rows *rows, enum field measure);
/* The same, but NULL too if its lead over a rival is within noise. */
const struct value *rows_cheapest(const struct rows *rows, enum field measure);
/* Whether a row is as good as `best`. Either may be NULL, and then it is not. */
bool row_ties_with(const struct value *row, const struct value *best, enum field measure);
/* The suite in use now, if a row has it: a real repository's own, or else RSA. Otherwise null. */
struct value rows_suite_of_today(const struct rows *rows);
/* The headline measure of bytes: on the wire, or the payload where that is all there is. */
enum field rows_byte_measure(const struct rows *rows);

/* The parts that a row's wire bytes fall into. */
enum part {
    PART_MANIFEST,
    PART_CRL,
    PART_ROA,
    PART_OTHER,
    PART_METADATA,
    PART_TRANSPORT,
    PART_COUNT
};

const char *part_name(enum part part);
double row_part(const struct value *row, enum part part);
