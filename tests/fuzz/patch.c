/* A patch makes what it states or nothing, and every patch that is written can be read. */
#include "tests/fuzz/targets.h"

#include "base/text.h"
#include "protocols/rrdp/patch.h"
#include "protocols/rrdp/xml.h"
#include "tests/fuzz/expect.h"

static void try_patch(struct span base, struct span patch)
{
    SCOPED(buf_free) struct buf content = {0};
    struct error err;
    uint32_t size = 0;
    const bool has_size = rrdp_patch_codec.read_size(patch, &size, &err);
    const bool is_read = rrdp_patch_codec.read(&content, base, patch, &err);
    EXPECT(size <= OBJECT_MAX_BYTES);
    EXPECT(has_size || (!is_read && content.capacity == 0));
    EXPECT(content.len == (is_read ? size : 0));
}

static bool take_header(void *base, const struct rrdp_header *header, struct error *err)
{
    (void)base, (void)err;
    EXPECT(header->codec == NULL || header->kind == RRDP_DELTA);
    return true;
}

static bool take_item(void *base, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    if (item->is_patch) {
        EXPECT(item->has_hash);
        try_patch(*(const struct span *)base, item->content);
    }
    return true;
}

static void try_delta(struct span base, struct span xml)
{
    struct error err;
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){take_header, take_item, &base});
    rrdp_parser_allow(parser, &rrdp_patch_codec);
    if (rrdp_parser_feed(parser, xml, &err))
        (void)rrdp_parser_finish(parser, &err);
    rrdp_parser_free(parser);
}

static void try_round_trip(struct span base, struct span content)
{
    SCOPED(buf_free) struct buf patch = {0};
    SCOPED(buf_free) struct buf again = {0};
    struct error err;
    rrdp_patch_codec.write(&patch, base, content);
    EXPECT_OK(rrdp_patch_codec.read(&again, base, buf_span(&patch), &err), &err);
    EXPECT(span_equal(buf_span(&again), content));
}

void fuzz_patch(struct span input)
{
    const struct span base = span_take_until(&input, '\n');
    try_patch(base, input);
    try_delta(base, input);
    try_round_trip(base, input);
}
