#include "sim/pollers/load/errand.h"

#include <inttypes.h>

#include "base/fs.h"
#include "base/text.h"
#include "base/utc.h"
#include "corpus/catalogue/tree.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/process.h"

/* For a profile without a limit, as the load must end. */
enum { SILENCE_LIMIT_S = 120 };

/*
 * rsync only reads it, and puts what it fetches beside it. So it can be moved to whatever its next
 * client holds, and there need be only as many as there are syncs at once.
 */
struct held_tree {
    size_t number;
    struct listing listing;
    bool is_in_use;
};

static void prepare(struct errand *errand)
{
    struct errand_pool *pool = errand->pool;
    const struct cache *cache = errand->sync->scopes->from.cache;
    const struct step *served = pool->publisher->step;
    errand->served_step = served;
    if (cache != NULL)
        errand->held_step = step_at_depth(served, MIN_OF(cache->position.depth, served->depth));
    size_t i = 0;
    while (i < pool->trees.count && pool->trees.items[i]->is_in_use)
        i++;
    if (i == pool->trees.count)
        ARRAY_PUSH(&pool->trees, xcalloc(1, sizeof(struct held_tree)));
    errand->tree = pool->trees.items[i];
    errand->tree->number = i;
    errand->tree->is_in_use = true;
}

static bool move_tree(struct held_tree *tree, const char *root, const struct step *step,
                      struct error *err)
{
    if (tree->listing.step == step)
        return true;
    SCOPED_MEMORY struct file_changes changes = {0};
    SCOPED(listing_free) struct listing before = tree->listing;
    tree->listing = (struct listing){0};
    listing_seek(&tree->listing, step);
    file_set_diff(listing_files(&before), listing_files(&tree->listing), &changes);
    return tree_update(root, changes.items, changes.count, err);
}

struct rsync_words {
    ARRAY_MEMBERS(const char *);
};

static void add_options(struct rsync_words *words, const struct errand *errand, struct arena *text)
{
    const struct fetch_patience *patience = &errand->patience;
    const int64_t silence_s = patience->silence_s > 0 ? patience->silence_s : SILENCE_LIMIT_S;
    ARRAY_PUSH(words, errand->sync->rules.compression != COMPRESSION_NONE ? "-rtOz" : "-rtO");
    ARRAY_PUSH(words, "--delete");
    ARRAY_PUSH(words, "--no-motd");
    ARRAY_PUSH(words, "--stats");
    ARRAY_PUSH(words, "--no-human-readable");
    ARRAY_PUSH(words, arena_printf(text, "--contimeout=%" PRId64, silence_s));
    ARRAY_PUSH(words, arena_printf(text, "--timeout=%" PRId64, silence_s));
    if (patience->timeout_s > 0)
        ARRAY_PUSH(words, arena_printf(text, "--stop-after=%" PRId64,
                                       (patience->timeout_s + MINUTE_S - 1) / MINUTE_S));
    if (errand->address[0] != '\0')
        ARRAY_PUSH(words, arena_printf(text, "--address=%s", errand->address));
    /* A profile says how many rules there are. They are this long, and leave nothing out. */
    for (uint64_t i = 0; i < errand->sync->rules.rsync_filters; i++)
        ARRAY_PUSH(words, "--include=*.cer");
}

static bool start_client(struct errand *errand, struct process *client, struct error *err)
{
    const struct errand_pool *pool = errand->pool;
    SCOPED(arena_free) struct arena text = {0};
    const char *module = uri_cache_path(
        published_location(pool->published, errand->sync->scopes->from.index)->prefix);
    const char *root = arena_printf(&text, "%s/" LOAD_SCRATCH "/%zu", pool->publisher->folder->root,
                                    errand->tree->number);
    const char *held = arena_printf(&text, "%s/held", root);
    const char *fresh = arena_printf(&text, "%s/fresh", root);
    if (!fs_remove_tree(fresh, err) || !fs_make_folders(fresh, err))
        return false;
    if (errand->held_step != NULL && !move_tree(errand->tree, held, errand->held_step, err))
        return false;
    SCOPED_MEMORY struct rsync_words words = {0};
    ARRAY_PUSH(&words, "rsync");
    add_options(&words, errand, &text);
    if (errand->held_step != NULL)
        ARRAY_PUSH(&words, arena_printf(&text, "--compare-dest=%s/%s", held, module));
    ARRAY_PUSH(&words, "--");
    ARRAY_PUSH(&words,
               arena_printf(&text, "%s/" LOAD_CURRENT "/%s", pool->target->rsync_url, module));
    ARRAY_PUSH(&words, fresh);
    ARRAY_PUSH(&words, NULL);
    return process_start(client, words.items, -1, err);
}

static uint64_t received_bytes(const char *output)
{
    static const char label[] = "Total bytes received: ";
    const char *line = strstr(output, label);
    uint64_t bytes = 0;
    if (line == NULL)
        return 0;
    struct span rest = span_of_text(line + strlen(label));
    return text_to_uint(span_take_until(&rest, '\n'), &bytes) ? bytes : 0;
}

static enum errand_end end_of_failure(const char *output)
{
    if (strstr(output, "max connections") != NULL || strstr(output, "Connection refused") != NULL)
        return ERRAND_REFUSED;
    /* Those of a silent daemon, of --stop-after too, and of a connection that is never made */
    if (strstr(output, "(code 30)") != NULL || strstr(output, "(code 35)") != NULL)
        return ERRAND_TIMED_OUT;
    return ERRAND_FAILED;
}

static void run(struct errand *errand)
{
    const int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
    struct process client;
    if (!start_client(errand, &client, &errand->reason))
        return;
    errand->own_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
    SCOPED(buf_free) struct buf output = {0};
    process_await_output(&client, &output);
    errand->own_ns += process_queued_ns(client.pid);
    const bool ok = process_finish(&client, &errand->own_ns, &errand->reason);
    errand->end = ok ? ERRAND_SERVED : end_of_failure(buf_text(&output));
    errand->refusals = errand->end == ERRAND_REFUSED;
    errand->sync->result.ledger.requests = !errand->refusals;
    errand->sync->result.ledger.down.payload = received_bytes(buf_text(&output));
}

static void finish(struct errand *errand)
{
    struct sync_scope *scope = errand->sync->scopes;
    errand->tree->is_in_use = false;
    if (errand->end != ERRAND_SERVED)
        return;
    cache_release(scope->after);
    scope->after = cache_new(NULL, (struct cache_position){.depth = errand->served_step->depth});
}

static void free_pool(struct errand_pool *pool)
{
    for (size_t i = 0; i < pool->trees.count; i++) {
        listing_free(&pool->trees.items[i]->listing);
        free(pool->trees.items[i]);
    }
    ARRAY_FREE(&pool->trees);
}

const struct errand_ops *rsync_errand_ops(void)
{
    static const struct errand_ops ops = {prepare, run, finish, free_pool};
    return &ops;
}
