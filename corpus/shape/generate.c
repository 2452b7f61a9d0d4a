#include "corpus/shape/generate.h"

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/ca/backlog.h"
#include "corpus/ca/issue.h"
#include "corpus/ca/payload.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"

/* How far back the baseline's objects were issued. All are valid for at least 16 more hours. */
enum { MANIFEST_AGE_S = 8 * HOUR_S, ROA_AGE_S = 180 * DAY_S, CA_AGE_S = ROA_AGE_S + 30 * DAY_S };
enum { MANIFEST_LIFE_S = DAY_S }; /* Krill's default */

struct generation {
    struct issuance issuance;
    const struct ca_outlines *outlines;
    const struct placement *placement;
    struct placed_ca *placed;
    struct ca *cas;             /* those of the outlines, and then their twins */
    struct file_list *products; /* for each CA, what its manifest will list */
    struct file_changes baseline;
    uint32_t anchor; /* above the first CA that publishes; it is certified even if it is silent */
    bool has_one_host;
};

static int64_t draw_time(struct rng *rng, int64_t least_age_s, int64_t most_age_s)
{
    return GENERATED_BASELINE_S - least_age_s -
           (int64_t)rng_below(rng, (uint64_t)(most_age_s - least_age_s));
}

static bool give_key(struct generation *generation, struct ca *ca, struct ca_suites suites,
                     uint64_t seed, struct error *err)
{
    const struct suite *old = suite_find(SUITE_RSA);
    ca->ee_suite = suites.ee != NULL ? suites.ee : old;
    return issuance_ca_key(&generation->issuance, suites.ca != NULL ? suites.ca : old, seed,
                           &ca->authority.key, err);
}

static const char *parent_folder(const struct generation *generation, const struct ca *ca)
{
    return ca->parent != NO_CA ? generation->cas[ca->parent].authority.folder_uri : "";
}

/* The CA must have its key and its folder. */
static void name_files(struct generation *generation, struct ca *ca)
{
    /* RFC 6487 wants an rsync URI for every issuer, so a trust anchor has one too. */
    if (ca->parent == NO_CA)
        ca->authority.certificate_uri = arena_printf(
            &generation->issuance.corpus->arena,
            RSYNC_SCHEME "%s/" WEB_TRUST_ANCHOR_MODULE "/%s" WEB_TRUST_ANCHOR,
            generation->outlines->items[ca->content_index].host, ca_is_twin(ca) ? "next/" : "");

    issue_name_files(&generation->issuance, ca, span_of_text(parent_folder(generation, ca)));
}

/* Frees `text`. */
static const char *keep_text(struct corpus *corpus, struct buf *text)
{
    const char *kept = arena_text(&corpus->uris, buf_span(text));
    buf_free(text);
    return kept;
}

static const char *folder_uri(const struct generation *generation, const struct ca *ca)
{
    const struct ca_outline *outline = &generation->outlines->items[ca->index];
    const bool is_on_parents_host =
        ca->parent != NO_CA &&
        strcmp(generation->outlines->items[ca->parent].host, outline->host) == 0;
    const struct folder_parts parts = {
        .host = outline->host,
        .parent_uri = is_on_parents_host ? parent_folder(generation, ca) : NULL,
        .name = outline->name,
        .key_id = &ca->authority.key.id};
    struct buf uri = {0};
    layout_add_folder(&uri, outline->folder != NULL ? outline->folder : "repo/*/", &parts,
                      rng_for(ca->seed, "folder", ca->index, 0));
    return keep_text(generation->issuance.corpus, &uri);
}

/* The outlines of one repository mostly stand together, and then share the text. */
static const char *notification_url(const struct generation *generation, uint32_t index)
{
    const char *host = generation->outlines->items[index].host;
    const uint16_t repository = generation->outlines->items[index].repository;
    if (repository == RSYNC_ONLY)
        return NULL;
    if (index > 0 && generation->cas[index - 1].repository == repository &&
        strcmp(generation->outlines->items[index - 1].host, host) == 0)
        return generation->cas[index - 1].authority.notification_url;
    struct buf url = {0};
    web_add_base_url(&url, generation->issuance.corpus, host);
    web_add_rrdp_folder(&url, host, generation->has_one_host, repository);
    buf_add_text(&url, WEB_NOTIFICATION);
    return keep_text(generation->issuance.corpus, &url);
}

static bool make_ca(struct generation *generation, uint32_t index, struct error *err)
{
    struct corpus *corpus = generation->issuance.corpus;
    const struct ca_outline *outline = &generation->outlines->items[index];
    const struct ca_outline *issuer =
        outline->parent != NO_CA ? &generation->outlines->items[outline->parent] : outline;
    const struct layout *layout = layout_of(outline->layout);
    struct rng rng = rng_for(corpus->seed, "ca", index, 0);
    struct ca *ca = &generation->cas[index];
    *ca = (struct ca){
        .authority = {.signer = corpus->signer,
                      .is_estimated = generation->placement->is_estimated,
                      .notification_url = notification_url(generation, index)},
        .spool = &corpus->spool,
        .seed = corpus->seed,
        .name = arena_text(&corpus->arena, span_of_text(outline->name)),
        .index = index,
        .parent = outline->parent,
        .twin = NO_CA,
        .content_index = index,
        .design = generation->placement->design,
        .repository = outline->repository,
        .resources = payload_resources(&rng, outline->layout,
                                       generation->placed[index].has_children, outline->roas),
        .manifest_life_s = MANIFEST_LIFE_S,
        .layout = outline->layout,
        .certificate_naming = layout_of(issuer->layout)->key_naming,
        .serial_bytes = (uint8_t)layout->serial_bytes,
        .shuffles_manifests =
            placement_shuffles(generation->placement, layout->manifest_order == ORDER_SHUFFLED)};
    ca->certified_s = draw_time(&rng, ROA_AGE_S, CA_AGE_S);
    if (!give_key(generation, ca, generation->placed[index].suites, rng_next(&rng), err))
        return false;
    ca->authority.folder_uri = folder_uri(generation, ca);
    name_files(generation, ca);
    return true;
}

static bool make_twin(struct generation *generation, struct ca *ca, struct error *err)
{
    struct corpus *corpus = generation->issuance.corpus;
    struct ca *twin = &generation->cas[corpus->ca_count];
    *twin = *ca;
    ca->twin = twin->index = corpus->ca_count++;
    twin->parent = ca->parent != NO_CA ? generation->cas[ca->parent].twin : NO_CA;
    twin->authority.folder_uri = issue_twin_uri(corpus, ca->authority.folder_uri);
    if (!give_key(generation, twin, generation->placed[ca->index].twin_suites,
                  rng_for(corpus->seed, "twin", ca->index, 0).state, err))
        return false;
    name_files(generation, twin);
    return true;
}

/* It is listed on no manifest if `listed` is NULL. */
static void publish(struct generation *generation, struct file_list *listed,
                    const struct product *product)
{
    const struct file_change addition = {.after = &product->object.file};
    ARRAY_PUSH(&generation->baseline, addition);
    if (listed != NULL)
        ARRAY_PUSH(listed, addition.after);
}

static void certify(struct generation *generation, const struct ca *ca)
{
    const struct ca_outline *outlines = generation->outlines->items;
    const struct ca *issuer = ca->parent != NO_CA ? &generation->cas[ca->parent] : ca;
    if (outlines[ca->content_index].is_stranded ||
        (outlines[issuer->content_index].is_silent && ca->index != generation->anchor))
        return;
    const struct product *certificate =
        issue_certificate(&generation->issuance, issuer, ca, NULL, ca->certified_s);
    if (issuer != ca)
        publish(generation, &generation->products[ca->parent], certificate);
    else if (!ca_is_twin(ca))
        ARRAY_PUSH(&generation->issuance.corpus->trust_anchors, &certificate->object.file);
}

/* Its children's certificates must be among its products already. */
static void fill_ca(struct generation *generation, struct ca *ca)
{
    struct issuance *issuance = &generation->issuance;
    struct file_list *products = &generation->products[ca->index];
    const struct ca_outline *outline = &generation->outlines->items[ca->content_index];
    struct rng rng = rng_for(issuance->corpus->seed, "times", ca->content_index, 0);
    if (outline->is_silent) {
        certify(generation, ca);
        return;
    }

    const uint64_t number = 1 + rng_below(&rng, 1000);
    ca->backlog = (struct backlog){.until_s = draw_time(&rng, 0, MANIFEST_AGE_S),
                                   .expiry_per_day = outline->expiry_per_day};
    backlog_draw(ca, outline->revoked, &issuance->corpus->arena);
    const struct issued_crl *crl =
        issue_crl(issuance, ca, NULL, number, NULL,
                  (struct crl_time){.time_s = ca->backlog.until_s}, ca->manifest_life_s);
    certify(generation, ca);
    publish(generation, products, &crl->product);
    for (uint32_t i = 0; i < outline->roas; i++) {
        const struct issue_time when = {draw_time(&rng, MANIFEST_AGE_S, ROA_AGE_S), 0};
        publish(generation, products, issue_roa(issuance, ca, i, when));
    }
    if (outline->has_aspa)
        publish(generation, products,
                issue_aspa(issuance, ca, draw_time(&rng, MANIFEST_AGE_S, ROA_AGE_S)));
    file_list_sort(products);
    const struct issued_manifest *manifest = issue_manifest(
        issuance, NULL, crl, paged_keep(file_list_view(products), &issuance->corpus->arena),
        outline->roas);
    publish(generation, NULL, &manifest->product);
    ARRAY_FREE(products);
}

static void find_anchor(struct generation *generation)
{
    const struct ca_outlines *outlines = generation->outlines;
    uint32_t first = 0;
    while (outlines->items[first].is_silent)
        first++;
    generation->has_one_host = !outlines->is_excerpt;
    for (size_t i = first; i < outlines->count; i++)
        generation->has_one_host &=
            outlines->items[i].is_silent ||
            strcmp(outlines->items[i].host, outlines->items[first].host) == 0;
    generation->anchor = first;
    while (outlines->items[generation->anchor].parent != NO_CA)
        generation->anchor = outlines->items[generation->anchor].parent;
}

static void place(struct generation *generation)
{
    const struct ca_outlines *outlines = generation->outlines;
    struct corpus *corpus = generation->issuance.corpus;
    for (size_t i = 0; i < outlines->count; i++) {
        generation->placed[i] = (struct placed_ca){.parent = outlines->items[i].parent,
                                                   .has_roas = outlines->items[i].roas > 0,
                                                   .identity = i};
    }
    placement_apply(generation->placement, corpus->seed, generation->placed, outlines->count);
    size_t count = outlines->count;
    for (size_t i = 0; i < outlines->count; i++)
        count += generation->placed[i].has_twin;
    generation->cas = arena_alloc(&corpus->arena, count, sizeof *generation->cas);
    generation->products = xcalloc(count, sizeof *generation->products);
}

static int compare_issuers(const void *a, const void *b)
{
    return ORDER_OF(product_of(*(const struct file *const *)a)->ca->index,
                    product_of(*(const struct file *const *)b)->ca->index);
}

static bool build(struct generation *generation, struct error *err)
{
    struct corpus *corpus = generation->issuance.corpus;
    const size_t outlined = generation->outlines->count;
    while (corpus->ca_count < outlined) {
        if (!make_ca(generation, corpus->ca_count++, err))
            return false;
    }
    for (size_t i = 0; i < outlined; i++) {
        if (generation->placed[i].has_twin && !make_twin(generation, &generation->cas[i], err))
            return false;
    }
    for (size_t i = corpus->ca_count; i > 0; i--)
        fill_ca(generation, &generation->cas[i - 1]);
    ARRAY_SORT(&corpus->trust_anchors, compare_issuers);
    return true;
}

bool generate_baseline(struct corpus *corpus, const struct ca_outlines *outlines,
                       const struct placement *placement, struct error *err)
{
    struct generation generation = {.issuance = {.corpus = corpus},
                                    .outlines = outlines,
                                    .placement = placement,
                                    .placed = xcalloc(outlines->count, sizeof *generation.placed)};
    corpus->is_excerpt = outlines->is_excerpt;
    find_anchor(&generation);
    place(&generation);
    const bool is_built = build(&generation, err);
    free(generation.products);
    free(generation.placed);
    const bool ok = is_built && issuance_commit(&generation.issuance, NULL, GENERATED_BASELINE_S,
                                                &generation.baseline, err);
    corpus->has_valid_anchor = corpus->signer != NULL;
    ARRAY_FREE(&generation.baseline);
    issuance_free(&generation.issuance);
    return ok;
}
