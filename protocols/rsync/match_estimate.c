#include "protocols/rsync/match_estimate.h"

#include "corpus/catalogue/uri.h"

/* Counts the whole blocks within a stretch of the old file that stays as it is. */
static void add_stretch(struct rsync_match *match, uint64_t start, uint64_t end,
                        uint32_t block_bytes)
{
    const uint64_t first = (start + block_bytes - 1) / block_bytes;
    if (end / block_bytes > first) {
        match->blocks += end / block_bytes - first;
        match->runs++;
    }
}

static uint64_t entry_bytes(const struct file *file)
{
    return 7 + DIGEST_BYTES + strlen(uri_name(file->uri));
}

/*
 * In a long list it matters little where exactly the blocks fall, and reading each name is slow. So
 * a few entries stand for all. 0 for a short list.
 */
static uint64_t usual_entry_bytes(struct file_set files)
{
    enum { LONG_LIST = 250, SAMPLES = 16 };
    uint64_t bytes = 0;
    for (size_t i = 0; files.count > LONG_LIST && i < SAMPLES; i++)
        bytes += entry_bytes(files.items[files.count * (2 * i + 1) / SAMPLES / 2]);
    return (bytes + SAMPLES / 2) / SAMPLES;
}

static struct rsync_match match_manifest(const struct issued_manifest *old, struct file_set files,
                                         uint32_t block_bytes)
{
    /* As in encode_cms.c: eight elements enclose the list, and each entry ends in its hash. */
    enum { FIELDS_BYTES = 91, ENCLOSING = 8 };
    struct rsync_match match = {0};
    uint64_t at = FIELDS_BYTES + ENCLOSING * (old->product.object.file.size > UINT16_MAX ? 5U : 4U);
    const uint64_t usual_bytes = usual_entry_bytes(old->files);
    uint64_t start = at;
    for (size_t i = 0, next = 0; i < old->files.count; i++) {
        const size_t same = usual_bytes > 0 ? file_sets_common_run(old->files, i, files, next) : 0;
        at += same * usual_bytes;
        next += same;
        if ((i += same) == old->files.count)
            break;
        const struct file *file = old->files.items[i];
        const uint64_t end = at + (usual_bytes > 0 ? usual_bytes : entry_bytes(file));
        int order = 1;
        while (next < files.count &&
               (order = files.items[next] == file ? 0 : strcmp(files.items[next]->uri, file->uri)) <
                   0) {
            add_stretch(&match, start, at, block_bytes);
            start = at;
            next++;
        }
        if (order != 0 || files.items[next] != file) {
            add_stretch(&match, start, order == 0 ? end - DIGEST_BYTES : at, block_bytes);
            start = end;
        }
        next += order == 0;
        at = end;
    }
    add_stretch(&match, start, at, block_bytes);
    return match;
}

/* Entries are taken to leave from the front of the list, and to join at its end. */
static struct rsync_match match_crl(const struct product *old, const struct file *after,
                                    uint32_t block_bytes)
{
    enum { BEFORE_LIST_BYTES = 110, AFTER_LIST_BYTES = 70 };
    struct rsync_match match = {0};
    const uint64_t size = old->object.file.size;
    const uint64_t tail = AFTER_LIST_BYTES + old->ca->authority.key.suite->signature_bytes;
    if (size > tail)
        add_stretch(&match, BEFORE_LIST_BYTES + size - MIN_OF(size, after->size), size - tail,
                    block_bytes);
    return match;
}

/*
 * An EE certificate's extensions stay as they are after the key's identifier: three URIs, and what
 * it holds. A ROA lists that in its content too.
 */
static void match_signed(struct rsync_match *match, const struct product *old, uint32_t block_bytes)
{
    enum {
        BEFORE_CONTENT_BYTES = 80,
        SIGNER_BYTES = 174,
        OTHER_STABLE_BYTES = 250,
        OTHER_BYTES = 360
    };
    const struct authority *issuer = &old->ca->authority;
    if (issuer->crl_uri == NULL || issuer->certificate_uri == NULL)
        return;
    const uint64_t size = old->object.file.size;
    const uint64_t end = size - MIN_OF(size, SIGNER_BYTES + old->key.suite->signature_bytes +
                                                 issuer->key.suite->signature_bytes);
    uint64_t stable = OTHER_STABLE_BYTES + strlen(issuer->crl_uri) +
                      strlen(issuer->certificate_uri) + strlen(old->object.file.uri);
    if (old->kind == PRODUCT_SIGNED) {
        const uint64_t list =
            (end - MIN_OF(end, stable + OTHER_BYTES + old->key.suite->key_bytes)) / 2;
        add_stretch(match, BEFORE_CONTENT_BYTES, BEFORE_CONTENT_BYTES + list, block_bytes);
        stable += list;
    }
    add_stretch(match, end - MIN_OF(end, stable), end, block_bytes);
}

struct rsync_match rsync_match_estimate(struct file_change change, uint32_t block_bytes)
{
    const struct product *old = product_of(change.before);
    if (old == NULL || old->kind != product_of(change.after)->kind)
        return (struct rsync_match){0};
    if (old->kind == PRODUCT_CRL)
        return match_crl(old, change.after, block_bytes);
    struct rsync_match match = {0};
    if (old->kind == PRODUCT_MANIFEST)
        match = match_manifest((const struct issued_manifest *)old,
                               ((const struct issued_manifest *)change.after)->files, block_bytes);
    if ((old->kind == PRODUCT_MANIFEST || old->kind == PRODUCT_SIGNED) &&
        old->ca == product_of(change.after)->ca)
        match_signed(&match, old, block_bytes);
    return match;
}
