/* How each host of a corpus publishes in one cell: its workload, with what other options change. */
#pragma once

#include "protocols/protocol.h"
#include "sim/config/matrix.h"
#include "sim/config/profile.h"

struct host_workload {
    struct publisher_profile publisher;
    struct ca_activity activity;
};

struct workload {
    ARRAY(struct host_workload) hosts;  /* as the corpus's */
    ARRAY(struct retention) retentions; /* the same hosts', in the form that publishers take */
    double scale;                       /* of the shape; 1 if it has none */
    int64_t warm_up_s;                  /* from the baseline to time 0 */
    int64_t prelude_s; /* its first whole days, which have no bearing on what CAs do after them */
    int64_t listed_s;  /* its last part, in which servers fill their lists of deltas */
};

/* Reads the cell's files, to see that they are sound. */
bool workload_check(const struct cell *cell, struct error *err);
/* The workload is freed whatever the outcome. */
bool workload_open(struct workload *workload, const struct cell *cell, const struct corpus *corpus,
                   struct error *err);
/* Tells of each entry in a user's file whose host is unknown. */
void workload_warn(const struct cell *cell, const struct corpus *corpus, struct warner warner);
void workload_free(struct workload *workload);

/* How often a host shows clients what its CAs have done; at least a second. */
int64_t workload_interval_s(const struct workload *workload, size_t host, enum transport transport);
/* The longest time of which all hosts' intervals are multiples. */
int64_t workload_common_interval_s(const struct workload *workload, enum transport transport);
/* The same over both transports, and at most a minute. What CAs do in one tick is one step. */
int64_t workload_tick_s(const struct workload *workload);
/* The longest tick that any host would have alone, so that one quick host does not hurry a relay.
 */
int64_t workload_relay_poll_s(const struct workload *workload);
