#include "sim/config/idle_options.h"

#include "sim/config/axes.h"
#include "sim/config/clients.h"
#include "sim/config/protocol_mix.h"
#include "sim/config/timeline_settings.h"

/* Each of these says whether an option can act in a cell, which has passed its checks. */
typedef bool cell_test(const struct cell *cell);

static bool is_timeline(const struct cell *cell)
{
    return axes_are_timeline(cell->of);
}

static bool has_event(const struct cell *cell, enum event_kind kind)
{
    struct timeline_settings timeline;
    return cell_timeline(cell, &timeline, &(struct error){0}) &&
           events_first(&timeline.events, kind) != NULL;
}

static bool changes_suite(const struct cell *cell)
{
    return !is_timeline(cell) || has_event(cell, EVENT_MIGRATION);
}

static bool meets_its_events(const struct cell *cell)
{
    const struct protocol *protocol = cell_protocol(cell);
    const bool has_reset = has_event(cell, EVENT_RRDP_RESET);
    return protocol->has_sessions || has_event(cell, EVENT_MIGRATION) ||
           (has_reset ? protocol->upstream != NULL : !has_event(cell, EVENT_RRDP_OUTAGE));
}

static bool makes_its_history(const struct cell *cell)
{
    return !is_timeline(cell) || cell->settings->states.count < 2;
}

static bool has_timers(const struct cell *cell)
{
    return is_timeline(cell) && makes_its_history(cell);
}

static bool has_relay(const struct cell *cell)
{
    return cell_protocol(cell)->upstream != NULL;
}

static bool uses_http(const struct cell *cell)
{
    return protocol_is_http(cell_protocol(cell));
}

static bool has_cdn(const struct cell *cell)
{
    struct cdn_profile cdn;
    return cell_cdn(cell, &cdn, &(struct error){0}) && cdn.edges > 0;
}

static bool uses_rrdp(const struct cell *cell)
{
    return cell_protocol(cell)->family == FAMILY_RRDP;
}

static bool may_use_deltas(const struct cell *cell)
{
    return cell_protocol(cell)->has_sessions || (has_relay(cell) && is_timeline(cell));
}

static bool syncs_host_by_host(const struct cell *cell)
{
    return cell_protocol(cell)->covers == COVERS_HOST;
}

static bool meets_its_fault(const struct cell *cell)
{
    struct fault fault;
    if (!cell_fault(cell, &fault, &(struct error){0}))
        return true;
    if (fault.kind == FAULT_EARLY_DELTA || fault.kind == FAULT_CHANGED_DELTA)
        return cell_protocol(cell)->has_sessions;
    return uses_http(cell) || (fault.kind != FAULT_STALE && fault.kind != FAULT_SERIAL_BACK);
}

static bool may_use_rsync(const struct cell *cell)
{
    return !uses_http(cell) || cell_protocol(cell)->fallback != NULL;
}

static bool takes_time(const struct cell *cell)
{
    return cell_link(cell, &(struct link){0});
}

static bool has_earlier_deadline(const struct cell *cell)
{
    struct clients clients = {0};
    bool is_earlier = !cell_clients(cell, &clients, &(struct error){0});
    for (size_t i = 0; i < clients.count; i++)
        is_earlier |= value_number(cell->of[OPTION_DEADLINE]) <=
                      (double)client_settings(&clients.items[i], cell_protocol(cell))->poll_s;
    return is_earlier;
}

#define NEEDS_HTTP uses_http, "it applies only to RRDP and Erik"
#define NEEDS_RRDP uses_rrdp, "it applies only to RRDP"
#define NEEDS_DELTAS may_use_deltas, "nothing here fetches RRDP's deltas"
#define NEEDS_OWN_HISTORY makes_its_history, "the --from states are the whole history"
#define NEEDS_TIMELINE is_timeline, "it applies only to --scenario timeline"
#define NEEDS_TIME takes_time, "nothing takes time without a link, such as --link continental"

static const struct {
    enum option_id id;
    cell_test *acts;
    const char *why_not;
} option_rules[] = {
    {OPTION_NEW_SUITE, changes_suite, "a timeline changes suites only with --event migration@TIME"},
    {OPTION_EVENT, meets_its_events, "resets and outages strike only RRDP"},
    {OPTION_FAULT, meets_its_fault, "the protocol has nothing that this fault could strike"},
    {OPTION_WORKLOAD, NEEDS_OWN_HISTORY},
    {OPTION_ROA_RATE, NEEDS_OWN_HISTORY},
    {OPTION_CHURN_KIND, NEEDS_OWN_HISTORY},
    {OPTION_REISSUE, NEEDS_OWN_HISTORY},
    {OPTION_DEADLINE, has_earlier_deadline, "a cycle must fit its poll interval, which is shorter"},
    {OPTION_RELAY_LAG, has_relay, "only Erik has a relay"},
    {OPTION_RSYNC_SLOTS, may_use_rsync, "Erik never uses rsync"},
    {OPTION_CDN, NEEDS_HTTP},
    {OPTION_HTTP, NEEDS_HTTP},
    {OPTION_CONCURRENCY, NEEDS_HTTP},
    {OPTION_TLS_SUITE, NEEDS_HTTP},
    {OPTION_TLS_KEX, NEEDS_HTTP},
};

/* Each of these covers the keys of --set that start so. */
static const struct {
    const char *start;
    cell_test *acts;
    const char *why_not;
} key_rules[] = {
    {"publisher.reissue", has_timers, "only a timeline without a real history has timers"},
    {"publisher.manifest-life=", has_timers, "only a timeline without a real history has timers"},
    {"workload.", has_timers, "only a timeline without a real history has a workload"},
    {"publisher.delta-interval=", NEEDS_TIMELINE},
    {"publisher.rsync-interval=", NEEDS_TIMELINE},
    {"client.poll=", NEEDS_TIMELINE},
    {"client.rsync-poll=", NEEDS_TIMELINE},
    {"client.poll-from=", NEEDS_TIMELINE},
    {"client.min-poll=", NEEDS_TIMELINE},
    {"client.max-poll=", NEEDS_TIMELINE},
    {"client.max-backoff=", NEEDS_TIMELINE},
    {"client.snapshot-within=", NEEDS_TIMELINE},
    {"client.min-poll=", NEEDS_RRDP},
    {"client.max-poll=", NEEDS_RRDP},
    {"client.snapshot-within=", NEEDS_RRDP},
    {"client.forgets-session=", NEEDS_RRDP},
    {"client.checks-length=", NEEDS_RRDP},
    {"client.rrdp-large-object=", NEEDS_RRDP},
    {"client.timeout-covers=", NEEDS_RRDP},
    {"client.retry-on=", NEEDS_RRDP},
    {"client.threads=", NEEDS_TIMELINE},
    {"client.revalidates=", NEEDS_TIMELINE},
    {"client.timeout=", NEEDS_TIME},
    {"client.rsync-timeout=", NEEDS_TIME},
    {"client.min-rate=", NEEDS_TIME},
    {"client.timeout=", NEEDS_HTTP},
    {"client.min-rate=", NEEDS_HTTP},
    {"client.http=", NEEDS_HTTP},
    {"client.keep-alive=", NEEDS_HTTP},
    {"client.compression=", NEEDS_HTTP},
    {"client.conditional=", NEEDS_HTTP},
    {"client.concurrency=", NEEDS_RRDP},
    {"client.max-deltas=", NEEDS_RRDP},
    {"client.max-listed-deltas=", NEEDS_RRDP},
    {"client.max-rrdp-file=", NEEDS_RRDP},
    {"client.ignored-serial-drop=", NEEDS_RRDP},
    {"client.fallback", NEEDS_RRDP},
    {"client.repositories=", syncs_host_by_host, "it applies only to RRDP"},
    {"publisher.delta-retention=", NEEDS_DELTAS},
    {"publisher.max-deltas", NEEDS_DELTAS},
    {"publisher.min-", NEEDS_DELTAS},
    {"client.rsync-", may_use_rsync, "Erik never uses rsync"},
    {"client.erik-", has_relay, "it applies only to Erik"},
    {"cdn.", has_cdn, "it needs RRDP or Erik behind a CDN, such as --cdn generic"},
};

static const struct {
    const char *start;
    enum option_id id;
} outranked_keys[] = {
    {"workload.renewal-rate=", OPTION_ROA_RATE},
    {"publisher.reissue=", OPTION_REISSUE},
    {"client.poll=", OPTION_POLL},
    {"client.min-poll=", OPTION_POLL},
    {"client.max-poll=", OPTION_POLL},
    {"client.rsync-poll=", OPTION_POLL},
    {"client.http=", OPTION_HTTP},
    {"client.compression=", OPTION_COMPRESSION},
    {"client.rsync-compression=", OPTION_COMPRESSION},
    {"client.concurrency=", OPTION_CONCURRENCY},
    {"client.erik-concurrency=", OPTION_CONCURRENCY},
};

static bool acts_somewhere(const struct matrix *matrix, enum option_id id, cell_test *acts)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct protocol_parts parts;
        if (matrix->cells.items[i].of[id].kind == VALUE_NULL ||
            !cell_protocol_parts(&matrix->cells.items[i], &parts, &(struct error){0}))
            continue;
        for (size_t j = 0; j < parts.count; j++) {
            if (acts(&parts.items[j].cell))
                return true;
        }
    }
    return false;
}

static bool runs_protocol_of(const struct matrix *matrix, const struct parameter_table *table)
{
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct protocol_parts parts;
        if (cell_overrides(&matrix->cells.items[i]) == NULL ||
            !cell_protocol_parts(&matrix->cells.items[i], &parts, &(struct error){0}))
            continue;
        for (size_t j = 0; j < parts.count; j++) {
            if (cell_protocol(&parts.items[j].cell)->parameters == table)
                return true;
        }
    }
    return false;
}

/* Whether one KEY=VALUE has no effect; `why` then says why. */
static bool is_idle_override(const struct settings *settings, const struct matrix *matrix,
                             struct span pair, struct error *why)
{
    struct span value = pair;
    const struct parameter_table *table = protocol_parameters_with(span_take_until(&value, '='));
    if (settings->command != COMMAND_RUN && table == NULL)
        return !fail(
            why, "only run has profiles; this command takes only protocols' parameters, such as %s",
            protocol_parameter_at(0)->key);
    if (!(settings->command & COMMANDS_EXPERIMENT))
        return false;
    if (table != NULL && !runs_protocol_of(matrix, table))
        return !fail(why, "it applies only to %s", table->owner);
    for (size_t i = 0; i < COUNT_OF(outranked_keys); i++) {
        if (span_starts_with(pair, span_of_text(outranked_keys[i].start)) &&
            matrix_uses(matrix, outranked_keys[i].id))
            return !fail(why, "--%s outranks it", option_of(outranked_keys[i].id)->name);
    }
    for (size_t i = 0; i < COUNT_OF(key_rules); i++) {
        if (span_starts_with(pair, span_of_text(key_rules[i].start)) &&
            !acts_somewhere(matrix, OPTION_SET, key_rules[i].acts))
            return !fail(why, "%s", key_rules[i].why_not);
    }
    return false;
}

static bool is_idle_option(const struct settings *settings, const struct matrix *matrix,
                           enum option_id id, struct error *why)
{
    if (settings->of[id].values.count == 1 && settings_value(settings, id).kind == VALUE_NULL)
        return false;
    if (option_of(id)->applies_to != NULL && !matrix_uses(matrix, id))
        return !fail(why, "it applies only to %s", option_of(id)->applies_to);
    for (size_t i = 0; (settings->command & COMMANDS_EXPERIMENT) && i < COUNT_OF(option_rules);
         i++) {
        if (option_rules[i].id == id && !acts_somewhere(matrix, id, option_rules[i].acts))
            return !fail(why, "%s", option_rules[i].why_not);
    }
    return false;
}

void idle_options_warn(const struct settings *settings, const struct matrix *matrix,
                       struct warner warner)
{
    struct error warning;
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!settings->of[id].is_given || !is_idle_option(settings, matrix, id, &warning))
            continue;
        error_prefix(&warning, "--%s has no effect", option_of(id)->name);
        warner.warn(warner.context, warning.message);
    }
    struct span key = {0};
    for (size_t i = 0; i < settings->override_choices.count; i++) {
        const struct span pair = span_of_text(settings->override_choices.items[i]);
        const struct span last_key = key;
        key = span_take_until((struct span[]){pair}, '=');
        if (span_equal(key, last_key) || !is_idle_override(settings, matrix, pair, &warning))
            continue;
        error_prefix(&warning, "--set %.*s has no effect", SPAN_ARGS(key));
        warner.warn(warner.context, warning.message);
    }
}
