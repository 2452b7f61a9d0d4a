/* The work of `fit`: from evidence to a workload for each host, and what a user should know of it.
 */
#pragma once

#include "sim/config/settings.h"
#include "sim/tools/fit/figure.h"

/* `{0}` is one without evidence. It is freed whatever any call's outcome. */
struct fit {
    struct evidence evidence;
    struct spool_days spool_days;
    struct host_fits hosts; /* from the largest */
};

/* Call it once, when all evidence is in. It fails if no host was seen. */
bool fit_hosts(struct fit *fit, struct error *err);
void fit_free(struct fit *fit);

/* Says what was left out, what the evidence cannot show, and why a host has no rate or timer. */
void fit_warn(const struct fit *fit, struct warner warner);

/* These two start `sheet`, which the caller frees. */
void fit_records(const struct fit *fit, struct sheet *sheet);
/* The CAs with the largest manifests, over all hosts. */
void fit_largest_cas(const struct fit *fit, struct sheet *sheet);

/* Appends the file for --workload, and counts the values in it that are assumed. */
bool fit_add_workload(const struct fit *fit, struct buf *out, size_t *assumed, struct error *err);
