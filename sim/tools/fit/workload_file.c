/* Writes the fitted hosts as a file for --workload. */
#include "sim/tools/fit/fit.h"

#include <inttypes.h>
#include <math.h>

#include "base/utc.h"
#include "sim/config/workload_file.h"
#include "sim/config/yaml_writer.h"

static const struct {
    const char *name;
    enum quantity quantity;
    double least; /* where that is 0, a period or factor of 0 is written as none */
} keys[FIGURE_KEY_COUNT] = {
    [FIGURE_DELTA_INTERVAL] = {"delta-interval", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_TIMER] = {"reissue", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_REISSUE_SPREAD] = {"reissue-spread", QUANTITY_PERIOD, 0},
    [FIGURE_REISSUE_BURST] = {"reissue-burst", QUANTITY_PERIOD, 0},
    [FIGURE_REISSUE_BURST_WIDTH] = {"reissue-burst-width", QUANTITY_PERIOD, 0},
    [FIGURE_MANIFEST_LIFE] = {"manifest-life", QUANTITY_PERIOD, MINUTE_S},
    [FIGURE_ROAS_ADDED] = {"roas-added", QUANTITY_SHARE, 0},
    [FIGURE_ROAS_REPLACED] = {"roas-replaced", QUANTITY_SHARE, 0},
    [FIGURE_ROAS_WITHDRAWN] = {"roas-withdrawn", QUANTITY_SHARE, 0},
    [FIGURE_RENEWAL_RATE] = {"renewal-rate", QUANTITY_SHARE, 0},
    [FIGURE_RENEWAL_INTERVAL] = {"renewal-interval", QUANTITY_PERIOD, 0},
    [FIGURE_BURST_SIZE] = {"burst-size", QUANTITY_FACTOR, 1},
    [FIGURE_SIZE_BIAS] = {"size-bias", QUANTITY_SHARE, 0},
    [FIGURE_CERTIFICATE_CHANGES] = {"certificate-changes", QUANTITY_SHARE, 0},
    [FIGURE_LARGEST_CA_REISSUES] = {"largest-ca-reissues", QUANTITY_FACTOR, 0},
};

/* To three digits, and never with an exponent. */
static void add_decimal(struct buf *out, double value)
{
    buf_printf(out, "%.6f", round_significant(value, 3));
    while (out->data[out->len - 1] == '0')
        out->len--;
    out->len -= out->data[out->len - 1] == '.';
}

static void add_value(struct buf *out, enum quantity quantity, double value)
{
    const int64_t minutes = quantity == QUANTITY_PERIOD ? llround(value / MINUTE_S) : 0;
    if (quantity == QUANTITY_SHARE) {
        add_decimal(out, 100 * fmin(value, 1));
        buf_add_byte(out, '%');
    } else if (quantity == QUANTITY_FACTOR && value > 0) {
        add_decimal(out, value);
    } else if (minutes == 0) {
        buf_add_text(out, "none");
    } else {
        const bool is_hours = minutes % 60 == 0;
        buf_printf(out, "%" PRId64 "%s", is_hours ? minutes / 60 : minutes, is_hours ? "h" : "min");
    }
}

static void put_sourced(struct yaml_writer *writer, const struct host_fit *fit, const char *key,
                        const char *value, const struct figure *figure)
{
    const struct period span = fit->history.span;
    SCOPED(buf_free) struct buf text = {0};
    yaml_put(writer, key);
    yaml_open_mapping(writer, YAML_IN_ONE_LINE);
    yaml_put(writer, "value");
    yaml_put(writer, value);
    buf_add_text(&text, figure->note);
    if (figure->is_measured && !period_is_empty(span)) {
        buf_printf(&text, ", in %s of ", basis_phrase(fit->history.basis));
        if (!basis_is_one_state(fit->history.basis))
            buf_printf(&text, "%s to ", utc_iso(span.first_s).text);
        buf_add_text(&text, utc_iso(span.last_s).text);
    }
    yaml_put(writer, figure->is_measured ? "measured" : "assumed");
    yaml_put_quoted(writer, buf_text(&text));
    yaml_close_mapping(writer);
}

/* Gives whether the figure is measured. */
static bool put_figure(struct yaml_writer *writer, const struct host_fit *fit, enum figure_id id)
{
    struct figure figure = fit->of[id];
    SCOPED(buf_free) struct buf value = {0};
    if (id == FIGURE_TIMER && figure.value > LONGEST_TIMER_S)
        figure = figure_assumed(LONGEST_TIMER_S, "the timer is longer than a workload allows");
    add_value(&value, keys[id].quantity, fmax(figure.value, keys[id].least));
    put_sourced(writer, fit, keys[id].name, buf_text(&value), &figure);
    return figure.is_measured;
}

static void put_other_timers(struct yaml_writer *writer, const struct host_fit *fit)
{
    const struct timer_groups *groups = &fit->history.other_timers;
    const struct figure source = figure_measured(0, "CAs whose gaps are unlike those of most");
    SCOPED(buf_free) struct buf value = {0};
    for (size_t i = 0; i < groups->count; i++) {
        buf_add_text(&value, i > 0 ? "+" : "");
        add_value(&value, QUANTITY_PERIOD, fmax(groups->items[i].reissue_s, MINUTE_S));
        buf_add_byte(&value, ':');
        add_value(&value, QUANTITY_SHARE, groups->items[i].share);
    }
    if (groups->count > 0)
        put_sourced(writer, fit, "other-timers", buf_text(&value), &source);
}

static struct short_text text_of_cap(enum quantity quantity, struct cap cap)
{
    return cap.is_set ? quantity_format_exact(quantity, (double)cap.most)
                      : (struct short_text){"none"};
}

/* No object shows how a server keeps deltas or updates rsync, so what is known of it stands. */
static void put_known_server(struct yaml_writer *writer, const struct host_fit *fit,
                             const struct publisher_profile *known)
{
    const struct figure source = figure_assumed(0, "as this host has it in the measured workload");
    const struct retention *kept = &known->retention;
    const struct {
        const char *key;
        struct short_text value;
    } values[] = {
        {"rsync-interval", quantity_format_exact(QUANTITY_PERIOD, (double)known->rsync_interval_s)},
        {"delta-retention", text_of_cap(QUANTITY_PERIOD, kept->age_s)},
        {"max-deltas", text_of_cap(QUANTITY_COUNT, kept->count)},
        {"min-retention", quantity_format_exact(QUANTITY_PERIOD, (double)kept->least_age_s)},
        {"min-deltas", quantity_format_exact(QUANTITY_COUNT, (double)kept->least_count)}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_sourced(writer, fit, values[i].key, values[i].value.text, &source);
    if (kept->most_count_lapses)
        put_sourced(writer, fit, "max-deltas-lapses", "true", &source);
}

static void put_repository(struct yaml_writer *writer, const struct host_fit *fit,
                           const struct workload_file *measured, size_t *assumed)
{
    yaml_open_mapping(writer, YAML_IN_LINES);
    yaml_put(writer, "hosts");
    yaml_open_list(writer, YAML_IN_ONE_LINE);
    yaml_put(writer, fit->history.host->name);
    yaml_close_list(writer);
    for (enum figure_id id = 0; id < FIGURE_KEY_COUNT; id++)
        *assumed += !put_figure(writer, fit, id);
    put_other_timers(writer, fit);
    const struct workload_entry *known =
        workload_file_find(measured, span_of_text(fit->history.host->name));
    if (known != NULL)
        put_known_server(writer, fit, &known->profiles.publisher);
    yaml_close_mapping(writer);
}

bool fit_add_workload(const struct fit *fit, struct buf *out, size_t *assumed, struct error *err)
{
    struct yaml_writer writer;
    SCOPED(workload_file_free) struct workload_file measured = {0};
    if (!workload_file_read(WORKLOAD_MEASURED, &measured, err))
        return false;
    *assumed = 0;
    yaml_writer_start(&writer, out);
    yaml_put(&writer, "workload-version");
    yaml_put(&writer, "2");
    yaml_put(&writer, "repositories");
    yaml_open_list(&writer, YAML_IN_LINES);
    for (size_t i = 0; i < fit->hosts.count; i++)
        put_repository(&writer, &fit->hosts.items[i], &measured, assumed);
    yaml_close_list(&writer);
    return yaml_writer_finish(&writer, err);
}
