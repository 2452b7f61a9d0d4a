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
               "<%s xmlns=\"" RRDP_NAMESPACE "\" version=\"%s\" session_id=\"%s\" serial=\"%" PRIu64
               "\">\n",
               rrdp_kind_name(header->kind), header->codec != NULL ? header->codec->version : "1",
               header->position.session, header->position.serial);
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

static void add_base64_lines(struct buf *out, struct span content, uint32_t line_chars)
{
    SCOPED(buf_free) struct buf text = {0};
    base64_encode(&text, content);
    struct span rest = buf_span(&text);
    while (rest.len > line_chars) {
        buf_add(out, span_take(&rest, line_chars));
        buf_add_byte(out, '\n');
    }
    buf_add(out, rest);
}

static const char *element_of(const struct file_change *change)
{
    const struct rrdp_codec *codec = rrdp_codec_of(change);
    if (codec != NULL)
        return codec->element;
    return change->after != NULL ? "publish" : "withdraw";
}

static void add_element(struct buf *out, const struct file_change *change, struct span content,
                        uint32_t line_chars)
{
    const struct span element = span_of_text(element_of(change));
    buf_add_byte(out, '<');
    buf_add(out, element);
    add_attributes(out, file_change_uri(change), change->before ? &change->before->hash : NULL);
    if (change->after == NULL) {
        buf_add_text(out, "/>\n");
        return;
    }
    buf_add_byte(out, '>');
    if (line_chars > 0)
        add_base64_lines(out, content, line_chars);
    else
        base64_encode(out, content);
    buf_add_text(out, "</");
    buf_add(out, element);
    buf_add_text(out, ">\n");
}

void rrdp_add_change(struct buf *out, const struct file_change *change, struct span content)
{
    add_element(out, change, content, 0);
}

uint64_t rrdp_change_bytes(const struct file_change *change, struct buf *scratch)
{
    buf_clear(scratch);
    rrdp_add_change(scratch, change, SPAN(""));
    return scratch->len + (change->after != NULL ? base64_length(change->after->size) : 0);
}

/* One for each element, and for the root's two tags. */
static int64_t count_lines(size_t elements)
{
    return (int64_t)elements + 2;
}

/* A file that is published again as it was is no change. */
static size_t count_changed(const struct step *step)
{
    size_t count = 0;
    for (size_t i = 0; i < step->change_count; i++)
        count += !files_match(step->changes[i].before, step->changes[i].after);
    return count;
}

uint64_t rrdp_lay_out_delta(struct rrdp_header *header, const struct file_changes *changes,
                            const struct step *step)
{
    SCOPED(buf_free) struct buf scratch = {0};
    header->line_chars = step->delta != NULL ? step->delta->line_chars : 0;
    rrdp_add_start(&scratch, header);
    rrdp_add_end(&scratch, RRDP_DELTA);
    uint64_t bytes = scratch.len;
    for (size_t i = 0; i < changes->count; i++) {
        const struct file *file = changes->items[i].after;
        bytes += rrdp_change_bytes(&changes->items[i], &scratch);
        if (file != NULL)
            bytes += base64_line_breaks(file->size, header->line_chars);
    }
    if (step->delta != NULL && changes->count == count_changed(step))
        header->padding_bytes =
            MAX_OF((int64_t)step->delta->bytes - (int64_t)bytes, -count_lines(changes->count));
    return (uint64_t)((int64_t)bytes + header->padding_bytes);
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

/* Gives the line that has just been added its share of the padding. */
static void pad_line(struct xml_stream *self, size_t line)
{
    const int64_t total = self->header.padding_bytes;
    const int64_t lines = count_lines(self->count);
    const int64_t share = total * (int64_t)(line + 1) / lines - total * (int64_t)line / lines;
    if (share < 0)
        self->chunk.len--;
    else
        buf_add_repeated(&self->chunk, ' ', (size_t)share);
}

static bool xml_next(struct stream *stream, struct span *chunk, struct error *err)
{
    enum { CHUNK_BYTES = 48 << 10 };
    struct xml_stream *self = (struct xml_stream *)stream;
    buf_clear(&self->chunk);
    if (self->next == 0 && !self->ended) {
        rrdp_add_start(&self->chunk, &self->header);
        pad_line(self, 0);
    }
    while (self->next < self->count && self->chunk.len < CHUNK_BYTES) {
        const struct file_change *change = &self->changes[self->next++];
        buf_clear(&self->content);
        if (change->after != NULL && !object_read(change->after, &self->content, err))
            return false;
        add_element(&self->chunk, change, buf_span(&self->content), self->header.line_chars);
        pad_line(self, self->next);
    }
    if (self->next == self->count && !self->ended) {
        rrdp_add_end(&self->chunk, self->header.kind);
        pad_line(self, self->count + 1);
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
