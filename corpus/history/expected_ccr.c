#include "corpus/history/expected_ccr.h"

#include "corpus/ca/product.h"
#include "corpus/crypto/oid.h"
#include "corpus/format/parse.h"

/* A router's certificate names one AS, or a few. A longer range is taken for a mistake. */
enum { MOST_ROUTER_RANGE = 1000 };

struct descent {
    struct ccr *ccr;
    struct file_set published;
    struct map by_issuer; /* the newest manifest of each key */
    struct map queued;
    ARRAY(const struct issued_manifest *) queue;
    ARRAY(struct key_id) subordinates;
    struct buf bytes;
    struct parsed_object parsed;
};

static struct span keep(struct descent *descent, struct span bytes)
{
    return span_of(arena_copy(&descent->ccr->arena, bytes.data, bytes.len, 1), bytes.len);
}

static bool read_parsed(struct descent *descent, const struct file *file, struct error *err)
{
    buf_clear(&descent->bytes);
    if (!object_read(file, &descent->bytes, err) ||
        !parse_object(buf_span(&descent->bytes), &descent->parsed, err))
        return fail_in(err, "%s", file->uri);
    return true;
}

static void enqueue(struct descent *descent, const struct key_id *key)
{
    const struct issued_manifest *manifest = map_get(&descent->by_issuer, key_id_span(key));
    if (manifest == NULL || map_get(&descent->queued, key_id_span(key)) != NULL)
        return;
    map_put(&descent->queued, key_id_span(&manifest->facts.issuer), manifest);
    ARRAY_PUSH(&descent->queue, manifest);
}

/* A payload that is malformed, as in an early ASPA, is left out whole. */
static void add_payload(struct descent *descent)
{
    struct ccr *ccr = descent->ccr;
    const size_t prefixes = ccr->prefixes.count;
    const size_t providers = ccr->providers.count;
    const bool is_roa = descent->parsed.type == OBJECT_ROA;
    if (!is_roa && !span_equal(descent->parsed.content_type, SPAN(OID_ASPA)))
        return;
    struct der_status status = {0};
    struct der fields = der_enter(&(struct der){descent->parsed.content, &status}, DER_SEQUENCE);
    if (der_next_is(&fields, DER_EXPLICIT_0))
        der_skip(&fields); /* version */
    if (is_roa)
        ccr_take_roa_set(&fields, ccr);
    else
        ccr_take_aspa_set(&fields, ccr);
    if (status.malformed) {
        ccr->prefixes.count = prefixes;
        ccr->providers.count = providers;
    }
}

static void add_router_keys(struct descent *descent)
{
    struct ccr_router_key key = {.public_key_info = keep(descent, descent->parsed.public_key_info)};
    if (descent->parsed.subject_key_id.len != KEY_ID_BYTES)
        return;
    memcpy(key.id.bytes, descent->parsed.subject_key_id.data, KEY_ID_BYTES);
    struct der_status status = {0};
    struct der identifiers =
        der_enter(&(struct der){descent->parsed.as_resources, &status}, DER_SEQUENCE);
    struct der choice = der_enter(&identifiers, DER_EXPLICIT_0);
    for (struct der list = der_enter(&choice, DER_SEQUENCE); der_has_more(&list);) {
        struct der range = der_next_is(&list, DER_SEQUENCE)
                               ? der_enter(&list, DER_SEQUENCE)
                               : (struct der){der_skip(&list), &status};
        const uint64_t first = der_take_uint(&range);
        const uint64_t last = der_has_more(&range) ? der_take_uint(&range) : first;
        der_require(&range,
                    first <= last && last <= UINT32_MAX && last - first < MOST_ROUTER_RANGE);
        for (uint64_t number = first; !status.malformed && number <= last; number++) {
            key.as_number = (uint32_t)number;
            ARRAY_PUSH(&descent->ccr->router_keys, key);
        }
    }
}

static bool add_listed(struct descent *descent, const struct file *listed, struct error *err)
{
    const struct file *file = file_set_find(descent->published, listed->uri);
    if (!files_match(file, listed))
        return true;
    const struct product *product = product_of(file);
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL) {
        const struct key_id *key = &product->subject->authority.key.id;
        ARRAY_PUSH(&descent->subordinates, *key);
        enqueue(descent, key);
        return true;
    }
    if (product->kind != PRODUCT_SIGNED && product->kind != PRODUCT_CERTIFICATE)
        return true;
    if (!read_parsed(descent, file, err))
        return false;
    if (product->kind == PRODUCT_SIGNED)
        add_payload(descent);
    else
        add_router_keys(descent);
    return true;
}

static int compare_key_ids(const void *a, const void *b)
{
    return memcmp(a, b, KEY_ID_BYTES);
}

static bool add_manifest(struct descent *descent, const struct issued_manifest *manifest,
                         struct error *err)
{
    const struct file *file = &manifest->product.object.file;
    descent->subordinates.count = 0;
    for (size_t i = 0; i < manifest->files.count; i++) {
        if (!add_listed(descent, manifest->files.items[i], err))
            return false;
    }
    if (!read_parsed(descent, file, err))
        return false;
    SCOPED(buf_free) struct buf keys = {0};
    ARRAY_SORT(&descent->subordinates, compare_key_ids);
    for (size_t i = 0; i < descent->subordinates.count; i++) {
        const struct key_id *key = &descent->subordinates.items[i];
        if (i == 0 || compare_key_ids(key - 1, key) != 0)
            der_put(&keys, DER_OCTETS, key_id_span(key));
    }
    struct ccr_manifest entry = {.hash = file->hash,
                                 .size = file->size,
                                 .facts = manifest->facts,
                                 .location = span_of_text(file->uri),
                                 .access_descriptions =
                                     keep(descent, descent->parsed.access_descriptions),
                                 .subordinates = keep(descent, buf_span(&keys))};
    ARRAY_PUSH(&descent->ccr->manifests, entry);
    return true;
}

static void find_tops(struct descent *descent)
{
    const struct file_set files = descent->published;
    for (size_t i = 0; i < files.count; i++) {
        const struct manifest_facts *facts = object_of(files.items[i])->manifest;
        if (facts == NULL)
            continue;
        const struct issued_manifest *rival =
            map_get(&descent->by_issuer, key_id_span(&facts->issuer));
        if (rival == NULL || manifest_supersedes(facts, &rival->facts))
            map_put(&descent->by_issuer, key_id_span(&facts->issuer), files.items[i]);
    }
    for (size_t i = 0; i < files.count; i++) {
        const struct product *product = product_of(files.items[i]);
        const struct manifest_facts *facts = product->object.manifest;
        if (facts == NULL || product->ca->parent != NO_CA || ca_is_twin(product->ca))
            continue;
        enqueue(descent, &facts->issuer);
        if (!product->ca->is_real)
            ARRAY_PUSH(&descent->ccr->trust_anchors, facts->issuer);
    }
}

bool expected_ccr(const struct listing *listing, struct ccr *ccr, struct error *err)
{
    struct descent descent = {.ccr = ccr, .published = listing_files(listing)};
    find_tops(&descent);
    bool ok = true;
    for (size_t i = 0; ok && i < descent.queue.count; i++)
        ok = add_manifest(&descent, descent.queue.items[i], err);
    ccr->produced_at_s = listing->step->time_s;
    /* A real cache does not show which of its topmost CAs are trust anchors. */
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++)
        ccr->states[aspect].is_present =
            aspect != CCR_TRUST_ANCHORS || ccr->trust_anchors.count > 0;
    ccr_sort(ccr);
    map_free(&descent.by_issuer);
    map_free(&descent.queued);
    ARRAY_FREE(&descent.queue);
    ARRAY_FREE(&descent.subordinates);
    buf_free(&descent.bytes);
    parsed_object_free(&descent.parsed);
    return ok;
}
