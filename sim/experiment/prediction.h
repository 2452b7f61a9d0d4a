/* Holds an outside client's polls, one by one, against those of the profile that made its script.
 */
#pragma once

#include "sim/experiment/measure.h"

/* How a poll went: by deltas or its protocol's own way, by a snapshot, by rsync, or behind. */
const char *poll_course(const struct outside_poll *poll, const struct protocol *protocol);
struct short_text poll_time(const struct scripted_poll *poll);

/* Start it with the setup, which it borrows. The rest is private. */
struct prediction {
    const struct measure_setup *setup;
    const struct scripted_poll *parts_at;
    const char *parting;
    struct buf left_out;
    size_t left_out_count;
    uint64_t random_snapshots;
    uint64_t bytes;
    uint64_t model_bytes;
};

/* Sets the fields of a row that say what the model's polls cost. */
void prediction_set_costs(struct value *row, const struct poll_result *model);
/* Adds a poll, and sets its row's fields. */
void prediction_add(struct prediction *prediction, const struct scripted_poll *scripted,
                    const struct outside_poll *poll, struct value *row, struct arena *text);
/* Sets the record's fields, which borrow from `text`, and frees the prediction. */
void prediction_record(struct prediction *prediction, struct record *record, struct arena *text);
