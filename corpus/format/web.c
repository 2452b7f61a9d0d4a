#include "corpus/format/web.h"

#include "base/encoding.h"
#include "base/fs.h"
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

const struct location *web_anchor_host(const struct corpus *corpus, size_t anchor)
{
    const char *uri = corpus->trust_anchors.items[anchor]->uri;
    size_t at = corpus->hosts.count - 1;
    while (at > 0 && !location_holds(&corpus->hosts.items[at], uri))
        at--;
    return &corpus->hosts.items[at];
}

/* All hosts may share one web tree. */
void web_add_anchor_path(struct buf *out, const struct corpus *corpus, size_t anchor)
{
    if (anchor > 0)
        buf_printf(out, "/%s", web_anchor_host(corpus, anchor)->name);
    buf_add_text(out, "/" WEB_TRUST_ANCHOR);
}

bool web_add_tal(struct buf *out, const struct corpus *corpus, size_t anchor, struct error *err)
{
    enum { KEY_BYTES_PER_LINE = 48 };
    const struct file *file = corpus->trust_anchors.items[anchor];
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_object_free) struct parsed_object certificate = {0};
    if (!object_read(file, &bytes, err) || !parse_object(buf_span(&bytes), &certificate, err))
        return false;
    web_add_base_url(out, corpus, web_anchor_host(corpus, anchor)->name);
    web_add_anchor_path(out, corpus, anchor);
    buf_add_byte(out, '\n');
    if (corpus->has_valid_anchor)
        buf_printf(out, "%s\n", file->uri);
    buf_add_byte(out, '\n');
    for (struct span key = certificate.public_key_info; key.len > 0;) {
        base64_encode(out, span_take(&key, KEY_BYTES_PER_LINE));
        buf_add_byte(out, '\n');
    }
    return true;
}

void web_add_tal_name(struct buf *out, const struct corpus *corpus, size_t anchor)
{
    if (corpus->trust_anchors.count == 1)
        buf_add_text(out, WEB_TAL);
    else
        buf_printf(out, "%s.tal", web_anchor_host(corpus, anchor)->name);
}

bool web_write_tals(const char *folder, const struct corpus *corpus, struct error *err)
{
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        SCOPED(buf_free) struct buf tal = {0};
        SCOPED(buf_free) struct buf path = {0};
        buf_printf(&path, "%s/", folder);
        web_add_tal_name(&path, corpus, i);
        if (!web_add_tal(&tal, corpus, i, err) || !fs_write(buf_text(&path), buf_span(&tal), err))
            return false;
    }
    return true;
}
