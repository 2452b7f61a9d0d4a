#include "sim/experiment/plan.h"

#include "sim/config/clients.h"
#include "sim/config/protocol_mix.h"

/* The zeroed struct that is filed under the cell's key for a stage. */
static void *find_or_make(struct plan *plan, struct map *filed, const struct cell *cell,
                          enum stage stage, size_t size, bool *is_new)
{
    struct buf key = {0};
    buf_add_byte(&key, (uint8_t)stage);
    cell_add_key(&key, cell, stage);
    buf_add_byte(&key, cell_repositories_per_host(cell) > 1);
    void *found = map_get(filed, buf_span(&key));
    *is_new = found == NULL;
    if (found == NULL) {
        const struct span kept = span_of(arena_copy(&plan->arena, key.data, key.len, 1), key.len);
        found = arena_alloc(&plan->arena, 1, size);
        map_put(filed, kept, found);
    }
    buf_free(&key);
    return found;
}

static struct relay_cost *find_relay_cost(struct plan *plan, const struct cell *cell)
{
    const struct cell upstream = relay_cost_cell(cell);
    bool is_new = false;
    struct relay_cost *cost =
        find_or_make(plan, &plan->relay_costs, &upstream, STAGE_SYNC, sizeof *cost, &is_new);
    if (is_new)
        *cost = (struct relay_cost){.lock = PTHREAD_MUTEX_INITIALIZER};
    return cost;
}

void plan_add(struct plan *plan, const struct matrix *matrix, size_t cell_index)
{
    const struct cell *cell = &matrix->cells.items[cell_index];
    bool is_new = false;
    struct plan_corpus *corpus =
        find_or_make(plan, &plan->by_key, cell, STAGE_CORPUS, sizeof *corpus, &is_new);
    if (is_new)
        ARRAY_PUSH(&plan->corpora, corpus);
    corpus->cell = cell;

    struct plan_history *history =
        find_or_make(plan, &plan->by_key, cell, STAGE_HISTORY, sizeof *history, &is_new);
    if (is_new)
        ARRAY_PUSH(&corpus->histories, history);
    history->cell = cell;

    struct job *job = find_or_make(plan, &plan->by_key, cell, STAGE_SYNC, sizeof *job, &is_new);
    if (is_new)
        ARRAY_PUSH(&corpus->jobs, job);
    job->cell = cell;
    job->corpus = corpus;
    job->history = history;
    if (cell_is_timeline(cell) && !cell->has.protocol_mix && cell->protocol->upstream != NULL)
        job->relay_cost = find_relay_cost(plan, cell);
    ARRAY_PUSH(&job->cell_indexes, cell_index);
}

bool job_starts_empty(const struct job *job)
{
    return job->history == NULL || job->cell->scenario == SCENARIO_INITIAL;
}

/* All that the cache after an ideal cold start depends on, beside the repository. */
struct start_key {
    const struct protocol *protocol;
    struct parameters parameters;
};

static struct start_key start_key_of(const struct job *job)
{
    const struct protocol *protocol = job->cell->protocol;
    const struct parameters parameters = cell_parameters(job->cell);
    return (struct start_key){protocol, parameters_of_cache(&parameters, protocol->parameters)};
}

static struct job *find_start(struct plan *plan, struct plan_corpus *corpus, const struct job *job,
                              const struct start_key *key)
{
    for (size_t i = 0; i < corpus->jobs.count; i++) {
        struct job *other = corpus->jobs.items[i];
        if (other->history == NULL || !job_starts_empty(other) || cell_uses_sockets(other->cell) ||
            cell_is_estimated(other->cell) || !cell_is_ideal(other->cell))
            continue;
        const struct start_key theirs = start_key_of(other);
        if (span_equal(span_of(&theirs, sizeof theirs), span_of(key, sizeof *key)))
            return other;
    }
    const struct job fresh = {.cell = job->cell, .corpus = corpus};
    struct job *start = arena_copy(&plan->arena, &fresh, 1, sizeof fresh);
    ARRAY_PUSH(&corpus->jobs, start);
    return start;
}

static void link_starts_of(struct plan *plan, struct plan_corpus *corpus)
{
    struct map starts = {0};
    for (size_t i = 0; i < corpus->jobs.count; i++) {
        struct job *job = corpus->jobs.items[i];
        /* A mix of protocols needs a start for each, and makes those itself. */
        if (job_starts_empty(job) || cell_is_estimated(job->cell) || job->cell->has.protocol_mix)
            continue;
        const struct start_key key = start_key_of(job);
        job->start = map_get(&starts, span_of(&key, sizeof key));
        if (job->start == NULL) {
            const struct start_key *kept = arena_copy(&plan->arena, &key, 1, sizeof key);
            job->start = find_start(plan, corpus, job, kept);
            map_put(&starts, span_of(kept, sizeof *kept), job->start);
        }
        job->start->followers++;
    }
    map_free(&starts);
}

void plan_link_starts(struct plan *plan)
{
    for (size_t i = 0; i < plan->corpora.count; i++)
        link_starts_of(plan, plan->corpora.items[i]);
}

void plan_release(struct plan_corpus *corpus)
{
    for (size_t i = 0; i < corpus->jobs.count; i++) {
        caches_free(&corpus->jobs.items[i]->caches);
        ARRAY_FREE(&corpus->jobs.items[i]->cell_indexes);
    }
    ARRAY_FREE(&corpus->jobs);
    ARRAY_FREE(&corpus->histories);
    repository_free(&corpus->repository);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->corpora.count; i++)
        plan_release(plan->corpora.items[i]);
    ARRAY_FREE(&plan->corpora);
    map_free(&plan->by_key);
    map_free(&plan->relay_costs);
    arena_free(&plan->arena);
}
