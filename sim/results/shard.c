#include "sim/results/shard.h"

#include <inttypes.h>

#include "base/text.h"
#include "sim/config/matrix.h"

bool shard_parse(const char *text, struct shard *shard, struct error *err)
{
    struct span rest = span_of_text(text);
    if (!text_to_uint(span_take_until(&rest, '/'), &shard->index) ||
        !text_to_uint(rest, &shard->count) || shard->index < 1 || shard->index > shard->count ||
        shard->count > MATRIX_MAX_CELLS)
        return fail(err, "'%s': expected I/N, with I from 1 to N, such as 2/8", text);
    return true;
}

/* Another release's folder cannot be resumed, so it is taken as it is. */
static bool check_finished(const struct results *results, const char *folder, struct error *err)
{
    if (!results_are_finished(results) && results_are_of_this_release(results))
        return fail(err,
                    "%s is unfinished, with %zu of %" PRIu64 " cases; run it again with --resume",
                    folder, results->records.rows.count, results->shard_cells);
    return true;
}

static bool check_belongs(const struct results *merged, const char *first,
                          const struct results *shard, const char *folder, struct error *err)
{
    if (strcmp(merged->release, shard->release) != 0)
        return fail(err, "%s is from rpkisim %s, and %s from %s, whose figures must not be mixed",
                    first, merged->release, folder, shard->release);
    if (!results_check_same(merged, shard, err))
        return fail_in(err, "%s is of another experiment than %s", folder, first);
    return check_finished(shard, folder, err);
}

/* `holders` has the folder of each shard so far. `shard` is new, and the caller's to free. */
static bool merge_one(struct results *merged, const char **holders, struct results *shard,
                      const char *folder, struct error *err)
{
    if (!results_load(shard, folder, err) ||
        !check_belongs(merged, holders[merged->shard.index], shard, folder, err))
        return false;
    const uint64_t index = shard->shard.index;
    if (holders[index] != NULL)
        return fail(err, "%s and %s both hold shard %" PRIu64, holders[index], folder, index);
    holders[index] = folder;
    if (*merged->input == '\0')
        merged->input = arena_text(&merged->records.arena, span_of_text(shard->input));
    merged->shard_cells += shard->shard_cells;
    results_add_all(merged, shard);
    return true;
}

static bool check_none_missing(const char *const *holders, uint64_t count, struct error *err)
{
    struct buf missing = {0};
    for (uint64_t index = 1; index <= count; index++) {
        if (holders[index] == NULL)
            buf_printf(&missing, "%s%" PRIu64 "/%" PRIu64, missing.len > 0 ? ", " : "", index,
                       count);
    }
    const bool ok = missing.len == 0;
    if (!ok)
        error_set(err, "missing shards: %s", buf_text(&missing));
    buf_free(&missing);
    return ok;
}

bool shard_merge(const char *const *folders, size_t count, struct results *merged,
                 struct error *err)
{
    if (!results_load(merged, folders[0], err) || !check_finished(merged, folders[0], err))
        return false;
    if (merged->shard.count > MATRIX_MAX_CELLS)
        return fail(err, "%s has too many shards", folders[0]);
    const char **holders = xcalloc(merged->shard.count + 1, sizeof *holders);
    holders[merged->shard.index] = folders[0];
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++) {
        struct results shard = results_new();
        ok = merge_one(merged, holders, &shard, folders[i], err);
        results_free(&shard);
    }
    if (ok)
        ok = check_none_missing(holders, merged->shard.count, err);
    free(holders);
    if (!ok)
        return false;
    if (merged->shard_cells != merged->cells ||
        (!results_are_finished(merged) && results_are_of_this_release(merged)))
        return fail(err, "the shards do not cover the experiment");
    merged->shard = (struct shard){1, 1};
    results_sort(merged);
    return true;
}
