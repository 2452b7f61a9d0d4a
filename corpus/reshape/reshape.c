#include "corpus/reshape/reshape.h"

#include "corpus/history/discovery.h"
#include "corpus/reshape/reshape_ca.h"

/* Deeper than any real tree, so only a cycle in real data gets there. */
enum { MOST_CA_DEPTH = 64 };

/* That a file starts or stops being published. Those of one file may cancel out. */
struct movement {
    const struct file *file;
    int sign;
    bool is_sources; /* it returns to being published only if the source still has it */
};

/* A CA that the step in hand must shape anew. */
struct pending_ca {
    uint32_t index;
    uint32_t depth;
};

struct reshaper {
    struct corpus *reshaped;
    struct shaping shaping;  /* its step is the last that was followed */
    const struct step *step; /* which stands for that one */
    const struct shaped_ca **baseline_cas;
    const struct issued_manifest **baseline_manifests;
    uint32_t baseline_rsa_keys;
    const int64_t *timers_s;
    /* By a CA's index: its manifest in the source, and whether it is pending. */
    const struct issued_manifest **manifests;
    bool *is_pending;
    ARRAY(struct pending_ca) pending;
    ARRAY(uint32_t) split_cas;
    ARRAY(struct movement) movements;
    /* Only for a real source, whose files may change without their manifest. */
    struct listing source_listing;
    struct listing listing;
};

static void move(struct reshaper *self, const struct file *file, int sign, bool is_sources)
{
    if (file != NULL)
        ARRAY_PUSH(&self->movements, ((struct movement){file, sign, is_sources}));
}

/* Notes that one manifest and its files give way to another's. Either may be NULL. */
static void replace_point(struct reshaper *self, const struct issued_manifest *from,
                          const struct issued_manifest *to, bool is_sources)
{
    if (from == to)
        return;
    SCOPED_MEMORY struct file_changes changes = {0};
    paged_diff(from != NULL ? from->files : (struct paged_set){0},
               to != NULL ? to->files : (struct paged_set){0}, &changes);
    ARRAY_PUSH(&changes, ((struct file_change){(const void *)from, (const void *)to}));
    for (size_t i = 0; i < changes.count; i++) {
        move(self, changes.items[i].before, -1, is_sources);
        move(self, changes.items[i].after, 1, is_sources);
    }
}

static const struct issued_manifest *part_of(const struct shaped_ca *ca, size_t part)
{
    return ca != NULL && part < ca->part_count ? ca->parts[part] : NULL;
}

/* The source's manifest that a CA's parts are published in place of. */
static const struct issued_manifest *hidden_by(const struct shaped_ca *ca)
{
    return part_of(ca, 0) != NULL ? ca->source : NULL;
}

static void replace_ca(struct reshaper *self, const struct shaped_ca *before,
                       const struct shaped_ca *after)
{
    replace_point(self, hidden_by(after), hidden_by(before), true);
    for (size_t i = 0; part_of(before, i) != NULL || part_of(after, i) != NULL; i++)
        replace_point(self, part_of(before, i), part_of(after, i), false);
}

/* Whether its parent's manifest lists a CA's certificate. */
static bool is_certified(const struct reshaper *self, const struct ca *ca)
{
    if (ca->parent == NO_CA || ca->parent == ca->index || self->manifests[ca->parent] == NULL)
        return false;
    return manifest_certificate(self->manifests[ca->parent], ca) != NULL;
}

static void add_pending(struct reshaper *self, uint32_t index)
{
    if (!self->is_pending[index])
        ARRAY_PUSH(&self->pending, ((struct pending_ca){.index = index}));
    self->is_pending[index] = true;
}

static uint32_t depth_of(const struct reshaper *self, uint32_t index)
{
    const struct shaped_ca *gone = self->shaping.cas[index];
    const struct issued_manifest *manifest =
        self->manifests[index] != NULL || gone == NULL ? self->manifests[index] : gone->source;
    uint32_t depth = 0;
    while (manifest != NULL && manifest->product.ca->parent != NO_CA && depth < MOST_CA_DEPTH) {
        manifest = self->manifests[manifest->product.ca->parent];
        depth++;
    }
    return depth;
}

/* NULL unless the file is its CA's manifest, and has all that a reissue needs. */
static const struct issued_manifest *as_manifest(const struct file *file)
{
    if (file == NULL || object_of(file)->manifest == NULL)
        return NULL;
    const struct issued_manifest *manifest = (const void *)file;
    return manifest->crl != NULL && manifest_can_be_reissued(manifest) ? manifest : NULL;
}

static int64_t timer_of(const struct reshaper *self, const struct issued_manifest *manifest)
{
    if (self->timers_s == NULL)
        return 0;
    const struct locations *hosts = &self->reshaped->source->hosts;
    return self->timers_s[location_of(hosts, manifest->product.object.file.uri)];
}

static void take_changes(struct reshaper *self, const struct step *step)
{
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file_change *change = &step->changes[i];
        const struct issued_manifest *before = as_manifest(change->before);
        const struct issued_manifest *after = as_manifest(change->after);
        move(self, change->before, -1, false);
        move(self, change->after, 1, false);
        if (before != NULL) {
            if (self->manifests[before->product.ca->index] == before)
                self->manifests[before->product.ca->index] = NULL;
            add_pending(self, before->product.ca->index);
        }
        if (after != NULL) {
            self->manifests[after->product.ca->index] = after;
            add_pending(self, after->product.ca->index);
        }
    }
    for (size_t i = 0; i < self->split_cas.count; i++) {
        const struct shaped_ca *ca = self->shaping.cas[self->split_cas.items[i]];
        if (ca != NULL && shaped_ca_is_due(ca, timer_of(self, ca->source), step->time_s))
            add_pending(self, self->split_cas.items[i]);
    }
}

/* Its issuer, and a certificate's subject. NULL is allowed. */
static void add_pending_around(struct reshaper *self, const struct product *product)
{
    if (product == NULL || product->ca == NULL)
        return;
    add_pending(self, product->ca->index);
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL)
        add_pending(self, product->subject->index);
}

/* A real CA's files may change or expire without its manifest. */
static void take_real_changes(struct reshaper *self, const struct step *step)
{
    listing_seek(&self->source_listing, step);
    descent_seek(self->shaping.descent, step);
    for (size_t i = 0; i < step->change_count; i++) {
        add_pending_around(self, product_of(step->changes[i].before));
        add_pending_around(self, product_of(step->changes[i].after));
    }
    for (uint32_t i = 0; i < self->reshaped->source->ca_count; i++) {
        const struct shaped_ca *ca = self->shaping.cas[i];
        if (hidden_by(ca) != NULL && ca->until_s < step->time_s)
            add_pending(self, i);
    }
}

static enum point_state state_of(struct reshaper *self, const struct issued_manifest *source)
{
    if (source == NULL)
        return POINT_VOID;
    if (self->shaping.descent == NULL)
        return POINT_SOUND;
    return descent_point_state(self->shaping.descent, source, listing_files(&self->source_listing));
}

static size_t parts_split_off(const struct shaped_ca *ca)
{
    return ca != NULL && part_of(ca, 1) != NULL ? ca->part_count - 1 : 0;
}

/* The parent certifies the new parts. If it is a new key that has them, it is pending anyway. */
static void add_pending_parent(struct reshaper *self, const struct shaped_ca *ca)
{
    const uint32_t parent = ca->source->product.ca->parent;
    if (ca->certifies_own_parts || parent == NO_CA || self->is_pending[parent])
        return;
    add_pending(self, parent);
    self->pending.items[self->pending.count - 1].depth = depth_of(self, parent);
}

static bool shape_pending(struct reshaper *self, uint32_t index, struct error *err)
{
    const struct issued_manifest *source = self->manifests[index];
    const struct shaped_ca *before = self->shaping.cas[index];
    const struct shaped_ca *after = NULL;
    const enum point_state state = state_of(self, source);
    /* A new manifest would revive a CA that has lapsed. */
    if (state == POINT_EXPIRED && before != NULL && before->source == source)
        return true;
    if (state == POINT_SOUND || state == POINT_INCOMPLETE) {
        const struct ca_to_shape request = {.source = source,
                                            .before = before,
                                            .has_parent = is_certified(self, source->product.ca),
                                            .is_incomplete = state == POINT_INCOMPLETE,
                                            .timer_s = timer_of(self, source)};
        after = shape_ca(&self->shaping, &request, err);
        if (after == NULL)
            return false;
    }
    self->shaping.cas[index] = after;
    replace_ca(self, before, after);
    if (parts_split_off(before) == 0 && parts_split_off(after) > 0)
        ARRAY_PUSH(&self->split_cas, index);
    if (parts_split_off(before) != parts_split_off(after))
        add_pending_parent(self, after != NULL ? after : before);
    return true;
}

/* Children go first, as their parents certify what they split into. */
static bool shape_all_pending(struct reshaper *self, struct error *err)
{
    uint32_t deepest = 0;
    for (size_t i = 0; i < self->pending.count; i++) {
        self->pending.items[i].depth = depth_of(self, self->pending.items[i].index);
        deepest = MAX_OF(deepest, self->pending.items[i].depth);
    }
    bool ok = true;
    for (uint32_t depth = deepest + 1; depth-- > 0;) {
        for (size_t i = 0; ok && i < self->pending.count; i++) {
            if (self->pending.items[i].depth == depth)
                ok = shape_pending(self, self->pending.items[i].index, err);
        }
    }
    for (; self->pending.count > 0; self->pending.count--)
        self->is_pending[self->pending.items[self->pending.count - 1].index] = false;
    return ok;
}

static int compare_movements(const void *left, const void *right)
{
    const struct movement *a = left;
    const struct movement *b = right;
    const int order = a->file != b->file ? strcmp(a->file->uri, b->file->uri) : 0;
    return order != 0 ? order : ORDER_OF(a->file, b->file);
}

/* What the movements of one URI, from `*at` on, come to. */
static struct file_change net_change(const struct reshaper *self, size_t *at)
{
    const bool is_real = corpus_is_real(self->reshaped);
    const struct movement *movements = self->movements.items;
    const char *uri = movements[*at].file->uri;
    const struct file *published =
        is_real ? file_set_find(listing_files(&self->listing), uri) : NULL;
    struct file_change change = {0};
    while (*at < self->movements.count && strcmp(movements[*at].file->uri, uri) == 0) {
        const struct file *file = movements[*at].file;
        int sum = 0;
        bool is_sources = false;
        for (; *at < self->movements.count && movements[*at].file == file; ++*at) {
            sum += movements[*at].sign;
            is_sources |= movements[*at].is_sources;
        }
        if (sum < 0 && (!is_real || file == published))
            change.before = file;
        if (sum > 0 && (!is_real || !is_sources ||
                        file == file_set_find(listing_files(&self->source_listing), uri)))
            change.after = file;
    }
    change.before = is_real && change.after != NULL ? published : change.before;
    return change;
}

static bool add_step(struct reshaper *self, const struct step *source_step, struct error *err)
{
    self->shaping.step = source_step;
    self->movements.count = 0;
    take_changes(self, source_step);
    if (corpus_is_real(self->reshaped))
        take_real_changes(self, source_step);
    if (!shape_all_pending(self, err) || !issuance_seal(&self->shaping.issuance, err))
        return false;
    if (corpus_is_real(self->reshaped)) {
        if (!descent_check(self->shaping.descent, err))
            return false;
        if (self->step != NULL)
            listing_seek(&self->listing, self->step);
    }
    struct file_changes changes = {0};
    ARRAY_SORT(&self->movements, compare_movements);
    for (size_t at = 0; at < self->movements.count;) {
        const struct file_change change = net_change(self, &at);
        if (change.before != change.after)
            ARRAY_PUSH(&changes, change);
    }
    struct step *step =
        corpus_add_step(self->reshaped, self->step, source_step->time_s, &changes, err);
    if (step == NULL)
        return false;
    corpus_inherit(self->reshaped, step, source_step);
    self->step = step;
    return true;
}

struct reshaper *reshaper_new(struct corpus *reshaped, struct reshaping reshaping,
                              struct error *err)
{
    struct corpus *source = reshaped->source;
    const size_t count = source->ca_count;
    struct reshaper *self = xmalloc(sizeof *self);
    /* Real RSA keys are numbered, and the source's histories take those after its baseline's. */
    *self = (struct reshaper){
        .reshaped = reshaped,
        .shaping = {.rules = reshaping,
                    .issuance = {.corpus = source,
                                 .rsa_keys = 4 * source->baseline->rsa_keys + 1000},
                    .cas = xcalloc(count, sizeof *self->shaping.cas)},
        .baseline_cas = xcalloc(count, sizeof *self->baseline_cas),
        .baseline_manifests = xcalloc(count, sizeof *self->manifests),
        .manifests = xcalloc(count, sizeof *self->manifests),
        .is_pending = xcalloc(count, sizeof *self->is_pending)};
    file_set_copy(file_list_view(&source->trust_anchors), &reshaped->trust_anchors);
    reshaped->has_valid_anchor = source->has_valid_anchor;
    reshaped->is_excerpt = source->is_excerpt;
    if (corpus_is_real(reshaped))
        self->shaping.descent = descent_new();
    reshaped->threads = source->threads;
    if (!add_step(self, source->baseline, err)) {
        reshaper_free(self);
        return NULL;
    }
    memcpy(self->baseline_cas, self->shaping.cas, count * sizeof *self->baseline_cas);
    memcpy(self->baseline_manifests, self->manifests, count * sizeof *self->manifests);
    self->baseline_rsa_keys = self->shaping.issuance.rsa_keys;
    return self;
}

void reshaper_free(struct reshaper *self)
{
    if (self == NULL)
        return;
    issuance_free(&self->shaping.issuance);
    descent_free(self->shaping.descent);
    arena_free(&self->shaping.arena);
    map_free(&self->shaping.origins);
    free(self->shaping.cas);
    free(self->baseline_cas);
    free(self->baseline_manifests);
    free(self->manifests);
    free(self->is_pending);
    ARRAY_FREE(&self->pending);
    ARRAY_FREE(&self->split_cas);
    ARRAY_FREE(&self->movements);
    listing_free(&self->source_listing);
    listing_free(&self->listing);
    free(self);
}

static void return_to_baseline(struct reshaper *self)
{
    self->step = self->reshaped->baseline;
    self->shaping.step = self->reshaped->source->baseline;
    self->shaping.issuance.rsa_keys = self->baseline_rsa_keys;
    self->split_cas.count = 0;
    for (uint32_t i = 0; i < self->reshaped->source->ca_count; i++) {
        const struct shaped_ca *ca = self->shaping.cas[i] = self->baseline_cas[i];
        self->manifests[i] = self->baseline_manifests[i];
        if (parts_split_off(ca) > 0)
            ARRAY_PUSH(&self->split_cas, i);
    }
}

const struct step *reshaper_follow(struct reshaper *self, const struct step *last,
                                   const int64_t *timers_s, int64_t warm_up_s, struct error *err)
{
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    const struct step *from = last;
    for (; from != self->shaping.step && from->parent != NULL; from = from->parent)
        ARRAY_PUSH(&newest_first, from);
    if (from != self->shaping.step)
        return_to_baseline(self);
    bool ok = true;
    self->timers_s = timers_s;
    self->shaping.warm_up_s = warm_up_s;
    while (ok && newest_first.count > 0)
        ok = add_step(self, newest_first.items[--newest_first.count], err);
    self->timers_s = NULL;
    return ok ? self->step : NULL;
}

const struct step *reshaper_source_step(const struct reshaper *self, const struct step *step)
{
    return step == self->step ? self->shaping.step : self->reshaped->source->baseline;
}
