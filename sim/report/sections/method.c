#include "sim/report/sections/method.h"

#include "sim/report/analysis/defaults.h"
#include "sim/report/analysis/means.h"
#include "sim/report/text/format.h"

enum { MOST_LISTED = 5 };

/* "a, b and c" between `before` and `after`; nothing if no row has the field. */
static void add_list(struct buf *out, const struct rows *rows, enum field field, const char *before,
                     const char *after)
{
    SCOPED_MEMORY struct values values = rows_sorted_values(rows, field);
    const struct column *column = record_column(field);
    const bool is_long = values.count > MOST_LISTED && column->kind != VALUE_TEXT;
    const char *before_last = is_long ? " to " : " and ";
    if (is_long) {
        values.items[1] = values.items[values.count - 1];
        values.count = 2;
    }
    for (size_t i = 0; i < values.count; i++) {
        const char *separator = i + 1 < values.count ? ", " : before_last;
        buf_add_text(out, i == 0 ? before : separator);
        format_add_readable(out, column, values.items[i]);
    }
    if (values.count > 0 && rows_have_default(rows, field))
        buf_add_text(out, " (or the default)");
    buf_add_text(out, values.count > 0 ? after : "");
}

static bool has(const struct rows *rows, enum field field, const char *text)
{
    return rows_find(rows, field, value_text(text)) != NULL;
}

static void add_repository(struct buf *out, const struct rows *rows)
{
    add_list(out, rows, FIELD_FROM, " The repository was read from ", "");
    add_list(out, rows, FIELD_SHAPE, " The repository was generated, in the shape ", "");
    add_list(out, rows, FIELD_SCALE, " at scale ", "");
    add_list(out, rows, FIELD_ROAS, ", with ", " ROAs");
    add_list(out, rows, FIELD_CAS, " in ", " CAs");
    add_list(out, rows, FIELD_SUITE, ", and its objects were encoded for ", ".");
    if (!has(rows, FIELD_SIGN, "real"))
        buf_add_text(out, " New keys and signatures were filler of the exact size.");
}

static void add_timeline(struct buf *out, const struct rows *rows)
{
    if (rows->count == 0)
        return;
    add_list(out, rows, FIELD_DURATION_S, " We followed ", " of publication");
    add_list(out, rows, FIELD_WORKLOAD, " (workload ", ")");
    add_list(out, rows, FIELD_CLIENTS, ", with ",
             value_number(rows_first(rows, FIELD_CLIENTS)) == 1 &&
                     !rows_varying_axes(rows).has[FIELD_CLIENTS]
                 ? " client"
                 : " clients");
    add_list(out, rows, FIELD_CLIENT, " modelled on ", "");
    add_list(out, rows, FIELD_CLIENT_MIX, " (shares of validators: ", ")");
    add_list(out, rows, FIELD_PROTOCOL_MIX, " (shares of protocols: ", ")");
    add_list(out, rows, FIELD_POLL_S, ", polling every ", "");
    add_list(out, rows, FIELD_COLD_STARTS, ". Of their polls, ", " started from an empty cache");
    add_list(out, rows, FIELD_PRICE_PER_GB, ". A GB of egress cost ", "");
    add_list(out, rows, FIELD_PRICE_PER_MBIT, ". A Mbit/s at the 95th percentile cost ",
             " a month");
    add_list(out, rows, FIELD_CDN_PRICE_PER_GB, ". A GB from a CDN's edges cost ", "");
    add_list(out, rows, FIELD_CURRENCY, ". Prices are in ", "");
    add_list(out, rows, FIELD_PRICE_PER_MILLION_REQUESTS, ". A million requests cost ", "");
    buf_add_text(out,
                 ". A timeline's bytes are totals for each client, and its time is the mean of "
                 "one poll.");
}

static void add_counting(struct buf *out, const struct rows *rows)
{
    buf_add_text(out, " Bytes are TCP payload in both directions, with HTTP and TLS");
    add_list(out, rows, FIELD_COMPRESSION, " (compression: ", ")");
    buf_add_byte(out, '.');
    if (has(rows, FIELD_WIRE_BASIS, "modelled"))
        buf_add_text(out, " In simulation, HTTP bodies and headers and rsync's messages were "
                          "encoded and counted, while HTTP frames, TLS, and rsync's greeting and "
                          "frame headers were modelled.");
    if (has(rows, FIELD_WIRE_BASIS, "counted"))
        buf_add_text(out, " On real sockets, every byte was counted at the server, and times were "
                          "measured.");
    buf_add_text(out, has(rows, FIELD_WIRE_BASIS, "estimated")
                          ? " At the fidelity 'sizes' they are estimates from the sizes of the "
                            "objects, as no bodies were made."
                          : " A sync counted only if its cache then matched what was published.");
    if (has(rows, FIELD_TIME_BASIS, "modelled"))
        buf_add_text(out, " Simulated times come from a model of Linux's TCP with CUBIC, packet by "
                          "packet.");
    add_list(out, rows, FIELD_RTT_MS, " The link had a round trip of ", "");
    add_list(out, rows, FIELD_RATE_BPS, ", a rate of ", "");
    add_list(out, rows, FIELD_LOSS, ", and a loss of ", "");
    buf_add_text(out, rows_have(rows, FIELD_RTT_MS) ? "." : "");
    if (rows_have(rows, FIELD_OWN_LINK_HOSTS))
        buf_add_text(out, " In timelines without a given link, each host had the round trip that "
                          "its shape gives it.");
}

void method_add(struct buf *out, const struct analysis *analysis, const char *release)
{
    const struct rows *rows = &analysis->rows;
    buf_printf(out, "We used rpkisim %s to %s", release,
               analysis->is_external ? "measure a client's synchronization of an RPKI repository"
                                     : "study the synchronization of an RPKI repository");
    add_list(out, rows, FIELD_PROTOCOL, " (protocol: ", ")");
    buf_add_byte(out, '.');
    add_repository(out, rows);
    if (analysis->timelines.count < rows->count) {
        add_list(out, rows, FIELD_SCENARIO, " We ran rpkisim's scenarios for ", "");
        add_list(out, rows, FIELD_CHURN, ", with ", " of the ROAs changing in one step");
        buf_add_byte(out, '.');
    }
    add_timeline(out, &analysis->timelines);
    add_counting(out, rows);
    add_list(out, &analysis->knobs, FIELD_KNOB, " We changed one setting at a time, in the cases ",
             ".");
    if (analysis->searches.count > 0)
        buf_add_text(out, " We tried each change of design alone, and then combined them by a "
                          "greedy search, which need not find the cheapest combination of all.");
    uint64_t samples = 0;
    for (size_t i = 0; i < rows->count; i++)
        samples = MAX_OF(samples, row_sample_count(rows->items[i]));
    if (samples > 1)
        buf_printf(out,
                   " Figures with a margin are means of %s independent runs, with 95%% "
                   "confidence intervals by Student's t, and runs that share a seed are "
                   "compared in pairs. We name no winner where chance could explain its lead. The "
                   "intervals cover the scatter between runs, and not the "
                   "model's error.",
                   format_count(samples).text);
    else
        add_list(out, rows, FIELD_SEED, " Each figure is of one run, with the seed ", ".");
}

void method_add_release_warning(struct buf *out, const char *release)
{
    if (strcmp(release, RPKISIM_VERSION) != 0)
        buf_printf(out,
                   "These figures were made by rpkisim %s. Releases differ in their models, so run "
                   "the folder's config.yaml again for figures of " RPKISIM_VERSION " alone.",
                   release);
}
