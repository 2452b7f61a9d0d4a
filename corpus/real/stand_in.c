#include "corpus/real/stand_in.h"

#include "base/utc.h"
#include "corpus/ca/payload.h"
#include "corpus/catalogue/uri.h"

/* Generated ones were signed over a year, as rsync's list is shorter where times repeat. */
enum { LIFE_S = 365 * DAY_S };

static const char *with_extension(struct stand_ins *self, const char *uri, const char *extension)
{
    return arena_printf(&self->lineage.corpus->arena, "%.*s%s", SPAN_ARGS(uri_stem(uri)),
                        extension);
}

static struct rng rng_of(const struct stand_ins *self, const char *purpose, const char *uri)
{
    return rng_for(self->lineage.corpus->seed, purpose, rng_entity(span_of_text(uri)), 0);
}

/* Gives a CA what generated objects need of it. */
static void equip(struct stand_ins *self, struct ca *ca, const char *uri)
{
    struct rng rng = rng_of(self, "stand-in resources", uri);
    ca->resources = payload_resources(&rng, NULL, false, 1);
    /* With one AS, all of its ROAs could be merged, and nothing says that they can. */
    ca->resources.last_as = ca->resources.first_as + UINT16_MAX;
    if (ca->authority.crl_uri == NULL)
        ca->authority.crl_uri = with_extension(self, uri, ".crl");
}

const struct ca *stand_ins_meet(struct stand_ins *self, const struct file *manifest,
                                const struct parsed_object *parsed, struct span bytes)
{
    const struct product *product = lineage_add(&self->lineage, manifest, bytes);
    if (product->kind != PRODUCT_MANIFEST)
        return NULL;
    struct ca *ca = self->lineage.cas.items[product->ca->index];
    equip(self, ca, manifest->uri);
    if (parsed->issuer_location.len == 0)
        return ca;
    SCOPED(buf_free) struct buf uri = {0};
    uri_add_normal(&uri, parsed->issuer_location);
    ca->authority.certificate_uri = arena_text(&self->lineage.corpus->arena, buf_span(&uri));
    map_put(&self->by_certificate, span_of_text(ca->authority.certificate_uri), ca);
    return ca;
}

const struct ca *stand_ins_invent_ca(struct stand_ins *self, const char *uri)
{
    struct arena *arena = &self->lineage.corpus->arena;
    const struct suite *suite = suite_find(SUITE_RSA);
    if (self->lineage.cas.count > 0)
        suite = self->lineage.cas.items[0]->authority.key.suite;
    struct rng rng = rng_of(self, "stand-in CA", uri);
    struct ca ca = {.authority = {.key = {.suite = suite, .seed = rng_next(&rng)},
                                  .folder_uri = arena_text(arena, uri_folder(uri)),
                                  .manifest_uri = with_extension(self, uri, ".mft")},
                    .seed = rng_next(&rng),
                    .ee_suite = suite,
                    .serial_bytes = SERIAL_BYTES};
    rng_fill(&rng, ca.authority.key.id.bytes, KEY_ID_BYTES);
    equip(self, &ca, uri);
    return arena_copy(arena, &ca, 1, sizeof ca);
}

static struct product generated(struct stand_ins *self, const struct stand_in_request *request)
{
    const enum object_type type = object_type_of(request->uri);
    const struct ca *ca = request->ca ? request->ca : stand_ins_invent_ca(self, request->uri);
    struct rng rng = rng_of(self, "stand-in", request->uri);
    struct product product = {.object.file.mtime_s =
                                  self->start_s - 1 - (int64_t)rng_below(&rng, LIFE_S),
                              .ca = ca,
                              .key.suite = ca->ee_suite,
                              .expires_s = self->end_s + LIFE_S,
                              .kind = lineage_kind_of(type),
                              .is_aspa = type == OBJECT_OTHER};
    product.number = (uint32_t)rng_next(&rng);
    if (type != OBJECT_CERTIFICATE)
        return product;
    product.subject = map_get(&self->by_certificate, span_of_text(request->uri));
    if (product.subject == NULL)
        product.subject = stand_ins_invent_ca(self, request->uri);
    return product;
}

/* Each goes back by the history's length, so that they lie as far apart as their successors. */
static struct product signed_earlier(const struct stand_ins *self, const struct product *successor)
{
    struct product product = *successor;
    const int64_t time_s = successor->object.file.mtime_s - (self->end_s - self->start_s);
    product.object = (struct object){.file.mtime_s = MIN_OF(time_s, self->start_s) - 1};
    product.keeps_key_id = false;
    return product;
}

static void lower_number(struct manifest_number *number)
{
    size_t last = MANIFEST_NUMBER_BYTES;
    while (last > 0 && number->bytes[last - 1] == 0)
        last--;
    if (last == 0)
        return;
    number->bytes[last - 1]--;
    memset(number->bytes + last, UINT8_MAX, MANIFEST_NUMBER_BYTES - last);
}

static const struct product *draft_manifest(struct stand_ins *self, const struct product *product,
                                            struct file_set listed)
{
    struct issued_manifest draft = {.product = *product,
                                    .facts = {.issuer = product->ca->authority.key.id,
                                              .this_update_s = product->object.file.mtime_s,
                                              .next_update_s = product->expires_s,
                                              .entry_count = listed.count},
                                    .files = paged_keep(listed, &self->lineage.corpus->arena),
                                    .is_shuffled = product->ca->shuffles_manifests};
    if (product->original != NULL && product->original->manifest != NULL) {
        draft.facts.number = product->original->manifest->number;
        draft.facts.next_update_s = product->original->manifest->next_update_s;
        lower_number(&draft.facts.number);
    }
    struct issued_manifest *kept = issuance_draft(&self->issuance, &draft.product, sizeof draft);
    kept->product.object.manifest = &kept->facts;
    return &kept->product;
}

const struct product *stand_ins_draft(struct stand_ins *self,
                                      const struct stand_in_request *request, struct error *err)
{
    const struct product *successor = NULL;
    if (request->successor != NULL) {
        SCOPED(buf_free) struct buf bytes = {0};
        if (!object_read(request->successor, &bytes, err))
            return NULL;
        successor = lineage_add(&self->lineage, request->successor, buf_span(&bytes));
    }
    const bool is_usable = successor != NULL && successor->kind != PRODUCT_UNPARSED;
    struct issued_crl widest = {.product = is_usable ? signed_earlier(self, successor)
                                                     : generated(self, request)};
    struct product *product = &widest.product;
    product->object.file.uri = request->uri;
    product->object.is_stand_in = true;
    product->key.seed = rng_of(self, "stand-in key", request->uri).state;
    product->is_renewed = true;
    if (product->kind == PRODUCT_MANIFEST)
        return draft_manifest(self, product, request->listed);
    return issuance_draft(&self->issuance, product,
                          product->kind == PRODUCT_CRL ? sizeof widest : sizeof *product);
}

void stand_ins_free(struct stand_ins *self)
{
    map_free(&self->by_certificate);
    issuance_free(&self->issuance);
    lineage_free(&self->lineage);
}
