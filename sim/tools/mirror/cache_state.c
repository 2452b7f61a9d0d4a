#include "sim/tools/mirror/cache_state.h"

#include <unistd.h>

#include "base/fs.h"
#include "sim/sync/store_codec.h"

#define MAGIC "rpkisim sync state"
enum { STATE_VERSION = 1 };

bool cache_state_write(const char *path, const char *url, const struct store *store,
                       struct error *err)
{
    struct buf out = {0};
    const size_t whole = der_open(&out, DER_SEQUENCE);
    der_put(&out, DER_IA5, SPAN(MAGIC));
    der_put_uint(&out, STATE_VERSION);
    der_put(&out, DER_OCTETS, span_of_text(url));
    store_encode(&out, store);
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
    return store_decode(&in, store, err);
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
