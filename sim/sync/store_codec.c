#include "sim/sync/store_codec.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"

void store_encode(struct buf *out, const struct store *store)
{
    const struct file_set files = store_files(store);
    der_put(out, DER_OCTETS, store_notes(store));
    for (size_t i = 0; i < files.count; i++) {
        der_put(out, DER_OCTETS, span_of_text(files.items[i]->uri));
        der_put(out, DER_OCTETS, digest_span(&files.items[i]->hash));
        der_put_uint(out, files.items[i]->size);
    }
}

bool store_decode(struct der *in, struct store **store, struct error *err)
{
    const struct span notes = der_take(in, DER_OCTETS);
    SCOPED(staging_free) struct staging staging = {0};
    while (der_has_more(in)) {
        char uri[URI_MAX_BYTES + 1];
        struct file file = {.uri = uri};
        text_copy(uri, sizeof uri, der_take(in, DER_OCTETS));
        der_take_octets(in, file.hash.bytes, DIGEST_BYTES);
        file.size = (uint32_t)der_take_uint(in);
        if (!in->status->malformed && !staging_put(&staging, &file, err))
            return false;
    }
    if (in->status->malformed)
        return fail(err, "it is damaged");
    *store = staging_commit(&staging, notes);
    return true;
}

bool store_with_mtimes(const struct corpus *corpus, struct file_set files, struct store **store,
                       struct error *err)
{
    SCOPED(staging_free) struct staging staging = {0};
    for (size_t i = 0; i < files.count; i++) {
        struct file file = *files.items[i];
        const struct file *object = corpus_find(corpus, &file.hash);
        file.mtime_s = object != NULL ? object->mtime_s : 0;
        if (!staging_put(&staging, &file, err))
            return false;
    }
    *store = staging_commit(&staging, SPAN(""));
    return true;
}
