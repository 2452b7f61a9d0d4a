/* What fit says of a site. */
#include "sim/tools/fit/census.h"

#include <math.h>

#include "base/utc.h"
#include "sim/config/config.h"
#include "sim/report/text/grid.h"
#include "sim/tools/fit/warn.h"

static const struct column columns[] = {
    {"client", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    {"clients", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"addresses", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    /* The interval at which so many clients make the log's polls */
    {"poll_s", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_PERIOD},
    {"poll_basis", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    {"median_poll_s", COLUMN_DETAIL, VALUE_REAL, QUANTITY_PERIOD},
    {"notifications", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"unmodified", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"deltas", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"snapshots", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    /* Those that most clients took at once */
    {"reset_snapshots", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    /* Status 429 or 5xx, and rsyncd's max connections */
    {"refusals", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"logged_requests", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"logged_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_SIZE},
    {"span_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
};

static struct value whole(double number)
{
    return value_integer((uint64_t)llround(number));
}

static struct value interval_of(double interval_s)
{
    if (interval_s == 0)
        return (struct value){0};
    return value_real(round_significant(interval_s, 4));
}

static struct value basis_of(const struct census_kind *kind)
{
    if (kind->clients == 0)
        return (struct value){0};
    return value_text(kind->is_poll_assumed ? "assumed" : "measured");
}

/* A kind that polled at all has a client. */
static double whole_clients(const struct census_kind *kind)
{
    return kind->clients > 0 ? fmax(round(kind->clients), 1) : 0;
}

void census_records(const struct census *census, struct sheet *sheet)
{
    *sheet = (struct sheet){.columns = columns, .column_count = COUNT_OF(columns)};
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        const struct agent *agent = kind->agent;
        const struct value row[COUNT_OF(columns)] = {
            value_text(agent->name),
            agent->role <= AGENT_RSYNC ? whole(whole_clients(kind)) : (struct value){0},
            value_integer(agent->visitors.count),
            interval_of(kind->poll_s),
            basis_of(kind),
            interval_of(kind->median_poll_s),
            whole(agent->of[LOGGED_NOTIFICATION].requests),
            whole(agent->of[LOGGED_UNMODIFIED].requests),
            whole(agent->of[LOGGED_DELTA].requests),
            whole(agent->of[LOGGED_SNAPSHOT].requests),
            whole(kind->reset_snapshots),
            value_integer(agent->refusals),
            whole(agent->all.requests),
            whole(agent->all.bytes),
            whole(agent_time(agent, &census->visitors)->span_s)};
        sheet_add_row(sheet, row);
    }
}

static double span_s_of(const struct census *census)
{
    const struct visitors *visitors = &census->visitors;
    return visitors->http.polls > 0 ? visitors->http.span_s : visitors->rsync.span_s;
}

static struct short_text period_text(double seconds)
{
    return quantity_format(QUANTITY_PERIOD, seconds);
}

void census_add_summary(const struct census *census, struct buf *out)
{
    SCOPED(buf_free) struct buf text = {0};
    buf_printf(&text,
               "The log has %s lines, and its polls cover %s. Clients are the mean number at "
               "a time.",
               format_count(census->visitors.reader.lines).text,
               period_text(span_s_of(census)).text);
    if (census->visitors.http.polls > 0)
        buf_printf(&text, " Of RRDP's polls, %s start cold.",
                   quantity_format(QUANTITY_SHARE, census->cold_share).text);
    buf_add_byte(out, '\n');
    paragraph_add(out, buf_text(&text), 0);
}

static void warn_of_kind(const struct census_kind *kind, const struct logged_time *covered,
                         struct warner warner)
{
    const struct agent *agent = kind->agent;
    const struct short_text usual = period_text(kind->usual_poll_s);
    if (agent->role == AGENT_UNKNOWN && agent_rrdp_polls(agent) > 0)
        WARN(warner, "unknown agents made %s polls, which the config leaves out",
             format_count((uint64_t)agent_rrdp_polls(agent)).text);
    if (agent->role > AGENT_RSYNC)
        return;
    if (kind->is_poll_assumed && !shows_rate(covered))
        WARN(warner,
             "%s: the log is too short to show how often they poll, or how many did not come; give "
             "a log of several polls",
             agent->name);
    else if (kind->is_poll_assumed && kind->is_behind_proxy)
        WARN(warner,
             "%s: the log has one address or a few for all clients, as behind a proxy, so they "
             "are counted as if each polled every %s; log the clients' own addresses",
             agent->name, usual.text);
    else if (kind->is_poll_assumed)
        WARN(warner,
             "%s: the log is too short to show how often most of them poll, so they are counted "
             "as if that were every %s; give a log of several polls",
             agent->name, usual.text);
    if (kind->reset_snapshots > 0)
        WARN(warner,
             "%s: %s snapshots came all at once, as after a session reset, and are left out",
             agent->name, format_count((uint64_t)kind->reset_snapshots).text);
    if (kind->outruns_deltas)
        WARN(warner, "%s polls too seldom to use the deltas, so its snapshots are no cold starts",
             agent->name);
    if (agent->refusals > 0)
        WARN(warner, "%s: requests that were refused or failed are no polls; there were %s",
             agent->name, format_count(agent->refusals).text);
}

void census_warn(const struct census *census, struct warner warner)
{
    const struct visitors *visitors = &census->visitors;
    const struct log_reader *reader = &visitors->reader;
    const double holes_s = fmax(visitors->http.holes_s, visitors->rsync.holes_s);
    if (reader->skipped_lines > 0)
        WARN(warner, "skipped %s line%s that held no whole request",
             format_count(reader->skipped_lines).text, reader->skipped_lines > 1 ? "s" : "");
    if (reader->skipped_files > 0)
        WARN(warner, "passed over %s file%s that held no request",
             format_count(reader->skipped_files).text, reader->skipped_files > 1 ? "s" : "");
    if (holes_s > 0)
        WARN(warner, "nobody polls for %s, as if a file were missing; that time does not count",
             period_text(holes_s).text);
    if (visitors->trusts_proxy)
        WARN(warner, "the log is from behind a proxy, so clients are told apart by the field "
                     "after the User-Agent, as X-Forwarded-For");
    for (size_t i = 0; i < census->kinds.count; i++)
        warn_of_kind(&census->kinds.items[i], agent_time(census->kinds.items[i].agent, visitors),
                     warner);
}

/* Without the snapshots of resets, which do not recur. Logs of other lengths are scaled. */
static struct logged logged_of(const struct census *census)
{
    struct logged logged = {.span_s = span_s_of(census)};
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        const struct agent *agent = kind->agent;
        if (kind->clients == 0)
            continue;
        const double scale = logged.span_s / agent_time(agent, &census->visitors)->span_s;
        for (size_t j = 0; j < LOGGED_KIND_COUNT; j++)
            logged_sum_add(&logged.of[j], agent->of[j], scale);
        const struct logged_sum snapshots = agent->of[LOGGED_SNAPSHOT];
        if (kind->reset_snapshots > 0)
            logged_sum_add(&logged.of[LOGGED_SNAPSHOT], snapshots,
                           -fmin(kind->reset_snapshots / snapshots.requests, 1));
    }
    return logged;
}

/* The interval makes up for the rounding of the clients. */
static void add_part(struct buf *mix, const char *name, const struct census_kind *kind)
{
    const double poll_s = fmax(round(kind->poll_s * whole_clients(kind) / kind->clients), 1);
    buf_printf(mix, "%s%s:%.0f", mix->len > 0 ? "," : "", name, whole_clients(kind));
    buf_printf(mix, "@%s", quantity_format_exact(QUANTITY_PERIOD, poll_s).text);
}

bool census_add_config(const struct census *census, struct buf *out, struct error *err)
{
    SCOPED(buf_free) struct buf mix = {0};
    const struct census_kind *rsync = NULL;
    double rrdp_clients = 0;
    bool has_assumed = false;
    for (size_t i = 0; i < census->kinds.count; i++) {
        const struct census_kind *kind = &census->kinds.items[i];
        has_assumed |= kind->is_poll_assumed;
        if (kind->clients > 0 && kind->agent->role == AGENT_RSYNC) {
            rsync = kind;
        } else if (kind->clients > 0) {
            add_part(&mix, kind->agent->name, kind);
            rrdp_clients += whole_clients(kind);
        }
    }
    if (rsync == NULL && rrdp_clients == 0)
        return fail(err, "no config is written, as no known validator asked for an rsync module, "
                         "or for a file with \"notif\" in its path");
    buf_add_text(out, "# A site's clients, as rpkisim fit found them in its log. To hold the model "
                      "against the log:\n#\n#   rpkisim run THIS-FILE --from YOUR-CACHE\n");
    buf_printf(out, CONFIG_VERSION_KEY ": %d\nfidelity: sizes\nclients: %.0f\n", CONFIG_VERSION,
               rrdp_clients + (rsync != NULL ? whole_clients(rsync) : 0));
    if (rrdp_clients == 0) {
        add_part(&mix, CLIENT_IDEAL, rsync);
        buf_add_text(out, "protocol: rsync\n");
    } else if (rsync != NULL) {
        SCOPED(buf_free) struct buf part = {0};
        add_part(&part, "rsync", rsync);
        buf_printf(out, "protocol-mix: rrdp:%.0f,%s\n", rrdp_clients, buf_text(&part));
    }
    buf_printf(out, "client-mix: %s%s\n", buf_text(&mix),
               has_assumed ? "  # partly assumed, as fit warned" : "");
    buf_printf(out, "cold-starts: %.4f%%%s\n", 100 * census->cold_share,
               rrdp_clients == 0 ? "  # assumed: rsyncd's log does not show them" : "");
    const struct logged logged = logged_of(census);
    buf_add_text(
        out, "# Requests/bytes, without crawlers, unknown agents, errors and resets.\nlogged: ");
    logged_add_text(out, &logged);
    buf_add_byte(out, '\n');
    return true;
}
