#include "sim/results/shard.h"

#include <inttypes.h>

#include "base/text.h"

bool shard_parse(const char *text, struct shard *shard, struct error *err)
{
    struct span rest = span_of_text(text);
    return (text_to_uint(span_take_until(&rest, '/'), &shard->index) &&
            text_to_uint(rest, &shard->count) && shard->index >= 1 &&
            shard->index <= shard->count && shard->count <= MATRIX_MAX_CELLS) ||
           fail(err, "'%s': expected I/N, with I from 1 to N, such as 2/8", text);
}

bool shard_select(const struct matrix *matrix, struct shard shard, struct cell_indexes *cells,
                  struct error *err)
{
    struct map owners = {0};
    struct arena arena = {0};
    struct buf key = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        buf_clear(&key);
        /*
         * An emulated cell's time goes on its link, so nothing is gained by keeping it with others.
         */
        cell_add_key(&key, cell, cell_uses_sockets(cell) ? STAGE_RECORD : STAGE_SYNC);
        const uint64_t *owner = map_get(&owners, buf_span(&key));
        if (owner == NULL) {
            /* Each round starts one shard later, or one shard might get every RRDP cell. */
            const uint64_t next = 1 + (owners.count + owners.count / shard.count) % shard.count;
            const struct span kept = span_of(arena_copy(&arena, key.data, key.len, 1), key.len);
            owner = arena_copy(&arena, &next, 1, sizeof next);
            ok = kept.data != NULL && owner != NULL && map_put(&owners, kept, owner);
        }
        ok = ok && !key.failed && (*owner != shard.index || ARRAY_PUSH(cells, i));
    }
    buf_free(&key);
    arena_free(&arena);
    map_free(&owners);
    return ok || fail_memory(err);
}

static bool check_finished(const struct results *results, const char *folder, struct error *err)
{
    return results->records.rows.count == results->shard_cells ||
           fail(err, "%s is unfinished, with %zu of %" PRIu64 " cells; run it again with --resume",
                folder, results->records.rows.count, results->shard_cells);
}

/* `holders` has the folder of each shard so far. */
static bool merge_one(struct results *merged, const char *first, const char *folder,
                      const char **holders, struct error *err)
{
    struct results shard = results_new();
    bool ok = results_load(&shard, folder, err) &&
              (strcmp(merged->release, shard.release) == 0 ||
               fail(err, "%s is from rpkisim %s, and %s from %s, whose figures must not be mixed",
                    first, merged->release, folder, shard.release)) &&
              (results_check_same(merged, &shard, err) ||
               fail_in(err, "%s is of another experiment than %s", folder, first)) &&
              check_finished(&shard, folder, err) &&
              (holders[shard.shard.index] == NULL ||
               fail(err, "%s and %s both hold shard %" PRIu64, holders[shard.shard.index], folder,
                    shard.shard.index));
    if (ok)
        holders[shard.shard.index] = folder;
    if (ok && *merged->input == '\0') {
        const char *input = arena_text(&merged->records.arena, span_of_text(shard.input));
        merged->input = input != NULL ? input : "";
    }
    ok = ok && results_add_all(merged, &shard, err);
    results_free(&shard);
    return ok;
}

static bool check_none_missing(const char *const *holders, uint64_t count, struct error *err)
{
    struct buf missing = {0};
    for (uint64_t index = 1; index <= count; index++) {
        if (holders[index] == NULL)
            buf_printf(&missing, "%s%" PRIu64 "/%" PRIu64, missing.len > 0 ? ", " : "", index,
                       count);
    }
    const bool ok = buf_check(&missing, err) &&
                    (missing.len == 0 || fail(err, "missing shards: %s", buf_text(&missing)));
    buf_free(&missing);
    return ok;
}

bool shard_merge(const char *const *folders, size_t count, struct results *merged,
                 struct error *err)
{
    if (!results_load(merged, folders[0], err) || !check_finished(merged, folders[0], err))
        return false;
    const char **holders = merged->shard.count <= MATRIX_MAX_CELLS
                               ? calloc(merged->shard.count + 1, sizeof *holders)
                               : NULL;
    if (holders == NULL)
        return fail(err, "%s has too many shards", folders[0]);
    holders[merged->shard.index] = folders[0];
    bool ok = true;
    for (size_t i = 1; ok && i < count; i++)
        ok = merge_one(merged, folders[0], folders[i], holders, err);
    ok = ok && check_none_missing(holders, merged->shard.count, err) &&
         (merged->records.rows.count == merged->cells ||
          fail(err, "the shards do not cover the experiment"));
    free(holders);
    merged->shard = (struct shard){1, 1};
    merged->shard_cells = merged->cells;
    results_sort(merged);
    return ok;
}
