#include "corpus/catalogue/corpus.h"

#include "base/encoding.h"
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

static bool is_passed_over(const struct file *manifest, int64_t time_s)
{
    const struct manifest_name *name = object_of(manifest)->manifest->names;
    while (name != NULL && name->from_s > time_s)
        name = name->older;
    return name != NULL && strcmp(name->uri, manifest->uri) != 0;
}

bool manifest_outranks(const struct file *a, const struct file *b, int64_t time_s)
{
    const struct manifest_facts *left = object_of(a)->manifest;
    const struct manifest_facts *right = object_of(b)->manifest;
    if (is_passed_over(a, time_s) != is_passed_over(b, time_s))
        return is_passed_over(b, time_s);
    if (left->this_update_s != right->this_update_s)
        return left->this_update_s > right->this_update_s;
    const int order = memcmp(left->number.bytes, right->number.bytes, MANIFEST_NUMBER_BYTES);
    return order != 0 ? order > 0 : strcmp(a->uri, b->uri) < 0;
}

int64_t manifest_next_renaming_s(const struct manifest_facts *facts, int64_t time_s)
{
    int64_t next_s = INT64_MAX;
    for (const struct manifest_name *name = facts->names; name != NULL && name->from_s > time_s;
         name = name->older)
        next_s = name->from_s;
    return next_s;
}

struct corpus *corpus_new(uint64_t seed, const char *base_url)
{
    struct corpus *corpus = xcalloc(1, sizeof *corpus);
    corpus->seed = seed;
    corpus->threads = 1;
    if (base_url != NULL)
        corpus->base_url = arena_text(&corpus->arena, span_of_text(base_url));
    const struct hash_memo empty = {.lock = PTHREAD_MUTEX_INITIALIZER};
    corpus->document_hashes = arena_copy(&corpus->arena, &empty, 1, sizeof empty);
    return corpus;
}

void corpus_free(struct corpus *corpus)
{
    while (corpus != NULL) {
        struct corpus *next = corpus->source != NULL ? corpus->source : corpus->imported;
        hash_memo_free(corpus->document_hashes);
        spool_close(&corpus->spool);
        ARRAY_FREE(&corpus->hosts);
        ARRAY_FREE(&corpus->modules);
        for (size_t i = 0; i < corpus->repositories.count; i++)
            ARRAY_FREE(&corpus->repositories.items[i].modules);
        ARRAY_FREE(&corpus->repositories);
        for (size_t i = 0; i < corpus->change_lists.count; i++)
            free(corpus->change_lists.items[i]);
        ARRAY_FREE(&corpus->change_lists);
        ARRAY_FREE(&corpus->trust_anchors);
        file_index_free(&corpus->by_hash);
        arena_free(&corpus->uris);
        arena_free(&corpus->arena);
        free(corpus);
        corpus = next;
    }
}

/* Gives the index of the location with this prefix that is otherwise `like`, which it may add. */
static uint32_t note_location(struct corpus *corpus, struct locations *known, struct span prefix,
                              struct span name, struct location like)
{
    /* Changes come sorted, so the newest location is the likeliest. */
    for (uint32_t i = (uint32_t)known->count; i > 0; i--) {
        if (known->items[i - 1].repository == like.repository &&
            span_equal(span_of_text(known->items[i - 1].prefix), prefix))
            return i - 1;
    }
    like.prefix = arena_text(&corpus->arena, prefix);
    like.name = arena_text(&corpus->arena, name);
    ARRAY_PUSH(known, like);
    return (uint32_t)known->count - 1;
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
    struct location like = {.first_depth = depth, .host = (uint32_t)corpus->hosts.count};
    like.host = note_location(corpus, &corpus->hosts, host_prefix, uri.host, like);
    const uint32_t in_module =
        note_location(corpus, &corpus->modules, *module_prefix, module, like);
    like.is_repository = true;
    like.repository = object_of(file)->repository;
    const uint32_t index =
        note_location(corpus, &corpus->repositories, host_prefix, uri.host, like);
    struct location *repository = &corpus->repositories.items[index];
    if (!location_uses_module(repository, in_module))
        ARRAY_PUSH(&repository->modules, in_module);
    return true;
}

static bool catalogue(struct corpus *corpus, const struct step *step, struct error *err)
{
    struct span module_prefix = {0};
    uint16_t repository = SOLE_REPOSITORY;
    file_index_reserve(&corpus->by_hash, step->change_count);
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file *file = step->changes[i].after;
        if (file == NULL)
            continue;
        const bool is_noted = module_prefix.len > 0 && object_of(file)->repository == repository &&
                              span_starts_with(span_of_text(file->uri), module_prefix);
        repository = object_of(file)->repository;
        if (!is_noted && !note_locations(corpus, file, step->depth, &module_prefix, err))
            return false;
        file_index_put(&corpus->by_hash, file);
    }
    return true;
}

static const struct file *if_published(const struct file *file)
{
    return file != NULL && !object_of(file)->is_unpublished ? file : NULL;
}

static void keep_published(struct file_changes *changes)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct file_change shown = {.before = if_published(changes->items[i].before),
                                          .after = if_published(changes->items[i].after)};
        if (shown.before != NULL || shown.after != NULL)
            changes->items[kept++] = shown;
    }
    changes->count = kept;
}

struct step *corpus_add_step(struct corpus *corpus, const struct step *parent, int64_t time_s,
                             struct file_changes *changes, struct error *err)
{
    keep_published(changes);
    file_changes_sort(changes);
    /* Shrunk, not copied: a baseline's changes are many. */
    struct file_change *kept = xreallocarray(changes->items, changes->count, sizeof *kept);
    ARRAY_PUSH(&corpus->change_lists, kept);
    struct step *step = arena_alloc(&corpus->arena, 1, sizeof *step);
    *step = (struct step){.parent = parent,
                          .depth = parent ? parent->depth + 1 : 0,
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

static int64_t base64_bytes(const struct step *step, uint32_t line_chars)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file *file = step->changes[i].after;
        if (file != NULL)
            bytes += base64_length(file->size) + base64_line_breaks(file->size, line_chars);
    }
    return (int64_t)bytes;
}

void corpus_inherit(struct corpus *corpus, struct step *step, const struct step *source)
{
    step->session_changes = source->session_changes;
    if (source->delta == NULL || source->change_count == 0)
        return;
    struct archived_delta *delta = arena_copy(&corpus->arena, source->delta, 1, sizeof *delta);
    /* Each element keeps as much markup around it as the archive's had. */
    const int64_t markup = (int64_t)delta->bytes - base64_bytes(source, delta->line_chars);
    const int64_t bytes = base64_bytes(step, delta->line_chars) +
                          markup * (int64_t)step->change_count / (int64_t)source->change_count;
    delta->bytes = (uint64_t)MAX_OF(bytes, 0);
    step->delta = delta;
}

bool location_uses_module(const struct location *repository, size_t module)
{
    for (size_t i = 0; i < repository->modules.count; i++) {
        if (repository->modules.items[i] == module)
            return true;
    }
    return false;
}

void location_select(const struct location *location, struct file_set files, struct file_list *out)
{
    const struct file_set under = file_set_under(files, span_of_text(location->prefix));
    ARRAY_RESERVE(out, under.count);
    out->count = 0;
    for (size_t i = 0; i < under.count; i++) {
        file_set_prefetch(under, i);
        if (location_admits(location, object_of(under.items[i])->repository))
            out->items[out->count++] = under.items[i];
    }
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
static void add_step(struct file_changes *all, const struct step *step, const char *prefix,
                     bool undoes)
{
    const size_t first = changes_before(step, prefix, false);
    if (first == step->change_count ||
        strncmp(file_change_uri(&step->changes[first]), prefix, strlen(prefix)) != 0)
        return;
    const size_t end = changes_before(step, prefix, true);
    for (size_t i = first; i < end; i++) {
        const struct file_change change = step->changes[i];
        const struct file_change opposite = {.before = change.after, .after = change.before};
        ARRAY_PUSH(all, undoes ? opposite : change);
    }
}

/* Appends every change on the way from one step to another, in the order in which it is met. */
static void add_steps(struct file_changes *all, const struct step *from, const struct step *to,
                      const char *prefix)
{
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    while (from != to) {
        if (to == NULL || (from != NULL && from->depth >= to->depth)) {
            add_step(all, from, prefix, true);
            from = from->parent;
        } else {
            ARRAY_PUSH(&newest_first, to);
            to = to->parent;
        }
    }
    while (newest_first.count > 0)
        add_step(all, newest_first.items[--newest_first.count], prefix, false);
}

/* As step_changes_between, but with objects that are replaced by the same content too. */
static void replacements_between(const struct step *from, const struct step *to, const char *prefix,
                                 struct file_changes *out)
{
    out->count = 0;
    if (to != NULL && to->parent == from) {
        add_step(out, to, prefix, false);
        return;
    }
    add_steps(out, from, to, prefix);
    file_changes_sort(out);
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
}

void step_changes_between(const struct step *from, const struct step *to, const char *prefix,
                          struct file_changes *out)
{
    replacements_between(from, to, prefix, out);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        file_changes_prefetch(out->items, out->count, i);
        if (!files_match(out->items[i].before, out->items[i].after))
            out->items[kept++] = out->items[i];
    }
    out->count = kept;
}

static const struct file *if_admitted(const struct location *location, const struct file *file)
{
    return file != NULL && location_admits(location, object_of(file)->repository) ? file : NULL;
}

/* Narrows changes under a location's prefix to its own. */
static void keep_admitted(const struct location *location, struct file_changes *changes)
{
    if (!location->is_repository)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        file_changes_prefetch(changes->items, changes->count, i);
        const struct file_change own = {.before = if_admitted(location, changes->items[i].before),
                                        .after = if_admitted(location, changes->items[i].after)};
        if (own.before != NULL || own.after != NULL)
            changes->items[kept++] = own;
    }
    changes->count = kept;
}

void location_changes_between(const struct location *location, const struct step *from,
                              const struct step *to, struct file_changes *out)
{
    step_changes_between(from, to, location->prefix, out);
    keep_admitted(location, out);
}

static int compare_depths(const void *a, const void *b)
{
    return ORDER_OF((*(const struct step *const *)a)->depth,
                    (*(const struct step *const *)b)->depth);
}

void steps_of_deltas(const struct step *from, const struct step *to, struct steps *out)
{
    out->count = 0;
    ARRAY_PUSH(out, to);
    if (from == NULL)
        return;
    for (const struct step *at = to->parent; at != NULL && at->depth > from->depth;
         at = at->parent) {
        if (at->delta != NULL)
            ARRAY_PUSH(out, at);
    }
    ARRAY_SORT(out, compare_depths);
}

bool step_starts_session(const struct step *step, const struct location *repository)
{
    if (step->delta == NULL || !step->delta->starts_session)
        return false;
    SCOPED_MEMORY struct file_changes changes = {0};
    location_changes_between(repository, step->parent, step, &changes);
    return changes.count > 0;
}

void listing_seek(struct listing *listing, const struct step *step)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    while (listing->step != step) {
        /* The baseline goes alone, as it is large and sorted already. */
        const struct step *next = listing->step == NULL ? step_at_depth(step, 0) : step;
        replacements_between(listing->step, next, listing->prefix ? listing->prefix : "", &changes);
        if (listing->location != NULL)
            keep_admitted(listing->location, &changes);
        if (changes.count > 0)
            file_set_apply(listing_files(listing), changes.items, changes.count, &listing->files);
        listing->step = next;
    }
}

void listing_free(struct listing *listing)
{
    ARRAY_FREE(&listing->files);
    listing->step = NULL;
}
