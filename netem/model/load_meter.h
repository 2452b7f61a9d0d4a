/* Follows a server's load over time: its busiest minute, and its bytes. `{0}` is one at time 0. */
#pragma once

#include "base/array.h"
#include "netem/model/spread.h"

struct load {
    double bytes_per_s; /* sent */
    double requests_per_s;
    double connections;
};

/*
 * The bytes sent in each of some equal periods. What is sent after the last is counted from the
 * first again, where it stands for the transfers that would have been under way at the start.
 */
struct byte_periods {
    double *bytes; /* borrowed; NULL if none are kept */
    size_t count;
    int64_t length_ns;
};

/* For periods that are kept. What is sent after the last goes round to the first. */
void byte_periods_add(const struct byte_periods *periods, double bytes, struct spread when);

struct load_meter {
    struct byte_periods periods;
    int64_t until_ns;
    struct load this_minute; /* what the minute in hand has added to its means so far */
    struct load peak;        /* each measure's highest mean over a minute, that one included */
    /* If set before the first load: the clients behind each load really start over so long. */
    int64_t spread_ns;
    ARRAY(struct load) minutes; /* kept only then, in place of `this_minute` */
};

void load_meter_free(struct load_meter *meter);

/* Notes that the load was steady from the last call until `now_ns`. */
void load_meter_add(struct load_meter *meter, struct load load, int64_t now_ns);

/* Follows only how many connections are open. `{0}` is one at time 0. */
struct connection_gauge {
    double open;
    struct load_meter meter;
};

/* Opens so many, or closes them if that is negative. */
void connection_gauge_add(struct connection_gauge *gauge, double count, int64_t now_ns);

/* The greater of each measure. */
struct load load_max(struct load a, struct load b);
