#include "sim/sync/origin.h"

#include "corpus/catalogue/uri.h"
#include "sim/config/scenario_names.h"

bool origin_publish(struct origin *origin, const struct step *step, int64_t now_s,
                    struct error *err)
{
    if (origin->keeps_earlier)
        listing_seek(&origin->earlier, origin->listing.step);
    listing_seek(&origin->listing, step);
    return site_update(&origin->site, &origin->listing, now_s, err);
}

/* Whether `candidate` has a publisher on a site that was opened for `chosen`. */
static bool is_on_site(const struct protocol *candidate, const struct protocol *chosen)
{
    if (candidate->publisher_new == NULL)
        return false;
    return chosen != NULL ? chosen == candidate : !candidate->is_nonstandard;
}

bool origin_open(struct origin *origin, struct corpus *corpus, const struct protocol *protocol,
                 const struct parameters *parameters, struct body_cache *bodies, struct error *err)
{
    *origin = (struct origin){.corpus = corpus, .site = {.corpus = corpus, .bodies = bodies}};
    const struct protocol *previous = NULL;
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        const struct protocol *candidate = protocol_at(i);
        /* Neighbours in the table may be two clients of one publisher. */
        if (!is_on_site(candidate, protocol) ||
            (previous != NULL && previous->publisher_new == candidate->publisher_new))
            continue;
        if (!site_add(&origin->site, candidate->publisher_new(corpus, parameters), err))
            return false;
        previous = candidate;
    }
    return origin_publish(origin, corpus->baseline, corpus->baseline->time_s, err);
}

bool origin_advance(struct origin *origin, const struct step *step, struct error *err)
{
    return origin_publish(origin, step, MAX_OF(step->time_s, origin->site.now_s + POLL_INTERVAL_S),
                          err);
}

void origin_retain(struct origin *origin, const struct retention *by_host)
{
    for (size_t i = 0; i < origin->site.publisher_count; i++) {
        struct publisher *publisher = origin->site.publishers[i];
        if (publisher->retain != NULL)
            publisher->retain(publisher, by_host);
    }
}

void origin_restart(struct origin *origin, size_t host)
{
    for (size_t i = 0; i < origin->site.publisher_count; i++) {
        struct publisher *publisher = origin->site.publishers[i];
        const struct locations *repositories = &origin->corpus->repositories;
        for (size_t j = 0; publisher->restart != NULL && j < repositories->count; j++) {
            if (repositories->items[j].host == host)
                publisher->restart(publisher, j);
        }
    }
}

bool origin_expect(struct origin *origin, const struct protocol *protocol, enum fault_kind kind,
                   struct error *err)
{
    struct fault_injector *injector = &origin->site.injector;
    const struct locations *sources = protocol_sources(protocol, origin->corpus);
    injector->spared_host = kind != FAULT_NONE ? protocol->second_host : NULL;
    if (protocol->publisher_new == NULL) {
        origin->keeps_earlier = kind == FAULT_MID_PUBLISH;
        return true;
    }
    if (!fault_shows_the_past(kind) && kind != FAULT_CHANGED_DELTA)
        return true;
    SCOPED(buf_free) struct buf url = {0};
    for (size_t i = 0; i < sources->count; i++) {
        struct uri uri;
        buf_clear(&url);
        protocol->add_url(&url, origin->corpus, &sources->items[i]);
        if (uri_split(buf_span(&url), &uri))
            injector_watch(injector, buf_text(&url) + uri.origin.len);
    }
    return injector_remember(&origin->site, err);
}

bool origin_expose(struct origin *origin, const struct protocol *protocol,
                   const struct fault *fault, struct error *err)
{
    struct fault_injector *injector = &origin->site.injector;
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if (is_on_site(protocol_at(i), protocol) &&
            !origin_expect(origin, protocol_at(i), fault->kind, err))
            return false;
    }
    injector->fault = *fault;
    injector->spared_host = NULL;
    injector->counts_attempts = true;
    return true;
}

struct origin origin_view(const struct origin *origin, const struct protocol *protocol,
                          const struct fault *fault)
{
    struct origin view = *origin;
    view.site.injector.fault = *fault;
    view.site.injector.spared_host = fault->kind != FAULT_NONE ? protocol->second_host : NULL;
    return view;
}

void origin_free(struct origin *origin)
{
    site_free(&origin->site);
    listing_free(&origin->listing);
    listing_free(&origin->earlier);
}
