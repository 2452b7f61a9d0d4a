#include "sim/tools/inspect/files.h"

#include "base/text.h"
#include "protocols/rrdp/xml.h"

struct rrdp_summary {
    struct description *description;
    enum rrdp_kind kind;
    uint64_t deltas;
    struct buf oldest_delta;
    uint64_t replaced;
    uint64_t withdrawn;
    uint64_t objects;
    uint64_t object_bytes;
    uint64_t counts_by_type[OBJECT_TYPE_COUNT];
    uint64_t bytes_by_type[OBJECT_TYPE_COUNT];
};

/* As text, if it is too large for a number. */
static void add_serial(struct description *description, const char *name, struct span digits)
{
    uint64_t serial = 0;
    if (text_to_uint(digits, &serial))
        description_add_count(description, name, serial);
    else
        description_add_span(description, name, digits);
}

static bool summarise_header(void *context, const struct rrdp_header *header, struct error *err)
{
    (void)err;
    static const char *const kinds[] = {"RRDP notification", "RRDP snapshot", "RRDP delta"};
    struct rrdp_summary *summary = context;
    summary->kind = header->kind;
    description_add_text(summary->description, "kind", kinds[header->kind]);
    description_add_text(summary->description, "session_id", header->position.session);
    add_serial(summary->description, "serial", header->serial_digits);
    return true;
}

static bool summarise_item(void *context, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    struct rrdp_summary *summary = context;
    if (item->kind == RRDP_SNAPSHOT_LINK) {
        description_add_text(summary->description, "snapshot", item->uri);
    } else if (item->kind == RRDP_DELTA_LINK) {
        if (summary->deltas++ == 0 ||
            text_compare_numbers(item->serial_digits, buf_span(&summary->oldest_delta)) < 0) {
            buf_clear(&summary->oldest_delta);
            buf_add(&summary->oldest_delta, item->serial_digits);
        }
    } else if (item->kind == RRDP_WITHDRAW) {
        summary->withdrawn++;
    } else {
        summary->replaced += item->has_hash;
        summary->objects++;
        summary->object_bytes += item->content.len;
        summary->counts_by_type[object_type_of(item->uri)]++;
        summary->bytes_by_type[object_type_of(item->uri)] += item->content.len;
    }
    return true;
}

bool describe_rrdp(struct description *description, const char *path, struct error *err)
{
    struct rrdp_summary summary = {.description = description};
    const bool ok = rrdp_parse_file(
        path, (struct rrdp_handler){summarise_header, summarise_item, &summary}, err);
    if (summary.kind == RRDP_NOTIFICATION) {
        description_add_count(description, "deltas", summary.deltas);
        add_serial(description, "oldest_delta", buf_span(&summary.oldest_delta));
    }
    buf_free(&summary.oldest_delta);
    if (!ok || summary.kind == RRDP_NOTIFICATION)
        return ok;
    description_add_count(description, "objects", summary.objects);
    description_add_count(description, "object_bytes", summary.object_bytes);
    if (summary.kind == RRDP_DELTA) {
        description_add_count(description, "replaced", summary.replaced);
        description_add_count(description, "withdrawn", summary.withdrawn);
    }
    description_add_counts_by_type(description, summary.counts_by_type, summary.bytes_by_type);
    return true;
}
