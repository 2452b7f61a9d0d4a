/* The result record: one flat row for each cell of an experiment. docs/fields.md explains each. */
#pragma once

#include "sim/record/field.h"
#include "sim/record/names.h"

struct child_rows;
struct ledger;

/* Fields may be added under one number. It rises if one is ever removed, or changes its meaning. */
enum { RECORD_SCHEMA = 2 };

/* The places of the fields that set one kind of response beside a log. */
enum { LOGGED_REQUESTS_AT, MODEL_REQUESTS_AT, LOGGED_BYTES_AT, MODEL_BYTES_AT, LOGGED_FIELD_COUNT };

struct record {
    struct value of[FIELD_COUNT];
    struct span series; /* of a timeline, or an external client's requests, as CSV; borrowed */
    const struct child_rows *children; /* its rows of the other tables, or NULL; borrowed */
};

/* An empty sheet whose rows are records' values. */
struct sheet record_sheet(void);

/* A record that holds only its schema. */
struct record record_new(void);
/* Makes the fields of a topic null. */
void record_clear(struct record *record, enum field_topic topic);
void record_set_payload(struct record *record, uint64_t down_bytes, uint64_t up_bytes);
void record_set_ledger(struct record *record, const struct ledger *ledger);
/* `ok` if `failure` is NULL. The record borrows the text. */
void record_set_outcome(struct record *record, const char *failure);
/* Whether a row failed, and not by a limit that the experiment set. */
bool record_is_wrong(const struct value *row);
void record_set_wire(struct record *record, uint64_t down_bytes, uint64_t up_bytes);
/* Widens the ranges in `row` to take in those of `sample`, or its figures where it has none. */
void record_widen_ranges(struct value *row, const struct value *sample);
/* A measured time, in milliseconds to one decimal. */
struct value record_time(int64_t time_ns);

struct suite_words {
    char text[160];
};

/* A row's suite in a sentence, with any other sizes: "ml-dsa-65 with 900 B signatures". */
struct suite_words row_suite_words(const struct value *row);

bool row_is_timeline(const struct value *row);
bool row_is_external(const struct value *row);
