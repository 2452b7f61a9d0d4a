/* What syncing costs clients, servers and the relay, beyond bytes and time. */
#include "sim/report/sections/sections.h"

#include "sim/report/sections/verdict.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/labels.h"

static void fill(struct section *section, const struct rows *rows,
                 const struct figure_column *columns, const char *intro)
{
    struct fields labels = labels_choose(rows);
    labels.has[FIELD_PROTOCOL] = true;
    buf_add_text(&section->intro, intro);
    figure_table_fill(&section->grid, rows, &labels, columns, NULL);
}

void load_in_short(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {{"bytes", FIELD_WIRE_BYTES, NULL},
                                                   {"requests", FIELD_REQUESTS, NULL},
                                                   {"poll time", FIELD_TIME_MS, NULL},
                                                   {"delay", FIELD_DELAY_MEDIAN_S, NULL},
                                                   {"verdict", FIELD_OUTCOME, verdict_add_cell},
                                                   {0}};
    struct fields labels = verdict_labels(&analysis->profiles);
    if (analysis->profiles.count == 0)
        return;
    SCOPED(groups_free) struct groups cases = rows_group(&analysis->profiles, &labels);
    SCOPED_MEMORY struct rows rows = groups_flatten(&cases);
    labels.has[FIELD_PROTOCOL] = true;
    figure_table_fill(&section->grid, &rows, &labels, columns, NULL);
    buf_add_text(&section->lines,
                 "Bytes (TCP payload, both ways) and requests are totals over the timeline. The "
                 "poll time is the mean. The delay is the median time from publication to the "
                 "client's cache. A client keeps up if every poll succeeds in time with fresh "
                 "data, without rsync as a fallback, and forced snapshots are under 10% of its "
                 "bytes.\n");
    caveats_add_marks(&section->lines, &rows);
}

static bool ends_on_rsync(const struct value *row)
{
    return value_number(row[FIELD_FINAL_FALLBACK_SHARE]) > 0;
}

void load_of_clients(struct section *section, const struct analysis *analysis)
{
    if (!rows_have(&analysis->timelines, FIELD_POLLS))
        return;
    const bool has_leavers = rows_any(&analysis->timelines, ends_on_rsync);
    const struct figure_column columns[] = {
        {"polls", FIELD_POLLS, NULL},
        {"bytes", FIELD_WIRE_BYTES, NULL},
        {"median delay", FIELD_DELAY_MEDIAN_S, NULL},
        {"p95", FIELD_DELAY_P95_S, NULL},
        {"obsolete", FIELD_OBSOLETE_BYTES, NULL},
        {"snapshots", FIELD_SNAPSHOT_FALLBACKS, NULL},
        {"growth", FIELD_CACHE_GROWTH_BYTES, NULL},
        {"on rsync", has_leavers ? FIELD_FINAL_FALLBACK_SHARE : FIGURE_LEFT_OUT, NULL},
        {0}};
    fill(section, &analysis->timelines, columns,
         "These are totals over the timeline. The delay runs from publication to the cache, and "
         "p95 is its 95th percentile. Obsolete bytes are "
         "versions that the server had already replaced. The snapshots are those taken in place of "
         "deltas. The growth is the cache's.");
    if (has_leavers)
        buf_add_text(&section->intro, " A client is on rsync if its last poll fell back to it.");
    caveats_add_marks(&section->lines, &analysis->timelines);
}

void load_of_servers(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {
        {"egress", FIELD_SERVER_EGRESS_BYTES, NULL},
        {"peak rate", FIELD_SERVER_PEAK_BPS, NULL},
        {"requests/s", FIELD_SERVER_PEAK_REQUESTS, NULL},
        {"connections", FIELD_SERVER_PEAK_CONNECTIONS, NULL},
        {"storage", FIELD_SERVER_STORAGE_BYTES, NULL},
        {0}};
    if (!rows_have(&analysis->timelines, FIELD_POLLS))
        return;
    fill(section, &analysis->timelines, columns,
         "Egress and storage are of all servers. The peaks of bit rate, requests and connections "
         "are of the busiest server in its busiest minute.");
}

void load_of_origin(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {{"origin bytes", FIELD_ORIGIN_BYTES, NULL},
                                                   {"requests", FIELD_ORIGIN_REQUESTS, NULL},
                                                   {"hits", FIELD_CDN_HIT_RATIO, NULL},
                                                   {"added delay", FIELD_CDN_DELAY_S, NULL},
                                                   {0}};
    SCOPED_MEMORY struct rows rows = rows_having(&analysis->rows, FIELD_ORIGIN_BYTES);
    fill(section, &rows, columns,
         "This is what the repositories or the relay still send themselves. Behind a CDN, the "
         "servers "
         "above are its edges. Hits are requests that an edge answered alone. The added delay is "
         "the mean "
         "age of a notification or index, and the waits for the origin.");
}

void load_of_relay(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {{"upstream bytes", FIELD_UPSTREAM_BYTES, NULL},
                                                   {"requests", FIELD_UPSTREAM_REQUESTS, NULL},
                                                   {0}};
    SCOPED_MEMORY struct rows rows = rows_having(&analysis->rows, FIELD_UPSTREAM_BYTES);
    fill(section, &rows, columns,
         "This is what the Erik relay fetches from the repositories, once for all its clients. The "
         "clients' figures leave it out.");
}
