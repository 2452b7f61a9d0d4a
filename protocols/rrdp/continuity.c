#include "protocols/rrdp/continuity.h"

struct hash_comparison {
    const struct rrdp_notification *latest;
    bool differs;
};

static bool on_header(void *context, const struct rrdp_header *header, struct error *err)
{
    const struct hash_comparison *comparison = context;
    return strcmp(header->position.session, comparison->latest->position.session) == 0 ||
           fail(err, "another session");
}

static bool on_item(void *context, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    struct hash_comparison *comparison = context;
    if (item->kind != RRDP_DELTA_LINK)
        return true;
    const struct rrdp_link *link =
        bsearch(&(struct rrdp_link){.serial = item->serial}, comparison->latest->deltas.items,
                comparison->latest->deltas.count, sizeof *link, rrdp_compare_links);
    comparison->differs |= link != NULL && !digest_equal(&link->hash, &item->hash);
    return true;
}

bool rrdp_deltas_changed(struct span earlier_xml, struct rrdp_notification *latest)
{
    if (earlier_xml.len == 0 || latest->deltas.count == 0)
        return false;
    ARRAY_SORT(&latest->deltas, rrdp_compare_links);
    struct hash_comparison comparison = {.latest = latest};
    struct error ignored;
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){on_header, on_item, &comparison});
    if (rrdp_parser_feed(parser, earlier_xml, &ignored))
        rrdp_parser_finish(parser, &ignored);
    rrdp_parser_free(parser);
    return comparison.differs;
}
