#include "sim/config/timeline_settings.h"

#include <math.h>

#include "base/utc.h"

static double limit_of(struct value value)
{
    return value.kind != VALUE_NULL ? value_number(value) : INFINITY;
}

bool cell_timeline(const struct cell *cell, struct timeline_settings *timeline, struct error *err)
{
    const struct value *axes = cell->of;
    const struct value event = axes[OPTION_EVENT];
    *timeline = (struct timeline_settings){
        .duration_s = (int64_t)value_number(axes[OPTION_DURATION]),
        .clients = (uint64_t)value_number(axes[OPTION_CLIENTS]),
        .client_classes = (uint64_t)value_number(axes[OPTION_CLIENT_CLASSES]),
        .cold_start_share = value_number(axes[OPTION_COLD_STARTS]),
        .deadline_s = (int64_t)value_number(axes[OPTION_DEADLINE]),
        .relay_lag_s = (int64_t)value_number(axes[OPTION_RELAY_LAG]),
        .server_rate_bps = limit_of(axes[OPTION_SERVER_RATE]),
        .rsync_slots = limit_of(axes[OPTION_RSYNC_SLOTS])};
    return event.kind == VALUE_NULL ||
           events_parse(span_of_text(event.text), &timeline->events, err) ||
           fail_in(err, "'%s'", event.text);
}

/* Each poll takes real time there, so one class a minute must do. */
uint64_t timeline_emulated_classes(const struct timeline_settings *timeline, int64_t poll_s)
{
    return timeline->client_classes > 0 ? timeline->client_classes
                                        : (uint64_t)((poll_s + MINUTE_S - 1) / MINUTE_S);
}
