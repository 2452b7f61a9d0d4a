#include "sim/report/sections/bill.h"

#include "sim/report/analysis/means.h"
#include "sim/report/sections/sections.h"
#include "sim/report/sections/verdict.h"
#include "sim/report/text/caveats.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/format.h"
#include "sim/report/text/intervals.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

enum { MOST_REPOSITORIES = 5 };

struct bills {
    const struct groups *cases; /* of rows that differ only in their suite */
    struct value today;         /* the suite that the others are set against */
};

enum field bill_measure(const struct value *row)
{
    return row[FIELD_MONTHLY_COST].kind != VALUE_NULL ? FIELD_MONTHLY_COST
                                                      : FIELD_MONTHLY_EGRESS_BYTES;
}

/* Groups of timelines that differ only in their suite. */
static struct groups cases_of(const struct rows *timelines)
{
    struct fields rest = labels_choose(timelines);
    rest.has[FIELD_SUITE] = false;
    rest.has[FIELD_PROTOCOL] = true;
    return rows_group(timelines, &rest);
}

static const struct value *today_of(const struct bills *bills, const struct value *row)
{
    for (size_t i = 0; i < bills->cases->count; i++) {
        const struct rows *suites = &bills->cases->items[i];
        if (rows_find(suites, FIELD_CELL, row[FIELD_CELL]) != NULL)
            return rows_find(suites, FIELD_SUITE, bills->today);
    }
    return NULL;
}

const struct value *bill_find_today(const struct rows *timelines, const struct value *row)
{
    SCOPED(groups_free) struct groups cases = cases_of(timelines);
    return today_of(&(struct bills){&cases, rows_suite_of_today(timelines)}, row);
}

static void add_growth(struct buf *out, const struct value *row, const void *context)
{
    const struct value *today = today_of(context, row);
    if (today != NULL && row[FIELD_MONTHLY_EGRESS_BYTES].kind != VALUE_NULL)
        intervals_add_multiple(out, contrast_of(row, today, bill_measure(row)));
    else
        buf_add_byte(out, '-');
}

static void add_prices(struct buf *out, const struct rows *rows)
{
    static const struct {
        enum field field;
        const char *unit;
    } prices[] = {{FIELD_PRICE_PER_GB, "a GB"},
                  {FIELD_PRICE_PER_MBIT, "a Mbit/s of that percentile"},
                  {FIELD_PRICE_PER_MILLION_REQUESTS, "a million requests"},
                  {FIELD_CDN_PRICE_PER_GB, "a GB from any CDN's edges"}};
    const struct fields varying = rows_varying_axes(rows);
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(prices); i++) {
        const struct value price = rows_first(rows, prices[i].field);
        if (price.kind == VALUE_NULL || varying.has[prices[i].field])
            continue;
        buf_printf(out, "%s%s", named++ == 0 ? " The price is " : " and ",
                   format_real(value_number(price)).text);
        if (!varying.has[FIELD_CURRENCY])
            phrase_currency(out, rows->items[0]);
        buf_printf(out, " %s", prices[i].unit);
    }
    buf_add_text(out, named > 0 ? "." : "");
}

bool row_has_no_month(const struct value *row)
{
    return row[FIELD_NO_MONTH_REASON].kind != VALUE_NULL;
}

void bill_add_missing_months(struct buf *out, const struct rows *rows)
{
    SCOPED_MEMORY struct rows without = rows_select(rows, row_has_no_month);
    SCOPED(groups_free)
    struct groups reasons =
        rows_group(&without, &(struct fields){.has[FIELD_NO_MONTH_REASON] = true});
    for (size_t i = 0; i < reasons.count; i++)
        buf_printf(out, "No month is given where %s.\n",
                   reasons.items[i].items[0][FIELD_NO_MONTH_REASON].text);
}

static bool has_unpriced_edges(const struct value *row)
{
    return row[FIELD_MONTHLY_COST].kind != VALUE_NULL &&
           row[FIELD_MONTHLY_EDGE_BYTES].kind != VALUE_NULL &&
           row[FIELD_CDN_PRICE_PER_GB].kind == VALUE_NULL;
}

void bill_add_edge_note(struct buf *out, const struct rows *rows)
{
    if (rows_any(rows, has_unpriced_edges))
        buf_add_text(out,
                     "A CDN is billed at the origin's prices; --cdn-price-per-gb gives its own.\n");
}

/* Without a month, the percentile is only of the timeline, and so is no bill. */
static void add_percentile(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    if (row_has_no_month(row))
        buf_add_byte(out, '-');
    else
        phrase_figure(out, row, FIELD_SERVER_P95_BPS);
}

static void add_extremes(struct buf *out, const struct rows *rows, enum field field)
{
    const struct value *least = rows->items[0];
    const struct value *most = least;
    for (size_t i = 1; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        least = value_number(row[field]) < value_number(least[field]) ? row : least;
        most = value_number(row[field]) > value_number(most[field]) ? row : most;
    }
    buf_add_text(out, "from ");
    phrase_figure(out, least, field);
    buf_add_text(out, " to ");
    phrase_figure(out, most, field);
}

static bool bills_differ(const struct rows *rows)
{
    for (size_t i = 1; i < rows->count; i++) {
        if (value_number(rows->items[i][FIELD_MONTHLY_EGRESS_BYTES]) !=
            value_number(rows->items[0][FIELD_MONTHLY_EGRESS_BYTES]))
            return true;
    }
    return false;
}

/* A line for each case whose month depends on the workload, as a real history's does not. */
static void add_workload_ranges(struct buf *out, const struct rows *rows, struct fields labels)
{
    labels.has[FIELD_WORKLOAD] = false;
    labels.has[FIELD_SUITE] = true;
    SCOPED_MEMORY struct rows billed = rows_having(rows, FIELD_MONTHLY_EGRESS_BYTES);
    SCOPED(groups_free) struct groups cases = rows_group(&billed, &labels);
    for (size_t i = 0; i < cases.count; i++) {
        const struct rows *workloads = &cases.items[i];
        if (!bills_differ(workloads))
            continue;
        buf_printf(out, "Over %zu workloads (", workloads->count);
        phrase_case(out, workloads->items[0], &labels);
        buf_add_text(out, "), the egress is ");
        add_extremes(out, workloads, FIELD_MONTHLY_EGRESS_BYTES);
        if (rows_have(workloads, FIELD_MONTHLY_COST)) {
            buf_add_text(out, ", and the cost ");
            add_extremes(out, workloads, FIELD_MONTHLY_COST);
        }
        buf_add_text(out, ".\n");
    }
}

void bill_table(struct section *section, const struct analysis *analysis)
{
    bill_add_missing_months(&section->lines, &analysis->timelines);
    if (!rows_have(&analysis->timelines, FIELD_MONTHLY_EGRESS_BYTES))
        return;
    struct fields labels = labels_choose(&analysis->timelines);
    /* A case's suites stand together, so that even the first lines alone set today against each. */
    SCOPED(groups_free) struct groups cases = cases_of(&analysis->timelines);
    SCOPED_MEMORY struct rows rows = groups_flatten(&cases);
    const struct bills bills = {&cases, rows_suite_of_today(&rows)};
    /* The introduction of a report names a population that never varies. */
    const struct fields varying = rows_varying_axes(&rows);
    labels.has[FIELD_CLIENT_MIX] &= varying.has[FIELD_CLIENT_MIX];
    labels.has[FIELD_CLIENT] &= varying.has[FIELD_CLIENT];
    labels.has[FIELD_PROTOCOL] = varying.has[FIELD_PROTOCOL] || rows_any(&rows, row_fell_back) ||
                                 rows_any(&rows, row_missed_polls);
    const bool has_growth = varying.has[FIELD_SUITE] && bills.today.kind != VALUE_NULL;
    const struct figure_column columns[] = {
        {"egress", FIELD_MONTHLY_EGRESS_BYTES, NULL},
        {"cost", FIELD_MONTHLY_COST, NULL},
        {"of today's", has_growth ? FIELD_MONTHLY_EGRESS_BYTES : FIGURE_LEFT_OUT, add_growth},
        {"95th percentile", FIELD_SERVER_P95_BPS, add_percentile},
        {"requests", FIELD_MONTHLY_REQUESTS, NULL},
        {"verdict", FIELD_COLD_START, verdict_add_cell},
        {0}};
    buf_printf(
        &section->intro,
        "This is all servers' traffic%s%s in 30 days, with any event once. The percentile is of "
        "five-minute means.",
        labels.has[FIELD_PROTOCOL] ? "" : " over ",
        labels.has[FIELD_PROTOCOL] ? "" : rows_first(&rows, FIELD_PROTOCOL).text);
    add_prices(&section->intro, &rows);
    figure_table_fill(&section->grid, &rows, &labels, columns, &bills);
    if (varying.has[FIELD_WORKLOAD])
        add_workload_ranges(&section->lines, &rows, labels);
    bill_add_edge_note(&section->lines, &rows);
    caveats_add_marks(&section->lines, &rows);
}

/* These add up over a host's transports. Its 95th percentile is already of them all. */
static const enum field summed_fields[] = {FIELD_SERVER_EGRESS_BYTES, FIELD_SERVER_REQUESTS,
                                           FIELD_MONTHLY_EGRESS_BYTES, FIELD_MONTHLY_REQUESTS,
                                           FIELD_MONTHLY_COST};

static void add_transport(struct value *sum, const struct value *row)
{
    for (size_t i = 0; i < COUNT_OF(summed_fields); i++) {
        struct value *total = &sum[summed_fields[i]];
        const struct value more = row[summed_fields[i]];
        if (total->kind == VALUE_INTEGER)
            total->integer += more.integer;
        else if (total->kind == VALUE_REAL)
            total->real = round_significant(total->real + value_number(more), 10);
    }
}

/* A row for each host of each record, over all of its transports. They belong to `store`. */
static struct rows repositories_of(const struct rows *records, const struct child_set *children,
                                   struct sheet *store)
{
    struct rows repositories = {0};
    for (size_t i = 0; i < records->count; i++) {
        const struct child_rows *hosts =
            child_set_find(children, records->items[i][FIELD_CELL].integer);
        struct value row[FIELD_COUNT];
        struct value *sum = NULL;
        memcpy(row, records->items[i], sizeof row);
        for (size_t j = 0; j < hosts->count[TABLE_HOSTS]; j++) {
            child_rows_get(hosts, TABLE_HOSTS, j, row);
            row[FIELD_REPOSITORY] = row[FIELD_HOST];
            /* Two ports of one name are two hosts. */
            if (sum != NULL && value_equal(sum[FIELD_HOST], row[FIELD_HOST]) &&
                !value_equal(sum[FIELD_TRANSPORT], row[FIELD_TRANSPORT])) {
                add_transport(sum, row);
                continue;
            }
            sum = sheet_add_row(store, row);
            ARRAY_PUSH(&repositories, sum);
        }
    }
    return repositories;
}

static int compare_egress(const void *a, const void *b)
{
    const struct value *first = *(const struct value *const *)a;
    const struct value *second = *(const struct value *const *)b;
    const int order = ORDER_OF(value_number(second[FIELD_MONTHLY_EGRESS_BYTES]),
                               value_number(first[FIELD_MONTHLY_EGRESS_BYTES]));
    return order != 0 ? order : strcmp(first[FIELD_REPOSITORY].text, second[FIELD_REPOSITORY].text);
}

void bill_by_repository(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {
        {"egress", FIELD_MONTHLY_EGRESS_BYTES, NULL},
        {"95th percentile", FIELD_SERVER_P95_BPS, add_percentile},
        {"requests", FIELD_MONTHLY_REQUESTS, NULL},
        {"cost", FIELD_MONTHLY_COST, NULL},
        {0}};
    SCOPED(sheet_free) struct sheet store = record_sheet();
    SCOPED_MEMORY struct rows billed = rows_having(&analysis->samples, FIELD_MONTHLY_EGRESS_BYTES);
    SCOPED_MEMORY struct rows repositories =
        repositories_of(&billed, analysis->store.children, &store);
    SCOPED_MEMORY struct rows means = rows_means(&repositories, TABLE_CELLS, &store);
    struct fields labels = labels_choose(&means);
    labels.has[FIELD_PROTOCOL] = true;
    labels.has[FIELD_CLIENT_MIX] &= rows_varying_axes(&means).has[FIELD_CLIENT_MIX];
    SCOPED(groups_free) struct groups cases = rows_group(&means, &labels);
    SCOPED_MEMORY struct rows largest = {0};
    for (size_t i = 0; i < cases.count; i++) {
        ARRAY_SORT(&cases.items[i], compare_egress);
        for (size_t j = 0; j < cases.items[i].count && j < MOST_REPOSITORIES; j++)
            ARRAY_PUSH(&largest, cases.items[i].items[j]);
    }
    labels.has[FIELD_REPOSITORY] = true;
    /* One repository's month is the whole. */
    if (means.count > cases.count)
        figure_table_fill(&section->grid, &largest, &labels, columns, NULL);
    if (largest.count < means.count)
        buf_printf(&section->intro,
                   "These are the %d that send most; repositories.csv in the results has all.",
                   MOST_REPOSITORIES);
}

void bill_add_repositories_csv(struct buf *out, const struct analysis *analysis)
{
    SCOPED(sheet_free) struct sheet store = record_sheet();
    SCOPED_MEMORY struct rows parts =
        repositories_of(&analysis->records, analysis->store.children, &store);
    struct fields columns = rows_varying_axes(&analysis->records);
    columns.has[FIELD_CELL] = columns.has[FIELD_SUITE] = columns.has[FIELD_PROTOCOL] = true;
    columns.has[FIELD_REPOSITORY] = columns.has[FIELD_SERVER_P95_BPS] = true;
    for (size_t i = 0; i < COUNT_OF(summed_fields); i++)
        columns.has[summed_fields[i]] = true;
    if (parts.count > 0)
        format_add_rows_csv(out, &parts, &columns);
}
