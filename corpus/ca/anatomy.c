#include "corpus/ca/anatomy.h"

#include "base/rng.h"
#include "corpus/ca/backlog.h"
#include "corpus/catalogue/uri.h"

static uint64_t random_bytes(const struct product *product)
{
    if (product->ca == NULL)
        return 0;
    const struct envelope *envelope = product_envelope(product);
    uint64_t bytes = 0;
    if (envelope == NULL || envelope->has_ca_signature)
        bytes += product->ca->authority.key.suite->signature_bytes;
    if (envelope != NULL && envelope->has_ee_key)
        bytes += product->key.suite->key_bytes;
    if (envelope != NULL && envelope->has_ee_signature)
        bytes += product->key.suite->signature_bytes;
    return MIN_OF(bytes, product->object.file.size);
}

struct anatomy anatomy_of(const struct file *file)
{
    const struct product *product = product_of(file);
    struct anatomy anatomy = {.random_bytes = random_bytes(product)};
    /* A CA lists the same names under its next key, and so does its twin. */
    if (product->kind == PRODUCT_MANIFEST || product->kind == PRODUCT_CRL)
        anatomy.kin = (uint64_t)product->ca->content_index << 8 | product->kind;
    else
        anatomy.kin = rng_entity(span_of_text(file->uri));
    if (product->kind == PRODUCT_MANIFEST)
        anatomy.is_shuffled = ((const struct issued_manifest *)product)->is_shuffled;
    return anatomy;
}

const struct key *anatomy_key(const struct file *file)
{
    const struct product *product = product_of(file);
    if (product->kind == PRODUCT_CERTIFICATE)
        return product->subject != NULL ? &product->subject->authority.key : &product->key;
    const struct envelope *envelope = product_envelope(product);
    return envelope != NULL && envelope->has_ee_key ? &product->key : NULL;
}

uint64_t anatomy_new_bytes(struct file_change change)
{
    if (files_match(change.before, change.after) || change.after == NULL)
        return 0;
    const struct product *product = product_of(change.after);
    const struct key *key = anatomy_key(change.after);
    const struct key *held = change.before != NULL ? anatomy_key(change.before) : NULL;
    uint64_t bytes = random_bytes(product);
    if (key == NULL)
        return bytes;
    /* A CA's key outlasts its certificates, so it is not among their random bytes. */
    if (product->kind == PRODUCT_CERTIFICATE)
        bytes += key->suite->key_bytes;
    if (held != NULL && held->seed == key->seed && held->suite == key->suite)
        bytes -= MIN_OF(bytes, key->suite->key_bytes);
    return MIN_OF(bytes, change.after->size);
}

static uint64_t entry_bytes(const struct manifest_format *format, const struct file *file)
{
    return format->entry_bytes + strlen(uri_name(file->uri));
}

/*
 * In a long list it matters little where exactly an entry stands, and reading each name is slow. So
 * a few entries stand for all. 0 for a short list.
 */
static uint64_t usual_entry_bytes(const struct manifest_format *format, struct paged_set files)
{
    enum { LONG_LIST = 250, SAMPLES = 16 };
    uint64_t bytes = 0;
    for (size_t i = 0; files.count > LONG_LIST && i < SAMPLES; i++)
        bytes += entry_bytes(format, paged_at(files, files.count * (2 * i + 1) / SAMPLES / 2));
    return (bytes + SAMPLES / 2) / SAMPLES;
}

static void share_file_list(const struct issued_manifest *old, const struct issued_manifest *later,
                            struct stretches *shared)
{
    const struct manifest_format *format = design_of(old->product.ca->design)->manifest_format;
    /* In a new order, hardly any two entries stay together. Each still recurs by itself. */
    if ((old->is_shuffled || later->is_shuffled) && shared->least_bytes > DIGEST_BYTES)
        return;
    const struct paged_set files = later->files;
    uint64_t at = format->list_start(old->product.object.file.size);
    const uint64_t usual_bytes = usual_entry_bytes(format, old->files);
    uint64_t start = at;
    for (size_t i = 0, next = 0; i < old->files.count; i++) {
        const size_t same = usual_bytes > 0 ? paged_common_run(old->files, i, files, next) : 0;
        at += same * usual_bytes;
        next += same;
        if ((i += same) == old->files.count)
            break;
        const struct file *file = paged_at(old->files, i);
        if (object_of(file)->is_unpublished) {
            next += next < files.count && object_of(paged_at(files, next))->is_unpublished;
            continue;
        }
        const uint64_t end = at + (usual_bytes > 0 ? usual_bytes : entry_bytes(format, file));
        int order = 1;
        while (next < files.count &&
               (order = paged_at(files, next) == file
                            ? 0
                            : strcmp(paged_at(files, next)->uri, file->uri)) < 0) {
            stretches_add(shared, start, at);
            start = at;
            next++;
        }
        if (order != 0 || paged_at(files, next) != file) {
            stretches_add(shared, start, order == 0 ? end - DIGEST_BYTES : at);
            start = end;
        }
        next += order == 0;
        at = end;
    }
    stretches_add(shared, start, at);
}

/* A CRL lists a backlog or a real original's entries, and then what has been revoked since. */
static void share_revocations(const struct issued_crl *old, const struct issued_crl *later,
                              struct stretch list, struct stretches *shared)
{
    const struct crl_time from = crl_time_of(old);
    const struct crl_time to = crl_time_of(later);
    uint64_t end = list.end;
    uint64_t at = end;
    SCOPED(buf_free) struct buf usual = {0};
    if (old->newest != NULL)
        encode_revocation(&usual, old->newest);
    for (const struct revocation *entry = old->newest; entry != NULL; entry = entry->older) {
        if (entry->expires_s < from.time_s)
            continue;
        const uint64_t entry_start = at - MIN_OF(at, usual.len);
        if (entry->expires_s < to.time_s) {
            stretches_add(shared, at, end);
            end = entry_start;
        }
        at = entry_start;
    }
    stretches_add(shared, backlog_find_kept(old->product.ca, from, to, list.start, shared), end);
}

static uint64_t end_before(const struct product *product, uint64_t bytes_besides_signatures)
{
    const uint64_t size = product->object.file.size;
    return size - MIN_OF(size, bytes_besides_signatures + random_bytes(product));
}

static void share_crl(const struct issued_crl *old, const struct issued_crl *later,
                      struct stretches *shared)
{
    /* As in encode_x509.c */
    enum { BEFORE_LIST_BYTES = 110, AFTER_LIST_BYTES = 70 };
    const struct stretch list = {BEFORE_LIST_BYTES, end_before(&old->product, AFTER_LIST_BYTES)};
    share_revocations(old, later, list, shared);
}

struct stretch anatomy_listed_revocations(const struct file *file)
{
    const struct product *product = product_of(file);
    if (product->kind != PRODUCT_MANIFEST)
        return (struct stretch){0};
    const struct manifest_format *format = design_of(product->ca->design)->manifest_format;
    if (format->revocation_bytes == NULL)
        return (struct stretch){0};
    const struct issued_manifest *manifest = (const struct issued_manifest *)product;
    const struct paged_set files = manifest->files;
    const uint64_t usual_bytes = usual_entry_bytes(format, files);
    uint64_t start =
        format->list_start(file->size) + usual_bytes * (files.count - (manifest->crl != NULL));
    for (size_t i = 0; usual_bytes == 0 && i < files.count; i++) {
        if (!object_of(paged_at(files, i))->is_unpublished)
            start += entry_bytes(format, paged_at(files, i));
    }
    const uint64_t end = end_before(product, format->after_revocations_bytes);
    return (struct stretch){MIN_OF(start, end), end};
}

/* A manifest may list what its CRL would. That is the CRL's list, to another scale. */
static void share_listed_revocations(const struct issued_manifest *old,
                                     const struct issued_manifest *later, struct stretches *shared)
{
    enum { DER_BESIDES_SERIAL_BYTES = 19 };
    const struct ca *ca = old->product.ca;
    const struct manifest_format *format = design_of(ca->design)->manifest_format;
    if (format->revocation_bytes == NULL || old->crl == NULL || later->crl == NULL)
        return;
    const struct stretch place = anatomy_listed_revocations(&old->product.object.file);
    const double scale =
        format->revocation_bytes(ca->serial_bytes) / (DER_BESIDES_SERIAL_BYTES + ca->serial_bytes);
    SCOPED_MEMORY struct stretches in_crl = {0};
    const struct stretch list = {.end = (uint64_t)((double)(place.end - place.start) / scale)};
    share_revocations(old->crl, later->crl, list, &in_crl);
    for (size_t i = 0; i < in_crl.count; i++) {
        const struct stretch kept = in_crl.items[i];
        stretches_add(shared, place.start + (uint64_t)((double)kept.start * scale),
                      MIN_OF(place.end, place.start + (uint64_t)((double)kept.end * scale)));
    }
}

static void share_envelope(const struct product *old, struct stretches *shared)
{
    const struct envelope *envelope = product_envelope(old);
    if (envelope == NULL || envelope->find_stable == NULL)
        return;
    const struct signed_outline outline = {.file = &old->object.file,
                                           .issuer = &old->ca->authority,
                                           .ee_suite = old->key.suite,
                                           .is_manifest = old->kind == PRODUCT_MANIFEST,
                                           .points_to_crl =
                                               design_of(old->ca->design)->points_to_crl};
    envelope->find_stable(&outline, shared);
}

/*
 * Facts tell how a list was edited here, but not how two real objects differ, nor two long
 * certificates or ROAs. An ordinary object is not worth reading, as little but its URIs outlasts
 * it.
 */
static bool must_be_read(const struct product *old, const struct product *later)
{
    enum { ORDINARY_BYTES = 2000 };
    const bool is_list = old->kind == PRODUCT_MANIFEST || old->kind == PRODUCT_CRL;
    if (is_list && old->kind == later->kind && old->original == later->original)
        return false;
    if (old->kind == PRODUCT_CRL)
        return true;
    return old->object.file.size - random_bytes(old) > ORDINARY_BYTES;
}

static bool share_by_reading(struct file_change change, struct stretches *shared, struct error *err)
{
    SCOPED(buf_free) struct buf old = {0};
    SCOPED(buf_free) struct buf later = {0};
    if (!object_read(change.before, &old, err) || !object_read(change.after, &later, err))
        return false;
    stretches_find(shared, buf_span(&old), buf_span(&later));
    return true;
}

bool anatomy_find_shared(struct file_change change, struct stretches *shared, struct error *err)
{
    const struct product *old = product_of(change.before);
    const struct product *later = product_of(change.after);
    if (change.before->size - random_bytes(old) < shared->least_bytes)
        return true;
    if (must_be_read(old, later))
        return share_by_reading(change, shared, err);
    if (old->kind != later->kind)
        return true;
    if (old->kind == PRODUCT_CRL && old->ca == later->ca)
        share_crl((const struct issued_crl *)old, (const struct issued_crl *)later, shared);
    if (old->kind == PRODUCT_MANIFEST)
        share_file_list((const struct issued_manifest *)old, (const struct issued_manifest *)later,
                        shared);
    if (old->kind == PRODUCT_MANIFEST && old->ca == later->ca)
        share_listed_revocations((const struct issued_manifest *)old,
                                 (const struct issued_manifest *)later, shared);
    if (old->ca == later->ca)
        share_envelope(old, shared);
    return true;
}
