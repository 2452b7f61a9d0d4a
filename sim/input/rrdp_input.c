#include "sim/input/rrdp_input.h"

#include "corpus/catalogue/uri.h"

struct rrdp_reading {
    const struct input_sink *sink;
    enum rrdp_kind begun; /* RRDP_NOTIFICATION while nothing has */
    struct rrdp_position position;
};

static bool take_header(void *context, const struct rrdp_header *header, struct error *err)
{
    (void)err;
    struct rrdp_reading *self = context;
    const struct input_sink *sink = self->sink;
    if (header->kind == RRDP_DELTA && !sink->begin_delta(sink->context, &header->position))
        return true;
    if (header->kind == RRDP_SNAPSHOT)
        sink->begin_cache(sink->context);
    self->begun = header->kind;
    self->position = header->position;
    return true;
}

static bool take_item(void *context, const struct rrdp_item *item, struct error *err)
{
    const struct rrdp_reading *self = context;
    const struct input_sink *sink = self->sink;
    if (self->begun == RRDP_SNAPSHOT)
        return sink->take_cached(sink->context, object_type_of(item->uri), item->content, err);
    if (self->begun == RRDP_DELTA)
        return uri_check_file(span_of_text(item->uri), err) &&
               sink->take_change(sink->context, item, err);
    return true;
}

static void finish(const struct rrdp_reading *self)
{
    if (self->begun == RRDP_SNAPSHOT)
        self->sink->end_cache(self->sink->context, &self->position);
    if (self->begun == RRDP_DELTA)
        self->sink->end_delta(self->sink->context);
}

bool rrdp_input_read(const struct input_sink *sink, const char *path, struct error *err)
{
    struct rrdp_reading self = {.sink = sink, .begun = RRDP_NOTIFICATION};
    const bool ok =
        rrdp_parse_file(path, (struct rrdp_handler){take_header, take_item, &self}, err);
    finish(&self);
    return ok;
}

bool rrdp_input_parse(const struct input_sink *sink, struct span xml, struct error *err)
{
    struct rrdp_reading self = {.sink = sink, .begun = RRDP_NOTIFICATION};
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){take_header, take_item, &self});
    const bool ok = rrdp_parser_feed(parser, xml, err) && rrdp_parser_finish(parser, err);
    rrdp_parser_free(parser);
    finish(&self);
    return ok;
}
