#include "corpus/shape/generate.h"

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/ca/issue.h"
#include "corpus/ca/payload.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"

/* How far back the baseline's objects were issued. All are valid for at least 16 more hours. */
enum { MANIFEST_AGE_S = 8 * HOUR_S, ROA_AGE_S = 180 * DAY_S, CA_AGE_S = ROA_AGE_S + 30 * DAY_S };
enum { MANIFEST_LIFE_S = DAY_S }; /* Krill's default */

struct builder {
    struct issuance issuance;
    const struct ca_outlines *outlines;
    struct placed_ca *placed;
    struct ca *cas;             /* those of the outlines, and then their twins */
    struct file_list *products; /* for each CA, what its manifest will list */
    struct file_changes baseline;
    bool has_one_host;
};

static int64_t draw_time(struct rng *rng, int64_t least_age_s, int64_t most_age_s)
{
    return GENERATED_BASELINE_S - least_age_s -
           (int64_t)rng_below(rng, (uint64_t)(most_age_s - least_age_s));
}

static bool give_key(struct builder *builder, struct ca *ca, struct ca_suites suites, uint64_t seed,
                     struct error *err)
{
    const struct suite *old = suite_find(SUITE_RSA);
    ca->ee_suite = suites.ee != NULL ? suites.ee : old;
    return issuance_ca_key(&builder->issuance, suites.ca != NULL ? suites.ca : old, seed,
                           &ca->authority.key, err);
}

static const char *parent_folder(const struct builder *builder, const struct ca *ca)
{
    return ca->parent != NO_CA ? builder->cas[ca->parent].authority.folder_uri : "";
}

/* The CA must have its key and its folder. */
static bool name_files(struct builder *builder, struct ca *ca)
{
    /* RFC 6487 wants an rsync URI for every issuer, so a trust anchor has one too. */
    if (ca->parent == NO_CA)
        ca->authority.certificate_uri = arena_printf(
            &builder->issuance.corpus->arena,
            RSYNC_SCHEME "%s/" WEB_TRUST_ANCHOR_MODULE "/%s" WEB_TRUST_ANCHOR,
            builder->outlines->items[ca->content_index].host, ca_is_twin(ca) ? "next/" : "");
    return ca->authority.folder_uri != NULL &&
           issue_name_files(&builder->issuance, ca, span_of_text(parent_folder(builder, ca))) &&
           ca->authority.certificate_uri != NULL;
}

/* Frees `text`. NULL when memory runs out. */
static const char *keep_text(struct corpus *corpus, struct buf *text)
{
    const char *kept = text->failed ? NULL : arena_text(&corpus->uris, buf_span(text));
    buf_free(text);
    return kept;
}

static const char *folder_uri(const struct builder *builder, const struct ca *ca)
{
    const struct ca_outline *outline = &builder->outlines->items[ca->index];
    const struct folder_parts parts = {.host = outline->host,
                                       .parent_uri = parent_folder(builder, ca),
                                       .name = outline->name,
                                       .key_id = &ca->authority.key.id};
    struct buf uri = {0};
    layout_add_folder(&uri, outline->folder != NULL ? outline->folder : "repo/*/", &parts,
                      rng_for(ca->seed, "folder", ca->index, 0));
    return keep_text(builder->issuance.corpus, &uri);
}

/* The outlines of one host mostly stand together, and then share the text. */
static const char *notification_url(const struct builder *builder, uint32_t index)
{
    const char *host = builder->outlines->items[index].host;
    if (index > 0 && strcmp(builder->outlines->items[index - 1].host, host) == 0)
        return builder->cas[index - 1].authority.notification_url;
    struct buf url = {0};
    web_add_base_url(&url, builder->issuance.corpus, host);
    web_add_rrdp_folder(&url, host, builder->has_one_host);
    buf_add_text(&url, WEB_NOTIFICATION);
    return keep_text(builder->issuance.corpus, &url);
}

static bool make_ca(struct builder *builder, uint32_t index, struct error *err)
{
    struct corpus *corpus = builder->issuance.corpus;
    const struct ca_outline *outline = &builder->outlines->items[index];
    const struct ca_outline *issuer =
        outline->parent != NO_CA ? &builder->outlines->items[outline->parent] : outline;
    struct rng rng = rng_for(corpus->seed, "ca", index, 0);
    struct ca *ca = &builder->cas[index];
    *ca =
        (struct ca){.authority = {.signer = corpus->signer,
                                  .notification_url = notification_url(builder, index)},
                    .spool = &corpus->spool,
                    .seed = corpus->seed,
                    .name = arena_text(&corpus->arena, span_of_text(outline->name)),
                    .index = index,
                    .parent = outline->parent,
                    .twin = NO_CA,
                    .content_index = index,
                    .resources = payload_resources(
                        &rng, outline->layout, builder->placed[index].has_children, outline->roas),
                    .manifest_life_s = MANIFEST_LIFE_S,
                    .layout = outline->layout,
                    .certificate_naming = layout_of(issuer->layout)->key_naming,
                    .serial_bytes = SERIAL_BYTES};
    ca->certified_s = draw_time(&rng, ROA_AGE_S, CA_AGE_S);
    if (!give_key(builder, ca, builder->placed[index].suites, rng_next(&rng), err))
        return false;
    ca->authority.folder_uri = folder_uri(builder, ca);
    return (ca->name != NULL && ca->authority.notification_url != NULL &&
            name_files(builder, ca)) ||
           fail_memory(err);
}

static bool make_twin(struct builder *builder, struct ca *ca, struct error *err)
{
    struct corpus *corpus = builder->issuance.corpus;
    struct ca *twin = &builder->cas[corpus->ca_count];
    *twin = *ca;
    ca->twin = twin->index = corpus->ca_count++;
    twin->parent = ca->parent != NO_CA ? builder->cas[ca->parent].twin : NO_CA;
    twin->authority.folder_uri = issue_twin_uri(corpus, ca->authority.folder_uri);
    return give_key(builder, twin, builder->placed[ca->index].twin_suites,
                    rng_for(corpus->seed, "twin", ca->index, 0).state, err) &&
           (name_files(builder, twin) || fail_memory(err));
}

/* `product` is NULL if drafting it failed. It is listed on no manifest if `listed` is NULL. */
static bool publish(struct builder *builder, struct file_list *listed, const void *product)
{
    const struct file_change addition = {.after = product};
    return product != NULL && ARRAY_PUSH(&builder->baseline, addition) &&
           (listed == NULL || ARRAY_PUSH(listed, addition.after));
}

static bool certify(struct builder *builder, const struct ca *ca)
{
    if (builder->outlines->items[ca->content_index].is_stranded)
        return true;
    const struct ca *issuer = ca->parent != NO_CA ? &builder->cas[ca->parent] : ca;
    const struct product *certificate =
        issue_certificate(&builder->issuance, issuer, ca, NULL, ca->certified_s);
    if (certificate != NULL && ca->index == 0)
        builder->issuance.corpus->trust_anchor = &certificate->object;
    return issuer == ca ? certificate != NULL
                        : publish(builder, &builder->products[ca->parent], certificate);
}

/* Its children's certificates must be among its products already. */
static bool fill_ca(struct builder *builder, struct ca *ca)
{
    struct issuance *issuance = &builder->issuance;
    struct file_list *products = &builder->products[ca->index];
    const struct ca_outline *outline = &builder->outlines->items[ca->content_index];
    struct rng rng = rng_for(issuance->corpus->seed, "times", ca->content_index, 0);

    const uint64_t number = 1 + rng_below(&rng, 1000);
    ca->backlog = (struct backlog){draw_time(&rng, 0, MANIFEST_AGE_S), outline->revoked};
    const struct issued_crl *crl =
        issue_crl(issuance, ca, NULL, number, NULL, ca->backlog.until_s, ca->manifest_life_s);
    bool ok = certify(builder, ca) && publish(builder, products, crl);
    for (uint32_t i = 0; ok && i < outline->roas; i++) {
        const struct issue_time when = {draw_time(&rng, MANIFEST_AGE_S, ROA_AGE_S), 0};
        ok = publish(builder, products, issue_roa(issuance, ca, i, when));
    }
    if (ok && outline->has_aspa)
        ok = publish(builder, products,
                     issue_aspa(issuance, ca, draw_time(&rng, MANIFEST_AGE_S, ROA_AGE_S)));
    file_list_sort(products);
    ok =
        ok && publish(builder, NULL,
                      issue_manifest(issuance, NULL, crl, file_list_view(products), outline->roas));
    ARRAY_FREE(products);
    return ok;
}

static bool place(struct builder *builder, const struct placement *placement, struct error *err)
{
    const struct ca_outlines *outlines = builder->outlines;
    struct corpus *corpus = builder->issuance.corpus;
    builder->has_one_host = true;
    for (size_t i = 0; i < outlines->count; i++) {
        builder->placed[i] = (struct placed_ca){.parent = outlines->items[i].parent,
                                                .has_roas = outlines->items[i].roas > 0,
                                                .identity = i};
        builder->has_one_host &= strcmp(outlines->items[i].host, outlines->items[0].host) == 0;
    }
    if (!placement_apply(placement, corpus->seed, builder->placed, outlines->count, err))
        return false;
    size_t count = outlines->count;
    for (size_t i = 0; i < outlines->count; i++)
        count += builder->placed[i].has_twin;
    builder->cas = arena_alloc(&corpus->arena, count, sizeof *builder->cas);
    builder->products = calloc(count + 1, sizeof *builder->products);
    return (builder->cas != NULL && builder->products != NULL) || fail_memory(err);
}

static bool build(struct builder *builder, struct error *err)
{
    struct corpus *corpus = builder->issuance.corpus;
    const size_t outlined = builder->outlines->count;
    bool ok = true;
    while (ok && corpus->ca_count < outlined)
        ok = make_ca(builder, corpus->ca_count++, err);
    for (size_t i = 0; ok && i < outlined; i++)
        ok = !builder->placed[i].has_twin || make_twin(builder, &builder->cas[i], err);
    for (size_t i = corpus->ca_count; ok && i > 0; i--)
        ok = fill_ca(builder, &builder->cas[i - 1]) || fail_memory(err);
    return ok;
}

bool generate_baseline(struct corpus *corpus, const struct ca_outlines *outlines,
                       const struct placement *placement, struct error *err)
{
    struct builder builder = {.issuance = {.corpus = corpus},
                              .outlines = outlines,
                              .placed = calloc(outlines->count + 1, sizeof *builder.placed)};
    bool ok = (builder.placed != NULL || fail_memory(err)) && place(&builder, placement, err) &&
              build(&builder, err);
    for (size_t i = 0; builder.products != NULL && i < corpus->ca_count; i++)
        ARRAY_FREE(&builder.products[i]);
    free(builder.products);
    free(builder.placed);
    ok = ok &&
         issuance_commit(&builder.issuance, NULL, GENERATED_BASELINE_S, &builder.baseline, err);
    corpus->has_valid_anchor = corpus->signer != NULL;
    ARRAY_FREE(&builder.baseline);
    issuance_free(&builder.issuance);
    return ok;
}
