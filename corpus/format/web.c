#include "corpus/format/web.h"

#include "base/encoding.h"
#include "base/rng.h"
#include "corpus/format/parse.h"

void web_add_base_url(struct buf *out, const struct corpus *corpus, const char *host)
{
    if (corpus->base_url != NULL)
        buf_add_text(out, corpus->base_url);
    else
        buf_printf(out, "https://%s", host);
}

void web_add_rrdp_folder(struct buf *out, const char *host, bool is_only_host, uint16_t repository)
{
    buf_add_text(out, "/rrdp/");
    if (!is_only_host)
        buf_printf(out, "%s/", host);
    if (repository == SOLE_REPOSITORY)
        return;
    /* A UUID, as Amazon's are. Its length counts in every certificate and notification. */
    uint8_t id[UUID_RAW_BYTES];
    struct rng rng = rng_for(0, "repository", rng_entity(span_of_text(host)), repository);
    rng_fill(&rng, id, sizeof id);
    uuid_encode(out, span_of(id, sizeof id));
    buf_add_byte(out, '/');
}

static const char *trust_anchor_host(const struct corpus *corpus)
{
    size_t at = corpus->hosts.count - 1;
    while (at > 0 && !location_holds(&corpus->hosts.items[at], corpus->trust_anchor->file.uri))
        at--;
    return corpus->hosts.items[at].name;
}

bool web_add_tal(struct buf *out, const struct corpus *corpus, struct error *err)
{
    enum { KEY_BYTES_PER_LINE = 48 };
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_object_free) struct parsed_object certificate = {0};
    if (!object_read(&corpus->trust_anchor->file, &bytes, err) ||
        !parse_object(buf_span(&bytes), &certificate, err))
        return false;
    web_add_base_url(out, corpus, trust_anchor_host(corpus));
    buf_add_text(out, "/" WEB_TRUST_ANCHOR "\n");
    if (corpus->has_valid_anchor)
        buf_printf(out, "%s\n", corpus->trust_anchor->file.uri);
    buf_add_byte(out, '\n');
    for (struct span key = certificate.public_key_info; key.len > 0;) {
        base64_encode(out, span_take(&key, KEY_BYTES_PER_LINE));
        buf_add_byte(out, '\n');
    }
    return true;
}
