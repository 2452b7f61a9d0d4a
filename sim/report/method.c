#include "sim/report/method.h"

#include "sim/report/format.h"
#include "sim/report/means.h"
#include "sim/report/phrase.h"

enum { MOST_LISTED = 8 };

/* "a, b and c" between `before` and `after`; nothing if no row has the field. */
static void add_list(struct buf *out, const struct rows *rows, enum field field, const char *before,
                     const char *after)
{
    struct values values = {0};
    out->failed |= !rows_sorted_values(rows, field, &values);
    const bool is_long = values.count > MOST_LISTED && record_column(field)->kind != VALUE_TEXT;
    for (size_t i = 0; i < values.count; i += is_long && i == 0 ? values.count - 1 : 1) {
        const char *separator = i + 1 < values.count ? ", " : (is_long ? " to " : " and ");
        buf_add_text(out, i == 0 ? before : separator);
        format_add_readable(out, record_column(field), values.items[i]);
    }
    buf_add_text(out, values.count > 0 ? after : "");
    ARRAY_FREE(&values);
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
    add_list(out, rows, FIELD_CLIENTS, " with a population of ", "");
    add_list(out, rows, FIELD_CLIENT, ", of the profile ", "");
    add_list(out, rows, FIELD_CLIENT_MIX, ", in the mix ", "");
    add_list(out, rows, FIELD_POLL_S, ", polling every ", "");
    buf_add_text(out,
                 ". A timeline's bytes are totals for each client, and its time is the mean of "
                 "one poll.");
}

static void add_counting(struct buf *out, const struct rows *rows)
{
    buf_add_text(out, " Bytes are TCP payload in both directions, with HTTP and TLS.");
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
    buf_add_text(out, rows_first(rows, FIELD_RTT_MS).kind != VALUE_NULL ? "." : "");
}

void method_add(struct buf *out, const struct analysis *analysis,
                const struct provenance *provenance)
{
    const struct rows *rows = &analysis->rows;
    buf_printf(out, "We used rpkisim %s to %s", provenance->release,
               analysis->is_external ? "measure a client's synchronization of an RPKI repository"
                                     : "study the synchronization of an RPKI repository");
    add_list(out, rows, FIELD_PROTOCOL, " (protocol: ", ")");
    buf_add_byte(out, '.');
    add_repository(out, rows);
    add_timeline(out, &analysis->timelines);
    add_counting(out, rows);
    if (analysis->knobs.count > 0)
        buf_add_text(out, " Each knob was changed alone from that baseline.");
    if (rows_any(rows, row_is_mean))
        buf_add_text(out, " Figures with a margin are means over independent runs, with 95% "
                          "confidence intervals by Student's t, and we name no winner where those "
                          "overlap. The intervals cover the scatter between runs, and not the "
                          "model's error.");
    else
        add_list(out, rows, FIELD_SEED, " Each figure is of one run, with the seed ", ".");
}

void method_add_release_warning(struct buf *out, const char *release)
{
    if (strcmp(release, RPKISIM_VERSION) != 0)
        buf_printf(out,
                   "These figures were made by rpkisim %s. This is " RPKISIM_VERSION ", whose "
                   "models differ; run the folder's config.yaml again for its figures alone.",
                   release);
}
