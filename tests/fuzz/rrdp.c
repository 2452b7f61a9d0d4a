/* A file must mean the same however the network cuts it up. */
#include "tests/fuzz/targets.h"

#include <inttypes.h>

#include "protocols/rrdp/xml.h"
#include "tests/fuzz/expect.h"

static bool note_header(void *notes, const struct rrdp_header *header, struct error *err)
{
    buf_printf(notes, "%s %s %" PRIu64 "\n", rrdp_kind_name(header->kind), header->position.session,
               header->position.serial);
    buf_add(notes, header->serial_digits);
    (void)err;
    return true;
}

static bool note_item(void *notes, const struct rrdp_item *item, struct error *err)
{
    buf_printf(notes, "%d %s %" PRIu64 "\n", (int)item->kind, item->uri, item->serial);
    buf_add(notes, item->serial_digits);
    if (item->has_hash)
        buf_add(notes, digest_span(&item->hash));
    buf_add(notes, item->content);
    (void)err;
    return true;
}

static bool parse_in_chunks(struct span input, size_t chunk_bytes, struct buf *notes)
{
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){note_header, note_item, notes});
    struct error err;
    EXPECT(parser != NULL);
    bool ok = true;
    while (ok && input.len > 0)
        ok = rrdp_parser_feed(parser, span_take(&input, chunk_bytes), &err);
    ok = ok && rrdp_parser_finish(parser, &err);
    rrdp_parser_free(parser);
    return ok;
}

void fuzz_rrdp(struct span input)
{
    struct buf whole = {0};
    struct buf cut = {0};
    (void)rrdp_looks_like_xml(input);
    const bool is_accepted = parse_in_chunks(input, input.len, &whole);
    EXPECT(parse_in_chunks(input, 1 + input.len % 97, &cut) == is_accepted);
    EXPECT(!is_accepted || span_equal(buf_span(&whole), buf_span(&cut)));
    buf_free(&cut);
    buf_free(&whole);
}
