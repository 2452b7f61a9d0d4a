#include "corpus/real/scale.h"

#include <math.h>

#include "base/rng.h"
#include "corpus/ca/issuance.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "corpus/real/lineage.h"

/* In this file, copy 0 of anything is the original. */
struct scaled_ca {
    uint32_t index;
    uint64_t objects;
    bool is_single;
    uint32_t count;
    const struct ca **copies;
    uint64_t signed_seen; /* of a single one: the names that have been given a count */
};

struct copies {
    uint32_t count;
    const struct product **items;
};

struct scaling {
    double scale;
    struct lineage lineage;
    struct issuance issuance;
    struct listing imported;
    struct scaled_ca *cas;
    struct map counts; /* of single CAs' signed objects, by URI */
    struct map copies; /* by the address of the imported object */
    struct file_list files;
};

/* Over the places from 0 on, these counts add up to the scale times as many, and to 1 at least. */
static uint32_t count_at(double scale, uint64_t place, uint64_t total)
{
    if (scale * (double)total < 0.5)
        return place == total / 2;
    return (uint32_t)(llround(scale * (double)(place + 1)) - llround(scale * (double)place));
}

static const char *with_other_name(struct scaling *self, const char *uri, uint32_t copy)
{
    if (uri == NULL)
        return NULL;
    const char *extension = uri_name(uri) + strcspn(uri_name(uri), ".");
    return arena_printf(&self->lineage.corpus->arena, "%.*s-copy%u%s", (int)(extension - uri), uri,
                        copy, extension);
}

/* It lies beside the original's, or within it if that is a whole module. */
static const char *in_other_folder(struct scaling *self, const char *uri, uint32_t copy)
{
    if (uri == NULL)
        return NULL;
    struct span below_module = span_of_text(uri_cache_path(uri));
    span_take_until(&below_module, '/');
    span_take_until(&below_module, '/');
    const bool is_module = below_module.len == strlen(uri_name(uri));
    return arena_printf(&self->lineage.corpus->arena, "%.*s%ccopy%u/%s",
                        (int)(uri_name(uri) - uri - 1), uri, is_module ? '/' : '-', copy,
                        uri_name(uri));
}

static bool copy_ca(struct scaling *self, struct scaled_ca *scaled, struct error *err)
{
    struct corpus *corpus = self->lineage.corpus;
    const struct ca *original = self->lineage.cas.items[scaled->index];
    scaled->copies = arena_alloc(&self->lineage.arena, scaled->count + 1, sizeof *scaled->copies);
    scaled->copies[0] = original;
    for (uint32_t i = 1; i < scaled->count; i++) {
        struct ca *ca = arena_copy(&corpus->arena, original, 1, sizeof *ca);
        struct authority *authority = &ca->authority;
        scaled->copies[i] = ca;
        authority->has_moved = authority->manifest_uri != NULL;
        authority->certificate_uri = with_other_name(self, authority->certificate_uri, i);
        authority->folder_uri = in_other_folder(self, authority->folder_uri, i);
        authority->manifest_uri = in_other_folder(self, authority->manifest_uri, i);
        authority->crl_uri = in_other_folder(self, authority->crl_uri, i);
        if (!issuance_ca_key(&self->issuance, authority->key.suite,
                             rng_for(authority->key.seed, "copy", i, 0).state, &authority->key,
                             err))
            return false;
    }
    return true;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct scaled_ca *a = *(const struct scaled_ca *const *)left;
    const struct scaled_ca *b = *(const struct scaled_ca *const *)right;
    return a->objects != b->objects ? ORDER_OF(a->objects, b->objects)
                                    : ORDER_OF(a->index, b->index);
}

static bool count_cas(struct scaling *self, struct error *err)
{
    enum { LARGE_CA_PARTS = 10 };
    const struct lineage *lineage = &self->lineage;
    SCOPED(map_free) struct map names = {0};
    SCOPED_MEMORY ARRAY(struct scaled_ca *) leaves = {0};
    self->cas = xcalloc(lineage->cas.count, sizeof *self->cas);
    for (size_t i = 0; i < lineage->entries.count; i++) {
        const struct product *product = &lineage->entries.items[i]->product;
        const struct span uri = span_of_text(product->object.file.uri);
        if (product->ca == NULL)
            continue;
        struct scaled_ca *ca = &self->cas[product->ca->index];
        ca->is_single |= product->kind == PRODUCT_CERTIFICATE && product->subject != NULL;
        ca->objects += product->kind == PRODUCT_SIGNED && map_get(&names, uri) == NULL;
        map_put(&names, uri, product);
    }
    for (uint32_t i = 0; i < lineage->cas.count; i++) {
        struct scaled_ca *ca = &self->cas[i];
        ca->index = i;
        ca->count = 1;
        ca->is_single |= ca->objects * LARGE_CA_PARTS > names.count;
        if (!ca->is_single)
            ARRAY_PUSH(&leaves, ca);
    }
    ARRAY_SORT(&leaves, compare_sizes);
    for (size_t i = 0; i < leaves.count; i++) {
        leaves.items[i]->count = count_at(self->scale, i, leaves.count);
        if (!copy_ca(self, leaves.items[i], err))
            return false;
    }
    return true;
}

/* The CA that is repeated whole, as the issuer or the subject of this; NULL if there is none. */
static const struct scaled_ca *leaf_of(const struct scaling *self, const struct product *product)
{
    const bool has_subject = product->kind == PRODUCT_CERTIFICATE && product->subject != NULL;
    const struct ca *ca = has_subject ? product->subject : product->ca;
    return ca != NULL && !self->cas[ca->index].is_single ? &self->cas[ca->index] : NULL;
}

static uint32_t count_of(struct scaling *self, const struct product *product)
{
    const struct scaled_ca *leaf = leaf_of(self, product);
    if (leaf != NULL)
        return leaf->count;
    if (product->kind != PRODUCT_SIGNED)
        return 1;
    const struct span uri = span_of_text(product->object.file.uri);
    const uint32_t *known = map_get(&self->counts, uri);
    if (known != NULL)
        return *known;
    struct scaled_ca *ca = &self->cas[product->ca->index];
    const uint32_t count = count_at(self->scale, ca->signed_seen++, ca->objects);
    map_put(&self->counts, uri, arena_copy(&self->lineage.arena, &count, 1, sizeof count));
    return count;
}

static void make_copy(struct scaling *self, struct product *product, uint32_t copy)
{
    const struct scaled_ca *leaf = leaf_of(self, product);
    const char **uri = &product->object.file.uri;
    product->key.seed = rng_for(product->key.seed, "copy", copy, 0).state;
    product->keeps_key_id = false;
    if (leaf != NULL && leaf->index == product->ca->index) {
        product->ca = leaf->copies[copy];
        *uri = in_other_folder(self, *uri, copy);
        return;
    }
    if (leaf != NULL)
        product->subject = leaf->copies[copy];
    product->is_renewed = true;
    *uri = with_other_name(self, *uri, copy);
}

static struct copies *start_copies(struct scaling *self, const struct product *product)
{
    struct copies *copies = arena_alloc(&self->lineage.arena, 1, sizeof *copies);
    copies->count = count_of(self, product);
    copies->items = arena_alloc(&self->lineage.arena, copies->count + 1, sizeof *copies->items);
    map_put(&self->copies, span_of(&product->original, sizeof product->original), copies);
    return copies;
}

static struct copies copies_of(const struct scaling *self, const struct file *file)
{
    const struct copies *copies = map_get(&self->copies, span_of(&file, sizeof file));
    return copies != NULL ? *copies : (struct copies){0};
}

static void copy_plain(struct scaling *self, const struct product *product)
{
    const struct copies *copies = start_copies(self, product);
    for (uint32_t i = 0; i < copies->count; i++) {
        struct issued_crl widest = {.product = *product};
        if (i == 0) {
            copies->items[i] =
                arena_copy(&self->lineage.corpus->arena, product, 1, sizeof *product);
            continue;
        }
        make_copy(self, &widest.product, i);
        copies->items[i] = issuance_draft(&self->issuance, &widest.product, sizeof widest);
    }
}

/* What is not published as it is listed stays on the list as it is. */
static void list_entry(struct scaling *self, const struct product *manifest, uint32_t copy,
                       const struct manifest_entry *listed)
{
    struct arena *arena = &self->lineage.corpus->arena;
    const char *uri =
        arena_printf(arena, "%.*s%.*s", SPAN_ARGS(uri_folder(manifest->object.file.uri)),
                     SPAN_ARGS(listed->name));
    const struct file *file = file_set_find(listing_files(&self->imported), uri);
    const struct product *product =
        file != NULL ? &lineage_entry_of(&self->lineage, file)->product : NULL;
    if (product == NULL || !digest_equal(&file->hash, &listed->hash) ||
        product->ca != manifest->ca || product->kind == PRODUCT_MANIFEST) {
        const struct product absent = {.object.file = {.uri = uri, .hash = listed->hash},
                                       .kind = PRODUCT_ABSENT};
        ARRAY_PUSH(&self->files, arena_copy(arena, &absent, 1, sizeof absent));
        return;
    }
    const struct copies copies = copies_of(self, file);
    for (uint32_t i = 0; i < copies.count; i++) {
        if (i == copy || self->cas[manifest->ca->index].is_single)
            ARRAY_PUSH(&self->files, &copies.items[i]->object.file);
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(uri_name((*(const struct file *const *)left)->uri),
                  uri_name((*(const struct file *const *)right)->uri));
}

static bool copy_manifest(struct scaling *self, const struct product *product, struct error *err)
{
    struct arena *arena = &self->lineage.corpus->arena;
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    if (!object_read(&product->original->file, &bytes, err) ||
        !parse_manifest(buf_span(&bytes), &parsed, err))
        return false;
    const struct copies *copies = start_copies(self, product);
    for (uint32_t i = 0; i < copies->count; i++) {
        self->files.count = 0;
        for (size_t j = 0; j < parsed.entries.count; j++)
            list_entry(self, product, i, &parsed.entries.items[j]);
        if (i == 0 && self->files.count == parsed.entries.count && leaf_of(self, product) != NULL) {
            copies->items[i] = arena_copy(arena, product, 1, sizeof *product);
            continue;
        }
        ARRAY_SORT(&self->files, compare_names);
        struct issued_manifest draft = {.product = *product,
                                        .facts = parsed.facts,
                                        .files = paged_keep(file_list_view(&self->files), arena)};
        if (i > 0)
            make_copy(self, &draft.product, i);
        draft.facts.entry_count = self->files.count;
        draft.facts.issuer = draft.product.ca->authority.key.id;
        struct issued_manifest *kept =
            issuance_draft(&self->issuance, &draft.product, sizeof draft);
        if (product->object.manifest != NULL)
            kept->product.object.manifest = &kept->facts;
        copies->items[i] = &kept->product;
    }
    return true;
}

static void list_copies(const struct scaling *self, const struct file *file, struct file_list *out)
{
    const struct copies copies = copies_of(self, file);
    for (uint32_t i = 0; i < copies.count; i++)
        ARRAY_PUSH(out, &copies.items[i]->object.file);
}

static const struct step *scale_step(struct scaling *self, const struct step *imported,
                                     const struct step *parent, struct error *err)
{
    SCOPED_MEMORY struct file_list before = {0};
    SCOPED_MEMORY struct file_list after = {0};
    SCOPED_MEMORY struct file_changes changes = {0};
    listing_seek(&self->imported, imported);
    for (size_t i = 0; i < imported->change_count; i++) {
        const struct file_change *change = &imported->changes[i];
        const struct lineage_entry *entry = lineage_entry_of(&self->lineage, change->after);
        if (entry != NULL && entry->product.kind == PRODUCT_MANIFEST &&
            !copy_manifest(self, &entry->product, err))
            return NULL;
        list_copies(self, change->before, &before);
        list_copies(self, change->after, &after);
    }
    file_list_sort(&before);
    file_list_sort(&after);
    for (size_t i = 0; i < after.count; i++) {
        const struct file *taken =
            file_set_find(listing_files(&self->imported), after.items[i]->uri);
        if (taken != NULL && object_of(taken) != product_of(after.items[i])->original) {
            error_set(err, "a copy needs the name %s, which is taken", taken->uri);
            return NULL;
        }
    }
    if (!issuance_seal(&self->issuance, err))
        return NULL;
    file_set_diff(file_list_view(&before), file_list_view(&after), &changes);
    struct step *step = issuance_commit(&self->issuance, parent, imported->time_s, &changes, err);
    if (step != NULL)
        corpus_inherit(self->issuance.corpus, step, imported);
    return step;
}

static const struct step *scale_steps(struct scaling *self, const struct step *last,
                                      struct error *err)
{
    for (size_t i = 0; i < self->lineage.entries.count; i++) {
        const struct product *product = &self->lineage.entries.items[i]->product;
        if (product->kind != PRODUCT_MANIFEST)
            copy_plain(self, product);
    }
    const struct step *step = NULL;
    for (uint32_t depth = 0; depth <= last->depth; depth++) {
        step = scale_step(self, step_at_depth(last, depth), step, err);
        if (step == NULL)
            return NULL;
    }
    return step;
}

const struct step *scale_history(struct corpus *corpus, const struct step *last, double scale,
                                 struct error *err)
{
    struct scaling self = {
        .scale = scale, .lineage = {.corpus = corpus}, .issuance = {.corpus = corpus}};
    const struct step *step = NULL;
    if (lineage_trace(&self.lineage, last, err) && count_cas(&self, err))
        step = scale_steps(&self, last, err);
    ARRAY_FREE(&self.files);
    map_free(&self.copies);
    map_free(&self.counts);
    free(self.cas);
    listing_free(&self.imported);
    issuance_free(&self.issuance);
    lineage_free(&self.lineage);
    return step;
}
