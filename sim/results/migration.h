/* Records that earlier releases saved, as today's. */
#pragma once

#include "sim/record/tables.h"

/* Gives a record today's words. The Null Scheme was called `null`. */
void migrate_words(struct value *record);
/*
 * Adds the hosts, profiles and seeds that a record of schema 1 holds, as JSON within text. `rows`
 * is the caller's to free, whatever the outcome.
 */
bool migrate_record(const json_t *record, struct child_rows *rows, struct error *err);
