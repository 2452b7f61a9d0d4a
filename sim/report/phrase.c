#include "sim/report/phrase.h"

#include "sim/config/profile.h"
#include "sim/report/format.h"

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

const char *phrase_measure(const struct value *row, enum field measure)
{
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

static const struct {
    const char *prose;
    const char *heading;
} names[FIELD_COUNT] = {
    [FIELD_ROAS] = {.prose = "ROA count"},
    [FIELD_CAS] = {.prose = "CA count"},
    [FIELD_TA_SUITE] = {.prose = "trust anchor suite"},
    [FIELD_CA_SUITE] = {.prose = "CA suite"},
    [FIELD_EE_SUITE] = {.prose = "EE suite"},
    [FIELD_MIGRATED] = {.prose = "migrated share"},
    [FIELD_SIGN] = {.prose = "signatures"},
    [FIELD_NEW_SUITE] = {.prose = "new suite"},
    [FIELD_TLS_SUITE] = {.prose = "TLS chain"},
    [FIELD_TLS_KEX] = {.prose = "TLS key exchange"},
    [FIELD_CHURN_KIND] = {.prose = "churn kind"},
    [FIELD_CHURN_SPREAD] = {.prose = "churn spread"},
    [FIELD_TARGET_CA] = {.prose = "target CA"},
    [FIELD_REISSUE_SHARE] = {.prose = "reissue share"},
    [FIELD_DURATION_S] = {"duration", "duration"},
    [FIELD_WARM_UP_S] = {"warm-up", "warm-up"},
    [FIELD_ROA_RATE] = {"ROA change rate", "ROA rate"},
    [FIELD_REISSUE_S] = {"reissue interval", "reissue"},
    [FIELD_SET] = {"override", "override"},
    [FIELD_CLIENT_MIX] = {"client mix", "client mix"},
    [FIELD_POLL_S] = {"poll interval", "poll"},
    [FIELD_CLIENTS] = {.prose = "client count"},
    [FIELD_COLD_STARTS] = {"cold start share", "cold starts"},
    [FIELD_DEADLINE_S] = {"deadline", "deadline"},
    [FIELD_RELAY_LAG_S] = {"relay lag", "relay lag"},
    [FIELD_SERVER_RATE_BPS] = {"server rate", "server rate"},
    [FIELD_RSYNC_SLOTS] = {"rsync slot count", "rsync slots"},
    [FIELD_HTTP] = {.prose = "HTTP"},
    [FIELD_RTT_MS] = {"round trip", "rtt"},
    [FIELD_RATE_BPS] = {"rate", "rate"},
    [FIELD_JITTER_MS] = {"jitter", "jitter"},
    [FIELD_QUEUE_BYTES] = {"queue", "queue"},
    [FIELD_TCP_WINDOW_BYTES] = {"TCP window", "window"},
    [FIELD_SEND_BUFFER_BYTES] = {"send buffer", "send buffer"},
    [FIELD_CLIENT_CLASSES] = {"client class count", "classes"},
    [FIELD_WIRE_BYTES] = {.prose = "wire bytes"},
    [FIELD_TIME_MS] = {.prose = "time"},
};

const char *phrase_field(enum field field)
{
    return names[field].prose != NULL ? names[field].prose : record_column(field)->name;
}

const char *phrase_heading(enum field field)
{
    return names[field].heading != NULL ? names[field].heading : record_column(field)->name;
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
                                       field == FIELD_CLIENT;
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
        FIELD_CLIENT_MIX,      FIELD_CLIENT,     FIELD_SET,         FIELD_POLL_S,
        FIELD_DEADLINE_S,      FIELD_WORKLOAD,   FIELD_ROA_RATE,    FIELD_PUBLISHER,
        FIELD_REISSUE_S,       FIELD_EVENT,      FIELD_COLD_STARTS, FIELD_RELAY_LAG_S,
        FIELD_SERVER_RATE_BPS, FIELD_RSYNC_SLOTS};
    const bool is_timeline = rows_any(rows, row_is_timeline);
    if (!is_timeline && !rows_any(rows, has_profile))
        return;
    buf_add_text(out, is_timeline ? " Timeline" : " Each sync is of one client");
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
    buf_add_text(out, ". The fastest has a *.");
    if (is_timeline)
        buf_add_text(out, " In a timeline, it is the mean of one poll.");
    if (rows_find(rows, FIELD_CPU_LIMITED, value_flag(true)) != NULL)
        buf_add_text(out, " With a ~, the processor was the limit, not the link.");
    if (rows_any(rows, row_has_time_range))
        buf_printf(out, " In brackets: the range of the repeats, as a share of %s.",
                   is_timeline ? "the figure" : "their median");
}
