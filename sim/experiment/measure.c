#include "sim/experiment/measure.h"

#include <math.h>

#include "base/rng.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/utc.h"
#include "sim/experiment/poll_record.h"
#include "sim/record/request_log.h"

static int64_t timeout_ms_of(const struct trial_setup *setup, const struct poll_result *ideal)
{
    /* Some validators wait seven minutes for a stalled server. */
    enum { PER_OBJECT_MS = 10, IDEAL_TIMES = 10, STALL_S = 10 * MINUTE_S };
    const struct value given = settings_value(setup->cell->settings, OPTION_TIMEOUT);
    if (given.kind != VALUE_NULL)
        return (int64_t)given.integer * 1000;
    return 1000 * (int64_t)(MINUTE_S + (setup->fault.kind == FAULT_STALL ? STALL_S : 0)) +
           llround(IDEAL_TIMES * ideal->transfer_ms) +
           PER_OBJECT_MS * (int64_t)ideal->contents.published.objects;
}

static int compare_times(const void *a, const void *b)
{
    return ORDER_OF(((const struct trial *)a)->measured.median.time_ns,
                    ((const struct trial *)b)->measured.median.time_ns);
}

/* Gives the middle trial, with the median time and the range of all; or the first that failed. */
static bool run_repeats(struct trial_setup *setup, struct trial *chosen, struct error *err)
{
    const uint64_t repeats = setup->cell->repeat;
    struct trial *trials = xcalloc(repeats, sizeof *trials);
    double *times_ns = xcalloc(repeats, sizeof *times_ns);
    bool ok = true;
    size_t done = 0;
    struct moments times = {0};
    for (; ok && done < repeats && chosen->outcome != TRIAL_FAILED; done++) {
        setup->testbed.seed = rng_for(setup->corpus->seed, "repeat", done, 0).state;
        ok = trial_run(setup, chosen, err);
        trials[done] = *chosen;
        times_ns[done] = (double)chosen->measured.median.time_ns;
        moments_add(&times, times_ns[done]);
    }
    if (ok && chosen->outcome != TRIAL_FAILED) {
        array_sort(trials, done, sizeof *trials, compare_times);
        *chosen = trials[percentile_index(done, 0.5)];
        chosen->measured.median.time_ns = (int64_t)median(times_ns, done);
        chosen->measured.shortest_ns = trials[0].measured.shortest_ns;
        chosen->measured.longest_ns = trials[done - 1].measured.longest_ns;
        chosen->measured.mean_ns = times.mean;
        chosen->measured.variance_ns2 = moments_variance(&times);
    }
    free(times_ns);
    free(trials);
    return ok;
}

/* As one line, since a record's text has no line ends. */
static void add_output(struct buf *out, const char *output)
{
    for (struct span rest = span_of_text(output); rest.len > 0;) {
        const struct span line = text_trim(span_take_until(&rest, '\n'));
        buf_add_text(out, line.len > 0 && out->len > 0 ? " | " : "");
        for (size_t i = 0; i < line.len; i++)
            buf_add_byte(out, line.data[i] == '\t' || line.data[i] == '\r' ? ' ' : line.data[i]);
    }
}

static void set_outcome(struct record *record, const struct trial *trial, struct buf *output)
{
    static const char *const outcomes[] = {[TRIAL_VERIFIED] = "ok",
                                           [TRIAL_NOT_VERIFIED] = OUTCOME_NOT_VERIFIED,
                                           [TRIAL_FAILED] = "failed"};
    static const char *const verified[2][2] = {{NULL, "payloads"}, {"cache", "cache and payloads"}};
    record->of[FIELD_OUTCOME] = value_text(outcomes[trial->outcome]);
    if (trial->outcome == TRIAL_VERIFIED) {
        record->of[FIELD_VERIFIED] =
            value_text(verified[trial->has_right_cache][trial->has_right_payloads]);
        return;
    }
    add_output(output, trial->output_end.message);
    record->of[FIELD_REASON] = value_text(trial->reason.message);
    record->of[FIELD_CLIENT_OUTPUT] = value_text(output->len > 0 ? buf_text(output) : NULL);
}

static void set_ideal(struct record *record, const struct poll_result *ideal, bool has_link)
{
    record->of[FIELD_IDEAL_WIRE_BYTES] = value_integer(ledger_wire_bytes(&ideal->ledger));
    record->of[FIELD_IDEAL_REQUESTS] = value_integer(ideal->ledger.requests);
    record->of[FIELD_IDEAL_CONNECTIONS] = value_integer(ideal->ledger.connections);
    if (has_link)
        record->of[FIELD_IDEAL_TIME_MS] = record_time(llround(ideal->transfer_ms * NS_PER_MS));
}

/* The ideal client too takes a snapshot of each source that is new to it, and where a fault forces
 * one. */
static uint64_t needless_snapshots(const struct trial_setup *setup, const struct trial *trial,
                                   const struct poll_result *ideal)
{
    const struct locations *sources = protocol_sources(setup->cell->protocol, setup->corpus);
    uint64_t needed = MAX_OF(ideal->detours.snapshot_fallbacks, trial->faults);
    for (size_t i = setup->before != NULL ? locations_known(sources, setup->before) : 0;
         i < locations_known(sources, setup->step); i++)
        needed += !location_is_rsync_only(&sources->items[i]);
    return trial->counts.snapshots - MIN_OF(needed, trial->counts.snapshots);
}

static void set_costs(struct record *record, const struct trial_setup *setup,
                      const struct trial *trial, const struct poll_result *ideal)
{
    const struct protocol *protocol = setup->cell->protocol;
    const struct client_counts *counts = &trial->counts;
    record_set_wire(record, counts->wire_down, counts->wire_up);
    record_set_payload(record, counts->payload_down, counts->payload_up);
    record->of[FIELD_REQUESTS] = value_integer(counts->requests);
    record->of[FIELD_CONNECTIONS] = value_integer(counts->connections);
    record->of[FIELD_NOT_FOUND] = value_integer(counts->not_found);
    poll_record_measured(record, &trial->measured,
                         (double)trial->measured.median.time_ns / NS_PER_MS);
    if (!trial->has_hung) {
        record->of[FIELD_CLIENT_CPU_MS] = record_time(trial->cpu_ns);
        record->of[FIELD_CLIENT_PEAK_BYTES] = value_integer(trial->peak_bytes);
    }
    if (record->of[FIELD_FAULT].kind != VALUE_NULL)
        record->of[FIELD_FAULTS] = value_real((double)trial->faults);
    record->of[FIELD_FALLBACK] = value_text(trial->needed_next_poll ? "next-poll" : NULL);
    if (!protocol_is_http(protocol)) {
        /* rsync's stream is not looked into, but a cold start without -z has every byte of every
         * file. */
        const uint64_t needed_bytes = ideal->contents.needed.bytes;
        if (setup->before == NULL && trial->faults == 0 &&
            ideal->ledger.down.payload < needed_bytes)
            record->of[FIELD_UNCOMPRESSED_BYTES] =
                value_integer(counts->payload_down >= needed_bytes ? needed_bytes : 0);
        return;
    }
    if (counts->rsync_connections > 0)
        record->of[FIELD_FALLBACK] = value_text(TRANSPORT_NAME_RSYNC);
    record->of[FIELD_NEEDLESS_SNAPSHOTS] = value_integer(needless_snapshots(setup, trial, ideal));
    record->of[FIELD_UNCONDITIONAL_REQUESTS] = value_integer(counts->unconditional_requests);
    record->of[FIELD_UNCOMPRESSED_BYTES] = value_integer(counts->uncompressed_bytes);
    record->of[FIELD_UNREUSED_CONNECTIONS] = value_integer(counts->unreused_connections);
}

bool measure_cell(struct trial_setup setup, const struct poll_result *ideal, struct record *record,
                  struct measure_text *text, struct error *err)
{
    const struct setting *words = &setup.cell->settings->of[OPTION_COMMAND];
    const enum fault_kind fault = setup.fault.kind;
    for (size_t i = 0; i < words->values.count; i++)
        buf_printf(&text->command, "%s%s", i > 0 ? " " : "", words->values.items[i].text);
    record->of[FIELD_COMMAND] = value_text(buf_text(&text->command));
    record->of[FIELD_HYPOTHETICAL] = value_flag(false);
    if (!protocol_is_http(setup.cell->protocol) && fault_strikes_rsync(fault) &&
        !fault_suits_daemon(fault)) {
        poll_record_unsupported(record,
                                "a real rsync daemon cannot show this fault to an external client");
        return true;
    }
    struct spool logs = {0};
    const struct trial *trial = &text->trial;
    setup.logs = &logs;
    setup.timeout_ms = timeout_ms_of(&setup, ideal);
    const bool ok = spool_open(&logs, err) && run_repeats(&setup, &text->trial, err) &&
                    spool_get(&logs, trial->log_offset, trial->log_bytes, &text->log, err);
    spool_close(&logs);
    if (!ok)
        return false;
    set_outcome(record, trial, &text->output);
    poll_record_contents(record, &ideal->contents);
    set_ideal(record, ideal, setup.testbed.link != NULL);
    if (trial->is_measured)
        set_costs(record, &setup, trial, ideal);
    record->series = buf_span(&text->log);
    record->children = &text->requests;
    return request_log_add_rows(record->series, &text->requests, err);
}

void measure_text_free(struct measure_text *text)
{
    buf_free(&text->command);
    buf_free(&text->output);
    buf_free(&text->log);
    child_rows_free(&text->requests);
}
