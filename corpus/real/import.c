#include "corpus/real/import.h"

#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "corpus/real/data_time.h"

struct imported {
    struct object object;
    const char *path; /* NULL if it is in the spool */
    const struct spool *spool;
    uint64_t spool_offset;
    bool is_withdrawn;
    bool is_ordinary;
};

struct importer {
    struct corpus *corpus;
    const struct step *last; /* archived deltas take it ahead of `previous` */
    struct listing previous;
    struct map folders;  /* that have ever held a file */
    struct map latest;   /* URI to its newest version in any state, even if withdrawn since */
    struct map in_state; /* URI to its file in the state in progress */
    struct file_list files;
    bool keeps_others;
    int64_t least_time_s;        /* that the state in progress is known to have reached; or 0 */
    struct file_changes changes; /* its withdrawals, until it ends */
    struct parsed_manifest parsed;
    struct hearsay hearsay;
    ARRAY(struct step *) undated;
    const char *only_host;  /* or NULL */
    const char *other_host; /* of those passed over, the likeliest to have been meant; or NULL */
};

struct importer *importer_new(struct corpus *corpus)
{
    struct importer *importer = xcalloc(1, sizeof *importer);
    importer->corpus = corpus;
    return importer;
}

void importer_free(struct importer *importer)
{
    if (importer == NULL)
        return;
    listing_free(&importer->previous);
    map_free(&importer->latest);
    map_free(&importer->folders);
    map_free(&importer->in_state);
    ARRAY_FREE(&importer->files);
    ARRAY_FREE(&importer->undated);
    ARRAY_FREE(&importer->changes);
    parsed_manifest_free(&importer->parsed);
    hearsay_free(&importer->hearsay);
    free(importer);
}

void importer_claim(struct importer *importer, const char *uri, const struct digest *replaced)
{
    if (importer_wants(importer, uri))
        hearsay_add(&importer->hearsay, uri, replaced, importer->last->depth + 1);
}

const struct hearsay *importer_hearsay(const struct importer *importer)
{
    return &importer->hearsay;
}

const struct step *importer_last_step(const struct importer *importer)
{
    return importer->last;
}

static bool render_imported(const struct object *object, struct buf *out, struct error *err)
{
    const struct imported *self = (const struct imported *)object;
    if (self->path == NULL)
        return spool_get(self->spool, self->spool_offset, object->file.size, out, err);
    const size_t start = out->len;
    if (!fs_read(self->path, sink_into(out), err))
        return false;
    /* A validator may be updating the cache while an experiment reads it. */
    struct span added = buf_span(out);
    span_take(&added, start);
    const struct digest hash = digest_of(added);
    return digest_equal(&hash, &object->file.hash) ||
           fail(err, "%s changed during the run; use a copy that nothing writes to", self->path);
}

static bool keep_bytes(struct importer *importer, struct imported *imported, struct span bytes,
                       const char *path, struct error *err)
{
    struct corpus *corpus = importer->corpus;
    if (path != NULL) {
        imported->path = arena_text(&corpus->arena, span_of_text(path));
        return true;
    }
    imported->spool = &corpus->spool;
    return spool_open(&corpus->spool, err) &&
           spool_put(&corpus->spool, bytes, &imported->spool_offset, err);
}

/* Sets the mtime and a manifest's facts, and tells whether the file is an ordinary one. */
static bool read_facts(struct importer *importer, struct object *object, struct span bytes)
{
    struct parsed_manifest *parsed = &importer->parsed;
    struct error ignored;
    size_t framed_len = 0;
    object->is_unframed = !span_starts_with(bytes, SPAN("\x30")) ||
                          der_measure(bytes, &framed_len) != DER_WHOLE || framed_len != bytes.len;
    object->file.mtime_s = CONSTANT_MTIME_S;
    if (!parse_object(bytes, &parsed->object, &ignored))
        return false;
    object->file.mtime_s = parsed->object.time_s;
    if (parsed->object.type != OBJECT_MANIFEST)
        return !parsed->object.is_ber && object_type_of(object->file.uri) != OBJECT_MANIFEST;
    if (!parse_manifest(bytes, parsed, &ignored) ||
        !span_equal(parsed->object.location, span_of_text(object->file.uri)))
        return false;
    object->manifest =
        arena_copy(&importer->corpus->arena, &parsed->facts, 1, sizeof parsed->facts);
    return !parsed->object.is_ber;
}

/* The URI of the folder that holds this file or folder, without a final slash. */
static struct span parent_of(struct span uri)
{
    const uint8_t *slash = memrchr(uri.data, '/', uri.len);
    return span_of(uri.data, slash != NULL ? (size_t)(slash - uri.data) : 0);
}

static void note_folders(struct importer *importer, const char *uri)
{
    struct span folder = parent_of(span_of_text(uri));
    for (; folder.len > 0 && map_get(&importer->folders, folder) == NULL;
         folder = parent_of(folder))
        map_put(&importer->folders, folder, uri);
}

static const struct file *add_version(struct importer *importer, const struct file *file,
                                      struct span bytes, const char *path, struct error *err)
{
    struct arena *arena = &importer->corpus->arena;
    const struct file *older = map_get(&importer->latest, span_of_text(file->uri));
    const char *uri = older != NULL ? older->uri : arena_text(arena, span_of_text(file->uri));
    struct imported *imported = arena_alloc(arena, 1, sizeof *imported);
    map_put(&importer->latest, span_of_text(uri), imported);
    if (older == NULL)
        note_folders(importer, uri);
    struct object *object = &imported->object;
    *object = (struct object){.file = *file, .render = render_imported};
    object->file.uri = uri;
    if (!keep_bytes(importer, imported, bytes, path, err))
        return NULL;
    imported->is_ordinary = read_facts(importer, object, bytes);
    /* A manifest that comes while its well-dated predecessor is valid has a believable date. */
    const struct manifest_facts *before = older != NULL ? object_of(older)->manifest : NULL;
    if (before != NULL && object->manifest != NULL && importer->previous.step != NULL &&
        before->this_update_s <= importer->previous.step->time_s &&
        object->manifest->this_update_s < before->next_update_s)
        importer->least_time_s = MAX_OF(importer->least_time_s, object->manifest->this_update_s);
    /* Otherwise rsync would miss a change that keeps the size. */
    if (older != NULL && object->file.mtime_s <= older->mtime_s)
        object->file.mtime_s = older->mtime_s + 1;
    return &object->file;
}

static struct span host_of(const char *uri)
{
    struct span path = span_of_text(uri_cache_path(uri));
    struct span host = span_take_until(&path, '/');
    return span_take_until(&host, ':');
}

void importer_keep_host(struct importer *importer, const char *host)
{
    importer->only_host = host;
}

bool importer_wants(const struct importer *importer, const char *uri)
{
    return importer->only_host == NULL ||
           !span_starts_with(span_of_text(uri), SPAN(RSYNC_SCHEME)) ||
           text_equal_fold(host_of(uri), span_of_text(importer->only_host));
}

static void pass_over(struct importer *importer, const char *uri)
{
    const struct span host = host_of(uri);
    const char *wanted = importer->only_host;
    if (importer->other_host == NULL ||
        (strstr(importer->other_host, wanted) == NULL &&
         memmem(host.data, host.len, wanted, strlen(wanted)) != NULL))
        importer->other_host = arena_text(&importer->corpus->arena, host);
}

bool importer_check_host(const struct importer *importer, struct error *err)
{
    return importer->latest.count > 0 || importer->other_host == NULL ||
           fail(err, "'%.200s': no rsync URI of the repository has that host; one has %s",
                importer->only_host, importer->other_host);
}

bool importer_add(struct importer *importer, const char *uri, struct span bytes, const char *path,
                  struct error *err)
{
    if (!uri_check_file(span_of_text(uri), err))
        return false;
    if (!importer_wants(importer, uri)) {
        pass_over(importer, uri);
        return true;
    }
    if (bytes.len > OBJECT_MAX_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object", uri,
                    OBJECT_MAX_BYTES >> 20);
    const struct file given = {.uri = uri, .hash = digest_of(bytes), .size = (uint32_t)bytes.len};
    const struct file *file = map_get(&importer->in_state, span_of_text(uri));
    if (file != NULL)
        return digest_equal(&file->hash, &given.hash) ||
               fail(err, "%s comes twice, with different content", uri);

    file = file_set_find(listing_files(&importer->previous), uri);
    if (file == NULL || !digest_equal(&file->hash, &given.hash))
        file = add_version(importer, &given, bytes, path, err);
    if (file == NULL)
        return false;
    map_put(&importer->in_state, span_of_text(file->uri), file);
    ARRAY_PUSH(&importer->files, file);
    return true;
}

bool importer_carry_over(struct importer *importer, bool is_snapshot, struct absences *absences,
                         struct error *err)
{
    if (importer->keeps_others)
        return true;
    file_list_sort(&importer->files);
    return absence_fill(importer_files(importer), &importer->files, is_snapshot, absences, err);
}

void importer_keep_others(struct importer *importer)
{
    importer->keeps_others = true;
}

bool importer_withdraw(struct importer *importer, const struct file *file, struct error *err)
{
    if (map_get(&importer->in_state, span_of_text(file->uri)) != NULL)
        return fail(err, "%s comes twice", file->uri);
    map_put(&importer->in_state, span_of_text(file->uri), file);
    ARRAY_PUSH(&importer->changes, ((struct file_change){.before = file}));
    return true;
}

static void add_kept_files(struct importer *importer)
{
    struct file_changes *changes = &importer->changes;
    for (size_t i = 0; i < importer->files.count; i++)
        ARRAY_PUSH(changes, ((struct file_change){.after = importer->files.items[i]}));
    file_changes_sort(changes);
    file_set_apply(importer_files(importer), changes->items, changes->count, &importer->files);
}

static int64_t own_time_s(const struct importer *importer, struct file_set files)
{
    SCOPED_MEMORY struct validities manifests = {0};
    int64_t time_s = CONSTANT_MTIME_S;
    for (size_t i = 0; i < files.count; i++) {
        const struct manifest_facts *manifest = object_of(files.items[i])->manifest;
        if (manifest != NULL)
            ARRAY_PUSH(&manifests,
                       ((struct validity){manifest->this_update_s, manifest->next_update_s}));
        time_s = MAX_OF(time_s, files.items[i]->mtime_s);
    }
    return manifests.count > 0 ? data_time_s(&manifests, importer->least_time_s) : time_s;
}

/* An empty state shows no time. It takes that of the state before, or else of the one after. */
static void date_empty_states(struct importer *importer, struct step *step, bool is_empty)
{
    if (is_empty && step->time_s == CONSTANT_MTIME_S && step->parent != NULL)
        step->time_s = step->parent->time_s;
    if (is_empty && step->time_s == CONSTANT_MTIME_S) {
        ARRAY_PUSH(&importer->undated, step);
        return;
    }
    for (size_t i = 0; i < importer->undated.count; i++)
        importer->undated.items[i]->time_s = step->time_s - 1;
    ARRAY_FREE(&importer->undated);
}

static void note_step(struct importer *importer, const struct step *step)
{
    importer->last = step;
    for (size_t i = 0; i < step->change_count; i++) {
        if (step->changes[i].after != NULL)
            continue;
        struct imported *latest =
            map_get(&importer->latest, span_of_text(step->changes[i].before->uri));
        latest->is_withdrawn = true;
    }
}

const struct step *importer_end_state(struct importer *importer, struct state_facts facts,
                                      struct error *err)
{
    file_list_sort(&importer->files);
    if (importer->keeps_others)
        add_kept_files(importer);
    const struct file_set files = file_list_view(&importer->files);
    if (!file_set_check_is_tree(files, err))
        return NULL;
    int64_t time_s = own_time_s(importer, files);
    if (facts.now_s > 0 && (facts.is_last || facts.now_s < time_s))
        time_s = facts.now_s;
    struct file_changes changes = {0};
    file_set_diff(listing_files(&importer->previous), files, &changes);
    struct step *step =
        corpus_add_step(importer->corpus, importer->previous.step, time_s, &changes, err);
    if (step == NULL)
        return NULL;
    date_empty_states(importer, step, files.count == 0);
    step->session_changes += facts.starts_session;
    importer->least_time_s = 0;
    map_free(&importer->in_state);
    importer->files.count = 0;
    importer->changes.count = 0;
    importer->keeps_others = false;
    note_step(importer, step);
    listing_seek(&importer->previous, step);
    return step;
}

static const struct file *held_at(const struct importer *importer, struct span uri)
{
    const struct imported *latest = map_get(&importer->latest, uri);
    return latest != NULL && !latest->is_withdrawn ? &latest->object.file : NULL;
}

/* As file_set_check_is_tree, for one file that is new. */
static bool check_place(const struct importer *importer, const char *uri, struct error *err)
{
    bool is_free = map_get(&importer->folders, span_of_text(uri)) == NULL;
    for (struct span at = parent_of(span_of_text(uri)); at.len > 0; at = parent_of(at))
        is_free &= held_at(importer, at) == NULL;
    return is_free || fail(err, "%s makes one name both a file and a folder", uri);
}

bool importer_change(struct importer *importer, const char *uri, const struct span *content,
                     struct error *err)
{
    if (!uri_check_file(span_of_text(uri), err))
        return false;
    if (!importer_wants(importer, uri))
        return true;
    struct file_change change = {.before = held_at(importer, span_of_text(uri))};
    if (content != NULL) {
        const struct file given = {
            .uri = uri, .hash = digest_of(*content), .size = (uint32_t)content->len};
        if (change.before == NULL && !check_place(importer, uri, err))
            return false;
        change.after = add_version(importer, &given, *content, NULL, err);
        if (change.after == NULL)
            return false;
    }
    if (change.before != NULL || change.after != NULL)
        ARRAY_PUSH(&importer->changes, change);
    return true;
}

/* A delta may name a URI twice, as when it withdraws a file and publishes another there. */
static void merge_repeats(struct importer *importer)
{
    struct file_changes *changes = &importer->changes;
    file_changes_sort(changes);
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct file_change net = changes->items[i];
        const char *uri = file_change_uri(&net);
        while (i + 1 < changes->count && strcmp(file_change_uri(&changes->items[i + 1]), uri) == 0)
            net.after = changes->items[++i].after;
        struct imported *latest = map_get(&importer->latest, span_of_text(uri));
        latest->is_withdrawn = net.after == NULL;
        if (net.before != NULL || net.after != NULL)
            changes->items[kept++] = net;
    }
    changes->count = kept;
}

const struct step *importer_end_delta(struct importer *importer, int64_t time_s,
                                      const struct archived_delta *delta, struct error *err)
{
    struct corpus *corpus = importer->corpus;
    merge_repeats(importer);
    struct step *step = corpus_add_step(corpus, importer->last, time_s, &importer->changes, err);
    if (step != NULL && delta != NULL)
        step->delta = arena_copy(&corpus->arena, delta, 1, sizeof *delta);
    importer->last = step;
    return step;
}

const struct step *importer_catch_up(struct importer *importer)
{
    listing_seek(&importer->previous, importer->last);
    return importer->last;
}

const struct step *importer_start_over(struct importer *importer, int64_t time_s, struct error *err)
{
    struct file_changes changes = {0};
    listing_seek(&importer->previous, importer->last);
    file_set_diff((struct file_set){0}, importer_files(importer), &changes);
    hearsay_start_over(&importer->hearsay);
    importer->last = corpus_add_step(importer->corpus, NULL, time_s, &changes, err);
    importer->previous.step = importer->last;
    return importer->last;
}

bool importer_has_state(const struct importer *importer)
{
    return importer->previous.step != NULL;
}

struct file_set importer_files(const struct importer *importer)
{
    return listing_files(&importer->previous);
}

bool imported_is_ordinary(const struct file *file)
{
    return object_of(file)->render == render_imported &&
           ((const struct imported *)file)->is_ordinary;
}
