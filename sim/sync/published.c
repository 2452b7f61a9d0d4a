#include "sim/sync/published.h"

#include "corpus/history/descent.h"
#include "corpus/history/discovery.h"

enum { LARGE_CORPUS_OBJECTS = 200000 };

/* Without a journal to tell what has changed, everything may have. */
static void note_changes(struct published *published, bool all_changed)
{
    const struct published_setup *setup = &published->setup;
    const uint64_t next_version = published->version + 1;
    published->inventory = (struct inventory){0};
    for (size_t i = 0; i < published->source_count; i++) {
        struct source_facts *source = &published->sources[i];
        const struct journal *journal =
            published->estimator != NULL ? &published->journals.items[i] : NULL;
        if (all_changed || source->restarts || journal == NULL ||
            journal->entries.count != source->entries_seen)
            source->version = published->version = next_version;
        source->restarts = false;
        if (journal == NULL)
            continue;
        source->entries_seen = journal->entries.count;
        inventory_merge(&published->inventory, &journal->inventory);
    }
    published->known_count =
        locations_known(protocol_sources(setup->protocol, setup->corpus), published->step);
}

static bool find_disowned(struct published *published, struct error *err)
{
    if (published->descent == NULL)
        return true;
    descent_seek(published->descent, published->step);
    for (size_t i = 0; i < published->source_count; i++)
        published->sources[i].is_disowned =
            !descent_leads_to(published->descent, published_location(published, i));
    return descent_check(published->descent, err);
}

static bool open_origin(struct published *published, struct error *err)
{
    const struct published_setup *setup = &published->setup;
    struct origin *origin = &published->origin;
    if (!origin_open(origin, setup->corpus, setup->protocol, &setup->parameters, setup->bodies,
                     err) ||
        !origin_expect(origin, setup->protocol, setup->expected_fault, err))
        return false;
    origin->parents = published->parents;
    origin_retain(origin, setup->retentions);
    return true;
}

static bool open_estimator(struct published *published, struct error *err)
{
    const struct published_setup *setup = &published->setup;
    const struct estimator_setup estimates = {.corpus = setup->corpus,
                                              .journals = &published->journals,
                                              .parents = published->parents,
                                              .retentions = setup->retentions,
                                              .parameters = setup->parameters,
                                              .is_timeline = setup->is_timeline};
    journals_open(&published->journals, setup->corpus,
                  protocol_sources(setup->protocol, setup->corpus));
    published->estimator = estimator_new(setup->protocol->estimator, &estimates);
    if (setup->is_timeline && setup->corpus->baseline->change_count > LARGE_CORPUS_OBJECTS)
        sampler_start_thrift(&published->estimator->sampler);
    return estimator_publish(published->estimator, published->now_s, err);
}

static bool open_published(struct published *published, struct error *err)
{
    const struct published_setup *setup = &published->setup;
    const struct locations *sources = protocol_sources(setup->protocol, setup->corpus);
    published->source_count = sources->count;
    published->sources = xcalloc(sources->count, sizeof *published->sources);
    published->parents = discovery_parents(setup->corpus, sources);
    for (size_t i = 0; setup->protocol->covers != COVERS_ALL_HOSTS && i < sources->count; i++)
        published->sources[i].server = sources->items[i].host;
    if (corpus_is_real(setup->corpus) && sources->count > 1)
        published->descent = descent_new();
    if (!find_disowned(published, err))
        return false;
    if (!setup->is_estimated && !open_origin(published, err))
        return false;
    if (setup->is_estimated || setup->is_timeline)
        return open_estimator(published, err);
    return true;
}

struct published *published_new(const struct published_setup *setup, struct error *err)
{
    const struct step *baseline = setup->corpus->baseline;
    struct published *published = xmalloc(sizeof *published);
    *published = (struct published){.setup = *setup, .step = baseline, .now_s = baseline->time_s};
    if (!open_published(published, err)) {
        published_free(published);
        return NULL;
    }
    note_changes(published, true);
    return published;
}

void published_free(struct published *published)
{
    if (published == NULL)
        return;
    estimator_free(published->estimator);
    journals_free(&published->journals);
    origin_free(&published->origin);
    descent_free(published->descent);
    free(published->parents);
    free(published->sources);
    free(published);
}

bool published_advance(struct published *published, const struct step *step, int64_t now_s,
                       struct error *err)
{
    const struct published_setup *setup = &published->setup;
    if (step == published->step && now_s == published->now_s)
        return true;
    const bool all_restart = step->session_changes != published->step->session_changes;
    const bool has_moved = step != published->step;
    published->step = step;
    published->now_s = now_s;
    if (has_moved && !find_disowned(published, err))
        return false;
    if (!setup->is_estimated && !origin_publish(&published->origin, step, now_s, err))
        return false;
    if (published->estimator != NULL) {
        published->journals.now_s = now_s;
        journals_advance(&published->journals, step, setup->protocol->logs_changes);
        if (!estimator_publish(published->estimator, now_s, err))
            return false;
    }
    note_changes(published, all_restart || !setup->is_timeline);
    return true;
}

void published_restart(struct published *published, size_t host)
{
    if (!published->setup.protocol->has_sessions)
        return;
    origin_restart(&published->origin, host);
    for (size_t i = 0; i < published->source_count; i++) {
        if (published_host(published, i) != host)
            continue;
        published->sources[i].restarts = true;
        if (published->estimator != NULL)
            estimator_restart(published->estimator, i);
    }
}
