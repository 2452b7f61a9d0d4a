/* What fit found, as sheets. */
#include "sim/tools/fit/fit.h"

#include <math.h>
#include <stdio.h>

#include "base/utc.h"
#include "corpus/catalogue/uri.h"

enum { MOST_CAS_SHOWN = 10, LONGEST_NAME = 20, SIGNIFICANT_DIGITS = 6 };

static const struct column host_columns[] = {
    {"host", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    {"evidence", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    {"start", COLUMN_DETAIL, VALUE_TEXT, QUANTITY_COUNT},
    {"end", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    /* For one cache, the 90 days to its newest manifest */
    {"span_s", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_PERIOD},
    {"cas", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    /* Except in deltas, a ROA under a new key is one withdrawn and one added. */
    {"roa_rate", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_SHARE},
    {"reissue_s", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_PERIOD},
    {"deltas", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"manifests_issued", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_added", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_replaced", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_withdrawn", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"certificates_changed", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_issued_30d", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_issued_90d", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roas_issued_365d", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    /* In a history, a burst is one manifest; in one cache, ten minutes of a CA's issuing. */
    {"bursts", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    /* Without the largest CA */
    {"burst_size", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    {"size_bias", COLUMN_DETAIL, VALUE_REAL, QUANTITY_SHARE},
    {"largest_ca_roas", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"largest_ca_manifests", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"largest_ca_bursts", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_COUNT},
    {"reissue_spread_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
    /* The period of the fixed times at which reissues bunch; 0 if they do not */
    {"reissue_burst_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
    {"manifest_life_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
    {"delta_interval_s", COLUMN_DETAIL, VALUE_INTEGER, QUANTITY_PERIOD},
};

static const struct column ca_columns[] = {
    {"host", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    {"manifest", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    {"size", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_SIZE},
    {"roas", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"reissues", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"a day", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_FACTOR},
    {"bursts", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
};

static struct value count_if(bool is_known, uint64_t count)
{
    return is_known ? value_integer(count) : (struct value){0};
}

static struct value real_if(bool is_known, double real)
{
    return is_known ? value_real(round_significant(real, SIGNIFICANT_DIGITS)) : (struct value){0};
}

static struct value seconds_of(const struct figure *figure)
{
    return count_if(figure->is_measured, (uint64_t)llround(figure->value));
}

static struct value real_of(const struct figure *figure)
{
    return real_if(figure->is_measured, figure->value);
}

static void add_host(struct sheet *sheet, const struct host_fit *fit)
{
    const struct history *history = &fit->history;
    const bool is_dated = !period_is_empty(history->span);
    const struct utc_text start = utc_iso(is_dated ? history->span.first_s : 0);
    const struct utc_text end = utc_iso(is_dated ? history->span.last_s : 0);
    const bool is_history = !basis_is_one_state(history->basis);
    const bool has_roas = basis_shows_roas(history->basis);
    const struct ca_history largest =
        fit->history.largest ? *fit->history.largest : (struct ca_history){0};
    const struct value row[] = {
        value_text(history->host->name),
        value_text(basis_name(history->basis)),
        value_text(is_dated ? start.text : NULL),
        value_text(is_dated ? end.text : NULL),
        value_integer((uint64_t)period_length_s(history->span)),
        value_integer(history->cas.count),
        count_if(has_roas, history->roas_at_start),
        real_of(&fit->of[FIGURE_ROA_RATE]),
        seconds_of(&fit->of[FIGURE_TIMER]),
        count_if(history->basis == BASIS_DELTAS, history->deltas),
        count_if(is_history, history->manifests),
        count_if(is_history && has_roas, history->changes.roas_added),
        count_if(is_history && has_roas, history->changes.roas_replaced),
        count_if(is_history && has_roas, history->changes.roas_withdrawn),
        count_if(is_history && has_roas, history->changes.certificates),
        count_if(!is_history && has_roas, history->roas_by_age[0]),
        count_if(!is_history && has_roas, history->roas_by_age[1]),
        count_if(!is_history && has_roas, history->roas_by_age[2]),
        count_if(has_roas, fit->bursts),
        real_of(&fit->of[FIGURE_BURST_SIZE]),
        real_of(&fit->of[FIGURE_SIZE_BIAS]),
        count_if(fit->history.largest != NULL, largest.roas),
        count_if(fit->history.largest != NULL && is_history, largest.reissues),
        count_if(fit->history.largest != NULL, largest.bursts),
        seconds_of(&fit->of[FIGURE_REISSUE_SPREAD]),
        seconds_of(&fit->of[FIGURE_REISSUE_BURST]),
        seconds_of(&fit->of[FIGURE_MANIFEST_LIFE]),
        seconds_of(&fit->of[FIGURE_DELTA_INTERVAL]),
    };
    _Static_assert(COUNT_OF(row) == COUNT_OF(host_columns), "a value for each column");
    sheet_add_row(sheet, row);
}

void fit_records(const struct fit *fit, struct sheet *sheet)
{
    *sheet = (struct sheet){.columns = host_columns, .column_count = COUNT_OF(host_columns)};
    for (size_t i = 0; i < fit->hosts.count; i++)
        add_host(sheet, &fit->hosts.items[i]);
}

struct ranked_ca {
    const struct history *history;
    const struct ca_history *ca;
};

static int compare_manifests(const void *left, const void *right)
{
    const struct issue *a = ((const struct ranked_ca *)left)->ca->latest;
    const struct issue *b = ((const struct ranked_ca *)right)->ca->latest;
    return a->bytes != b->bytes ? ORDER_OF(b->bytes, a->bytes)
                                : strcmp(a->ca->manifest_uri, b->ca->manifest_uri);
}

static void add_ca(struct sheet *sheet, struct ranked_ca ranked)
{
    const struct history *history = ranked.history;
    const struct ca_history *ca = ranked.ca;
    const bool is_history = !basis_is_one_state(history->basis);
    const bool has_rate = is_history && history->watched_s >= LEAST_SPAN_H * HOUR_S;
    /* Its start is enough to find it by, and leaves room for the figures. */
    const char *name = uri_name(ca->ca->manifest_uri);
    char shown[LONGEST_NAME + sizeof "..."];
    (void)snprintf(shown, sizeof shown, "%.*s%s", LONGEST_NAME, name,
                   strlen(name) > LONGEST_NAME ? "..." : "");
    const struct value row[] = {
        value_text(history->host->name),
        value_text(shown),
        value_integer(ca->latest->bytes),
        count_if(basis_shows_roas(history->basis), ca->roas),
        count_if(is_history, ca->reissues),
        real_if(has_rate, has_rate ? (double)ca->reissues * DAY_S / history->watched_s : 0),
        count_if(basis_shows_roas(history->basis), ca->bursts),
    };
    _Static_assert(COUNT_OF(row) == COUNT_OF(ca_columns), "a value for each column");
    sheet_add_row(sheet, row);
}

void fit_largest_cas(const struct fit *fit, struct sheet *sheet)
{
    *sheet = (struct sheet){.columns = ca_columns, .column_count = COUNT_OF(ca_columns)};
    SCOPED_MEMORY ARRAY(struct ranked_ca) cas = {0};
    for (size_t i = 0; i < fit->hosts.count; i++) {
        const struct history *history = &fit->hosts.items[i].history;
        for (size_t j = 0; j < history->cas.count; j++) {
            const struct ranked_ca ranked = {history, &history->cas.items[j]};
            if (ranked.ca->latest != NULL)
                ARRAY_PUSH(&cas, ranked);
        }
    }
    ARRAY_SORT(&cas, compare_manifests);
    for (size_t i = 0; i < MIN_OF(cas.count, (size_t)MOST_CAS_SHOWN); i++)
        add_ca(sheet, cas.items[i]);
}
