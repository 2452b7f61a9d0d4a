/*
 * A timeline's table of polls: a row for each poll of each class of clients. A month of a thousand
 * clients would take a million rows, so past POLL_LOG_ROWS the polls that began in one period and
 * came out alike share a row. Their weights add up, so no weighted sum changes.
 */
#pragma once

#include "sim/actors/population.h"
#include "sim/record/tables.h"

enum { POLL_LOG_ROWS = 20000 };

/* All of it is private. It borrows the clients and protocols of its polls. */
struct poll_log {
    ARRAY(struct logged_poll) polls;
    int64_t period_ns;
    size_t merges_at; /* so many rows */
    bool is_merging;
};

struct poll_log poll_log_for(int64_t duration_s);
void poll_log_free(struct poll_log *log);

void poll_log_add(struct poll_log *log, const struct protocol *protocol,
                  const struct ended_poll *poll);
/* Adds its rows, in the order in which the polls began. */
void poll_log_record(struct poll_log *log, struct child_rows *rows);
