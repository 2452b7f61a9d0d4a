#include "corpus/catalogue/corpus.h"

#include "base/text_sort.h"
#include "corpus/crypto/signer.h"
#include "corpus/catalogue/uri.h"

void manifest_number_add(struct manifest_number *number, uint64_t rise)
{
    for (size_t i = MANIFEST_NUMBER_BYTES; i > 0 && rise > 0; i--) {
        const uint64_t sum = number->bytes[i - 1] + (rise & 0xff);
        number->bytes[i - 1] = (uint8_t)sum;
        rise = (rise >> 8) + (sum >> 8);
    }
}

bool manifest_supersedes(const struct manifest_facts *offered, const struct manifest_facts *held)
{
    const int order = memcmp(offered->number.bytes, held->number.bytes, MANIFEST_NUMBER_BYTES);
    return memcmp(offered->issuer.bytes, held->issuer.bytes, KEY_ID_BYTES) != 0 || order > 0 ||
           (order == 0 && offered->this_update_s > held->this_update_s);
}

struct corpus *corpus_new(uint64_t seed, const char *base_url, struct error *err)
{
    struct corpus *corpus = calloc(1, sizeof *corpus);
    if (corpus != NULL) {
        corpus->seed = seed;
        corpus->threads = 1;
        if (base_url != NULL)
            corpus->base_url = arena_text(&corpus->arena, span_of_text(base_url));
        corpus->document_hashes =
            arena_copy(&corpus->arena, &(struct hash_memo){.lock = PTHREAD_MUTEX_INITIALIZER}, 1,
                       sizeof(struct hash_memo));
        if (corpus->document_hashes != NULL && (base_url == NULL || corpus->base_url != NULL))
            return corpus;
    }
    corpus_free(corpus);
    error_set(err, "out of memory");
    return NULL;
}

void corpus_free(struct corpus *corpus)
{
    while (corpus != NULL) {
        struct corpus *next = corpus->source != NULL ? corpus->source : corpus->imported;
        if (corpus->document_hashes != NULL)
            hash_memo_free(corpus->document_hashes);
        spool_close(&corpus->spool);
        signer_free(corpus->signer);
        ARRAY_FREE(&corpus->hosts);
        ARRAY_FREE(&corpus->modules);
        for (size_t i = 0; i < corpus->change_lists.count; i++)
            free(corpus->change_lists.items[i]);
        ARRAY_FREE(&corpus->change_lists);
        file_index_free(&corpus->by_hash);
        arena_free(&corpus->uris);
        arena_free(&corpus->arena);
        free(corpus);
        corpus = next;
    }
}

static bool note_location(struct corpus *corpus, struct locations *known, struct span prefix,
                          struct span name, uint32_t depth)
{
    /* Changes come sorted, so the newest location is the likeliest. */
    for (size_t i = known->count; i > 0; i--) {
        if (span_equal(span_of_text(known->items[i - 1].prefix), prefix))
            return true;
    }
    const struct location location = {arena_text(&corpus->arena, prefix), depth,
                                      arena_text(&corpus->arena, name)};
    return location.prefix != NULL && location.name != NULL && ARRAY_PUSH(known, location);
}

/* Leaves the prefix of the file's module in `module_prefix`. */
static bool note_locations(struct corpus *corpus, const struct file *file, uint32_t depth,
                           struct span *module_prefix, struct error *err)
{
    struct uri uri;
    if (!uri_split(span_of_text(file->uri), &uri))
        return fail(err, "'%s' is not a URI", file->uri);
    span_take(&uri.path, 1);
    const struct span module = span_take_until(&uri.path, '/');
    const struct span host_prefix = span_of(file->uri, uri.origin.len + 1);
    *module_prefix = span_of(file->uri, host_prefix.len + module.len + 1);
    return (note_location(corpus, &corpus->hosts, host_prefix, uri.host, depth) &&
            note_location(corpus, &corpus->modules, *module_prefix, module, depth)) ||
           fail_memory(err);
}

static bool catalogue(struct corpus *corpus, const struct step *step, struct error *err)
{
    struct span module_prefix = {0};
    if (!file_index_reserve(&corpus->by_hash, step->change_count))
        return fail_memory(err);
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file *file = step->changes[i].after;
        if (file == NULL)
            continue;
        if ((module_prefix.len == 0 || !span_starts_with(span_of_text(file->uri), module_prefix)) &&
            !note_locations(corpus, file, step->depth, &module_prefix, err))
            return false;
        file_index_put(&corpus->by_hash, file);
    }
    return true;
}

struct step *corpus_add_step(struct corpus *corpus, const struct step *parent, int64_t time_s,
                             struct file_changes *changes, struct error *err)
{
    file_changes_sort(changes);
    struct step *step = arena_alloc(&corpus->arena, 1, sizeof *step);
    const bool has_room =
        step != NULL && ARRAY_RESERVE(&corpus->change_lists, corpus->change_lists.count + 1);
    /* Shrunk, not copied: a baseline's changes are many. */
    struct file_change *kept =
        has_room ? reallocarray(changes->items, MAX_OF(changes->count, 1U), sizeof *kept) : NULL;
    if (kept == NULL) {
        error_set(err, "out of memory");
        return NULL;
    }
    corpus->change_lists.items[corpus->change_lists.count++] = kept;
    *step = (struct step){.parent = parent,
                          .depth = parent ? parent->depth + 1 : 0,
                          .rsa_keys = 0,
                          .session_changes = parent ? parent->session_changes : 0,
                          .time_s = time_s,
                          .changes = kept,
                          .change_count = changes->count};
    *changes = (struct file_changes){0};
    if (!catalogue(corpus, step, err))
        return NULL;
    if (parent == NULL)
        corpus->baseline = step;
    return step;
}

size_t locations_known(const struct locations *locations, const struct step *step)
{
    size_t count = 0;
    while (count < locations->count && locations->items[count].first_depth <= step->depth)
        count++;
    return count;
}

const struct file *corpus_find(const struct corpus *corpus, const struct digest *hash)
{
    return file_index_find(&corpus->by_hash, hash);
}

const struct step *step_at_depth(const struct step *step, uint32_t depth)
{
    while (step->depth > depth)
        step = step->parent;
    return step;
}

/* How many of a step's changes sort before `prefix`; with `inclusive`, those under it count too. */
static size_t changes_before(const struct step *step, const char *prefix, bool inclusive)
{
    const size_t len = strlen(prefix);
    size_t low = 0;
    for (size_t high = step->change_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strncmp(file_change_uri(&step->changes[middle]), prefix, len) < (int)inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Appends a step's changes under `prefix`, or their opposites. */
static bool add_step(struct file_changes *all, const struct step *step, const char *prefix,
                     bool undoes)
{
    const size_t first = changes_before(step, prefix, false);
    const size_t count = changes_before(step, prefix, true) - first;
    if (count > 0 && !ARRAY_RESERVE(all, all->count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct file_change change = step->changes[first + i];
        all->items[all->count++] =
            undoes ? (struct file_change){.before = change.after, .after = change.before} : change;
    }
    return true;
}

/* Appends every change on the way from one step to another, in the order in which it is met. */
static bool add_steps(struct file_changes *all, const struct step *from, const struct step *to,
                      const char *prefix)
{
    ARRAY(const struct step *) newest_first = {0};
    bool ok = true;
    while (ok && from != to) {
        const bool undoes = to == NULL || (from != NULL && from->depth >= to->depth);
        const struct step **deeper = undoes ? &from : &to;
        ok = undoes ? add_step(all, from, prefix, true) : ARRAY_PUSH(&newest_first, to);
        *deeper = (*deeper)->parent;
    }
    while (ok && newest_first.count > 0)
        ok = add_step(all, newest_first.items[--newest_first.count], prefix, false);
    ARRAY_FREE(&newest_first);
    return ok;
}

static const char *uri_of_change(const void *item)
{
    return file_change_uri(item);
}

/* As step_changes_between, but with objects that are replaced by the same content too. */
static bool replacements_between(const struct step *from, const struct step *to, const char *prefix,
                                 struct file_changes *out, struct error *err)
{
    out->count = 0;
    if (to != NULL && to->parent == from)
        return add_step(out, to, prefix, false) || fail_memory(err);
    if (!add_steps(out, from, to, prefix) ||
        !text_sort(out->items, out->count, sizeof *out->items, uri_of_change))
        return fail_memory(err);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        file_changes_prefetch(out->items, out->count, i);
        struct file_change net = out->items[i];
        const char *uri = file_change_uri(&net);
        while (i + 1 < out->count && strcmp(file_change_uri(&out->items[i + 1]), uri) == 0)
            net.after = out->items[++i].after;
        if (net.before != net.after)
            out->items[kept++] = net;
    }
    out->count = kept;
    return true;
}

bool step_changes_between(const struct step *from, const struct step *to, const char *prefix,
                          struct file_changes *out, struct error *err)
{
    if (!replacements_between(from, to, prefix, out, err))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        file_changes_prefetch(out->items, out->count, i);
        if (!files_match(out->items[i].before, out->items[i].after))
            out->items[kept++] = out->items[i];
    }
    out->count = kept;
    return true;
}

bool listing_seek(struct listing *listing, const struct step *step, struct error *err)
{
    struct file_changes changes = {0};
    bool ok = true;
    while (ok && listing->step != step) {
        /* The baseline goes alone, as it is large and sorted already. */
        const struct step *next = listing->step == NULL ? step_at_depth(step, 0) : step;
        ok = replacements_between(listing->step, next, listing->prefix ? listing->prefix : "",
                                  &changes, err) &&
             (changes.count == 0 || file_set_apply(listing_files(listing), changes.items,
                                                   changes.count, &listing->files, err));
        if (ok)
            listing->step = next;
    }
    ARRAY_FREE(&changes);
    return ok;
}

void listing_free(struct listing *listing)
{
    ARRAY_FREE(&listing->files);
    listing->step = NULL;
}
