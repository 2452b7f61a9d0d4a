#include "corpus/history/expected_ccr.h"

#include "corpus/crypto/oid.h"
#include "corpus/format/parse.h"
#include "corpus/ca/product.h"

/* A router's certificate names one AS, or a few. A longer range is taken for a mistake. */
enum { MOST_ROUTER_RANGE = 1000 };

struct walk {
    struct ccr *ccr;
    struct file_set published;
    struct map by_issuer; /* the newest manifest of each key */
    struct map queued;
    ARRAY(const struct issued_manifest *) queue;
    ARRAY(struct key_id) subordinates;
    struct buf bytes;
    struct parsed_object parsed;
};

static struct span id_span(const struct key_id *id)
{
    return span_of(id->bytes, KEY_ID_BYTES);
}

static bool keep(struct walk *walk, struct span *bytes)
{
    bytes->data = arena_copy(&walk->ccr->arena, bytes->data, bytes->len, 1);
    return bytes->data != NULL;
}

static bool read_parsed(struct walk *walk, const struct file *file, struct error *err)
{
    buf_clear(&walk->bytes);
    return (object_read(file, &walk->bytes, err) &&
            parse_object(buf_span(&walk->bytes), &walk->parsed, err)) ||
           fail_in(err, "%s", file->uri);
}

static bool enqueue(struct walk *walk, const struct key_id *key)
{
    const struct issued_manifest *manifest = map_get(&walk->by_issuer, id_span(key));
    return manifest == NULL || map_get(&walk->queued, id_span(key)) != NULL ||
           (map_put(&walk->queued, id_span(&manifest->facts.issuer), manifest) &&
            ARRAY_PUSH(&walk->queue, manifest));
}

/* A payload that is malformed, as in an early ASPA, is left out whole. */
static bool add_payload(struct walk *walk)
{
    struct ccr *ccr = walk->ccr;
    const size_t prefixes = ccr->prefixes.count;
    const size_t providers = ccr->providers.count;
    const bool is_roa = walk->parsed.type == OBJECT_ROA;
    if (!is_roa && !span_equal(walk->parsed.content_type, SPAN(OID_ASPA)))
        return true;
    struct der_status status = {0};
    struct der fields = der_enter(&(struct der){walk->parsed.content, &status}, DER_SEQUENCE);
    if (der_next_is(&fields, DER_EXPLICIT_0))
        der_skip(&fields); /* version */
    const bool ok = (is_roa ? ccr_take_roa_set : ccr_take_aspa_set)(&fields, ccr);
    if (status.malformed) {
        ccr->prefixes.count = prefixes;
        ccr->providers.count = providers;
    }
    return ok;
}

static bool add_router_keys(struct walk *walk)
{
    struct ccr_router_key key = {.public_key_info = walk->parsed.public_key_info};
    if (walk->parsed.subject_key_id.len != KEY_ID_BYTES)
        return true;
    memcpy(key.id.bytes, walk->parsed.subject_key_id.data, KEY_ID_BYTES);
    struct der_status status = {0};
    struct der identifiers =
        der_enter(&(struct der){walk->parsed.as_resources, &status}, DER_SEQUENCE);
    struct der choice = der_enter(&identifiers, DER_EXPLICIT_0);
    bool ok = keep(walk, &key.public_key_info);
    for (struct der list = der_enter(&choice, DER_SEQUENCE); ok && der_has_more(&list);) {
        struct der range = der_next_is(&list, DER_SEQUENCE)
                               ? der_enter(&list, DER_SEQUENCE)
                               : (struct der){der_skip(&list), &status};
        const uint64_t first = der_take_uint(&range);
        const uint64_t last = der_has_more(&range) ? der_take_uint(&range) : first;
        der_require(&range,
                    first <= last && last <= UINT32_MAX && last - first < MOST_ROUTER_RANGE);
        for (uint64_t number = first; ok && !status.malformed && number <= last; number++) {
            key.as_number = (uint32_t)number;
            ok = ARRAY_PUSH(&walk->ccr->router_keys, key);
        }
    }
    return ok;
}

static bool add_listed(struct walk *walk, const struct file *listed, struct error *err)
{
    const struct file *file = file_set_find(walk->published, listed->uri);
    if (!files_match(file, listed))
        return true;
    const struct product *product = product_of(file);
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL) {
        const struct key_id *key = &product->subject->authority.key.id;
        return (ARRAY_PUSH(&walk->subordinates, *key) && enqueue(walk, key)) || fail_memory(err);
    }
    return (product->kind != PRODUCT_SIGNED && product->kind != PRODUCT_CERTIFICATE) ||
           (read_parsed(walk, file, err) &&
            ((product->kind == PRODUCT_SIGNED ? add_payload(walk) : add_router_keys(walk)) ||
             fail_memory(err)));
}

static int compare_key_ids(const void *a, const void *b)
{
    return memcmp(a, b, KEY_ID_BYTES);
}

static bool add_manifest(struct walk *walk, const struct issued_manifest *manifest,
                         struct error *err)
{
    const struct file *file = &manifest->product.object.file;
    bool ok = true;
    walk->subordinates.count = 0;
    for (size_t i = 0; ok && i < manifest->files.count; i++)
        ok = add_listed(walk, manifest->files.items[i], err);
    if (!ok || !read_parsed(walk, file, err))
        return false;
    struct buf keys = {0};
    ARRAY_SORT(&walk->subordinates, compare_key_ids);
    for (size_t i = 0; i < walk->subordinates.count; i++) {
        const struct key_id *key = &walk->subordinates.items[i];
        if (i == 0 || compare_key_ids(key - 1, key) != 0)
            der_put(&keys, DER_OCTETS, id_span(key));
    }
    struct ccr_manifest entry = {.hash = file->hash,
                                 .size = file->size,
                                 .facts = manifest->facts,
                                 .location = span_of_text(file->uri),
                                 .access_descriptions = walk->parsed.access_descriptions,
                                 .subordinates = buf_span(&keys)};
    ok = !keys.failed && keep(walk, &entry.access_descriptions) &&
         (keys.len == 0 || keep(walk, &entry.subordinates)) &&
         ARRAY_PUSH(&walk->ccr->manifests, entry);
    buf_free(&keys);
    return ok || fail_memory(err);
}

static bool find_tops(struct walk *walk)
{
    const struct file_set files = walk->published;
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct manifest_facts *facts = object_of(files.items[i])->manifest;
        const struct issued_manifest *rival =
            facts != NULL ? map_get(&walk->by_issuer, id_span(&facts->issuer)) : NULL;
        if (facts != NULL && (rival == NULL || manifest_supersedes(facts, &rival->facts)))
            ok = map_put(&walk->by_issuer, id_span(&facts->issuer), files.items[i]);
    }
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct product *product = product_of(files.items[i]);
        const struct manifest_facts *facts = product->object.manifest;
        if (facts != NULL && product->ca->parent == NO_CA && !ca_is_twin(product->ca))
            ok = enqueue(walk, &facts->issuer) &&
                 (product->ca->is_real || ARRAY_PUSH(&walk->ccr->trust_anchors, facts->issuer));
    }
    return ok;
}

bool expected_ccr(const struct listing *listing, struct ccr *ccr, struct error *err)
{
    struct walk walk = {.ccr = ccr, .published = listing_files(listing)};
    bool ok = find_tops(&walk) || fail_memory(err);
    for (size_t i = 0; ok && i < walk.queue.count; i++)
        ok = add_manifest(&walk, walk.queue.items[i], err);
    ccr->produced_at_s = listing->step->time_s;
    /* A real cache does not show which of its topmost CAs are trust anchors. */
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++)
        ccr->states[aspect].is_present =
            aspect != CCR_TRUST_ANCHORS || ccr->trust_anchors.count > 0;
    ccr_sort(ccr);
    map_free(&walk.by_issuer);
    map_free(&walk.queued);
    ARRAY_FREE(&walk.queue);
    ARRAY_FREE(&walk.subordinates);
    buf_free(&walk.bytes);
    parsed_object_free(&walk.parsed);
    return ok;
}
