/*
 * Records of schema 1, which folders of version 1 hold, as today's tables. Their hosts, profiles
 * and seeds stand in the record, as JSON within text, and their requests only in the log.
 */
#pragma once

#include "sim/record/tables.h"

/* Adds the rows that the record holds. `rows` is the caller's to free, whatever the outcome. */
bool migrate_record(const json_t *record, struct child_rows *rows, struct error *err);
