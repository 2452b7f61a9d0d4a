#include "corpus/real/project.h"

#include "base/rng.h"
#include "corpus/ca/issue.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "corpus/real/repositories.h"

enum copy { COPY_OWN, COPY_TWIN, COPY_COUNT };

struct projection {
    struct lineage lineage;
    struct issuance issuance;
    const struct design *design;
    struct listing imported;
    struct buf uri;
    struct file_list files;
};

static const char *twin_uri_or_null(struct corpus *corpus, const char *uri)
{
    return uri != NULL ? issue_twin_uri(corpus, uri) : NULL;
}

static bool add_twin(struct projection *projection, struct ca *ca, struct ca_suites suites,
                     struct error *err)
{
    struct corpus *corpus = projection->issuance.corpus;
    struct ca *twin = arena_copy(&corpus->arena, ca, 1, sizeof *ca);
    ARRAY_PUSH(&projection->lineage.cas, twin);
    struct authority *authority = &twin->authority;
    ca->twin = twin->index = corpus->ca_count++;
    twin->ee_suite = suites.ee != NULL ? suites.ee : ca->ee_suite;
    authority->has_moved = authority->manifest_uri != NULL;
    authority->certificate_uri = twin_uri_or_null(corpus, authority->certificate_uri);
    authority->folder_uri = twin_uri_or_null(corpus, authority->folder_uri);
    authority->manifest_uri = twin_uri_or_null(corpus, authority->manifest_uri);
    authority->crl_uri = twin_uri_or_null(corpus, authority->crl_uri);
    return issuance_ca_key(&projection->issuance,
                           suites.ca != NULL ? suites.ca : authority->key.suite,
                           rng_for(authority->key.seed, "twin", 0, 0).state, &authority->key, err);
}

static bool place_cas(struct projection *projection, const struct placement *placement,
                      struct error *err)
{
    struct lineage *lineage = &projection->lineage;
    const size_t count = lineage->placed.count;
    lineage->corpus->ca_count = (uint32_t)count;
    placement_apply(placement, lineage->corpus->seed, lineage->placed.items, count);
    for (size_t i = 0; i < count; i++) {
        const struct placed_ca *placed = &lineage->placed.items[i];
        struct ca *ca = lineage->cas.items[i];
        lineage->corpus->top_ca_count += placed_ca_is_top(placed);
        ca->shuffles_manifests = placement_shuffles(placement, ca->shuffles_manifests);
        ca->design = placement->design;
        if (placed->has_twin && !add_twin(projection, ca, placed->twin_suites, err))
            return false;
        if (placed->suites.ca != NULL)
            ca->authority.key.suite = placed->suites.ca;
        if (placed->suites.ee != NULL)
            ca->ee_suite = placed->suites.ee;
    }
    for (size_t i = count; i < lineage->cas.count; i++) {
        struct ca *twin = lineage->cas.items[i];
        twin->parent = twin->parent != NO_CA ? lineage->cas.items[twin->parent]->twin : NO_CA;
    }
    return true;
}

static const struct ca *twin_of(const struct projection *projection, const struct ca *ca)
{
    return ca != NULL && ca->twin != NO_CA ? projection->lineage.cas.items[ca->twin] : NULL;
}

/* False if this copy of the object does not exist. */
static bool shape_copy(struct projection *projection, struct product *product, enum copy copy)
{
    const struct ca *ca = product->ca;
    if (copy == COPY_OWN) {
        if (ca != NULL && projection->lineage.placed.items[ca->index].suites.ee != NULL)
            product->key.suite = ca->ee_suite;
        return true;
    }
    const bool has_subject = product->kind == PRODUCT_CERTIFICATE && product->subject != NULL;
    if (twin_of(projection, ca) == NULL ||
        (has_subject && twin_of(projection, product->subject) == NULL))
        return false;
    product->ca = twin_of(projection, ca);
    if (has_subject)
        product->subject = twin_of(projection, product->subject);
    product->key = (struct key){.suite = product->ca->ee_suite,
                                .seed = rng_for(product->key.seed, "twin", 0, 0).state};
    product->keeps_key_id = false;
    product->object.file.uri =
        issue_twin_uri(projection->issuance.corpus, product->object.file.uri);
    return true;
}

static bool has_new_suite(const struct projection *projection, const struct product *product)
{
    const struct placed_ca *placed = projection->lineage.placed.items;
    if (product->ca == NULL)
        return false;
    if (ca_is_twin(product->ca) || placed[product->ca->index].suites.ca != NULL)
        return true;
    if (product->kind == PRODUCT_CERTIFICATE)
        return product->subject != NULL && placed[product->subject->index].suites.ca != NULL;
    return product->kind != PRODUCT_CRL && placed[product->ca->index].suites.ee != NULL;
}

static bool has_new_design(const struct design *design, const struct product *product)
{
    if (product->ca == NULL || design_is_standard(design))
        return false;
    if (product->kind == PRODUCT_CERTIFICATE)
        return !design->points_to_crl;
    if (product->kind == PRODUCT_SIGNED)
        return !design->points_to_crl || !product_envelope(product)->has_ee_key;
    return true;
}

/* By its name, so that a CRL goes even if it is missing or cannot be parsed. */
static bool is_unpublished(const struct design *design, const char *uri)
{
    return !design->has_crl && object_type_of(uri) == OBJECT_CRL;
}

static void *keep(struct projection *projection, struct product *product, size_t size,
                  bool is_changed)
{
    product->object.is_unpublished = product->kind == PRODUCT_UNPARSED &&
                                     is_unpublished(projection->design, product->object.file.uri);
    if (is_changed || has_new_suite(projection, product) ||
        has_new_design(projection->design, product))
        return issuance_draft(&projection->issuance, product, size);
    product_count_signatures(product);
    return arena_copy(&projection->issuance.corpus->arena, product, 1, size);
}

static void project_plain(struct projection *projection, struct lineage_entry *entry,
                          enum copy copy)
{
    struct issued_crl widest = {.product = entry->product};
    struct product *product = &widest.product;
    if (product->kind == PRODUCT_MANIFEST || !shape_copy(projection, product, copy))
        return;
    entry->projected[copy] = keep(
        projection, product, product->kind == PRODUCT_CRL ? sizeof widest : sizeof *product, false);
}

/* Lists the product, or a stand-in if the file is not published as listed. A twin drops those. */
static void list_entry(struct projection *projection, struct span folder,
                       const struct manifest_entry *listed, enum copy copy, bool *is_changed)
{
    struct arena *arena = &projection->issuance.corpus->arena;
    buf_clear(&projection->uri);
    buf_add(&projection->uri, folder);
    buf_add(&projection->uri, listed->name);
    const struct file *file =
        file_set_find(listing_files(&projection->imported), buf_text(&projection->uri));
    const bool is_published = file != NULL && digest_equal(&file->hash, &listed->hash);
    const struct lineage_entry *entry = is_published
                                            ? lineage_entry_of(&projection->lineage, file)
                                            : lineage_find(&projection->lineage, &listed->hash);
    const bool is_usable = entry != NULL && entry->product.kind != PRODUCT_MANIFEST;
    const struct product *product = is_usable ? entry->projected[copy] : NULL;
    *is_changed |= product != NULL && !digest_equal(&product->object.file.hash, &listed->hash);
    if (product != NULL && is_published) {
        ARRAY_PUSH(&projection->files, &product->object.file);
        return;
    }
    if (copy == COPY_TWIN)
        return;
    const struct product absent = {
        .object.file = {.uri = arena_text(arena, buf_span(&projection->uri)),
                        .hash = product != NULL ? product->object.file.hash : listed->hash},
        .object.is_unpublished = is_unpublished(projection->design, buf_text(&projection->uri)),
        .kind = PRODUCT_ABSENT};
    ARRAY_PUSH(&projection->files, arena_copy(arena, &absent, 1, sizeof absent));
}

static void project_manifest(struct projection *projection, struct lineage_entry *entry,
                             const struct parsed_manifest *parsed, enum copy copy)
{
    struct issued_manifest draft = {.product = entry->product,
                                    .facts = parsed->facts,
                                    .is_shuffled = lineage_is_shuffled(parsed)};
    const bool is_in_place = draft.product.object.manifest != NULL;
    if ((copy == COPY_TWIN && !is_in_place) || !shape_copy(projection, &draft.product, copy))
        return;
    bool is_changed = false;
    projection->files.count = 0;
    for (size_t i = 0; i < parsed->entries.count; i++)
        list_entry(projection, uri_folder(entry->product.object.file.uri),
                   &parsed->entries.items[i], copy, &is_changed);
    file_list_sort(&projection->files);
    draft.facts.names = copy == COPY_OWN ? draft.product.ca->manifest_names : NULL;
    draft.facts.entry_count = parsed->entries.count;
    draft.facts.issuer = draft.product.ca->authority.key.id;
    draft.files =
        paged_keep(file_list_view(&projection->files), &projection->issuance.corpus->arena);
    for (size_t i = 0; i < draft.files.count; i++) {
        const struct product *listed = product_of(paged_at(draft.files, i));
        if (listed->kind == PRODUCT_CRL && listed->ca == draft.product.ca)
            draft.crl = (const struct issued_crl *)listed;
    }
    struct issued_manifest *manifest = keep(projection, &draft.product, sizeof draft, is_changed);
    manifest->product.object.manifest = is_in_place ? &manifest->facts : NULL;
    entry->projected[copy] = &manifest->product;
}

static const struct file *projected_file(const struct projection *projection,
                                         const struct file *file, enum copy copy)
{
    if (file == NULL)
        return NULL;
    return (const void *)lineage_entry_of(&projection->lineage, file)->projected[copy];
}

static bool project_change(struct projection *projection, const struct file_change *change,
                           struct file_changes *changes, struct error *err)
{
    struct lineage_entry *entry =
        change->after ? lineage_entry_of(&projection->lineage, change->after) : NULL;
    const bool is_manifest = entry != NULL && entry->product.kind == PRODUCT_MANIFEST;
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    if (is_manifest && !(object_read(change->after, &bytes, err) &&
                         parse_manifest(buf_span(&bytes), &parsed, err)))
        return false;
    for (enum copy copy = 0; copy < COPY_COUNT; copy++) {
        if (is_manifest)
            project_manifest(projection, entry, &parsed, copy);
        const struct file_change projected = {projected_file(projection, change->before, copy),
                                              projected_file(projection, change->after, copy)};
        if (copy == COPY_TWIN && projected.after != NULL &&
            file_set_find(listing_files(&projection->imported), projected.after->uri) != NULL)
            return fail(err, "Parallel Publication needs the name %s, which is taken",
                        projected.after->uri);
        if (projected.before != NULL || projected.after != NULL)
            ARRAY_PUSH(changes, projected);
    }
    return true;
}

static const struct step *project_step(struct projection *projection, const struct step *imported,
                                       const struct step *parent, struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    listing_seek(&projection->imported, imported);
    for (size_t i = 0; i < imported->change_count; i++) {
        if (!project_change(projection, &imported->changes[i], &changes, err))
            return NULL;
    }
    struct step *step =
        issuance_commit(&projection->issuance, parent, imported->time_s, &changes, err);
    if (step != NULL)
        corpus_inherit(projection->issuance.corpus, step, imported);
    return step;
}

static const struct step *project_steps(struct projection *projection, const struct step *last,
                                        struct error *err)
{
    const struct lineage *lineage = &projection->lineage;
    /* A manifest may list what only a later state holds, so all else is sealed first. */
    for (size_t i = 0; i < lineage->entries.count; i++) {
        project_plain(projection, lineage->entries.items[i], COPY_OWN);
        project_plain(projection, lineage->entries.items[i], COPY_TWIN);
    }
    if (!issuance_seal(&projection->issuance, err))
        return NULL;
    const struct step *step = NULL;
    for (uint32_t depth = 0; depth <= last->depth; depth++) {
        step = project_step(projection, step_at_depth(last, depth), step, err);
        if (step == NULL)
            return NULL;
    }
    return step;
}

const struct step *project_history(struct corpus *corpus, const struct step *last,
                                   const struct placement *placement, struct error *err)
{
    struct projection projection = {.lineage = {.corpus = corpus},
                                    .issuance = {.corpus = corpus},
                                    .design = design_of(placement->design)};
    const struct step *step = NULL;
    if (lineage_trace(&projection.lineage, last, err) &&
        repositories_assign(&projection.lineage, last, err)) {
        repositories_split(&projection.lineage, placement->repositories_per_host);
        if (place_cas(&projection, placement, err))
            step = project_steps(&projection, last, err);
    }
    ARRAY_FREE(&projection.files);
    buf_free(&projection.uri);
    listing_free(&projection.imported);
    issuance_free(&projection.issuance);
    lineage_free(&projection.lineage);
    return step;
}
