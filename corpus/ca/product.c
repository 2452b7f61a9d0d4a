#include "corpus/ca/product.h"

#include <endian.h>
#include <math.h>

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/ca/backlog.h"
#include "corpus/ca/payload.h"
#include "corpus/catalogue/uri.h"
#include "corpus/crypto/oid.h"
#include "corpus/format/parse.h"

/* A real object, read again. Nothing is read for a generated one. */
struct reread {
    struct buf bytes;
    struct parsed_manifest parsed;
};

static bool read_original(const struct product *product, struct reread *reread, struct error *err)
{
    if (product->original == NULL)
        return true;
    if (!object_read(&product->original->file, &reread->bytes, err))
        return false;
    if (product->kind == PRODUCT_MANIFEST)
        return parse_manifest(buf_span(&reread->bytes), &reread->parsed, err);
    return parse_object(buf_span(&reread->bytes), &reread->parsed.object, err);
}

static void reread_free(struct reread *reread)
{
    parsed_manifest_free(&reread->parsed);
    buf_free(&reread->bytes);
}

static const struct ca *subject_of(const struct product *product)
{
    return product->kind == PRODUCT_CERTIFICATE ? product->subject : NULL;
}

const struct envelope *product_envelope(const struct product *product)
{
    if (product->kind != PRODUCT_MANIFEST && product->kind != PRODUCT_SIGNED)
        return NULL;
    const struct design *design = design_of(product->ca->design);
    const struct envelope *envelope = design->other;
    if (product->kind == PRODUCT_MANIFEST)
        envelope = design->manifest;
    else if (design->roa != design->other && product_is_roa_of(product, product->ca))
        envelope = design->roa;
    return envelope_under(envelope, product->key.suite);
}

bool manifest_can_be_reissued(const struct issued_manifest *manifest)
{
    const struct authority *authority = &manifest->product.ca->authority;
    return authority->crl_uri != NULL &&
           strcmp(manifest->product.object.file.uri, authority->manifest_uri) == 0 &&
           (manifest->crl == NULL ||
            strcmp(manifest->crl->product.object.file.uri, authority->crl_uri) == 0);
}

const struct product *manifest_certificate(const struct issued_manifest *manifest,
                                           const struct ca *subject)
{
    if (subject->authority.certificate_uri == NULL)
        return NULL;
    const struct product *listed =
        product_of(paged_find(manifest->files, subject->authority.certificate_uri));
    return listed != NULL && subject_of(listed) == subject ? listed : NULL;
}

static struct serial own_serial(const struct product *product)
{
    const struct ca *subject = subject_of(product);
    struct rng rng = rng_for(subject != NULL ? subject->authority.key.seed : product->key.seed,
                             "serial", 0, subject != NULL ? product->number : 0);
    return serial_draw(&rng, product->ca->serial_bytes);
}

/*
 * A CRL has its size when the clock starts, so it stands for whatever a warm-up revokes too. Only
 * manifests come and go in that time.
 */
static bool needs_entry(const struct product *product, struct crl_time when)
{
    const struct ca *ca = product->ca;
    if (product->kind == PRODUCT_MANIFEST)
        return layout_of(ca->layout)->revokes_manifests;
    return when.clock_s > 0;
}

/* No entry outlasts a whole backlog, or a CRL in a steady state would grow once that had gone. */
static int64_t entry_expiry_s(const struct product *product, int64_t time_s)
{
    const double expiry_per_day = product->ca->backlog.expiry_per_day;
    if (expiry_per_day * (double)(product->expires_s - time_s) <= DAY_S)
        return product->expires_s;
    return time_s + (int64_t)(DAY_S / expiry_per_day);
}

bool product_revoke(const struct product *product, struct crl_time when, struct arena *arena,
                    const struct revocation **newest, struct error *err)
{
    if (!needs_entry(product, when))
        return true;
    SCOPED(reread_free) struct reread reread = {0};
    if (!product->is_renewed && !read_original(product, &reread, err))
        return false;
    struct revocation entry = {
        .older = *newest, .time_s = when.time_s, .expires_s = entry_expiry_s(product, when.time_s)};
    const struct span number = reread.parsed.object.serial;
    const size_t len = MIN_OF(number.len, (size_t)SERIAL_BYTES);
    if (len > 0)
        memcpy(entry.serial.bytes + SERIAL_BYTES - len, number.data + number.len - len, len);
    else
        entry.serial = own_serial(product);
    *newest = arena_copy(arena, &entry, 1, sizeof entry);
    return true;
}

static struct certificate certificate_of(const struct product *product,
                                         const struct parsed_object *original)
{
    const struct file *file = &product->object.file;
    const struct ca *subject = subject_of(product);
    const bool is_in_place =
        original != NULL && (product->kind == PRODUCT_CERTIFICATE ||
                             strcmp(file->uri, product->original->file.uri) == 0);
    struct certificate certificate = {
        .issuer = &product->ca->authority,
        .subject = subject != NULL ? &subject->authority : NULL,
        .ee_key = product->kind != PRODUCT_CERTIFICATE ? &product->key : NULL,
        .signed_object_uri = is_in_place ? NULL : file->uri,
        .serial = own_serial(product),
        .not_before_s = original != NULL && !product->is_renewed ? original->time_s : file->mtime_s,
        .not_after_s = product->expires_s,
        .practice_url = layout_of(product->ca->layout)->practice_url,
        .original = original,
        .is_renewed = product->is_renewed,
        .lacks_crl_pointer = !design_of(product->ca->design)->points_to_crl,
    };
    if (subject != NULL) {
        certificate.resources = subject->resources;
    } else if (product->kind == PRODUCT_MANIFEST) {
        certificate.resources = (struct resources){.addresses = {HOLDS_INHERITED, HOLDS_INHERITED},
                                                   .as_numbers = HOLDS_INHERITED};
    } else if (product->is_listed_roa) {
        certificate.address_blocks = ((const struct listed_roa *)product)->address_blocks;
    } else if (product->is_aspa) {
        const struct aspa aspa = payload_aspa(product->ca);
        certificate.resources = aspa_resources(&aspa);
    } else if (original == NULL && product->kind == PRODUCT_SIGNED) {
        const struct roa roa = payload_roa(product->ca, product->number, product->version);
        certificate.resources = roa_resources(&roa);
    }
    return certificate;
}

/* A real manifest keeps the order of its entries until it is reissued. */
static void order_like(const struct parsed_manifest *original,
                       const struct issued_manifest *manifest, struct file_list *ordered)
{
    const struct paged_set files = manifest->files;
    SCOPED(map_free) struct map unplaced = {0};
    SCOPED_MEMORY bool *is_placed = xcalloc(files.count, sizeof *is_placed);
    for (size_t i = 0; i < files.count; i++)
        map_put(&unplaced, span_of_text(uri_name(paged_at(files, i)->uri)), &is_placed[i]);
    for (size_t i = 0; i < original->entries.count; i++) {
        bool *placed = map_get(&unplaced, original->entries.items[i].name);
        if (placed != NULL && !*placed) {
            *placed = true;
            ARRAY_PUSH(ordered, paged_at(files, (size_t)(placed - is_placed)));
        }
    }
    for (size_t i = 0; i < files.count; i++) {
        if (!is_placed[i])
            ARRAY_PUSH(ordered, paged_at(files, i));
    }
}

/* Each manifest has a key of its own, and so an order of its own. */
static void shuffle(const struct issued_manifest *manifest, struct file_list *ordered)
{
    struct rng rng = rng_for(manifest->product.key.seed, "order", 0, 0);
    paged_copy(manifest->files, ordered);
    for (size_t left = ordered->count; left > 1; left--) {
        const size_t drawn = rng_below(&rng, left);
        const struct file *file = ordered->items[drawn];
        ordered->items[drawn] = ordered->items[left - 1];
        ordered->items[left - 1] = file;
    }
}

static void put_entry(struct buf *out, const struct ca *ca, const struct file *file)
{
    if (!object_of(file)->is_unpublished)
        design_of(ca->design)
            ->manifest_format->put_entry(out, span_of_text(uri_name(file->uri)), &file->hash);
}

static void put_entries(struct buf *out, const struct issued_manifest *manifest,
                        const struct parsed_manifest *original)
{
    if (out->is_blank) {
        buf_extend(out, manifest->sums.bytes);
        return;
    }
    SCOPED_MEMORY struct file_list ordered = {0};
    if (!manifest->product.is_renewed)
        order_like(original, manifest, &ordered);
    else if (manifest->is_shuffled)
        shuffle(manifest, &ordered);
    else
        paged_copy(manifest->files, &ordered);
    for (size_t i = 0; i < ordered.count; i++) {
        file_set_prefetch(file_list_view(&ordered), i);
        put_entry(out, manifest->product.ca, ordered.items[i]);
    }
}

/* `sign` is 1 or -1. The file may be NULL. */
static void sum_entry(struct issued_manifest *manifest, const struct file *file, int sign,
                      struct buf *blank)
{
    if (file == NULL)
        return;
    uint64_t hash = 0;
    memcpy(&hash, file->hash.bytes, sizeof hash);
    buf_clear(blank);
    put_entry(blank, manifest->product.ca, file);
    manifest->sums.bytes += (uint64_t)sign * blank->len;
    manifest->sums.hashes += (uint64_t)sign * le64toh(hash);
}

void manifest_sum_entries(struct issued_manifest *manifest)
{
    SCOPED(buf_free) struct buf blank = {.is_blank = true};
    if (manifest->previous == NULL) {
        manifest->sums = (struct entry_sums){0};
        for (size_t i = 0; i < manifest->files.count; i++)
            sum_entry(manifest, paged_at(manifest->files, i), 1, &blank);
        return;
    }
    SCOPED_MEMORY struct file_changes changes = {0};
    paged_diff(manifest->previous->files, manifest->files, &changes);
    manifest->sums = manifest->previous->sums;
    for (size_t i = 0; i < changes.count; i++) {
        sum_entry(manifest, changes.items[i].before, -1, &blank);
        sum_entry(manifest, changes.items[i].after, 1, &blank);
    }
}

/* Appends the content of a signed object that is no manifest, and gives its type. */
static struct span add_content(struct buf *out, const struct product *product,
                               const struct parsed_manifest *original)
{
    if (product->is_listed_roa) {
        buf_add(out, ((const struct listed_roa *)product)->content);
        return SPAN(OID_ROA);
    }
    if (product->original != NULL) {
        buf_add(out, original->object.content);
        return original->object.content_type;
    }
    if (product->is_aspa) {
        const struct aspa aspa = payload_aspa(product->ca);
        encode_aspa_content(out, &aspa);
        return SPAN(OID_ASPA);
    }
    const struct roa roa = payload_roa(product->ca, product->number, product->version);
    encode_roa_content(out, &roa);
    return SPAN(OID_ROA);
}

bool product_read_content(const struct product *product, struct buf *out, struct error *err)
{
    SCOPED(reread_free) struct reread reread = {0};
    if (!read_original(product, &reread, err))
        return false;
    add_content(out, product, &reread.parsed);
    return true;
}

/* Without those of a real original, which precede them. anatomy.c knows this order. */
static void crl_put_entries(struct buf *out, const struct issued_crl *crl)
{
    const int64_t time_s = crl->product.object.file.mtime_s;
    SCOPED_MEMORY ARRAY(const struct revocation *) newest_first = {0};
    for (const struct revocation *entry = crl->newest; entry != NULL; entry = entry->older) {
        if (entry->expires_s >= time_s)
            ARRAY_PUSH(&newest_first, entry);
    }
    backlog_put(out, crl->product.ca, crl_time_of(crl));
    while (newest_first.count > 0)
        encode_revocation(out, newest_first.items[--newest_first.count]);
}

static bool encode_issued_crl(struct buf *out, const struct issued_crl *crl,
                              const struct certificate *certificate, struct error *err)
{
    SCOPED(buf_free) struct buf entries = {.is_blank = out->is_blank};
    crl_put_entries(&entries, crl);
    const struct crl content = {.issuer = certificate->issuer,
                                .number = crl->number,
                                .this_update_s = certificate->not_before_s,
                                .next_update_s = certificate->not_after_s,
                                .entries = buf_span(&entries),
                                .original = certificate->original};
    return encode_crl(out, &content, err);
}

/* All that a CRL lists. It may be NULL. */
static bool add_revocations(struct buf *out, const struct issued_crl *crl, struct error *err)
{
    SCOPED(reread_free) struct reread reread = {0};
    if (crl == NULL)
        return true;
    if (!read_original(&crl->product, &reread, err))
        return false;
    buf_add(out, reread.parsed.object.revoked);
    crl_put_entries(out, crl);
    return true;
}

static bool add_manifest_content(struct buf *out, const struct issued_manifest *manifest,
                                 const struct parsed_manifest *original, struct error *err)
{
    const struct manifest_format *format = design_of(manifest->product.ca->design)->manifest_format;
    SCOPED(buf_free) struct buf entries = {.is_blank = out->is_blank};
    SCOPED(buf_free) struct buf revoked = {0};
    if (format->revocation_bytes != NULL && !add_revocations(&revoked, manifest->crl, err))
        return false;
    put_entries(&entries, manifest, original);
    format->encode(out, &(struct manifest_content){.facts = &manifest->facts,
                                                   .entries = buf_span(&entries),
                                                   .revoked = buf_span(&revoked)});
    return true;
}

static bool render_in(const struct envelope *envelope, const struct product *product,
                      struct buf *out, struct error *err)
{
    enum { USUAL_CONTENT_BYTES = 512 };
    SCOPED(reread_free) struct reread reread = {0};
    if (!read_original(product, &reread, err))
        return false;
    const struct certificate certificate =
        certificate_of(product, product->original != NULL ? &reread.parsed.object : NULL);
    if (product->kind == PRODUCT_CRL)
        return encode_issued_crl(out, (const struct issued_crl *)product, &certificate, err);
    if (product->kind == PRODUCT_CERTIFICATE)
        return encode_certificate(out, &certificate, err);
    SCOPED(buf_free) struct buf content = {0};
    buf_grow(&content, USUAL_CONTENT_BYTES);
    struct signed_content object = {.ee = &certificate, .type = SPAN(OID_MANIFEST)};
    if (product->kind == PRODUCT_MANIFEST) {
        const struct issued_manifest *manifest = (const struct issued_manifest *)product;
        object.manifest = &manifest->facts;
        content.is_blank = out->is_blank;
        if (!add_manifest_content(&content, manifest, &reread.parsed, err))
            return false;
    } else {
        object.type = add_content(&content, product, &reread.parsed);
    }
    object.content = buf_span(&content);
    return envelope->encode(out, &object, err);
}

bool product_render(const struct object *object, struct buf *out, struct error *err)
{
    const struct product *product = (const struct product *)object;
    return render_in(product_envelope(product), product, out, err);
}

bool product_read_parsable(const struct product *product, struct buf *out, struct error *err)
{
    const struct envelope *envelope = product_envelope(product);
    if (envelope == NULL || envelope->has_ee_key)
        return object_read(&product->object.file, out, err);
    return render_in(&standard_envelope, product, out, err);
}

bool product_render_original(const struct object *object, struct buf *out, struct error *err)
{
    return object_read(&((const struct product *)object)->original->file, out, err);
}

static void count_signature(struct object *object, const struct suite *suite)
{
    object->signatures++;
    object->verify_us += suite->verify_us > 0 ? (float)suite->verify_us : NAN;
}

void product_count_signatures(struct product *product)
{
    const struct envelope *envelope = product_envelope(product);
    product->object.is_parsed = product->ca != NULL;
    product->object.signatures = 0;
    product->object.verify_us = 0;
    if (product->ca != NULL && (envelope == NULL || envelope->has_ca_signature))
        count_signature(&product->object, product->ca->authority.key.suite);
    if (envelope != NULL && envelope->has_ee_signature)
        count_signature(&product->object, product->key.suite);
}
