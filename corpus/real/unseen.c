#include "corpus/real/unseen.h"

#include "corpus/catalogue/uri.h"
#include "corpus/real/relist.h"
#include "corpus/real/stand_in.h"

/* What is known of one URI. */
struct place {
    const char *uri;
    const struct file *found;     /* in the imported baseline; or NULL */
    const struct file *held;      /* in the new baseline, and then at the step in progress */
    const struct file *successor; /* what its first change publishes */
    const struct mention *mention;
    uint32_t first_change; /* its depth; 0 for none */
    bool needs_stand_in;
    struct place *lister; /* the manifest that is to list it */
    /* Of a manifest */
    const struct ca *ca;
    struct file_list listed;
};

/* A file that is published, or NULL for a withdrawal. */
struct move {
    struct place *place;
    const struct file *file;
    uint32_t depth;
};

struct completion {
    struct corpus *corpus;
    struct stand_ins stand_ins;
    ARRAY(struct place *) places;
    struct map by_uri;
    struct map by_folder;     /* the first manifest in each */
    ARRAY(struct move) moves; /* after the baseline, by depth */
    struct arena arena;
    /* Of the manifest that was read last */
    struct buf bytes;
    struct parsed_manifest parsed;
    struct buf uri;
};

static struct place *place_of(struct completion *self, const char *uri)
{
    struct place *place = map_get(&self->by_uri, span_of_text(uri));
    if (place != NULL)
        return place;
    place = arena_alloc(&self->arena, 1, sizeof *place);
    *place = (struct place){.uri = arena_text(&self->arena, span_of_text(uri))};
    map_put(&self->by_uri, span_of_text(place->uri), place);
    ARRAY_PUSH(&self->places, place);
    return place;
}

static void add_move(struct completion *self, struct place *place, const struct file *file,
                     uint32_t depth)
{
    ARRAY_PUSH(&self->moves, ((struct move){place, file, depth}));
    if (place->first_change > 0)
        return;
    place->first_change = depth;
    place->successor = file;
}

/* After the step of the mention has been gone through. */
static void believe(struct completion *self, const struct mention *mention)
{
    struct place *place = place_of(self, mention->uri);
    place->mention = mention;
    if (mention->depth == 0)
        return;
    /* The import saw no change where a later cache had the delta's result already. */
    if (place->first_change == 0)
        add_move(self, place, place->found, mention->depth);
    if (place->first_change < mention->depth)
        return;
    if (mention->existed && place->found != NULL &&
        digest_equal(&place->found->hash, &mention->hash))
        return;
    place->held = NULL;
    place->needs_stand_in = mention->existed;
}

static void trace_moves(struct completion *self, const struct steps *steps,
                        const struct hearsay *hearsay)
{
    size_t next = 0;
    for (uint32_t depth = 0; depth < steps->count; depth++) {
        const struct step *step = steps->items[depth];
        for (size_t i = 0; i < step->change_count; i++) {
            struct place *place = place_of(self, file_change_uri(&step->changes[i]));
            if (depth == 0)
                place->held = place->found = step->changes[i].after;
            else
                add_move(self, place, step->changes[i].after, depth);
        }
        while (next < hearsay->in_order.count && hearsay->in_order.items[next]->depth == depth)
            believe(self, hearsay->in_order.items[next++]);
    }
}

/* A manifest that no delta mentions is carried as found, even if it lists what is absent. */
static bool is_witness(const struct place *place, const struct file *file)
{
    return file != NULL && object_of(file)->manifest != NULL && place->mention != NULL;
}

static bool read_manifest(struct completion *self, const struct file *file, struct error *err)
{
    buf_clear(&self->bytes);
    return object_read(file, &self->bytes, err) &&
           parse_manifest(buf_span(&self->bytes), &self->parsed, err);
}

static struct place *place_of_entry(struct completion *self, const struct place *manifest,
                                    size_t entry)
{
    buf_clear(&self->uri);
    buf_add(&self->uri, uri_folder(manifest->uri));
    buf_add(&self->uri, self->parsed.entries.items[entry].name);
    return place_of(self, buf_text(&self->uri));
}

static bool is_untouched(const struct place *place)
{
    return place->mention == NULL && place->first_change == 0;
}

static bool is_manifest(const struct place *place)
{
    return object_type_of(place->uri) == OBJECT_MANIFEST;
}

static bool learn_from(struct completion *self, struct place *manifest, const struct file *file,
                       struct error *err)
{
    if (!is_witness(manifest, file))
        return true;
    if (!read_manifest(self, file, err))
        return false;
    if (manifest->ca == NULL)
        manifest->ca =
            stand_ins_meet(&self->stand_ins, file, &self->parsed.object, buf_span(&self->bytes));
    for (size_t i = 0; i < self->parsed.entries.count; i++) {
        struct place *place = place_of_entry(self, manifest, i);
        struct error ignored;
        if (place->lister != NULL || is_manifest(place))
            continue;
        place->lister = manifest;
        if (place->found == NULL && is_untouched(place))
            place->needs_stand_in = uri_check_file(span_of_text(place->uri), &ignored);
    }
    return true;
}

/* What only a cache's manifest of another time lists was not there while the deltas came. */
static bool drop_outdated(struct completion *self, const struct place *manifest, struct error *err)
{
    if (manifest->held == manifest->found || !is_witness(manifest, manifest->found))
        return true;
    if (!read_manifest(self, manifest->found, err))
        return false;
    for (size_t i = 0; i < self->parsed.entries.count; i++) {
        struct place *place = place_of_entry(self, manifest, i);
        if (place->lister == NULL && is_untouched(place))
            place->held = NULL;
    }
    return true;
}

static bool read_lists(struct completion *self, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < self->places.count; i++)
        ok = learn_from(self, self->places.items[i], self->places.items[i]->held, err);
    for (size_t i = 0; ok && i < self->moves.count; i++)
        ok = learn_from(self, self->moves.items[i].place, self->moves.items[i].file, err);
    for (size_t i = 0; ok && i < self->places.count; i++)
        ok = drop_outdated(self, self->places.items[i], err);
    return ok;
}

/* For a file that is withdrawn before any manifest comes: its namesake, or else its neighbour. */
static struct place *likely_lister(struct completion *self, const struct place *place)
{
    buf_clear(&self->uri);
    buf_add(&self->uri, uri_stem(place->uri));
    buf_add_text(&self->uri, ".mft");
    struct place *namesake = map_get(&self->by_uri, buf_span(&self->uri));
    return namesake != NULL ? namesake : map_get(&self->by_folder, uri_folder(place->uri));
}

static void find_listers(struct completion *self)
{
    for (size_t i = self->places.count; i > 0; i--) {
        struct place *place = self->places.items[i - 1];
        if (!is_manifest(place) || !place->needs_stand_in)
            continue;
        if (place->ca == NULL)
            place->ca = stand_ins_invent_ca(&self->stand_ins, place->uri);
        map_put(&self->by_folder, uri_folder(place->uri), place);
    }
    for (size_t i = 0; i < self->places.count; i++) {
        struct place *place = self->places.items[i];
        if (place->lister == NULL && place->mention != NULL && !is_manifest(place))
            place->lister = likely_lister(self, place);
    }
}

static bool stand_in_for(struct completion *self, struct place *place, struct error *err)
{
    if (!place->needs_stand_in)
        return true;
    file_list_sort(&place->listed);
    const struct stand_in_request request = {
        .uri = arena_text(&self->corpus->uris, span_of_text(place->uri)),
        .successor = place->successor,
        .ca = place->lister != NULL ? place->lister->ca : place->ca,
        .listed = file_list_view(&place->listed)};
    const struct product *product = stand_ins_draft(&self->stand_ins, &request, err);
    if (product == NULL)
        return false;
    place->held = &product->object.file;
    return true;
}

static bool make_stand_ins(struct completion *self, struct error *err)
{
    find_listers(self);
    for (size_t i = 0; i < self->places.count; i++) {
        struct place *place = self->places.items[i];
        if (!is_manifest(place) && !stand_in_for(self, place, err))
            return false;
        if (place->held != NULL && place->lister != NULL && place->lister->needs_stand_in)
            ARRAY_PUSH(&place->lister->listed, place->held);
    }
    for (size_t i = 0; i < self->places.count; i++) {
        if (is_manifest(self->places.items[i]) && !stand_in_for(self, self->places.items[i], err))
            return false;
    }
    return issuance_seal(&self->stand_ins.issuance, err);
}

/* Where a manifest lists a version that was never seen, it now lists what is held in its place. */
static bool relist(struct completion *self, struct place *manifest, struct error *err)
{
    if (!is_witness(manifest, manifest->held) || object_of(manifest->held)->is_stand_in)
        return true;
    if (!read_manifest(self, manifest->held, err))
        return false;
    SCOPED_MEMORY struct relistings changes = {0};
    for (size_t i = 0; i < self->parsed.entries.count; i++) {
        const struct digest *listed = &self->parsed.entries.items[i].hash;
        const struct place *place = place_of_entry(self, manifest, i);
        if (place->held != NULL && !is_manifest(place) &&
            !digest_equal(&place->held->hash, listed) &&
            corpus_find(self->corpus->imported, listed) == NULL)
            ARRAY_PUSH(&changes, ((struct relisting){listed, place->held}));
    }
    if (changes.count > 0)
        manifest->held =
            relisted_manifest(&self->corpus->arena, manifest->held, &self->bytes, &changes);
    return true;
}

static const struct step *add_baseline(struct completion *self, struct error *err)
{
    SCOPED_MEMORY struct file_list files = {0};
    SCOPED_MEMORY struct file_changes changes = {0};
    for (size_t i = 0; i < self->places.count; i++) {
        struct place *place = self->places.items[i];
        if (!relist(self, place, err))
            return NULL;
        if (place->held != NULL)
            ARRAY_PUSH(&files, place->held);
    }
    file_list_sort(&files);
    if (!file_set_check_is_tree(file_list_view(&files), err))
        return NULL;
    file_set_diff((struct file_set){0}, file_list_view(&files), &changes);
    return corpus_add_step(self->corpus, NULL, self->stand_ins.start_s, &changes, err);
}

static const struct step *add_step(struct completion *self, const struct step *parent,
                                   const struct step *imported, size_t *next_move,
                                   struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    const struct move *moves = self->moves.items;
    const size_t first = *next_move;
    for (; *next_move < self->moves.count && moves[*next_move].depth == imported->depth;
         ++*next_move) {
        struct place *place = moves[*next_move].place;
        ARRAY_PUSH(&changes, ((struct file_change){.before = place->held}));
        place->held = moves[*next_move].file;
    }
    size_t kept = 0;
    for (size_t i = 0; i < changes.count; i++) {
        struct place *place = moves[first + i].place;
        if (!relist(self, place, err))
            return NULL;
        if (changes.items[i].before != place->held)
            changes.items[kept++] = (struct file_change){changes.items[i].before, place->held};
    }
    changes.count = kept;
    struct step *step = corpus_add_step(self->corpus, parent, imported->time_s, &changes, err);
    if (step == NULL)
        return NULL;
    step->session_changes = imported->session_changes;
    step->delta = imported->delta;
    return step;
}

static void completion_free(struct completion *self)
{
    for (size_t i = 0; i < self->places.count; i++)
        ARRAY_FREE(&self->places.items[i]->listed);
    stand_ins_free(&self->stand_ins);
    ARRAY_FREE(&self->places);
    map_free(&self->by_uri);
    map_free(&self->by_folder);
    ARRAY_FREE(&self->moves);
    arena_free(&self->arena);
    buf_free(&self->bytes);
    parsed_manifest_free(&self->parsed);
    buf_free(&self->uri);
}

/*
 * Deltas that came without times are dated by the whole state. So they cannot follow a later cache,
 * and the time since an earlier one that they do not fit was not observed.
 */
static bool find_start(struct completion *self, const struct steps *steps, struct error *err)
{
    self->stand_ins.start_s = steps->items[0]->time_s;
    if (steps->count == 1 || steps->items[1]->delta != NULL)
        return true;
    for (size_t i = 0; i < self->places.count; i++) {
        const struct place *place = self->places.items[i];
        if (place->held == place->found || !is_witness(place, place->found) ||
            !is_witness(place, place->successor))
            continue;
        if (!manifest_supersedes(object_of(place->successor)->manifest,
                                 object_of(place->found)->manifest))
            return fail(err,
                        "the first state is later than a delta that follows it, at %s; leave "
                        "out that state, or the earlier deltas",
                        place->uri);
        if (self->moves.items[0].place->mention != NULL)
            self->stand_ins.start_s = steps->items[1]->time_s - 1;
    }
    return true;
}

const struct step *unseen_complete(struct corpus *corpus, const struct step *last,
                                   uint32_t end_depth, const struct hearsay *hearsay,
                                   struct error *err)
{
    SCOPED_MEMORY struct steps steps = {0};
    ARRAY_RESERVE(&steps, last->depth + 1);
    steps.count = last->depth + 1;
    for (const struct step *step = last; step != NULL; step = step->parent)
        steps.items[step->depth] = step;
    SCOPED(completion_free)
    struct completion self = {.corpus = corpus,
                              .stand_ins = {.lineage = {.corpus = corpus},
                                            .issuance = {.corpus = corpus},
                                            .end_s = last->time_s}};
    trace_moves(&self, &steps, hearsay);
    if (!find_start(&self, &steps, err) || !read_lists(&self, err) || !make_stand_ins(&self, err))
        return NULL;
    const struct step *step = add_baseline(&self, err);
    size_t next_move = 0;
    for (size_t depth = 1; step != NULL && depth <= end_depth; depth++)
        step = add_step(&self, step, steps.items[depth], &next_move, err);
    return step;
}
