#include "base/map.h"
#include "base/utc.h"
#include "sim/input/rpkiviews.h"
#include "sim/tools/inspect/files.h"

void describe_tree(struct description *description, const struct input_plan *plan)
{
    SCOPED(map_free) struct map repositories = {0};
    uint64_t bytes = 0;
    uint64_t missing = 0;
    uint64_t new_sessions = 0;
    for (const struct input_part *part = plan->items; part < plan->items + plan->count; part++) {
        const struct rpkiviews_delta *delta = part->detail;
        map_put(&repositories, span_of_text(part->event.repository), part);
        bytes += delta->bytes;
        missing += part->event.gap.serials;
        new_sessions += delta->starts_session;
    }
    description_add_text(description, "kind", "RPKIViews tree");
    description_add_text(description, "start", utc_iso(plan->archive.start_s).text);
    description_add_text(description, "end", utc_iso(plan->archive.end_s).text);
    description_add_count(description, "repositories", repositories.count);
    description_add_count(description, "new_sessions", new_sessions);
    description_add_count(description, "deltas", plan->count);
    description_add_count(description, "delta_bytes", bytes);
    description_add_count(description, "missing_deltas", missing);
}
