#include "sim/report/text/phrase.h"

#include <math.h>

#include "sim/report/analysis/defaults.h"
#include "sim/report/text/format.h"

#define OR_OWN_ROUND_TRIP " or the host's own"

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

static struct span validator_name(struct span word)
{
    if (span_equal(word, SPAN("fort")))
        return SPAN("FORT");
    return span_equal(word, SPAN("routinator")) ? SPAN("Routinator") : word;
}

void phrase_with_names(struct buf *out, struct value sentence)
{
    SCOPED(buf_free) struct buf text = {0};
    value_add_plain(&text, sentence);
    for (struct span rest = buf_span(&text); rest.len > 0;) {
        struct span word = span_take_until(&rest, ' ');
        const size_t length = word.len;
        const struct span stem = span_take_until(&word, '\'');
        buf_add(out, validator_name(stem));
        buf_add(out, span_of(stem.data + stem.len, length - stem.len));
        buf_add_text(out, rest.len > 0 ? " " : "");
    }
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

void phrase_currency(struct buf *out, const struct value *row)
{
    if (row[FIELD_CURRENCY].kind == VALUE_TEXT) {
        buf_add_byte(out, ' ');
        add_value(out, FIELD_CURRENCY, row[FIELD_CURRENCY]);
    }
}

void phrase_amount(struct buf *out, const struct value *row, enum field field)
{
    const double figure = value_number(row[field]);
    const enum figure_style style = field_traits(field)->style;
    if (style == STYLE_MILLIONS && figure >= 1e9)
        buf_printf(out, "%s billion", format_real(round_significant(figure / 1e9, 3)).text);
    else if (style == STYLE_MILLIONS && figure >= 1e6)
        buf_printf(out, "%s million", format_real(round_significant(figure / 1e6, 3)).text);
    else if (style == STYLE_BILL && figure >= 100)
        buf_add_text(out, format_count((uint64_t)llround(figure)).text);
    else if (style == STYLE_BILL && figure >= 0.1)
        buf_printf(out, "%.2f", figure);
    else
        add_value(out, field, row[field]);
    if (style == STYLE_BILL && row[field].kind != VALUE_NULL)
        phrase_currency(out, row);
}

void phrase_figure(struct buf *out, const struct value *row, enum field field)
{
    const double figure = value_number(row[field]);
    const double percent = figure > 0 ? 100 * row[field].margin / figure : 0;
    phrase_amount(out, row, field);
    if (percent > 0)
        buf_printf(out, " ±%.*f%%", percent < 9.95 ? 1 : 0, percent);
}

void phrase_floor_ratio(struct buf *out, const struct value *row)
{
    const double floor_bytes = value_number(row[FIELD_FLOOR_BYTES]);
    if (!row_is_ok(row) || floor_bytes <= 0) {
        buf_add_byte(out, '-');
        return;
    }
    const double ratio = value_number(row[FIELD_WIRE_BYTES]) / floor_bytes;
    buf_printf(out, "%.*f×", (ratio < 10) + (ratio < 100), ratio);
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
    if (measure == FIELD_MONTHLY_COST)
        return "The bill for a month";
    if (measure == FIELD_MONTHLY_EGRESS_BYTES)
        return "The servers' egress in a month";
    if (measure == FIELD_SNAPSHOT_BYTES)
        return "The largest snapshot";
    if (measure == FIELD_SERVER_STORAGE_BYTES)
        return "The servers' storage";
    if (measure == FIELD_TIME_MS)
        return row_is_timeline(row) ? "Mean time of one poll" : "Time to sync";
    return row_is_timeline(row) ? "Bytes that one client transfers" : "Bytes of one sync";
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
        const bool applies = row[field].kind != VALUE_NULL || row[field].is_default;
        if (!fields->has[field] || !applies || is_implied)
            continue;
        const struct field_traits *traits = field_traits(field);
        if (out->len > start)
            buf_add_text(out, ", ");
        if (!traits->is_bare)
            buf_printf(out, "%s ", field_words(field));
        add_value(out, field, row[field]);
        if (traits->suffix != NULL)
            buf_add_text(out, traits->suffix);
        if (field == FIELD_RTT_MS && row[FIELD_OWN_LINK_HOSTS].kind != VALUE_NULL)
            buf_add_text(out, OR_OWN_ROUND_TRIP);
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
    if (rows_have_default(rows, field))
        buf_add_text(out, " or the default");
}

static bool is_set(struct value value)
{
    return value.kind != VALUE_NULL;
}

static bool is_in_effect(struct value value)
{
    return value.kind == VALUE_TEXT ? !value_is(value, "none") : value_number(value) > 0;
}

/* ", EE suite null-scheme", for each axis of a topic that has no column of its own. */
static void add_constants(struct buf *out, const struct rows *rows, enum field_topic topic,
                          bool (*is_worth_naming)(struct value))
{
    struct fields varying = rows_varying_axes(rows);
    /* A mix takes the place of the one client. */
    varying.has[FIELD_CLIENT] |= varying.has[FIELD_CLIENT_MIX];
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (field_traits(field)->topic != topic || varying.has[field])
            continue;
        const struct value value = rows_first(rows, field);
        if (!is_worth_naming(value))
            continue;
        buf_printf(out, ", %s ", field_words(field));
        add_value(out, field, value);
    }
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
    const struct value from = rows_first(rows, FIELD_FROM);
    const struct value shape = rows_first(rows, FIELD_SHAPE);
    buf_add_text(out, "Repository: ");
    if (from.kind == VALUE_TEXT)
        buf_add_text(out, from.text);
    else if (rows_varying_axes(rows).has[FIELD_SHAPE])
        buf_add_text(out, "generated");
    else if (shape.kind == VALUE_TEXT)
        buf_printf(out, "generated, %s", shape.text);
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
    add_constants(out, rows, TOPIC_MIGRATION, is_set);
    add_constants(out, rows, TOPIC_RESHAPING, is_in_effect);
    buf_add_byte(out, '.');
}

static bool has_profile(const struct value *row)
{
    return row[FIELD_CLIENT_MIX].kind != VALUE_NULL || row[FIELD_SET].kind != VALUE_NULL ||
           (row[FIELD_CLIENT].kind != VALUE_NULL && !value_is(row[FIELD_CLIENT], CLIENT_IDEAL));
}

void phrase_clients(struct buf *out, const struct rows *rows)
{
    static const enum field_topic topics[] = {TOPIC_VALIDATORS, TOPIC_POLLING, TOPIC_WORKLOAD,
                                              TOPIC_SERVERS, TOPIC_DELIVERY};
    const bool is_timeline = rows_any(rows, row_is_timeline);
    if (!is_timeline && !rows_any(rows, has_profile))
        return;
    buf_add_text(out, is_timeline ? " Timeline" : " One sync at a time");
    add_extent(out, rows, FIELD_DURATION_S, ": ", "");
    add_extent(out, rows, FIELD_CLIENTS, ", client count ", "");
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        add_constants(out, rows, topics[i], is_in_effect);
    const char *mix = rows_first(rows, FIELD_CLIENT_MIX).text;
    const bool has_intervals = mix != NULL && strchr(mix, '@') != NULL;
    if (is_timeline && !rows_have(rows, FIELD_POLL_S) && !has_intervals)
        buf_add_text(out, "; polls at each profile's own interval, which may differ by protocol");
    buf_add_byte(out, '.');
}

void phrase_bytes_counted(struct buf *out, const struct rows *rows)
{
    if (rows_byte_measure(rows) == FIELD_PAYLOAD_BYTES) {
        buf_add_text(out,
                     "Bytes are the draft's model of bodies and rsync's stream; no headers, TLS or "
                     "compression.");
        return;
    }
    const struct fields varying = rows_varying_axes(rows);
    buf_add_text(out, "Bytes are TCP payload both ways, HTTP and TLS included");
    add_constants(out, rows, TOPIC_TLS, is_set);
    if (!varying.has[FIELD_COMPRESSION] && !rows_any(rows, row_is_external))
        buf_printf(out, "; %s", phrase_compression(rows_first(rows, FIELD_COMPRESSION)));
    if (!rows_have(rows, FIELD_HTTP) && rows_any(rows, has_profile))
        buf_add_text(out, "; each profile's own HTTP version");
    if (!varying.has[FIELD_MODE] && rows_have(rows, FIELD_WIRE_BASIS))
        buf_add_text(out, rows_any(rows, row_is_counted) ? "; real sockets" : "; simulated");
    buf_add_byte(out, '.');
    if (rows_any(rows, row_is_timeline))
        buf_add_text(out, " In a timeline, bytes and requests are totals for each client.");
}

void phrase_time_taken(struct buf *out, const struct rows *rows)
{
    static const char *const bases[] = {"modelled", "estimated", "measured"};
    const struct value shaper = rows_first(rows, FIELD_SHAPER);
    buf_add_text(out, "Time to sync");
    for (size_t i = 0, named = 0; i < COUNT_OF(bases); i++) {
        if (rows_find(rows, FIELD_TIME_BASIS, value_text(bases[i])) != NULL)
            buf_printf(out, "%s%s", named++ > 0 ? " or " : ", ", bases[i]);
    }
    if (!rows_have(rows, FIELD_RTT_MS))
        buf_add_text(out, " on loopback");
    add_extent(out, rows, FIELD_RTT_MS, ": round trip ", "");
    if (rows_have(rows, FIELD_OWN_LINK_HOSTS))
        buf_add_text(out, OR_OWN_ROUND_TRIP);
    add_extent(out, rows, FIELD_RATE_BPS, ", ", "");
    add_extent(out, rows, FIELD_LOSS, ", loss ", "");
    add_constants(out, rows, TOPIC_TCP, is_set);
    if (shaper.kind == VALUE_TEXT && !rows_varying_axes(rows).has[FIELD_SHAPER])
        buf_printf(out, ", %s shaper", shaper.text);
    buf_add_byte(out, '.');
    if (rows_any(rows, row_is_timeline))
        buf_add_text(out, " In a timeline, it is the mean of one poll.");
    if (rows_find(rows, FIELD_CPU_LIMITED, value_flag(true)) != NULL)
        buf_add_text(out, " With a ~, the processor was the limit, not the link.");
    if (rows_have(rows, FIELD_TIME_P10_MS))
        buf_add_text(out, " In brackets: the 10th and 90th percentiles of a sync under loss.");
    else if (rows_any(rows, row_has_time_spread))
        buf_add_text(out, " In brackets: the shortest and the longest run.");
}
