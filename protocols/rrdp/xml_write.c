#include "protocols/rrdp/xml.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/text.h"

const char *rrdp_kind_name(enum rrdp_kind kind)
{
    static const char *const names[RRDP_KIND_COUNT] = {"notification", "snapshot", "delta"};
    return names[kind];
}

void rrdp_add_start(struct buf *out, const struct rrdp_header *header)
{
    buf_printf(out,
               "<%s xmlns=\"" RRDP_NAMESPACE "\" version=\"1\" session_id=\"%s\" serial=\"%" PRIu64
               "\">\n",
               rrdp_kind_name(header->kind), header->position.session, header->position.serial);
}

void rrdp_add_end(struct buf *out, enum rrdp_kind kind)
{
    buf_printf(out, "</%s>\n", rrdp_kind_name(kind));
}

static void add_attributes(struct buf *out, const char *uri, const struct digest *hash)
{
    buf_add_text(out, " uri=\"");
    text_add_markup(out, uri);
    if (hash != NULL) {
        buf_add_text(out, "\" hash=\"");
        hex_encode(out, digest_span(hash));
    }
    buf_add_byte(out, '"');
}

void rrdp_add_link(struct buf *out, const struct rrdp_header *target, const char *url,
                   const struct digest *hash)
{
    buf_printf(out, "<%s", rrdp_kind_name(target->kind));
    if (target->kind == RRDP_DELTA)
        buf_printf(out, " serial=\"%" PRIu64 "\"", target->position.serial);
    add_attributes(out, url, hash);
    buf_add_text(out, "/>\n");
}

void rrdp_add_change(struct buf *out, const struct file_change *change, struct span content)
{
    buf_add_text(out, change->after != NULL ? "<publish" : "<withdraw");
    add_attributes(out, file_change_uri(change), change->before ? &change->before->hash : NULL);
    if (change->after == NULL) {
        buf_add_text(out, "/>\n");
        return;
    }
    buf_add_byte(out, '>');
    base64_encode(out, content);
    buf_add_text(out, "</publish>\n");
}

uint64_t rrdp_change_bytes(const struct file_change *change, struct buf *scratch)
{
    buf_clear(scratch);
    rrdp_add_change(scratch, change, SPAN(""));
    return scratch->len + (change->after != NULL ? base64_length(change->after->size) : 0);
}

void rrdp_add_file_name(struct buf *out, const struct rrdp_header *header)
{
    buf_printf(out, "%s/%" PRIu64 "/%s.xml", header->position.session, header->position.serial,
               rrdp_kind_name(header->kind));
}

struct xml_stream {
    struct stream stream;
    struct rrdp_header header;
    struct buf chunk;
    struct buf content;
    bool ended;
    size_t next;
    size_t count;
    struct file_change changes[];
};

static bool xml_next(struct stream *stream, struct span *chunk, struct error *err)
{
    enum { CHUNK_BYTES = 48 << 10 };
    struct xml_stream *self = (struct xml_stream *)stream;
    buf_clear(&self->chunk);
    if (self->next == 0 && !self->ended)
        rrdp_add_start(&self->chunk, &self->header);
    while (self->next < self->count && self->chunk.len < CHUNK_BYTES) {
        const struct file_change *change = &self->changes[self->next++];
        buf_clear(&self->content);
        if (change->after != NULL && !object_read(change->after, &self->content, err))
            return false;
        rrdp_add_change(&self->chunk, change, buf_span(&self->content));
    }
    if (self->next == self->count && !self->ended) {
        rrdp_add_end(&self->chunk, self->header.kind);
        self->ended = true;
    }
    *chunk = buf_span(&self->chunk);
    return true;
}

static void xml_close(struct stream *stream)
{
    struct xml_stream *self = (struct xml_stream *)stream;
    buf_free(&self->chunk);
    buf_free(&self->content);
    free(self);
}

struct stream *rrdp_stream(const struct rrdp_header *header, const struct file_changes *changes)
{
    struct xml_stream *self = xmalloc(sizeof *self + changes->count * sizeof *self->changes);
    *self = (struct xml_stream){
        .stream = {xml_next, xml_close}, .header = *header, .count = changes->count};
    for (size_t i = 0; i < changes->count; i++)
        self->changes[i] = changes->items[i];
    return &self->stream;
}
