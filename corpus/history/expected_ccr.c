#include "corpus/history/expected_ccr.h"

#include "corpus/crypto/oid.h"
#include "corpus/format/parse.h"
#include "corpus/history/descent.h"

/* A router's certificate names one AS, or a few. A longer range is taken for a mistake. */
enum { MOST_ROUTER_RANGE = 1000 };

struct gathering {
    struct ccr *ccr;
    struct file_set published;
    struct descent *descent;
    ARRAY(struct key_id) subordinates;
    struct buf bytes;
    struct parsed_object parsed;
};

static struct span keep(struct gathering *self, struct span bytes)
{
    return span_of(arena_copy(&self->ccr->arena, bytes.data, bytes.len, 1), bytes.len);
}

static bool read_parsed(struct gathering *self, const struct file *file, struct error *err)
{
    buf_clear(&self->bytes);
    if (!product_read_parsable(product_of(file), &self->bytes, err) ||
        !parse_object(buf_span(&self->bytes), &self->parsed, err))
        return fail_in(err, "%s", file->uri);
    return true;
}

/* A payload that is malformed, as in an early ASPA, is left out whole. */
static void add_payload(struct gathering *self)
{
    struct ccr *ccr = self->ccr;
    const size_t prefixes = ccr->prefixes.count;
    const size_t providers = ccr->providers.count;
    const bool is_roa = self->parsed.type == OBJECT_ROA;
    if (!is_roa && !span_equal(self->parsed.content_type, SPAN(OID_ASPA)))
        return;
    struct der_status status = {0};
    struct der fields = der_enter(&(struct der){self->parsed.content, &status}, DER_SEQUENCE);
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

static void add_router_keys(struct gathering *self)
{
    struct ccr_router_key key = {.public_key_info = keep(self, self->parsed.public_key_info)};
    if (self->parsed.subject_key_id.len != KEY_ID_BYTES)
        return;
    memcpy(key.id.bytes, self->parsed.subject_key_id.data, KEY_ID_BYTES);
    struct der_status status = {0};
    struct der identifiers =
        der_enter(&(struct der){self->parsed.as_resources, &status}, DER_SEQUENCE);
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
            ARRAY_PUSH(&self->ccr->router_keys, key);
        }
    }
}

static bool add_listed(struct gathering *self, const struct issued_manifest *manifest,
                       const struct product *product, struct error *err)
{
    if (product->kind != PRODUCT_SIGNED && product->kind != PRODUCT_CERTIFICATE)
        return true;
    if (!descent_is_in_force(self->descent, manifest, product))
        return true;
    if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL) {
        ARRAY_PUSH(&self->subordinates, product->subject->authority.key.id);
        return true;
    }
    if (!read_parsed(self, &product->object.file, err))
        return false;
    if (product->kind == PRODUCT_SIGNED)
        add_payload(self);
    else
        add_router_keys(self);
    return true;
}

static int compare_key_ids(const void *a, const void *b)
{
    return memcmp(a, b, KEY_ID_BYTES);
}

static bool add_manifest(struct gathering *self, const struct issued_manifest *manifest,
                         struct error *err)
{
    const struct file *file = &manifest->product.object.file;
    self->subordinates.count = 0;
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct file *listed =
            file_set_find(self->published, paged_at(manifest->files, i)->uri);
        if (listed != NULL && !add_listed(self, manifest, product_of(listed), err))
            return false;
    }
    if (!read_parsed(self, file, err))
        return false;
    SCOPED(buf_free) struct buf keys = {0};
    ARRAY_SORT(&self->subordinates, compare_key_ids);
    for (size_t i = 0; i < self->subordinates.count; i++) {
        const struct key_id *key = &self->subordinates.items[i];
        if (i == 0 || compare_key_ids(key - 1, key) != 0)
            der_put(&keys, DER_OCTETS, key_id_span(key));
    }
    struct ccr_manifest entry = {.hash = file->hash,
                                 .size = file->size,
                                 .facts = manifest->facts,
                                 .location = span_of_text(file->uri),
                                 .access_descriptions =
                                     keep(self, self->parsed.access_descriptions),
                                 .subordinates = keep(self, buf_span(&keys))};
    ARRAY_PUSH(&self->ccr->manifests, entry);
    return true;
}

/* Without its certificate, a CA's manifests may all be accepted. Only one of them counts. */
static void find_accepted(struct descent *descent, const struct listing *listing,
                          struct file_list *accepted)
{
    const struct file_set files = listing_files(listing);
    SCOPED(map_free) struct map by_issuer = {0};
    SCOPED_MEMORY struct file_list rivals = {0};
    for (size_t i = 0; i < files.count; i++) {
        const struct file *file = files.items[i];
        const struct manifest_facts *facts = object_of(file)->manifest;
        if (facts == NULL || !descent_accepts(descent, (const struct issued_manifest *)file, files))
            continue;
        const struct file *rival = map_get(&by_issuer, key_id_span(&facts->issuer));
        if (rival == NULL || manifest_outranks(file, rival, listing->step->time_s))
            map_put(&by_issuer, key_id_span(&facts->issuer), file);
        ARRAY_PUSH(&rivals, file);
    }
    for (size_t i = 0; i < rivals.count; i++) {
        const struct file *file = rivals.items[i];
        if (map_get(&by_issuer, key_id_span(&object_of(file)->manifest->issuer)) == file)
            ARRAY_PUSH(accepted, file);
    }
}

bool expected_ccr(const struct listing *listing, struct ccr *ccr, struct error *err)
{
    struct gathering self = {
        .ccr = ccr, .published = listing_files(listing), .descent = descent_new()};
    SCOPED_MEMORY struct file_list accepted = {0};
    descent_seek(self.descent, listing->step);
    find_accepted(self.descent, listing, &accepted);
    bool ok = true;
    for (size_t i = 0; ok && i < accepted.count; i++) {
        const struct issued_manifest *manifest = (const void *)accepted.items[i];
        ok = add_manifest(&self, manifest, err);
        if (manifest->product.ca->parent == NO_CA && !manifest->product.ca->is_real)
            ARRAY_PUSH(&ccr->trust_anchors, manifest->facts.issuer);
    }
    ok = ok && descent_check(self.descent, err);
    ccr->produced_at_s = listing->step->time_s;
    /* A real cache does not show which of its topmost CAs are trust anchors. */
    for (enum ccr_aspect aspect = 0; aspect < CCR_ASPECT_COUNT; aspect++)
        ccr->states[aspect].is_present =
            aspect != CCR_TRUST_ANCHORS || ccr->trust_anchors.count > 0;
    ccr_sort(ccr);
    descent_free(self.descent);
    ARRAY_FREE(&self.subordinates);
    buf_free(&self.bytes);
    parsed_object_free(&self.parsed);
    return ok;
}
