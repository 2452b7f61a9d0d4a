#include "sim/experiment/measure.h"

#include <math.h>

#include "base/rng.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/utc.h"
#include "sim/config/shape_file.h"
#include "sim/experiment/poll_record.h"
#include "sim/experiment/prediction.h"
#include "sim/record/names.h"
#include "sim/record/request_log.h"

/* A trial's polls that count, taken together. It borrows from the trial. */
struct trial_sum {
    const struct outside_poll *verdict; /* the poll whose outcome stands for all */
    const struct scripted_poll *verdict_scripted;
    uint64_t polls;
    uint64_t failed_polls;
    uint64_t fallback_polls;
    uint64_t snapshot_fallbacks;
    uint64_t faults;
    enum cause limit;
    bool has_hung;
    bool needed_next_poll;
    struct client_counts counts;
    struct measured measured;
    int64_t cpu_ns;
    uint64_t peak_bytes;
};

static struct corpus *corpus_of(const struct measure_setup *setup)
{
    return publishers_usual(setup->script->publishers)->setup.corpus;
}

static bool may_meet_silence(const struct script *script, const struct scripted_poll *poll)
{
    const struct published_setup *setup = &publishers_usual(script->publishers)->setup;
    bool meets = poll->fault.kind == FAULT_STALL;
    for (size_t i = 0; i < setup->corpus->hosts.count; i++)
        meets |= script_outage(script, poll, i, setup->protocol) == CAUSE_HANG;
    return meets;
}

static int64_t timeout_ms_of(const struct measure_setup *setup)
{
    /* Some validators wait ten minutes for a stalled server. */
    enum { PER_OBJECT_MS = 10, MODEL_TIMES = 10, STALL_S = 10 * MINUTE_S };
    const struct value given = settings_value(setup->cell->settings, OPTION_TIMEOUT);
    if (given.kind != VALUE_NULL)
        return (int64_t)given.integer * 1000;
    double longest_ms = setup->ideal->transfer_ms;
    int64_t least_s = MINUTE_S;
    for (size_t i = 0; i < setup->script->polls.count; i++) {
        const struct scripted_poll *poll = &setup->script->polls.items[i];
        longest_ms = fmax(longest_ms, poll->model.transfer_ms);
        if (may_meet_silence(setup->script, poll))
            least_s = MINUTE_S + STALL_S;
    }
    return 1000 * least_s + llround(MODEL_TIMES * longest_ms) +
           PER_OBJECT_MS * (int64_t)setup->ideal->contents.published.objects;
}

/* A poll that an outage or a fault left behind speaks for a trial only if most were. */
static int gravity_of(const struct outside_poll *poll, bool is_mostly_behind)
{
    if (outside_poll_is_wrong(poll))
        return 4;
    if (poll->outcome == TRIAL_FAILED)
        return is_mostly_behind ? 3 : 0;
    return poll->outcome == TRIAL_NOT_VERIFIED ? 2 : 1;
}

static void add_poll(struct trial_sum *sum, const struct outside_poll *poll)
{
    const int64_t time_ns = poll->measurement.time_ns;
    sum->polls++;
    sum->failed_polls += poll->outcome == TRIAL_FAILED;
    sum->fallback_polls += poll->fell_back;
    sum->snapshot_fallbacks += poll->snapshot_fallbacks;
    sum->faults += poll->faults;
    if (cause_is_graver(poll->limit, sum->limit))
        sum->limit = poll->limit;
    sum->has_hung |= poll->has_hung;
    client_counts_add(&sum->counts, &poll->counts);
    measured_add(&sum->measured,
                 &(struct measured){poll->measurement, time_ns, time_ns, (double)time_ns, 0});
    sum->cpu_ns += poll->cpu_ns;
    sum->peak_bytes = MAX_OF(sum->peak_bytes, poll->peak_bytes);
}

static bool is_counted(const struct script *script, const struct trial *trial, size_t index)
{
    return trial->polls[index].has_run && script->polls.items[index].role != POLL_FILLS;
}

static struct trial_sum sum_trial(const struct script *script, const struct trial *trial)
{
    struct trial_sum sum = {.verdict = trial->polls, .verdict_scripted = script->polls.items};
    for (size_t i = 0; i < script->polls.count; i++) {
        if (!is_counted(script, trial, i))
            continue;
        sum.needed_next_poll |= script->polls.items[i].role == POLL_CATCHES_UP;
        add_poll(&sum, &trial->polls[i]);
    }
    int gravest = -1;
    for (size_t i = 0; i < script->polls.count; i++) {
        const int gravity = gravity_of(&trial->polls[i], 2 * sum.failed_polls > sum.polls);
        if (!is_counted(script, trial, i) || gravity <= gravest)
            continue;
        gravest = gravity;
        sum.verdict = &trial->polls[i];
        sum.verdict_scripted = &script->polls.items[i];
    }
    return sum;
}

struct repeat {
    struct trial trial;
    struct trial_sum sum;
};

static int compare_times(const void *a, const void *b)
{
    return ORDER_OF(((const struct repeat *)a)->sum.measured.median.time_ns,
                    ((const struct repeat *)b)->sum.measured.median.time_ns);
}

/* The middle one, which is given the median time and the range of all. */
static struct repeat *take_middle(struct repeat *repeats, size_t count)
{
    SCOPED_MEMORY double *times_ns = xcalloc(count, sizeof *times_ns);
    struct moments times = {0};
    array_sort(repeats, count, sizeof *repeats, compare_times);
    for (size_t i = 0; i < count; i++) {
        times_ns[i] = (double)repeats[i].sum.measured.median.time_ns;
        moments_add(&times, times_ns[i]);
    }
    struct repeat *middle = &repeats[percentile_index(count, 0.5)];
    struct measured *measured = &middle->sum.measured;
    measured->median.time_ns = (int64_t)median(times_ns, count);
    measured->shortest_ns = repeats[0].sum.measured.shortest_ns;
    measured->longest_ns = repeats[count - 1].sum.measured.longest_ns;
    measured->mean_ns = times.mean;
    measured->variance_ns2 = moments_variance(&times);
    return middle;
}

/* Gives the middle trial, or the first that went wrong. */
static bool run_repeats(const struct measure_setup *setup, struct trial *trial,
                        struct trial_sum *sum, struct error *err)
{
    struct trial_setup each = {.cell = setup->cell,
                               .corpus = corpus_of(setup),
                               .script = setup->script,
                               .testbed = {.link = setup->link, .shaper = setup->cell->shaper},
                               .timeout_ms = timeout_ms_of(setup)};
    const uint64_t count = setup->cell->repeat;
    SCOPED_MEMORY struct repeat *repeats = xcalloc(count, sizeof *repeats);
    struct repeat *chosen = NULL;
    bool ok = true;
    for (size_t i = 0; ok && chosen == NULL && i < count; i++) {
        each.testbed.seed = rng_for(each.corpus->seed, "repeat", i, 0).state;
        ok = trial_run(&each, &repeats[i].trial, err);
        if (!ok)
            break;
        repeats[i].sum = sum_trial(setup->script, &repeats[i].trial);
        if (outside_poll_is_wrong(repeats[i].sum.verdict))
            chosen = &repeats[i];
    }
    if (ok) {
        chosen = chosen != NULL ? chosen : take_middle(repeats, count);
        *trial = chosen->trial;
        *sum = chosen->sum;
        chosen->trial = (struct trial){0};
    }
    for (size_t i = 0; i < count; i++)
        trial_free(&repeats[i].trial);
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

static void set_outcome(struct value *row, const struct outside_poll *poll)
{
    static const char *const outcomes[] = {[TRIAL_VERIFIED] = "ok",
                                           [TRIAL_NOT_VERIFIED] = OUTCOME_NOT_VERIFIED,
                                           [TRIAL_FAILED] = "failed"};
    static const char *const verified[2][2] = {{NULL, "payloads"}, {"cache", "cache and payloads"}};
    row[FIELD_OUTCOME] = value_text(outcomes[poll->outcome]);
    if (poll->outcome != TRIAL_VERIFIED)
        row[FIELD_REASON] = value_text(poll->reason.message);
    if (poll->outcome == TRIAL_VERIFIED || poll->limit != CAUSE_NONE)
        row[FIELD_VERIFIED] = value_text(verified[poll->has_right_cache][poll->has_right_payloads]);
}

static void set_verdict(struct record *record, const struct trial_sum *sum, struct arena *text)
{
    const struct scripted_poll *scripted = sum->verdict_scripted;
    const char *reason = sum->verdict->reason.message;
    set_outcome(record->of, sum->verdict);
    if (sum->verdict->outcome == TRIAL_VERIFIED)
        return;
    if (scripted->role == POLL_FILLS)
        reason = arena_printf(text, "on the baseline: %s", reason);
    else if (scripted->start_ns > 0)
        reason = arena_printf(text, "in the poll at %s: %s", poll_time(scripted).text, reason);
    if (sum->verdict->outcome == TRIAL_FAILED && sum->verdict->limit != CAUSE_NONE)
        reason = arena_printf(text, "most polls left it behind, first %s", reason);
    record->of[FIELD_REASON] = value_text(reason);
    SCOPED(buf_free) struct buf output = {0};
    add_output(&output, sum->verdict->output_end.message);
    if (output.len > 0)
        record->of[FIELD_CLIENT_OUTPUT] = value_text(arena_text(text, buf_span(&output)));
}

static void set_ideal(struct record *record, const struct poll_result *ideal, bool has_link)
{
    record->of[FIELD_IDEAL_WIRE_BYTES] = value_integer(ledger_wire_bytes(&ideal->ledger));
    record->of[FIELD_IDEAL_REQUESTS] = value_integer(ideal->ledger.requests);
    record->of[FIELD_IDEAL_CONNECTIONS] = value_integer(ideal->ledger.connections);
    if (has_link)
        record->of[FIELD_IDEAL_TIME_MS] = record_time(llround(ideal->transfer_ms * NS_PER_MS));
}

/* The ideal client too takes a snapshot where a new session or a fault forces one. */
static uint64_t needless_snapshots(const struct trial_sum *sum, const struct poll_result *ideal)
{
    const uint64_t needed = MAX_OF(ideal->detours.snapshot_fallbacks, sum->faults);
    return sum->snapshot_fallbacks - MIN_OF(needed, sum->snapshot_fallbacks);
}

static void set_costs(struct record *record, const struct measure_setup *setup,
                      const struct trial_sum *sum)
{
    const struct poll_result *ideal = setup->ideal;
    const struct client_counts *counts = &sum->counts;
    const double runs = cell_is_timeline(setup->cell) ? (double)sum->polls : 1;
    record_set_wire(record, counts->wire_down, counts->wire_up);
    record_set_payload(record, counts->payload_down, counts->payload_up);
    record->of[FIELD_REQUESTS] = value_integer(counts->requests);
    record->of[FIELD_CONNECTIONS] = value_integer(counts->connections);
    record->of[FIELD_NOT_FOUND] = value_integer(counts->not_found);
    poll_record_measured(record, &sum->measured,
                         (double)sum->measured.median.time_ns / NS_PER_MS / runs);
    if (!sum->has_hung) {
        record->of[FIELD_CLIENT_CPU_MS] = record_time(llround((double)sum->cpu_ns / runs));
        record->of[FIELD_CLIENT_PEAK_BYTES] = value_integer(sum->peak_bytes);
    }
    if (record->of[FIELD_FAULT].kind != VALUE_NULL)
        record->of[FIELD_FAULTS] = value_real((double)sum->faults);
    record->of[FIELD_FALLBACK] = value_text(sum->needed_next_poll ? "next-poll" : NULL);
    if (!protocol_is_http(setup->cell->protocol)) {
        /* rsync's stream is not looked into, but a cold start without -z has every byte of every
         * file. */
        const uint64_t needed_bytes = ideal->contents.needed.bytes;
        if (setup->script->polls.items->role != POLL_FILLS && sum->faults == 0 &&
            ideal->ledger.down.payload < needed_bytes)
            record->of[FIELD_UNCOMPRESSED_BYTES] =
                value_integer(counts->payload_down >= needed_bytes ? needed_bytes : 0);
        return;
    }
    if (sum->fallback_polls > 0)
        record->of[FIELD_FALLBACK] = value_text(TRANSPORT_NAME_RSYNC);
    record->of[FIELD_NEEDLESS_SNAPSHOTS] = value_integer(needless_snapshots(sum, ideal));
    record->of[FIELD_UNCONDITIONAL_REQUESTS] = value_integer(counts->unconditional_requests);
    record->of[FIELD_UNCOMPRESSED_BYTES] = value_integer(counts->uncompressed_bytes);
    record->of[FIELD_UNREUSED_CONNECTIONS] = value_integer(counts->unreused_connections);
}

static void add_poll_rows(const struct measure_setup *setup, struct record *record,
                          struct measured_cell *measured)
{
    struct prediction prediction = {.setup = setup};
    for (size_t i = 0; i < setup->script->polls.count; i++) {
        if (!is_counted(setup->script, &measured->trial, i))
            continue;
        const struct scripted_poll *scripted = &setup->script->polls.items[i];
        const struct outside_poll *poll = &measured->trial.polls[i];
        struct value row[FIELD_COUNT] = {0};
        row[FIELD_START_S] = value_real(round((double)scripted->start_ns / NS_PER_MS) / 1000);
        row[FIELD_CLIENT] = record->of[FIELD_CLIENT];
        row[FIELD_PROTOCOL] = record->of[FIELD_PROTOCOL];
        row[FIELD_WEIGHT] = value_real(1);
        set_outcome(row, poll);
        row[FIELD_LIMIT] = value_text(cause_name(poll->limit));
        row[FIELD_COURSE] = value_text(poll_course(poll, setup->cell->protocol));
        row[FIELD_COLD] = value_flag(false);
        row[FIELD_FELL_BACK] = value_flag(poll->fell_back);
        row[FIELD_SNAPSHOT_FALLBACKS] = value_real((double)poll->snapshot_fallbacks);
        row[FIELD_REQUESTS] = value_integer(poll->counts.requests);
        row[FIELD_WIRE_BYTES] = value_integer(poll->counts.wire_down + poll->counts.wire_up);
        row[FIELD_TIME_MS] = record_time(poll->measurement.time_ns);
        if (setup->cell->has.client)
            prediction_add(&prediction, scripted, poll, row, &measured->text);
        child_rows_add(&measured->children, TABLE_POLLS, row);
    }
    if (setup->cell->has.client)
        prediction_record(&prediction, record, &measured->text);
}

static void add_host_rows(const struct measure_setup *setup, struct measured_cell *measured)
{
    const struct locations *hosts = &corpus_of(setup)->hosts;
    const char *const transports[] = {
        [TRANSPORT_RSYNC] = TRANSPORT_NAME_RSYNC, [TRANSPORT_HTTP] = "rrdp"};
    for (size_t i = 0; i <= hosts->count; i++) {
        const struct host_counts *counts = &measured->trial.hosts[i];
        for (size_t transport = TRANSPORT_COUNT; transport-- > 0;) {
            if (counts->requests[transport] == 0)
                continue;
            const bool is_relay = i == hosts->count;
            struct value row[FIELD_COUNT] = {0};
            row[FIELD_HOST] = value_text(is_relay ? REPOSITORY_RELAY : hosts->items[i].name);
            const struct host_setup *host =
                shape_host_setup(setup->cell->shape, row[FIELD_HOST].text);
            row[FIELD_STANDS_FOR] = value_text(host != NULL ? host->cas.stands_for : NULL);
            row[FIELD_TRANSPORT] = value_text(is_relay ? "erik" : transports[transport]);
            row[FIELD_SERVER_EGRESS_BYTES] = value_integer(counts->egress_bytes[transport]);
            row[FIELD_SERVER_REQUESTS] = value_integer(counts->requests[transport]);
            child_rows_add(&measured->children, TABLE_HOSTS, row);
        }
    }
}

static uint64_t count_dead_hosts(const struct measure_setup *setup)
{
    uint64_t count = 0;
    for (size_t i = 0; i < corpus_of(setup)->hosts.count; i++)
        count += setup->script->conditions[i].is_dead;
    return count;
}

static void set_timeline(struct record *record, const struct measure_setup *setup,
                         const struct trial_sum *sum, struct measured_cell *measured)
{
    record->of[FIELD_POLLS] = value_real((double)sum->polls);
    record->of[FIELD_FAILED_POLLS] = value_real((double)sum->failed_polls);
    record->of[FIELD_FALLBACK_POLLS] = value_real((double)sum->fallback_polls);
    record->of[FIELD_SNAPSHOT_FALLBACKS] = value_real((double)sum->snapshot_fallbacks);
    if (!outside_poll_is_wrong(sum->verdict))
        record->of[FIELD_LIMIT] = value_text(cause_name(sum->limit));
    const uint64_t dead_hosts = count_dead_hosts(setup);
    if (dead_hosts > 0)
        record->of[FIELD_DEAD_HOSTS] = value_integer(dead_hosts);
    add_poll_rows(setup, record, measured);
    add_host_rows(setup, measured);
}

bool measure_cell(const struct measure_setup *setup, struct record *record,
                  struct measured_cell *measured, struct error *err)
{
    const struct cell *cell = setup->cell;
    const struct setting *words = &cell->settings->of[OPTION_COMMAND];
    const enum fault_kind fault = publishers_usual(setup->script->publishers)->setup.expected_fault;
    SCOPED(buf_free) struct buf command = {0};
    for (size_t i = 0; i < words->values.count; i++)
        buf_printf(&command, "%s%s", i > 0 ? " " : "", words->values.items[i].text);
    record->of[FIELD_COMMAND] = value_text(arena_text(&measured->text, buf_span(&command)));
    record->of[FIELD_HYPOTHETICAL] = value_flag(false);
    if (!protocol_is_http(cell->protocol) && fault_strikes_rsync(fault) &&
        !fault_suits_daemon(fault)) {
        poll_record_unsupported(record,
                                "a real rsync daemon cannot show this fault to an external client");
        return true;
    }
    struct trial_sum sum;
    if (!run_repeats(setup, &measured->trial, &sum, err))
        return false;
    set_verdict(record, &sum, &measured->text);
    poll_record_contents(record, setup->ideal);
    set_ideal(record, setup->ideal, setup->link != NULL);
    if (cell->has.client)
        prediction_set_costs(record->of, setup->model);
    if (sum.polls > 0)
        set_costs(record, setup, &sum);
    if (sum.polls > 0 && cell_is_timeline(cell))
        set_timeline(record, setup, &sum, measured);
    record->series = buf_span(&measured->trial.log);
    record->children = &measured->children;
    return request_log_add_rows(record->series, &measured->children, err);
}

void measured_cell_free(struct measured_cell *measured)
{
    trial_free(&measured->trial);
    child_rows_free(&measured->children);
    arena_free(&measured->text);
}
