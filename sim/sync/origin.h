/* The serving side of an experiment: a corpus, published up to some step, at some time. */
#pragma once

#include "protocols/http/site.h"
#include "protocols/protocol.h"

struct origin {
    struct corpus *corpus;
    struct listing listing;
    struct site site;
    const uint32_t *parents; /* by source; borrowed, from discovery_parents; may be NULL */
    bool keeps_earlier;
    struct listing earlier; /* as it was before the clock last moved */
};

/*
 * Publishes the baseline over one protocol, or over all standard ones if that is NULL. It borrows
 * its arguments, and is freed whatever the outcome.
 */
bool origin_open(struct origin *origin, struct corpus *corpus, const struct protocol *protocol,
                 const struct parameters *parameters, struct body_cache *bodies, struct error *err);
/*
 * Publishes the next step, or nothing if `step` is the present one. The clock moves to the step's
 * time, and by one poll interval at least.
 */
bool origin_advance(struct origin *origin, const struct step *step, struct error *err);
/* The same at a time of the caller's choosing. */
bool origin_publish(struct origin *origin, const struct step *step, int64_t now_s,
                    struct error *err);
/* These two act at the next publication, on a protocol that has sessions. It borrows `by_host`. */
void origin_retain(struct origin *origin, const struct retention *by_host);
void origin_restart(struct origin *origin, size_t host);
/* Right after it opens: keeps from then on whatever this kind of fault needs. */
bool origin_expect(struct origin *origin, const struct protocol *protocol, enum fault_kind kind,
                   struct error *err);
/*
 * In place of that, for outside clients: lets the fault strike the site itself. `protocol` is as it
 * was given to origin_open.
 */
bool origin_expose(struct origin *origin, const struct protocol *protocol,
                   const struct fault *fault, struct error *err);
/*
 * The same origin as a client of one protocol meets it under a fault, or under none. A view is not
 * freed. Syncs of different sources may run side by side, each in a view of its own, while nothing
 * is published.
 */
struct origin origin_view(const struct origin *origin, const struct protocol *protocol,
                          const struct fault *fault);
void origin_free(struct origin *origin);
