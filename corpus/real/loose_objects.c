#include "corpus/real/loose_objects.h"

#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

struct content {
    struct digest hash;
    const struct file *file; /* of the state before; if NULL, the bytes are in the spool */
    uint64_t offset;
    uint32_t size;
    const struct manifest_facts *manifest;
    struct place *home; /* of a loose manifest */
    bool is_placed;
    bool is_absent; /* a manifest lists it, but it never came */
};

/* One URI. */
struct place {
    const char *uri;
    struct content *current; /* NULL if nothing is published there, like the next two */
    const struct content *imported;
    struct content *dropped;
    int64_t revived_s;
    int references; /* by current manifests and certificates */
};

struct places {
    ARRAY_MEMBERS(struct place *);
};

struct loose_objects {
    struct importer *importer;
    const struct step *step; /* its last */
    struct map contents;     /* by hash */
    struct map places;       /* by URI */
    ARRAY(struct content *) manifests;
    struct places changed; /* since the last step */
    struct places doubted; /* they have gained their first reference, or lost their last */
    bool has_other_hosts;
    uint64_t unplaced;
    uint64_t absent;
    struct parsed_manifest parsed;
    struct buf bytes;
    struct buf uri;
    struct spool spool;
    struct arena arena;
};

static struct place *place_at(struct loose_objects *self, struct span uri)
{
    struct place *place = map_get(&self->places, uri);
    if (place != NULL)
        return place;
    place = arena_alloc(&self->arena, 1, sizeof *place);
    place->uri = arena_text(&self->arena, uri);
    map_put(&self->places, span_of_text(place->uri), place);
    return place;
}

static struct place *place_beside(struct loose_objects *self, const struct place *manifest,
                                  struct span name)
{
    buf_clear(&self->uri);
    buf_add(&self->uri, uri_folder(manifest->uri));
    buf_add(&self->uri, name);
    return place_at(self, buf_span(&self->uri));
}

static struct content *add_content(struct loose_objects *self, struct content content)
{
    struct content *kept = arena_copy(&self->arena, &content, 1, sizeof content);
    map_put(&self->contents, digest_span(&kept->hash), kept);
    return kept;
}

struct loose_objects *loose_objects_new(struct importer *importer)
{
    struct loose_objects *self = xcalloc(1, sizeof *self);
    self->importer = importer;
    self->step = importer_catch_up(importer);
    const struct file_set files = importer_files(importer);
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        struct place *place = place_at(self, span_of_text(file->uri));
        place->current = add_content(self, (struct content){.hash = file->hash,
                                                            .file = file,
                                                            .manifest = object_of(file)->manifest,
                                                            .is_placed = true});
        place->imported = place->current;
        ARRAY_PUSH(&self->changed, place);
    }
    return self;
}

void loose_objects_free(struct loose_objects *self)
{
    if (self == NULL)
        return;
    map_free(&self->contents);
    map_free(&self->places);
    ARRAY_FREE(&self->manifests);
    ARRAY_FREE(&self->changed);
    ARRAY_FREE(&self->doubted);
    parsed_manifest_free(&self->parsed);
    buf_free(&self->bytes);
    buf_free(&self->uri);
    spool_close(&self->spool);
    arena_free(&self->arena);
    free(self);
}

static void note_manifest(struct loose_objects *self, struct content *content, struct span bytes)
{
    struct parsed_manifest *parsed = &self->parsed;
    struct error ignored;
    if (sniff_object_type(bytes) != OBJECT_MANIFEST || !parse_manifest(bytes, parsed, &ignored) ||
        !uri_check_file(parsed->object.location, &ignored))
        return;
    content->home = place_at(self, parsed->object.location);
    content->manifest = arena_copy(&self->arena, &parsed->facts, 1, sizeof parsed->facts);
    self->has_other_hosts |= !importer_wants(self->importer, content->home->uri);
    ARRAY_PUSH(&self->manifests, content);
}

bool loose_objects_add(struct loose_objects *self, struct span bytes, struct error *err)
{
    const struct digest hash = digest_of(bytes);
    if (map_get(&self->contents, digest_span(&hash)) != NULL)
        return true;
    struct content *content =
        add_content(self, (struct content){.hash = hash, .size = (uint32_t)bytes.len});
    self->unplaced++;
    note_manifest(self, content, bytes);
    return spool_open(&self->spool, err) && spool_put(&self->spool, bytes, &content->offset, err);
}

static bool load(const struct loose_objects *self, const struct content *content, struct buf *out,
                 struct error *err)
{
    buf_clear(out);
    if (content->file != NULL)
        return object_read(content->file, out, err);
    return spool_get(&self->spool, content->offset, content->size, out, err);
}

static void count_reference(struct loose_objects *self, struct place *place, int rise)
{
    if (place->references == 0 || place->references + rise == 0)
        ARRAY_PUSH(&self->doubted, place);
    place->references += rise;
}

/* Counts, or discounts, the references of what a place now holds. */
static bool refer(struct loose_objects *self, const struct place *place, int rise,
                  struct error *err)
{
    const enum object_type type = object_type_of(place->uri);
    struct parsed_manifest *parsed = &self->parsed;
    struct error ignored;
    if (place->current == NULL || (type != OBJECT_MANIFEST && type != OBJECT_CERTIFICATE))
        return true;
    if (!load(self, place->current, &self->bytes, err))
        return false;
    const struct span bytes = buf_span(&self->bytes);
    if (type == OBJECT_CERTIFICATE && parse_object(bytes, &parsed->object, &ignored))
        count_reference(self, place_at(self, parsed->object.location), rise);
    if (type == OBJECT_CERTIFICATE || !parse_manifest(bytes, parsed, &ignored))
        return true;
    for (size_t i = 0; i < parsed->entries.count; i++)
        count_reference(self, place_beside(self, place, parsed->entries.items[i].name), rise);
    return true;
}

/* NULL withdraws. */
static bool put(struct loose_objects *self, struct place *place, struct content *content,
                struct error *err)
{
    if (content != NULL && place->current != NULL &&
        digest_equal(&content->hash, &place->current->hash))
        return true;
    if (!refer(self, place, -1, err))
        return false;
    if (content != NULL && !content->is_placed) {
        content->is_placed = true;
        self->unplaced--;
    }
    place->current = content;
    ARRAY_PUSH(&self->changed, place);
    return refer(self, place, 1, err);
}

static bool put_with_files(struct loose_objects *self, struct place *place,
                           struct content *manifest, struct error *err)
{
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    if (!load(self, manifest, &bytes, err) || !parse_manifest(buf_span(&bytes), &parsed, err))
        return false;
    for (size_t i = 0; i < parsed.entries.count; i++) {
        const struct manifest_entry *entry = &parsed.entries.items[i];
        struct content *listed = map_get(&self->contents, digest_span(&entry->hash));
        if (listed == NULL) {
            listed = add_content(self, (struct content){.hash = entry->hash, .is_absent = true});
            self->absent++;
        }
        if (!listed->is_absent && !put(self, place_beside(self, place, entry->name), listed, err))
            return false;
    }
    return put(self, place, manifest, err);
}

/* A CA that is certified again comes back as it was, but once a second, so that this ends. */
static bool settle(struct loose_objects *self, int64_t time_s, struct error *err)
{
    for (size_t i = 0; i < self->doubted.count; i++) {
        struct place *place = self->doubted.items[i];
        if (place->references == 0 && place->current != NULL) {
            place->dropped = place->current;
            if (!put(self, place, NULL, err))
                return false;
        } else if (place->references > 0 && place->current == NULL && place->dropped != NULL &&
                   place->dropped->manifest != NULL && place->revived_s != time_s) {
            place->revived_s = time_s;
            if (!put_with_files(self, place, place->dropped, err))
                return false;
        }
    }
    self->doubted.count = 0;
    return true;
}

static bool import_change(struct loose_objects *self, struct place *place, struct error *err)
{
    if (place->current == place->imported)
        return true;
    place->imported = place->current;
    if (place->current == NULL)
        return importer_change(self->importer, place->uri, NULL, err);
    if (!load(self, place->current, &self->bytes, err))
        return false;
    const struct span bytes = buf_span(&self->bytes);
    return importer_change(self->importer, place->uri, &bytes, err);
}

static bool end_step(struct loose_objects *self, int64_t time_s, struct error *err)
{
    if (!settle(self, time_s, err))
        return false;
    for (size_t i = 0; i < self->changed.count; i++) {
        if (!import_change(self, self->changed.items[i], err))
            return false;
    }
    self->changed.count = 0;
    self->step = importer_end_delta(self->importer, time_s, NULL, err);
    return self->step != NULL;
}

static int compare_manifests(const void *left, const void *right)
{
    const struct content *a = *(const struct content *const *)left;
    const struct content *b = *(const struct content *const *)right;
    if (a->manifest->this_update_s != b->manifest->this_update_s)
        return ORDER_OF(a->manifest->this_update_s, b->manifest->this_update_s);
    const int order = memcmp(&a->manifest->number, &b->manifest->number, MANIFEST_NUMBER_BYTES);
    return order != 0 ? order : digest_compare(&a->hash, &b->hash);
}

/* A validator that lags logs manifests that the others have already left behind. */
static bool is_new(const struct content *manifest)
{
    const struct content *held = manifest->home->current;
    if (held == NULL || held->manifest == NULL)
        return true;
    return manifest->manifest->this_update_s >= held->manifest->this_update_s &&
           manifest_supersedes(manifest->manifest, held->manifest);
}

static int64_t issued_s(const struct loose_objects *self, size_t index)
{
    return self->manifests.items[index]->manifest->this_update_s;
}

/* The first tenth of the manifests may be stale ones that a validator found late. */
static bool check_follows(const struct loose_objects *self, int64_t day_before_s, struct error *err)
{
    enum { LEAST_TO_SHOW_A_GAP = 10 };
    const size_t count = self->manifests.count;
    if (issued_s(self, count / 2) < self->step->time_s)
        return fail(err,
                    "it is mostly older than the state before it, of %s; give each day's "
                    "initstate and then its rpkispool, from the earliest",
                    utc_iso(self->step->time_s).text);
    /* One host may well be silent for a day. */
    if (count < LEAST_TO_SHOW_A_GAP || (day_before_s == 0 && self->has_other_hosts))
        return true;
    const int64_t seen_s = day_before_s != 0 ? day_before_s : self->step->time_s;
    return issued_s(self, count / 10) - seen_s <= DAY_S ||
           fail(err,
                "a day or more is missing after %s; replay each run of days alone, from its "
                "first initstate",
                utc_iso(seen_s).text);
}

/* Plays the manifests from `*next` on, up to a time. */
static bool play(struct loose_objects *self, size_t *next, int64_t until_s, struct error *err)
{
    while (*next < self->manifests.count && issued_s(self, *next) <= until_s) {
        const int64_t time_s = MAX_OF(issued_s(self, *next), self->step->time_s);
        for (; *next < self->manifests.count && issued_s(self, *next) <= time_s; ++*next) {
            struct content *manifest = self->manifests.items[*next];
            if (importer_wants(self->importer, manifest->home->uri) && is_new(manifest) &&
                !put_with_files(self, manifest->home, manifest, err))
                return false;
        }
        if (self->changed.count > 0 && !end_step(self, time_s, err))
            return false;
    }
    return true;
}

static bool play_all(struct loose_objects *self, int64_t start_s, int64_t last_s, struct error *err)
{
    size_t next = 0;
    for (size_t i = 0; i < self->changed.count; i++) {
        if (!refer(self, self->changed.items[i], 1, err))
            return false;
    }
    self->changed.count = 0;
    if (start_s >= self->step->time_s) {
        if (!play(self, &next, start_s, err))
            return false;
        self->step = importer_start_over(self->importer, MIN_OF(start_s, last_s), err);
    }
    if (self->step == NULL || !play(self, &next, last_s, err))
        return false;
    /* The day was observed to its end, though the chosen host fell silent. */
    return self->step->time_s >= last_s || end_step(self, last_s, err);
}

const struct step *loose_objects_replay(struct loose_objects *self, int64_t start_s,
                                        struct loose_outcome *outcome, struct error *err)
{
    if (self->manifests.count == 0) {
        error_set(err, "it has no manifest that is new to the state before it");
        return NULL;
    }
    ARRAY_SORT(&self->manifests, compare_manifests);
    const int64_t last_s = issued_s(self, self->manifests.count - 1);
    if (!check_follows(self, outcome->last_s, err) || !play_all(self, start_s, last_s, err))
        return NULL;
    *outcome =
        (struct loose_outcome){last_s, self->absent, self->has_other_hosts ? 0 : self->unplaced};
    return importer_catch_up(self->importer);
}
