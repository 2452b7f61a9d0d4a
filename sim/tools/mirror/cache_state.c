#include "sim/tools/mirror/cache_state.h"

#include <unistd.h>

#include "base/fs.h"
#include "sim/sync/store_codec.h"

#define MAGIC "rpkisim sync state"
enum { STATE_VERSION = 1 };

bool cache_state_write(const char *path, const char *url, const struct store *store,
                       struct error *err)
{
    SCOPED(buf_free) struct buf out = {0};
    const size_t whole = der_open(&out, DER_SEQUENCE);
    der_put(&out, DER_IA5, SPAN(MAGIC));
    der_put_uint(&out, STATE_VERSION);
    der_put(&out, DER_OCTETS, span_of_text(url));
    store_encode(&out, store);
    der_close(&out, whole);
    const struct digest checksum = digest_of(buf_span(&out));
    der_put(&out, DER_OCTETS, digest_span(&checksum));
    return fs_write(path, buf_span(&out), err);
}

/* Release 0.1.0 wrote no checksum, and a later one may end in another way. */
static bool has_wrong_checksum(struct span bytes, struct span trailer)
{
    const struct digest checksum = digest_of(span_of(bytes.data, bytes.len - trailer.len));
    const struct span given = der_take(&(struct der){trailer, &(struct der_status){0}}, DER_OCTETS);
    return given.len == DIGEST_BYTES && !span_equal(given, digest_span(&checksum));
}

bool cache_state_read(const char *path, struct arena *arena, struct cache_state *state,
                      struct error *err)
{
    *state = (struct cache_state){0};
    if (access(path, F_OK) != 0)
        return true;
    SCOPED(buf_free) struct buf bytes = {0};
    if (!fs_read(path, sink_into(&bytes), err))
        return false;
    struct der_status status = {0};
    struct der file = {buf_span(&bytes), &status};
    struct der in = der_enter(&file, DER_SEQUENCE);
    der_require(&in, span_equal(der_take(&in, DER_IA5), SPAN(MAGIC)) &&
                         !has_wrong_checksum(buf_span(&bytes), file.rest));
    if (der_take_uint(&in) > STATE_VERSION && !status.malformed)
        return fail(err, "%s: a later release of rpkisim wrote it", path);
    const struct span url = der_take(&in, DER_OCTETS);
    state->is_damaged = status.malformed || !store_decode(&in, &state->store, &(struct error){0});
    if (!state->is_damaged)
        state->url = arena_text(arena, url);
    return true;
}
