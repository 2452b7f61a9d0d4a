#include "sim/config/timeline_settings.h"

#include <math.h>

#include "base/utc.h"

bool cell_timeline(const struct cell *cell, struct timeline_settings *timeline, struct error *err)
{
    *timeline = (struct timeline_settings){
        .cell = cell,
        .duration_s = cell->duration_s,
        .server_rate_bps = cell->has.server_rate_bps ? (double)cell->server_rate_bps : INFINITY,
        .rsync_slots = cell->has.rsync_slots ? (double)cell->rsync_slots : INFINITY};
    if (cell->has.event && !events_parse(span_of_text(cell->event), &timeline->events, err))
        return fail_in(err, "'%s'", cell->event);
    return true;
}

/* Each poll takes real time there, so one class a minute must do. */
uint64_t timeline_emulated_classes(const struct timeline_settings *timeline, int64_t poll_s)
{
    return timeline->cell->client_classes > 0 ? timeline->cell->client_classes
                                              : (uint64_t)((poll_s + MINUTE_S - 1) / MINUTE_S);
}
