/* A timeline's requests and bytes as a server's log would count them, beside those of --logged. */
#include "sim/experiment/timeline_run.h"

#include <math.h>

#include "sim/config/logged.h"

/* Over the timeline. What is no response of RRDP's is rsync's. */
static struct logged model_of(const struct ledger *ledger)
{
    static const enum logged_kind kinds[] = {[RESPONSE_NOTIFICATION] = LOGGED_NOTIFICATION,
                                             [RESPONSE_UNMODIFIED] = LOGGED_UNMODIFIED,
                                             [RESPONSE_DELTA] = LOGGED_DELTA,
                                             [RESPONSE_SNAPSHOT] = LOGGED_SNAPSHOT};
    struct logged model = {
        .of[LOGGED_RSYNC] = {(double)ledger->requests, (double)ledger->down.payload}};
    for (enum response_kind kind = 0; kind < RESPONSE_KIND_COUNT; kind++) {
        const struct logged_sum sum = {(double)ledger->responses[kind].count,
                                       (double)ledger->responses[kind].body_bytes};
        logged_sum_add(&model.of[LOGGED_RSYNC], sum, -1);
        if (kind != RESPONSE_OTHER)
            model.of[kinds[kind]] = sum;
    }
    /* Rounding may leave a little. */
    if (model.of[LOGGED_RSYNC].requests < RESPONSE_KIND_COUNT)
        model.of[LOGGED_RSYNC] = (struct logged_sum){0};
    return model;
}

/*
 * A 304 has no body, so its bytes in the log are what the server counts besides. Apache's %O has
 * the TLS handshake too, which only a poll's first request pays.
 */
static void add_headers(struct logged *model, const struct logged *log, double model_header_bytes)
{
    const struct logged_sum unmodified = log->of[LOGGED_UNMODIFIED];
    const double first_bytes = unmodified.bytes / fmax(unmodified.requests, 1);
    for (enum logged_kind kind = 0; kind < LOGGED_RSYNC; kind++) {
        const bool is_first = kind == LOGGED_NOTIFICATION || kind == LOGGED_UNMODIFIED;
        model->of[kind].bytes += model->of[kind].requests *
                                 (is_first ? first_bytes : fmin(first_bytes, model_header_bytes));
    }
}

static void record_pair(struct value *fields, struct logged_sum log, struct logged_sum model)
{
    fields[LOGGED_REQUESTS_AT] = value_integer((uint64_t)llround(log.requests));
    fields[MODEL_REQUESTS_AT] = value_integer((uint64_t)llround(model.requests));
    fields[LOGGED_BYTES_AT] = value_integer((uint64_t)llround(log.bytes));
    fields[MODEL_BYTES_AT] = value_integer((uint64_t)llround(fmax(model.bytes, 0)));
}

void timeline_record_logged(const struct timeline_run *run, struct record *record)
{
    const char *text = settings_text(run->timeline->cell->settings, OPTION_LOGGED);
    struct logged log;
    if (text == NULL || !logged_parse(span_of_text(text), &log, &(struct error){0}))
        return;
    for (size_t i = 0; i < run->parts.count; i++) {
        if (run->protocols[i].cell->protocol->family == FAMILY_ERIK)
            return;
    }
    const struct ledger ledger = ledger_sum_scaled(&run->totals.ledger, 1);
    struct logged model = model_of(&ledger);
    add_headers(&model, &log, (double)ledger.down.http / fmax((double)ledger.requests, 1));
    struct logged_sum log_sum = {0};
    struct logged_sum model_sum = {0};
    struct value *fields = &record->of[FIELD_LOGGED_NOTIFICATION_REQUESTS];
    for (size_t kind = 0; kind < LOGGED_KIND_COUNT; kind++, fields += LOGGED_FIELD_COUNT) {
        struct logged_sum scaled = {0};
        logged_sum_add(&scaled, model.of[kind], log.span_s / (double)run->settings.duration_s);
        record_pair(fields, log.of[kind], scaled);
        logged_sum_add(&log_sum, log.of[kind], 1);
        logged_sum_add(&model_sum, scaled, 1);
    }
    record_pair(fields, log_sum, model_sum);
    record->of[FIELD_LOGGED_SPAN_S] = value_integer((uint64_t)log.span_s);
}
