#include "sim/pollers/holdings.h"

static const struct published_setup *setup_of(const struct poll_facts *facts)
{
    return &publishers_usual(facts->script->publishers)->setup;
}

static uint64_t rsync_only_modules(const struct corpus *corpus, uint32_t host)
{
    uint64_t count = 0;
    for (size_t i = 0; i < corpus->repositories.count; i++) {
        const struct location *repository = &corpus->repositories.items[i];
        if (repository->host == host && location_is_rsync_only(repository))
            count += repository->modules.count;
    }
    return count;
}

static uint64_t anchors_on(const struct corpus *corpus, const struct location *host)
{
    uint64_t count = 0;
    for (size_t i = 0; i < corpus->trust_anchors.count; i++)
        count += location_holds(host, corpus->trust_anchors.items[i]->uri);
    return count;
}

static bool has_fallen_back(const struct poll_facts *facts, const struct location *repository,
                            bool fetches_anchors)
{
    const struct published_setup *setup = setup_of(facts);
    const struct host_counts *host = &facts->hosts[repository->host];
    if (setup->protocol->fallback == NULL || location_is_rsync_only(repository))
        return false;
    uint64_t usual = rsync_only_modules(setup->corpus, repository->host);
    if (fetches_anchors && host->requests[TRANSPORT_HTTP] == 0)
        usual += anchors_on(setup->corpus, repository);
    return host->requests[TRANSPORT_RSYNC] > usual;
}

static void add_repository(struct holdings *after, const struct poll_facts *facts,
                           const struct location *repository, const struct step *held,
                           bool falls_back)
{
    const struct script *script = facts->script;
    const struct protocol *protocol = setup_of(facts)->protocol;
    const size_t server =
        protocol->upstream != NULL ? setup_of(facts)->corpus->hosts.count : repository->host;
    const bool is_rsync_only = protocol->fallback != NULL && location_is_rsync_only(repository);
    const struct step *step = facts->shown->step;
    enum cause outage = script_outage(script, facts->poll, server, protocol);
    enum cause met = is_rsync_only ? CAUSE_NONE : outage;
    if (is_rsync_only || falls_back) {
        step = facts->shown->fallback_step;
        outage = script_outage(script, facts->poll, server, protocol_find(protocol->fallback));
        met = outage != CAUSE_NONE ? outage : met;
    }
    ARRAY_PUSH(&after->steps, outage == CAUSE_NONE ? step : held);
    if (script->conditions != NULL && script->conditions[server].is_dead) {
        after->has_dead_host = true;
        return;
    }
    after->fell_back |= falls_back;
    after->is_behind |= outage != CAUSE_NONE;
    if (cause_is_graver(met, after->outage))
        after->outage = met;
}

struct holdings holdings_after(const struct holdings *before, const struct poll_facts *facts,
                               bool fetches_anchors)
{
    const struct locations *repositories = &setup_of(facts)->corpus->repositories;
    struct holdings after = {0};
    for (size_t i = 0; i < locations_known(repositories, facts->shown->step); i++) {
        const struct location *repository = &repositories->items[i];
        add_repository(&after, facts, repository,
                       i < before->steps.count ? before->steps.items[i] : NULL,
                       has_fallen_back(facts, repository, fetches_anchors));
    }
    return after;
}

struct step holdings_step(const struct holdings *holdings, const struct corpus *corpus,
                          const struct step *shown, struct file_changes *changes)
{
    SCOPED_MEMORY struct file_changes own = {0};
    for (size_t i = 0; i < holdings->steps.count; i++) {
        location_changes_between(&corpus->repositories.items[i], shown, holdings->steps.items[i],
                                 &own);
        for (size_t j = 0; j < own.count; j++)
            ARRAY_PUSH(changes, own.items[j]);
    }
    file_changes_sort(changes);
    return (struct step){.parent = shown,
                         .depth = shown->depth + 1,
                         .time_s = shown->time_s,
                         .changes = changes->items,
                         .change_count = changes->count};
}

void holdings_free(struct holdings *holdings)
{
    ARRAY_FREE(&holdings->steps);
}
