#include "sim/tools/mirror/cache_state.h"

#include <unistd.h>

#include "base/der.h"
#include "base/fs.h"
#include "base/text.h"
#include "corpus/uri.h"

#define MAGIC "rpkisim sync state"
enum { STATE_VERSION = 1 };

bool cache_state_write(const char *path, const char *url, const struct store *store,
                       struct error *err)
{
    const struct file_set files = store_files(store);
    struct buf out = {0};
    const size_t whole = der_open(&out, DER_SEQUENCE);
    der_put(&out, DER_IA5, SPAN(MAGIC));
    der_put_uint(&out, STATE_VERSION);
    der_put(&out, DER_OCTETS, span_of_text(url));
    der_put(&out, DER_OCTETS, store_notes(store));
    for (size_t i = 0; i < files.count; i++) {
        der_put(&out, DER_OCTETS, span_of_text(files.items[i]->uri));
        der_put(&out, DER_OCTETS, digest_span(&files.items[i]->hash));
        der_put_uint(&out, files.items[i]->size);
    }
    der_close(&out, whole);
    const bool ok = buf_check(&out, err) && fs_write(path, buf_span(&out), err);
    buf_free(&out);
    return ok;
}

static bool decode(struct span bytes, struct store **store, struct error *err)
{
    struct der_status status = {0};
    struct der in = der_enter(&(struct der){bytes, &status}, DER_SEQUENCE);
    der_require(&in, span_equal(der_take(&in, DER_IA5), SPAN(MAGIC)));
    if (der_take_uint(&in) > STATE_VERSION)
        return fail(err, "a later release of rpkisim wrote it");
    der_take(&in, DER_OCTETS); /* the URL, for people */
    const struct span notes = der_take(&in, DER_OCTETS);
    struct staging staging = {0};
    bool ok = true;
    while (ok && der_has_more(&in)) {
        char uri[URI_MAX_BYTES + 1];
        struct file file = {.uri = uri};
        text_copy(uri, sizeof uri, der_take(&in, DER_OCTETS));
        der_take_octets(&in, file.hash.bytes, DIGEST_BYTES);
        file.size = (uint32_t)der_take_uint(&in);
        ok = status.malformed || staging_put(&staging, &file, err);
    }
    ok = ok && (!status.malformed || fail(err, "it is damaged; remove it to sync afresh")) &&
         staging_commit(&staging, notes, store, err);
    staging_free(&staging);
    return ok;
}

bool cache_state_read(const char *path, struct store **store, struct error *err)
{
    *store = NULL;
    if (access(path, F_OK) != 0)
        return true;
    struct buf bytes = {0};
    const bool ok = fs_read(path, sink_into(&bytes), err) &&
                    (decode(buf_span(&bytes), store, err) || fail_in(err, "%s", path));
    buf_free(&bytes);
    return ok;
}
