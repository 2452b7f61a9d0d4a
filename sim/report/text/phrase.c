#include "sim/report/text/phrase.h"

#include <math.h>

#include "sim/config/profile.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/format.h"

static void add_value(struct buf *out, enum field field, struct value value)
{
    format_add_readable(out, record_column(field), value);
}

const char *phrase_mark(const struct value *row)
{
    if (row_fell_back(row))
        return row_missed_polls(row) ? MARK_FALLBACK MARK_MISSED_POLLS : MARK_FALLBACK;
    return row_missed_polls(row) ? MARK_MISSED_POLLS : "";
}

void phrase_protocol(struct buf *out, const struct value *row)
{
    buf_printf(out, "%s%s", row[FIELD_PROTOCOL].text, phrase_mark(row));
}

void phrase_range(struct buf *out, struct short_text least, struct short_text most)
{
    const bool differ = strcmp(least.text, most.text) != 0;
    buf_printf(out, "%s%s%s", least.text, differ ? " to " : "", differ ? most.text : "");
}

void phrase_repeats(struct buf *out, const struct value *row, enum field figure, enum field least,
                    enum field most)
{
    const enum quantity quantity = record_column(figure)->quantity;
    const bool has_range = row[least].kind != VALUE_NULL && row[most].kind != VALUE_NULL;
    phrase_range(out, quantity_format(quantity, value_number(row[has_range ? least : figure])),
                 quantity_format(quantity, value_number(row[has_range ? most : figure])));
}

void phrase_figure(struct buf *out, const struct value *row, enum field field)
{
    const double figure = value_number(row[field]);
    const double percent = figure > 0 ? 100 * row_margin(row, field) / figure : 0;
    /* A month is scaled up from a timeline, so its last digits mean nothing. */
    if (field == FIELD_MONTHLY_REQUESTS && figure >= 1e6)
        buf_printf(out, "%s %s",
                   format_real(round_significant(figure / (figure < 1e9 ? 1e6 : 1e9), 3)).text,
                   figure < 1e9 ? "million" : "billion");
    else if (field == FIELD_MONTHLY_COST && figure >= 100)
        buf_add_text(out, format_count((uint64_t)llround(figure)).text);
    else if (field == FIELD_MONTHLY_COST && figure >= 0.1)
        buf_printf(out, "%.2f", figure);
    else
        add_value(out, field, row[field]);
    if (percent > 0)
        buf_printf(out, " ±%.*f%%", percent < 9.95 ? 1 : 0, percent);
}

void phrase_time_spread(struct buf *out, const struct value *row)
{
    const bool is_modelled = row[FIELD_TIME_P10_MS].kind != VALUE_NULL;
    if (!row_has_time_spread(row))
        return;
    buf_add_text(out, " (");
    phrase_repeats(out, row, FIELD_TIME_MS, is_modelled ? FIELD_TIME_P10_MS : FIELD_TIME_MIN_MS,
                   is_modelled ? FIELD_TIME_P90_MS : FIELD_TIME_MAX_MS);
    buf_add_byte(out, ')');
}

const char *phrase_occasion(const struct value *row)
{
    static const char *const occasions[][2] = {
        {"initial", "from an empty cache"},   {"unchanged", "when nothing has changed"},
        {"one-roa", "after one ROA changes"}, {"churn", "under churn"},
        {"replay", "in the replayed steps"},  {"rollover", "in a key rollover"}};
    for (size_t i = 0; i < COUNT_OF(occasions); i++) {
        if (value_is(row[FIELD_SCENARIO], occasions[i][0]))
            return occasions[i][1];
    }
    return "over the timeline";
}

const char *phrase_measure(const struct value *row, enum field measure)
{
    if (measure == FIELD_MONTHLY_EGRESS_BYTES)
        return "The servers' egress in a month";
    if (measure == FIELD_TIME_MS)
        return row_is_timeline(row) ? "Mean time of one poll" : "Time to sync";
    return row_is_timeline(row) ? "Total wire bytes of each client" : "Wire bytes";
}

void phrase_scenario(struct buf *out, const struct value *row)
{
    static const enum field numbers[] = {FIELD_CHURN, FIELD_STEP};
    add_value(out, FIELD_SCENARIO, row[FIELD_SCENARIO]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (row[numbers[i]].kind != VALUE_NULL) {
            buf_add_byte(out, ' ');
            add_value(out, numbers[i], row[numbers[i]]);
        }
    }
}

void phrase_case(struct buf *out, const struct value *row, const struct fields *fields)
{
    const size_t start = out->len;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        /* "churn 10%" names its scenario too. */
        const bool is_implied = field == FIELD_SCENARIO && fields->has[FIELD_CHURN] &&
                                row[FIELD_CHURN].kind != VALUE_NULL;
        if (!fields->has[field] || row[field].kind == VALUE_NULL || is_implied)
            continue;
        const bool speaks_for_itself = field == FIELD_SUITE || field == FIELD_SCENARIO ||
                                       field == FIELD_SHAPE || field == FIELD_ROAS ||
                                       field == FIELD_CLIENT || field == FIELD_PROTOCOL ||
                                       field == FIELD_KNOB;
        buf_printf(out, "%s%s%s", out->len > start ? ", " : "",
                   speaks_for_itself ? "" : phrase_field(field), speaks_for_itself ? "" : " ");
        add_value(out, field, row[field]);
        buf_add_text(out, field == FIELD_ROAS ? " ROAs" : "");
    }
}

/* "1,000 ROAs" or "100 to 1,000 ROAs", after `before`; nothing if no row has the field. */
static void add_extent(struct buf *out, const struct rows *rows, enum field field,
                       const char *before, const char *after)
{
    struct value least = rows_first(rows, field);
    struct value most = least;
    if (least.kind == VALUE_NULL)
        return;
    for (size_t i = 0; i < rows->count; i++) {
        const struct value value = rows->items[i][field];
        if (value.kind != VALUE_NULL && value_number(value) < value_number(least))
            least = value;
        if (value_number(value) > value_number(most))
            most = value;
    }
    buf_add_text(out, before);
    add_value(out, field, least);
    const enum quantity quantity = record_column(field)->quantity;
    if (strcmp(quantity_format(quantity, value_number(least)).text,
               quantity_format(quantity, value_number(most)).text) != 0) {
        buf_add_text(out, " to ");
        add_value(out, field, most);
    }
    buf_add_text(out, after);
}

/* ", EE suite null", for an axis that is set but has no column of its own. */
static void add_constant(struct buf *out, const struct rows *rows, enum field field)
{
    const struct value value = rows_first(rows, field);
    if (value.kind == VALUE_NULL || rows_varying_axes(rows).has[field])
        return;
    buf_printf(out, ", %s ", phrase_field(field));
    add_value(out, field, value);
}

static const char *phrase_compression(struct value compression)
{
    if (compression.kind == VALUE_NULL)
        return "compression as each client's profile does";
    if (value_is(compression, "none"))
        return "no compression";
    if (value_is(compression, "standard"))
        return "gzip, and -z for rsync";
    return value_is(compression, "zstd") ? "zstd, and -z for rsync"
                                         : "zstd with dictionaries, and -z for rsync";
}

void phrase_repository(struct buf *out, const struct rows *rows)
{
    const struct fields varying = rows_varying_axes(rows);
    const struct value from = rows_first(rows, FIELD_FROM);
    const struct value shape = rows_first(rows, FIELD_SHAPE);
    buf_add_text(out, "Repository: ");
    if (from.kind == VALUE_TEXT)
        buf_add_text(out, from.text);
    else if (shape.kind == VALUE_TEXT)
        buf_printf(out, "generated%s%s", varying.has[FIELD_SHAPE] ? "" : ", ",
                   varying.has[FIELD_SHAPE] ? "" : shape.text);
    else
        buf_add_text(out, "the draft's list of file sizes");
    add_extent(out, rows, FIELD_CAS, ", ", " child CAs");
    add_extent(out, rows, FIELD_ROAS, ", ", " ROAs");
    add_extent(out, rows, FIELD_SCALE, ", scale ", "");
    add_extent(out, rows, FIELD_REPO_OBJECTS, ", ", " files");
    if (from.kind == VALUE_TEXT)
        add_extent(out, rows, FIELD_REPO_BYTES, ", ", "");
    else
        add_extent(out, rows, FIELD_SEED, ", seed ", "");
    for (enum field field = FIELD_TA_SUITE; field <= FIELD_MIGRATED; field++)
        add_constant(out, rows, field);
    add_constant(out, rows, FIELD_NEW_SUITE);
    if (!value_is(rows_first(rows, FIELD_AGGREGATE_ROAS), "none"))
        add_constant(out, rows, FIELD_AGGREGATE_ROAS);
    if (value_number(rows_first(rows, FIELD_MAX_CA_OBJECTS)) > 0)
        add_constant(out, rows, FIELD_MAX_CA_OBJECTS);
    buf_add_byte(out, '.');
}

static bool has_profile(const struct value *row)
{
    return row[FIELD_CLIENT_MIX].kind != VALUE_NULL || row[FIELD_SET].kind != VALUE_NULL ||
           (row[FIELD_CLIENT].kind != VALUE_NULL && !value_is(row[FIELD_CLIENT], CLIENT_IDEAL));
}

void phrase_clients(struct buf *out, const struct rows *rows)
{
    static const enum field constants[] = {
        FIELD_CLIENT_MIX,      FIELD_CLIENT,      FIELD_SET,         FIELD_POLL_S,
        FIELD_DEADLINE_S,      FIELD_WORKLOAD,    FIELD_ROA_RATE,    FIELD_PUBLISHER,
        FIELD_REISSUE_S,       FIELD_EVENT,       FIELD_COLD_STARTS, FIELD_RELAY_LAG_S,
        FIELD_SERVER_RATE_BPS, FIELD_RSYNC_SLOTS, FIELD_CDN,         FIELD_PROTOCOL_MIX};
    const bool is_timeline = rows_any(rows, row_is_timeline);
    if (!is_timeline && !rows_any(rows, has_profile))
        return;
    buf_add_text(out, is_timeline ? " Timeline" : " One sync at a time");
    add_extent(out, rows, FIELD_DURATION_S, ": ", "");
    add_extent(out, rows, FIELD_CLIENTS, ", client count ", "");
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const struct value value = rows_first(rows, constants[i]);
        if (value.kind == VALUE_TEXT ? !value_is(value, "none") : value_number(value) > 0)
            add_constant(out, rows, constants[i]);
    }
    if (is_timeline && rows_first(rows, FIELD_POLL_S).kind == VALUE_NULL)
        buf_add_text(out, "; polls at each profile's own interval, which may differ by protocol");
    buf_add_byte(out, '.');
}

void phrase_bytes_counted(struct buf *out, const struct rows *rows)
{
    if (rows_byte_measure(rows) == FIELD_PAYLOAD_BYTES) {
        buf_add_text(out,
                     "Bytes: the draft's model of bodies and rsync's stream; no headers, TLS or "
                     "compression.");
        return;
    }
    const struct fields varying = rows_varying_axes(rows);
    buf_add_text(out, "Bytes: TCP payload both ways, HTTP and TLS included");
    add_constant(out, rows, FIELD_TLS_SUITE);
    add_constant(out, rows, FIELD_TLS_KEX);
    if (!varying.has[FIELD_COMPRESSION] && !rows_any(rows, row_is_external))
        buf_printf(out, "; %s", phrase_compression(rows_first(rows, FIELD_COMPRESSION)));
    if (rows_first(rows, FIELD_HTTP).kind == VALUE_NULL && rows_any(rows, has_profile))
        buf_add_text(out, "; each profile's own HTTP version");
    if (!varying.has[FIELD_MODE])
        buf_add_text(out, value_is(rows_first(rows, FIELD_MODE), "sim") ? "; simulated"
                                                                        : "; real sockets");
    buf_add_byte(out, '.');
    if (rows_any(rows, row_is_timeline))
        buf_add_text(out, " In a timeline, bytes and requests are totals for each client.");
}

void phrase_time_taken(struct buf *out, const struct rows *rows)
{
    static const char *const bases[] = {"modelled", "estimated", "measured"};
    const struct value shaper = rows_first(rows, FIELD_SHAPER);
    const bool is_timeline = rows_any(rows, row_is_timeline);
    buf_add_text(out, "Time to sync");
    for (size_t i = 0, named = 0; i < COUNT_OF(bases); i++) {
        if (rows_find(rows, FIELD_TIME_BASIS, value_text(bases[i])) != NULL)
            buf_printf(out, "%s%s", named++ > 0 ? " or " : ", ", bases[i]);
    }
    if (rows_first(rows, FIELD_RTT_MS).kind == VALUE_NULL)
        buf_add_text(out, " on loopback");
    add_extent(out, rows, FIELD_RTT_MS, ": round trip ", "");
    add_extent(out, rows, FIELD_RATE_BPS, ", ", "");
    add_extent(out, rows, FIELD_LOSS, ", loss ", "");
    add_constant(out, rows, FIELD_TCP_WINDOW_BYTES);
    add_constant(out, rows, FIELD_SEND_BUFFER_BYTES);
    if (shaper.kind == VALUE_TEXT && !rows_varying_axes(rows).has[FIELD_SHAPER])
        buf_printf(out, ", %s shaper", shaper.text);
    buf_add_byte(out, '.');
    if (is_timeline)
        buf_add_text(out, " In a timeline, it is the mean of one poll.");
    if (rows_find(rows, FIELD_CPU_LIMITED, value_flag(true)) != NULL)
        buf_add_text(out, " With a ~, the processor was the limit, not the link.");
    if (rows_first(rows, FIELD_TIME_P10_MS).kind != VALUE_NULL)
        buf_add_text(out, " In brackets: the 10th and 90th percentiles of a sync under loss.");
    else if (rows_any(rows, row_has_time_spread))
        buf_add_text(out, " In brackets: the shortest and the longest run.");
}
