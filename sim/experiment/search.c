#include "sim/experiment/search.h"

#include <math.h>

#include "sim/config/cell_check.h"
#include "sim/config/knob.h"
#include "sim/report/analysis/means.h"
#include "sim/report/analysis/path.h"
#include "sim/workload/repository.h"

/* One design, under every seed. Its cells follow one another in the matrix. */
struct trial {
    size_t knob; /* the one that it adds */
    struct knobs design;
    size_t first_cell;
    const struct value *mean; /* NULL until it has run */
};

/* What one search knows of one knob. */
struct prospect {
    double saving;   /* when it was last tried; infinite until then */
    bool is_settled; /* in this round: tried, or skipped */
};

/* The search of one suite, workload and so on. */
struct climb {
    ARRAY(size_t) baselines; /* a cell for each seed */
    struct knobs design;
    const struct value *kept; /* its mean; NULL until the baseline has run */
    const char *name;         /* for `on_top_of` */
    ARRAY(struct trial) round;
    struct prospect *prospects;
};

struct search {
    struct matrix *matrix;
    struct knobs knobs;
    const char **why_untried; /* of each knob; NULL once it has been tried */
    ARRAY(struct climb *) climbs;
    struct map asked; /* every cell so far, by its key */
    struct sheet store;
};

static struct span key_of(struct search *search, const struct cell *cell)
{
    SCOPED(buf_free) struct buf key = {0};
    cell_add_key(&key, cell, STAGE_BILL);
    return span_of(arena_copy(&search->store.arena, key.data, key.len, 1), key.len);
}

static struct cell cell_of(const struct search *search, const struct climb *climb,
                           const struct knobs *design, size_t seed_index)
{
    struct matrix *matrix = search->matrix;
    return knobs_apply(design, &matrix->cells.items[climb->baselines.items[seed_index]],
                       &matrix->arena);
}

/* Drops any knob that the newest has left idle, as another protocol does Erik's parameters. */
static void drop_idle(struct knobs *design, const struct cell *cell)
{
    size_t left = 0;
    for (size_t i = 0; i < design->count; i++) {
        if (knob_acts(&design->items[i], cell, &(struct error){0}))
            design->items[left++] = design->items[i];
    }
    design->count = left;
}

enum draft { DRAFT_RUNS, DRAFT_IS_IDLE, DRAFT_IS_REFUSED };

/* The design that adds a knob to the one that is kept. */
static enum draft draft(const struct search *search, const struct climb *climb,
                        const struct knob *knob, struct knobs *design, struct error *why)
{
    *design = knobs_with(&climb->design, *knob);
    struct cell cell = cell_of(search, climb, design, 0);
    if (!knob_acts(knob, &cell, why))
        return DRAFT_IS_IDLE;
    drop_idle(design, &cell);
    cell = cell_of(search, climb, design, 0);
    return repository_check(&cell, why) && cell_check(&cell, why) ? DRAFT_RUNS : DRAFT_IS_REFUSED;
}

static void try_knob(struct search *search, struct climb *climb, size_t index)
{
    const struct knob *knob = &search->knobs.items[index];
    SCOPED_MEMORY struct knobs design = {0};
    struct error why;
    climb->prospects[index].is_settled = true;
    if (draft(search, climb, knob, &design, &why) != DRAFT_RUNS) {
        if (search->why_untried[index] != NULL)
            search->why_untried[index] =
                arena_text(&search->store.arena, span_of_text(why.message));
        return;
    }
    search->why_untried[index] = NULL;
    const struct cell first = cell_of(search, climb, &design, 0);
    const struct span key = key_of(search, &first);
    /* A design that has run was kept since, or lost to one that was. */
    if (map_get(&search->asked, key) != NULL)
        return;
    map_put(&search->asked, key, climb);
    const size_t first_cell = search->matrix->cells.count;
    for (size_t i = 0; i < climb->baselines.count; i++) {
        struct cell cell = cell_of(search, climb, &design, i);
        cell.knob = knob->name;
        cell.on_top_of = climb->name;
        ARRAY_PUSH(&search->matrix->cells, cell);
    }
    ARRAY_PUSH(&climb->round, ((struct trial){index, design, first_cell, NULL}));
    design = (struct knobs){0};
}

/* Tries the open knobs that last saved at least so much. False if that takes no new cell. */
static bool try_from(struct search *search, struct climb *climb, double least_saving)
{
    const size_t before = climb->round.count;
    for (size_t i = 0; i < search->knobs.count; i++) {
        const struct prospect *prospect = &climb->prospects[i];
        if (!prospect->is_settled && prospect->saving >= least_saving)
            try_knob(search, climb, i);
    }
    return climb->round.count > before;
}

static const struct value *mean_of(struct search *search, const struct results *results,
                                   const size_t *cells, size_t count)
{
    SCOPED_MEMORY struct rows records = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&records, results_find_cell(results, cells[i]));
    SCOPED_MEMORY struct rows runs = rows_of_seeds(&records, &search->store);
    return mean_of_seeds(&runs, &search->store);
}

static double saving_of(const struct value *trial, const struct value *kept)
{
    const enum field measure = path_measure(kept);
    if (path_objection(trial, kept) != NULL)
        return -INFINITY;
    /* What a failing baseline costs says nothing of later savings. */
    if (path_objection(kept, kept) != NULL)
        return INFINITY;
    return value_number(kept[measure]) - value_number(trial[measure]);
}

static void read_results(struct search *search, struct climb *climb, const struct results *results)
{
    const size_t seeds = climb->baselines.count;
    SCOPED_MEMORY size_t *cells = xcalloc(seeds, sizeof *cells);
    if (climb->kept == NULL)
        climb->kept = mean_of(search, results, climb->baselines.items, seeds);
    for (size_t i = 0; i < climb->round.count; i++) {
        struct trial *trial = &climb->round.items[i];
        if (trial->mean != NULL)
            continue;
        for (size_t j = 0; j < seeds; j++)
            cells[j] = trial->first_cell + j;
        trial->mean = mean_of(search, results, cells, seeds);
        climb->prospects[trial->knob].saving = saving_of(trial->mean, climb->kept);
    }
}

/* NULL if no trial of the round so far is a step. */
static struct trial *best_trial(const struct climb *climb)
{
    SCOPED_MEMORY struct rows means = {0};
    for (size_t i = 0; i < climb->round.count; i++)
        ARRAY_PUSH(&means, climb->round.items[i].mean);
    const struct value *best = path_choose(&means, climb->kept);
    for (size_t i = 0; i < means.count; i++) {
        if (means.items[i] == best)
            return &climb->round.items[i];
    }
    return NULL;
}

static void end_round(struct climb *climb)
{
    for (size_t i = 0; i < climb->round.count; i++)
        ARRAY_FREE(&climb->round.items[i].design);
    ARRAY_FREE(&climb->round);
}

static void keep(struct search *search, struct climb *climb, struct trial *trial)
{
    SCOPED(buf_free) struct buf name = {0};
    path_add_name(&name, trial->mean);
    climb->name = arena_text(&search->matrix->arena, buf_span(&name));
    climb->kept = trial->mean;
    ARRAY_FREE(&climb->design);
    climb->design = trial->design;
    trial->design = (struct knobs){0};
    for (size_t i = 0; i < search->knobs.count; i++) {
        climb->prospects[i].is_settled = false;
        /* The other values of its key have just lost to it. */
        if (knobs_share_key(&search->knobs.items[i], &search->knobs.items[trial->knob]))
            climb->prospects[i].saving = -INFINITY;
    }
    end_round(climb);
}

/* Tries the open knob that last saved most, if that was at least so much. False if none is left. */
static bool try_likeliest(struct search *search, struct climb *climb, double least_saving)
{
    for (;;) {
        double largest = -INFINITY;
        for (size_t i = 0; i < search->knobs.count; i++) {
            if (!climb->prospects[i].is_settled)
                largest = fmax(largest, climb->prospects[i].saving);
        }
        if (largest == -INFINITY || largest < least_saving)
            return false;
        if (try_from(search, climb, largest))
            return true;
    }
}

/*
 * A knob seldom saves more on a cheaper design than it did before. So knobs are tried in the order
 * of what they last saved, until none is left that saved more than the round's best does now. If
 * none is a step, all the others are tried: no single knob betters the design at the end.
 */
static void advance(struct search *search, struct climb *climb)
{
    struct trial *best = best_trial(climb);
    if (best != NULL) {
        if (try_likeliest(search, climb, climb->prospects[best->knob].saving))
            return;
        keep(search, climb, best);
    }
    const double cost = value_number(climb->kept[path_measure(climb->kept)]);
    if (!try_likeliest(search, climb, PATH_LEAST_SAVING * cost))
        try_from(search, climb, -INFINITY);
}

bool search_extend(struct search *search, const struct results *results)
{
    const size_t before = search->matrix->cells.count;
    search->store.children = results->records.children;
    for (size_t i = 0; i < search->climbs.count; i++) {
        read_results(search, search->climbs.items[i], results);
        advance(search, search->climbs.items[i]);
    }
    return search->matrix->cells.count > before;
}

/* Baselines that differ only in their seed share a climb. */
static void add_baseline(struct search *search, size_t index)
{
    struct arena *arena = &search->store.arena;
    struct cell cell = search->matrix->cells.items[index];
    cell_set(&cell, OPTION_SEED, (struct value){0});
    const struct span key = key_of(search, &cell);
    struct climb *climb = map_get(&search->asked, key);
    if (climb == NULL) {
        climb = arena_alloc(arena, 1, sizeof *climb);
        climb->name = KNOB_BASELINE;
        climb->prospects = arena_alloc(arena, search->knobs.count, sizeof *climb->prospects);
        for (size_t i = 0; i < search->knobs.count; i++)
            climb->prospects[i].saving = INFINITY;
        map_put(&search->asked, key, climb);
        ARRAY_PUSH(&search->climbs, climb);
    }
    map_put(&search->asked, key_of(search, &search->matrix->cells.items[index]), climb);
    ARRAY_PUSH(&climb->baselines, index);
}

/* A knob that every baseline refuses is a mistake in the input, as under --vary each. */
static bool check_knobs(const struct search *search, struct error *err)
{
    for (size_t i = 0; i < search->knobs.count; i++) {
        if (search->why_untried[i] == NULL)
            continue;
        SCOPED_MEMORY struct knobs design = {0};
        if (draft(search, search->climbs.items[0], &search->knobs.items[i], &design, err) ==
            DRAFT_IS_REFUSED)
            return false;
    }
    return true;
}

static bool start(struct search *search, struct error *err)
{
    struct matrix *matrix = search->matrix;
    if (!knobs_find(matrix->cells.items[0].settings, &matrix->arena, &search->knobs, err))
        return false;
    if (matrix->cells.count * (1 + search->knobs.count) > MATRIX_MAX_CELLS)
        return fail(err, "the first round has more than the limit of %s cases",
                    format_count(MATRIX_MAX_CELLS).text);
    knobs_add_undoing(&search->knobs, &matrix->arena);
    search->why_untried =
        arena_alloc(&search->store.arena, search->knobs.count, sizeof *search->why_untried);
    for (size_t i = 0; i < search->knobs.count; i++)
        search->why_untried[i] = "";
    for (size_t i = 0; i < matrix->cells.count; i++)
        add_baseline(search, i);
    for (size_t i = 0; i < search->climbs.count; i++)
        try_from(search, search->climbs.items[i], -INFINITY);
    return check_knobs(search, err);
}

struct search *search_new(struct matrix *matrix, struct error *err)
{
    struct search *search = xcalloc(1, sizeof *search);
    *search = (struct search){.matrix = matrix, .store = record_sheet()};
    if (start(search, err))
        return search;
    search_free(search);
    return NULL;
}

void search_warn_of_untried(const struct search *search, struct warner warner)
{
    for (size_t i = 0; i < search->knobs.count; i++) {
        if (search->why_untried[i] == NULL)
            continue;
        struct error warning;
        error_set(&warning, "the search never tried %s: %s", search->knobs.items[i].name,
                  search->why_untried[i]);
        warner.warn(warner.context, warning.message);
    }
}

void search_free(struct search *search)
{
    if (search == NULL)
        return;
    for (size_t i = 0; i < search->climbs.count; i++) {
        struct climb *climb = search->climbs.items[i];
        end_round(climb);
        ARRAY_FREE(&climb->baselines);
        ARRAY_FREE(&climb->design);
    }
    ARRAY_FREE(&search->climbs);
    ARRAY_FREE(&search->knobs);
    map_free(&search->asked);
    sheet_free(&search->store);
    free(search);
}
