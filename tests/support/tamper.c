#include "tests/support/tamper.h"

struct tamperer {
    struct publisher publisher;
    struct publisher *honest;
    struct tampering tampering;
};

static bool tampered_find(struct publisher *publisher, const char *path, struct resource *resource,
                          struct error *err)
{
    const struct tamperer *self = (struct tamperer *)publisher;
    const struct tampering *how = &self->tampering;
    const bool is_target = how->path_part != NULL && strstr(path, how->path_part) != NULL;
    if (is_target && how->from.len == 0)
        return true;
    MUST(self->honest->find(self->honest, path, resource, err));
    if (!is_target || resource->body == NULL)
        return true;

    struct buf honest = {0};
    struct buf spoilt = {0};
    MUST(stream_drain(resource->body, sink_into(&honest), err));
    stream_close(resource->body);
    struct span rest = buf_span(&honest);
    const uint8_t *found = memmem(rest.data, rest.len, how->from.data, how->from.len);
    if (found != NULL) {
        buf_add(&spoilt, span_take(&rest, (size_t)(found - rest.data)));
        buf_add(&spoilt, how->to);
        span_take(&rest, how->from.len);
    }
    buf_add(&spoilt, rest);
    resource->id = digest_of(buf_span(&spoilt));
    resource->size = spoilt.len;
    resource->body = stream_owning(&spoilt);
    buf_free(&honest);
    return true;
}

static bool passed_update(struct publisher *publisher, const struct listing *listing, int64_t now_s,
                          struct error *err)
{
    struct publisher *honest = ((struct tamperer *)publisher)->honest;
    return honest->update(honest, listing, now_s, err);
}

static void free_both(struct publisher *publisher)
{
    struct publisher *honest = ((struct tamperer *)publisher)->honest;
    honest->free(honest);
    free(publisher);
}

void tamper_with(struct origin *origin, struct tampering tampering)
{
    struct publisher **slot = &origin->site.publishers[0];
    if ((*slot)->find != tampered_find) {
        struct tamperer *self = malloc(sizeof *self);
        MUST(self != NULL);
        *self = (struct tamperer){.publisher = {.update = passed_update,
                                                .find = tampered_find,
                                                .list = NULL,
                                                .free = free_both},
                                  .honest = *slot};
        *slot = &self->publisher;
    }
    ((struct tamperer *)*slot)->tampering = tampering;
}
