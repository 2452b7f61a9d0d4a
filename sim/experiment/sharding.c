#include "sim/experiment/sharding.h"

#include <math.h>

#include "base/utc.h"

/*
 * Costs are multiples of an estimated cold start of one object. They are round figures from timing
 * `ripe` at scale 0.01 and `global`. They decide only where a cell runs, and change no result.
 */
enum {
    UNCOMPRESSED_COST = 4, /* of an object under RSA, at --fidelity bytes */
    COMPRESSED_COST = 30,
    DOUBLING_BYTES = 4000,  /* of keys and signatures, that double those two */
    COLD_STARTS_A_DAY = 5,  /* that a timeline costs as much as */
    SAMPLED_OBJECTS = 1500, /* that an estimate compresses after all */
    POPULATION_FACTOR = 2,
    SOCKETS_COST = 200000,
    /* A real repository is not read for this, but it is the same in every cell. */
    REAL_OBJECTS = 10000,
};
static const double IDLE_SHARE = 0.05; /* of a cold start */

static double expected_objects(const struct cell *cell)
{
    if (cell->has.from)
        return REAL_OBJECTS;
    if (!cell->shape->scales)
        return cell->roas + 3.0 * (cell->cas + 1);
    if (cell->has.only_host)
        return cell->scale * host_model_objects(shape_host(cell->shape, cell->only_host));
    if (cell->shape->only_host != NULL)
        return cell->scale * host_model_objects(cell->shape->only_host);
    double objects = 0;
    for (size_t i = 0; i < cell->shape->host_count; i++)
        objects += host_model_objects(cell->shape->hosts[i]);
    return cell->scale * objects;
}

static double object_cost(const struct cell *cell)
{
    if (cell_is_estimated(cell))
        return 1;
    double growth = 1;
    if (cell->suite != NULL)
        growth += (cell->suite->key_bytes + 2.0 * cell->suite->signature_bytes) / DOUBLING_BYTES;
    if (cell->has.compression && cell->compression == COMPRESSION_NONE)
        return growth * UNCOMPRESSED_COST;
    return growth * COMPRESSED_COST;
}

static double cold_starts_worth(const struct cell *cell)
{
    if (cell->scenario == SCENARIO_UNCHANGED || cell->scenario == SCENARIO_ONE_ROA)
        return IDLE_SHARE;
    if (cell->scenario == SCENARIO_CHURN)
        return IDLE_SHARE + cell->churn;
    if (!cell_is_timeline(cell))
        return 1;
    const double days = (double)(cell->warm_up_s + cell->duration_s) / DAY_S;
    return (1 + COLD_STARTS_A_DAY * days) * (cell->clients > 1 ? POPULATION_FACTOR : 1);
}

/* A whole number, so that sums are exact and every machine deals alike. */
static double sync_cost(const struct cell *cell)
{
    const double objects = expected_objects(cell);
    double cost = objects * object_cost(cell) * cold_starts_worth(cell);
    if (cell_is_estimated(cell))
        cost += fmin(objects, SAMPLED_OBJECTS) * COMPRESSED_COST;
    if (cell_uses_sockets(cell))
        cost += SOCKETS_COST;
    return 1 + round(cost * (double)MAX_OF(cell->repeat, 1U));
}

struct cell_groups {
    ARRAY_MEMBERS(struct cell_group *);
};

/* The cells that share a history, or a sync. */
struct cell_group {
    size_t first_cell;
    double cost;
    uint64_t shard;           /* from 1; 0 until it is dealt */
    struct cell_groups syncs; /* of a history */
    size_t spare_shards;      /* that a history has beside its first */
};

struct sharding {
    struct cell_groups histories;
    struct cell_groups sync_of_cell;
    struct map by_key;
    struct arena arena;
};

static struct cell_group *find_group(struct sharding *self, const struct matrix *matrix,
                                     size_t cell_index, enum stage stage)
{
    const struct cell *cell = &matrix->cells.items[cell_index];
    SCOPED(buf_free) struct buf key = {0};
    buf_add_byte(&key, (uint8_t)stage);
    /* An emulated cell's time goes on its link, so nothing is gained by keeping it with others. */
    cell_add_key(&key, cell, cell_uses_sockets(cell) ? STAGE_RECORD : stage);
    struct cell_group *group = map_get(&self->by_key, buf_span(&key));
    if (group != NULL)
        return group;
    group = arena_alloc(&self->arena, 1, sizeof *group);
    group->first_cell = cell_index;
    map_put(&self->by_key, span_of(arena_copy(&self->arena, key.data, key.len, 1), key.len), group);
    return group;
}

static void add_cell(struct sharding *self, const struct matrix *matrix, size_t cell_index)
{
    struct cell_group *sync = find_group(self, matrix, cell_index, STAGE_SYNC);
    ARRAY_PUSH(&self->sync_of_cell, sync);
    if (sync->first_cell != cell_index)
        return;
    struct cell_group *history = find_group(self, matrix, cell_index, STAGE_HISTORY);
    if (history->first_cell == cell_index)
        ARRAY_PUSH(&self->histories, history);
    sync->cost = sync_cost(&matrix->cells.items[cell_index]);
    history->cost += sync->cost;
    ARRAY_PUSH(&history->syncs, sync);
}

static int most_expensive_first(const void *left, const void *right)
{
    const struct cell_group *a = *(struct cell_group *const *)left;
    const struct cell_group *b = *(struct cell_group *const *)right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->first_cell > b->first_cell) - (a->first_cell < b->first_cell);
}

/* Each group in turn, from the most expensive, goes to whichever of those shards has least. */
static void deal(struct cell_groups *groups, uint64_t first_shard, size_t shards)
{
    double *loads = xcalloc(shards, sizeof *loads);
    ARRAY_SORT(groups, most_expensive_first);
    for (size_t i = 0; i < groups->count; i++) {
        struct cell_group *group = groups->items[i];
        /* Of equals, each round starts one later, or one shard might get every RRDP cell. */
        size_t lightest = (i + i / shards) % shards;
        for (size_t j = 0; j < shards; j++) {
            if (loads[j] < loads[lightest])
                lightest = j;
        }
        loads[lightest] += group->cost;
        group->shard = first_shard + lightest;
        for (size_t j = 0; j < group->syncs.count; j++)
            group->syncs.items[j]->shard = group->shard;
    }
    free(loads);
}

/* The history whose shards have most to do, of those that could use another; or NULL. */
static struct cell_group *most_in_need(const struct cell_groups *histories)
{
    struct cell_group *neediest = NULL;
    double most = 0;
    for (size_t i = 0; i < histories->count; i++) {
        struct cell_group *history = histories->items[i];
        const size_t shards = 1 + history->spare_shards;
        if (shards < history->syncs.count && history->cost / (double)shards > most) {
            neediest = history;
            most = history->cost / (double)shards;
        }
    }
    return neediest;
}

/* Making a history twice is sooner done than leaving a machine idle. */
static void split_histories(const struct cell_groups *histories, size_t shards)
{
    for (size_t given = histories->count; given < shards; given++) {
        struct cell_group *history = most_in_need(histories);
        if (history == NULL)
            break;
        history->spare_shards++;
    }
    uint64_t next_shard = 1;
    for (size_t i = 0; i < histories->count; i++) {
        struct cell_group *history = histories->items[i];
        deal(&history->syncs, next_shard, 1 + history->spare_shards);
        next_shard += 1 + history->spare_shards;
    }
}

void sharding_select(const struct matrix *matrix, struct shard shard, struct cell_indexes *cells)
{
    struct sharding self = {0};
    for (size_t i = 0; i < matrix->cells.count; i++)
        add_cell(&self, matrix, i);
    if (self.histories.count >= shard.count)
        deal(&self.histories, 1, shard.count);
    else
        split_histories(&self.histories, shard.count);
    for (size_t i = 0; i < self.sync_of_cell.count; i++) {
        if (self.sync_of_cell.items[i]->shard == shard.index)
            ARRAY_PUSH(cells, i);
    }
    for (size_t i = 0; i < self.histories.count; i++)
        ARRAY_FREE(&self.histories.items[i]->syncs);
    ARRAY_FREE(&self.histories);
    ARRAY_FREE(&self.sync_of_cell);
    map_free(&self.by_key);
    arena_free(&self.arena);
}
