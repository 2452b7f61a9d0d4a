#include "sim/report/sections/external_client.h"

#include "sim/report/sections/sections.h"
#include "sim/report/text/figure_table.h"
#include "sim/report/text/format.h"
#include "sim/report/text/labels.h"
#include "sim/report/text/phrase.h"

struct fields external_labels(const struct rows *rows)
{
    struct fields labels = labels_choose(rows);
    const struct fields varying = rows_varying_axes(rows);
    labels.has[FIELD_SCENARIO] = true;
    labels.has[FIELD_CLIENT] = varying.has[FIELD_CLIENT];
    labels.has[FIELD_SUITE] = varying.has[FIELD_SUITE];
    labels.has[FIELD_PROTOCOL] = varying.has[FIELD_PROTOCOL];
    return labels;
}

static bool stage_was_busy(const struct value *row)
{
    return row[FIELD_RTT_MS].kind != VALUE_NULL &&
           value_equal(row[FIELD_CPU_LIMITED], value_flag(true));
}

static void add_time(struct buf *out, const struct value *row, const void *context)
{
    (void)context;
    buf_add_text(out, stage_was_busy(row) ? "~" : "");
    phrase_figure(out, row, FIELD_TIME_MS);
    phrase_time_spread(out, row);
}

void external_client_table(struct section *section, const struct analysis *analysis)
{
    static const struct figure_column columns[] = {
        {"outcome", FIELD_OUTCOME, NULL},          {"polls", FIELD_POLLS, NULL},
        {"bytes", FIELD_WIRE_BYTES, NULL},         {"model", FIELD_MODEL_WIRE_BYTES, NULL},
        {"ideal", FIELD_IDEAL_WIRE_BYTES, NULL},   {"req", FIELD_REQUESTS, NULL},
        {"model", FIELD_MODEL_REQUESTS, NULL},     {"ideal", FIELD_IDEAL_REQUESTS, NULL},
        {"conn", FIELD_CONNECTIONS, NULL},         {"time", FIELD_TIME_MS, add_time},
        {"ideal", FIELD_IDEAL_TIME_MS, NULL},      {"CPU", FIELD_CLIENT_CPU_MS, NULL},
        {"memory", FIELD_CLIENT_PEAK_BYTES, NULL}, {0}};
    const struct fields labels = external_labels(&analysis->rows);
    figure_table_fill(&section->grid, &analysis->rows, &labels, columns, NULL);
    buf_add_text(&section->lines, "\"req\" counts requests, and \"conn\" connections. The memory "
                                  "is the peak of the client's largest process.\n");
    if (rows_have(&analysis->rows, FIELD_MODEL_WIRE_BYTES))
        buf_add_text(&section->lines, "\"model\" is what its profile predicts.\n");
    if (analysis->timelines.count > 0)
        buf_add_text(&section->lines,
                     "In a timeline, times are the means of one poll. --by poll shows each.\n");
}

void external_add_setting(struct buf *out, const struct rows *rows)
{
    const struct fields varying = rows_varying_axes(rows);
    struct fields constant = {0};
    static const enum field named[] = {FIELD_SUITE,    FIELD_FAULT, FIELD_RTT_MS,
                                       FIELD_RATE_BPS, FIELD_LOSS,  FIELD_PROTOCOL};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        constant.has[named[i]] =
            !varying.has[named[i]] && !value_equal(rows->items[0][named[i]], value_real(0));
    buf_add_text(out, "Command: ");
    value_add_plain(out, rows_first(rows, FIELD_COMMAND));
    buf_add_byte(out, '\n');
    phrase_repository(out, rows);
    phrase_clients(out, rows);
    buf_add_text(out, " Each run: ");
    phrase_case(out, rows->items[0], &constant);
    buf_add_text(out, rows_have(rows, FIELD_RTT_MS) ? ".\n" : "; no link.\n");
    buf_add_text(
        out,
        "Bytes are TCP payload both ways, and time runs from the command's start to its exit. The "
        "ideal client is simulated: it fetches no trust anchor, and validates nothing.");
    buf_add_text(out, rows_any(rows, stage_was_busy)
                          ? " With a ~, the servers or the shaper were short of processor time.\n"
                          : "\n");
    if (rows_any(rows, row_is_timeline))
        buf_add_text(out,
                     "Polls follow each other within seconds, so nothing that the client times "
                     "by the real clock is exercised, and no object expires.\n");
}

static bool needed_next_poll(const struct value *row)
{
    return value_is(row[FIELD_FALLBACK], "next-poll");
}

/* Ends a sentence with the cases in which it holds, or with how many they are. */
static void add_cases(struct buf *out, const struct rows *cases, const struct rows *all)
{
    enum { MOST_NAMED = 3 };
    struct fields labels = external_labels(all);
    labels.has[FIELD_CHURN] = labels.has[FIELD_STEP] = true;
    if (cases->count > MOST_NAMED || (cases->count == all->count && all->count > 1)) {
        buf_printf(out, " (in %zu of %zu runs).\n", cases->count, all->count);
        return;
    }
    for (size_t i = 0; i < cases->count; i++) {
        buf_add_text(out, i == 0 ? " (" : "; ");
        phrase_case(out, cases->items[i], &labels);
    }
    buf_add_text(out, ").\n");
}

static void add_habit(struct buf *out, const struct rows *rows, row_test *test, const char *words)
{
    SCOPED_MEMORY struct rows cases = rows_select(rows, test);
    if (cases.count == 0)
        return;
    buf_add_text(out, words);
    add_cases(out, &cases, rows);
}

static const struct {
    enum field amount;
    const char *before;
    const char *after[2]; /* one, and any other amount */
} wastes[] = {
    {FIELD_NEEDLESS_SNAPSHOTS,
     "It fetched ",
     {" snapshot that it did not need", " snapshots that it did not need"}},
    {FIELD_UNCONDITIONAL_REQUESTS,
     "It sent no conditional GET in ",
     {" request for a notification or index that it had seen before",
      " requests for a notification or index that it had seen before"}},
    {FIELD_UNCOMPRESSED_BYTES,
     "It asked for no compression, and so got ",
     {" uncompressed", " uncompressed"}},
    {FIELD_UNREUSED_CONNECTIONS,
     "It opened ",
     {" connection where it could have reused an earlier one",
      " connections where it could have reused an earlier one"}},
};

void external_client_habits(struct section *section, const struct analysis *analysis)
{
    struct buf *out = &section->lines;
    const struct rows *rows = &analysis->records;
    for (size_t i = 0; i < COUNT_OF(wastes); i++) {
        SCOPED_MEMORY struct rows cases = {0};
        uint64_t total = 0;
        for (size_t j = 0; j < rows->count; j++) {
            const struct value amount = rows->items[j][wastes[i].amount];
            if (value_number(amount) > 0) {
                ARRAY_PUSH(&cases, rows->items[j]);
                total += amount.integer;
            }
        }
        if (cases.count == 0)
            continue;
        buf_add_text(out, wastes[i].before);
        format_add_readable(out, record_column(wastes[i].amount), value_integer(total));
        buf_add_text(out, wastes[i].after[total != 1]);
        add_cases(out, &cases, rows);
    }
    add_habit(out, rows, row_fell_back, "It used rsync as well, and the figures include that");
    add_habit(
        out, rows, needed_next_poll,
        "The fault left it behind, so it ran once more without, and the figures include both runs");
}

/* What was verified, and why a run failed or was not, with the end of the client's output. */
void external_client_outcomes(struct section *section, const struct analysis *analysis)
{
    struct buf *out = &section->lines;
    const struct rows *rows = &analysis->records;
    static const struct fields by = {
        .has = {[FIELD_OUTCOME] = true, [FIELD_REASON] = true, [FIELD_VERIFIED] = true}};
    SCOPED(groups_free) struct groups groups = rows_group(rows, &by);
    for (size_t i = 0; i < groups.count; i++) {
        const struct value *row = groups.items[i].items[0];
        if (row_is_ok(row)) {
            buf_add_text(out, "Its ");
            value_add_plain(out, row[FIELD_VERIFIED]);
            buf_add_text(out, " matched what was published");
            buf_add_text(out, row_is_timeline(row) ? ", after each poll" : "");
            buf_add_text(out, rows_any(&groups.items[i], row_missed_polls)
                                  ? " that no outage or fault left behind"
                                  : "");
        } else {
            buf_printf(out, "%s: ", row[FIELD_OUTCOME].text);
            value_add_plain(out, row[FIELD_REASON]);
        }
        add_cases(out, &groups.items[i], rows);
        if (row[FIELD_CLIENT_OUTPUT].kind == VALUE_TEXT)
            buf_printf(out, "The end of its output: %s\n", row[FIELD_CLIENT_OUTPUT].text);
    }
}

static void add_prediction(struct buf *out, const struct value *row)
{
    if (row[FIELD_PARTING].kind == VALUE_TEXT)
        buf_printf(out, "It first parts from its profile %s.", row[FIELD_PARTING].text);
    else if (row[FIELD_MODEL_RATIO].kind != VALUE_NULL)
        buf_add_text(out, "Each poll that was compared went as its profile predicts.");
    else
        buf_add_text(out, "No poll could be compared with its profile.");
    if (row[FIELD_MODEL_RATIO].kind != VALUE_NULL)
        buf_printf(out, " Over the compared polls, its bytes differ from the profile's by %+.1f%%.",
                   100 * (value_number(row[FIELD_MODEL_RATIO]) - 1));
    buf_add_byte(out, '\n');
    if (row[FIELD_LEFT_OUT].kind == VALUE_TEXT)
        buf_printf(out, "Polls left out: %s.\n", row[FIELD_LEFT_OUT].text);
    if (row[FIELD_UNEXERCISED].kind == VALUE_TEXT)
        buf_printf(out, "Not exercised, as they go by the real clock: %s.\n",
                   row[FIELD_UNEXERCISED].text);
}

void external_client_prediction(struct section *section, const struct analysis *analysis)
{
    const struct rows *rows = &analysis->records;
    const struct fields labels = rows_varying_axes(rows);
    for (size_t i = 0; i < rows->count; i++) {
        const struct value *row = rows->items[i];
        if (row[FIELD_POLLS].kind == VALUE_NULL || row[FIELD_MODEL_WIRE_BYTES].kind == VALUE_NULL)
            continue;
        if (rows->count > 1) {
            phrase_case(&section->lines, row, &labels);
            buf_add_text(&section->lines, ": ");
        }
        add_prediction(&section->lines, row);
    }
}
