#include "sim/config/need.h"

#include "sim/config/clients.h"
#include "sim/config/forecast.h"
#include "sim/config/timeline_settings.h"

static bool is_real(const struct cell *cell)
{
    return cell->has.from;
}

static bool is_generated(const struct cell *cell)
{
    return !cell->has.from;
}

static bool has_scaled_shape(const struct cell *cell)
{
    return cell->has.shape && cell->shape->scales;
}

static bool has_plain_shape(const struct cell *cell)
{
    return is_generated(cell) && !has_scaled_shape(cell);
}

static bool has_named_hosts(const struct cell *cell)
{
    return is_real(cell) || has_scaled_shape(cell);
}

static bool has_child_cas(const struct cell *cell)
{
    return cell->has.shape && cell->shape->takes_cas;
}

static bool uses_suite(const struct cell *cell)
{
    return cell->suite != NULL && !(cell->has.ta_suite && cell->has.ca_suite && cell->has.ee_suite);
}

static bool is_migrating(const struct cell *cell)
{
    return cell->migration != MIGRATION_NONE;
}

static bool has_year(const struct cell *cell)
{
    return cell->has.year;
}

static bool has_fixed_share(const struct cell *cell)
{
    return !cell->has.migration_years;
}

static bool is_rollover_or_timeline(const struct cell *cell)
{
    return cell->scenario == SCENARIO_ROLLOVER || cell_is_timeline(cell);
}

static bool is_churn(const struct cell *cell)
{
    return cell->scenario == SCENARIO_CHURN;
}

static bool has_kinds_of_change(const struct cell *cell)
{
    return is_churn(cell) || cell_changes_uniformly(cell);
}

static bool changes_roas(const struct cell *cell)
{
    return cell->scenario == SCENARIO_ONE_ROA || is_churn(cell);
}

static bool has_target(const struct cell *cell)
{
    return cell->scenario == SCENARIO_ONE_ROA || cell->scenario == SCENARIO_ROLLOVER;
}

static bool is_replay(const struct cell *cell)
{
    return cell->scenario == SCENARIO_REPLAY;
}

static bool sends_user_agent(const struct cell *cell)
{
    return !(cell->settings->command &
             (COMMAND_RUN | COMMAND_MEASURE | COMMAND_CORPUS | COMMAND_SERVE));
}

static bool has_one_client(const struct cell *cell)
{
    return !cell->has.client_mix;
}

static bool has_one_protocol(const struct cell *cell)
{
    return !cell->has.protocol_mix;
}

static bool is_simulated(const struct cell *cell)
{
    return !cell_uses_sockets(cell);
}

static bool has_shaped_sockets(const struct cell *cell)
{
    return cell_uses_sockets(cell) && cell_has_link(cell);
}

static bool is_repeatable(const struct cell *cell)
{
    return cell_uses_sockets(cell) || cell_is_timeline(cell);
}

static bool makes_its_history(const struct cell *cell)
{
    return !cell_is_timeline(cell) || !cell_has_real_history(cell);
}

static bool has_timers(const struct cell *cell)
{
    return cell_is_timeline(cell) && !cell_has_real_history(cell);
}

static bool issues_manifests(const struct cell *cell)
{
    if (is_generated(cell) || cell->aggregate_roas != AGGREGATE_NONE || cell->max_ca_objects > 0)
        return true;
    if (cell_is_timeline(cell))
        return makes_its_history(cell);
    struct fault fault;
    if (cell_fault(cell, &fault, &(struct error){0}) && fault.kind == FAULT_MID_PUBLISH)
        return true;
    return changes_roas(cell) || cell->scenario == SCENARIO_ROLLOVER;
}

/* Only the other repositories may hold ASPAs and the like. */
static bool has_ee_keys(const struct cell *cell)
{
    const struct design *design = design_of(cell->objects);
    return design->roa->has_ee_key || design->manifest->has_ee_key || !has_plain_shape(cell);
}

static bool has_crls(const struct cell *cell)
{
    return design_of(cell->objects)->has_crl;
}

static bool lists_revocations(const struct cell *cell)
{
    return has_crls(cell) || cell->objects->manifest_format->revocation_bytes != NULL;
}

static bool has_event(const struct cell *cell, enum event_kind kind)
{
    struct timeline_settings timeline;
    return cell_timeline(cell, &timeline, &(struct error){0}) &&
           events_first(&timeline.events, kind) != NULL;
}

static bool changes_suite(const struct cell *cell)
{
    return !cell_is_timeline(cell) || has_event(cell, EVENT_MIGRATION);
}

static bool uses_http(const struct cell *cell)
{
    return protocol_is_http(cell->protocol);
}

static bool meets_its_fault(const struct cell *cell)
{
    struct fault fault;
    if (!cell_fault(cell, &fault, &(struct error){0}))
        return true;
    if (fault.kind == FAULT_EARLY_DELTA || fault.kind == FAULT_CHANGED_DELTA)
        return cell->protocol->has_sessions;
    return uses_http(cell) || (fault.kind != FAULT_STALE && fault.kind != FAULT_SERIAL_BACK);
}

static bool has_earlier_deadline(const struct cell *cell)
{
    struct clients clients = {0};
    bool is_earlier = !cell_clients(cell, &clients, &(struct error){0});
    for (size_t i = 0; i < clients.count; i++)
        is_earlier |=
            cell->deadline_s <= client_settings(&clients.items[i], cell->protocol)->poll_s;
    return is_earlier;
}

static bool may_use_rsync(const struct cell *cell)
{
    return !uses_http(cell) || cell->protocol->fallback != NULL;
}

static bool uses_rrdp(const struct cell *cell)
{
    return cell->protocol->family == FAMILY_RRDP;
}

static bool has_relay(const struct cell *cell)
{
    return cell->protocol->upstream != NULL;
}

static bool asks_origins(const struct cell *cell)
{
    return cell->protocol->covers != COVERS_ALL_HOSTS;
}

static bool retries_its_server(const struct cell *cell)
{
    return cell->protocol->second_host == NULL;
}

static bool may_prefetch(const struct cell *cell)
{
    return cell->protocol->prefetches || cell->is_external;
}

static bool polls_several_times(const struct cell *cell)
{
    return cell_is_timeline(cell) || is_replay(cell);
}

static bool may_meet_silence(const struct cell *cell)
{
    struct fault fault;
    return cell_is_timeline(cell) ||
           (cell_fault(cell, &fault, &(struct error){0}) && fault.kind == FAULT_STALL);
}

/* A fault never strikes the fallback. */
static bool may_meet_silent_rsync(const struct cell *cell)
{
    return uses_http(cell) ? cell_is_timeline(cell) : may_meet_silence(cell);
}

static bool is_struck_by(const struct cell *cell, enum event_kind kind)
{
    switch (kind) {
    case EVENT_RRDP_RESET:
        return cell->protocol->has_sessions || has_relay(cell);
    case EVENT_RRDP_OUTAGE:
        /* Under Erik too, a validator fetches its trust anchors from the hosts' web servers. */
        return cell->protocol->has_sessions ||
               (uses_http(cell) && is_generated(cell) && !cell_is_ideal(cell));
    case EVENT_RSYNC_OUTAGE:
        /* Without a limit, a fault or a host that calls for it, RRDP never turns to rsync. */
        return may_use_rsync(cell) &&
               (!uses_http(cell) || !cell_is_ideal(cell) || has_named_hosts(cell));
    case EVENT_RELAY_OUTAGE:
        return has_relay(cell);
    default:
        return true;
    }
}

static bool meets_its_events(const struct cell *cell)
{
    bool has_any = false;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (!has_event(cell, kind))
            continue;
        if (is_struck_by(cell, kind))
            return true;
        has_any = true;
    }
    return !has_any;
}

static bool may_use_deltas(const struct cell *cell)
{
    return cell->protocol->has_sessions || (has_relay(cell) && cell_is_timeline(cell));
}

static bool has_cdn(const struct cell *cell)
{
    struct cdn_profile cdn;
    return cell_cdn(cell, &cdn, &(struct error){0}) && cdn.edges > 0;
}

static bool leaves_coding_to_cdn(const struct cell *cell)
{
    struct cdn_profile cdn;
    return cell_cdn(cell, &cdn, &(struct error){0}) && cdn.max_compressed_bytes > 0;
}

/* A row has a `scope` if cells that do not meet it lack the axis, and otherwise a `why_not`. */
static const struct {
    bool (*is_met)(const struct cell *cell);
    const char *scope;
    const char *why_not;
    bool implies_timeline;
} rules[NEED_COUNT] = {
    [NEEDS_REAL] = {is_real, .scope = "real repositories, from --from"},
    [NEEDS_GENERATED] = {is_generated, .scope = "generated repositories"},
    [NEEDS_PLAIN_SHAPE] = {has_plain_shape, .scope = "--shape single-ca and many-cas"},
    [NEEDS_CHILD_CAS] = {has_child_cas, .scope = "--shape many-cas"},
    [NEEDS_NAMED_HOSTS] = {has_named_hosts,
                           .scope = "--from, --shape ripe, global and shape files"},
    [NEEDS_SUITE_IN_USE] = {uses_suite,
                            .scope = "a --suite that some key uses, other than original"},
    [NEEDS_MIGRATION] = {is_migrating, .scope = "--migration parallel and mixed"},
    [NEEDS_YEAR] = {has_year, .scope = "a --year"},
    [NEEDS_FIXED_SHARE] = {has_fixed_share, .scope = "runs without --migration-years"},
    [NEEDS_TIMELINE] = {cell_is_timeline, .scope = "--scenario timeline", .implies_timeline = true},
    [NEEDS_UNIFORM_TIMELINE] = {cell_changes_uniformly, .scope = "timelines of --workload uniform",
                                .implies_timeline = true},
    [NEEDS_ROLLOVER_OR_TIMELINE] = {is_rollover_or_timeline,
                                    .scope = "--scenario rollover and timeline"},
    [NEEDS_CHURN] = {is_churn, .scope = "--scenario churn"},
    [NEEDS_KINDS_OF_CHANGE] = {has_kinds_of_change,
                               .scope = "--scenario churn and --workload uniform"},
    [NEEDS_CHANGED_ROAS] = {changes_roas, .scope = "--scenario one-roa and churn"},
    [NEEDS_TARGET] = {has_target, .scope = "--scenario one-roa and rollover"},
    [NEEDS_REPLAY] = {is_replay, .scope = "--scenario replay"},
    [NEEDS_ONE_CLIENT] = {has_one_client, .scope = "runs without --client-mix"},
    [NEEDS_ONE_PROTOCOL] = {has_one_protocol, .scope = "runs without --protocol-mix"},
    [NEEDS_SIMULATION] = {is_simulated, .scope = "--mode sim"},
    [NEEDS_SHAPED_SOCKETS] = {has_shaped_sockets, .scope = "real sockets with a link"},
    [NEEDS_REPEATS] = {is_repeatable, .scope = "--mode emu and timelines"},

    [NEEDS_USER_AGENT] = {sends_user_agent, .why_not = "only load sends it"},
    [NEEDS_FORECAST] =
        {cell_is_forecast,
         .why_not = "all years are alike without --growth, --migration-years or --retire-year"},
    [NEEDS_OWN_HISTORY] = {makes_its_history, .why_not = "the --from states are the whole history"},
    [NEEDS_NEW_MANIFESTS] = {issues_manifests,
                             .why_not = "real manifests keep their order until they are reissued"},
    [NEEDS_EE_KEYS] = {has_ee_keys, .why_not = "under this design, no object here has an EE key"},
    [NEEDS_REVOCATIONS] = {lists_revocations, .why_not = "these --objects list no revocations"},
    [NEEDS_CRLS] = {has_crls, .why_not = "these --objects have no CRL"},
    [NEEDS_TIMERS] = {has_timers, .why_not = "only a timeline without a real history has timers"},
    [NEEDS_WORKLOAD] = {has_timers,
                        .why_not = "only a timeline without a real history has a workload"},
    [NEEDS_SUITE_CHANGE] = {changes_suite,
                            .why_not =
                                "a timeline changes suites only with --event migration@TIME"},
    [NEEDS_EVENT_TARGET] = {meets_its_events,
                            .why_not = "the protocol has nothing that this event could strike"},
    [NEEDS_FAULT_TARGET] = {meets_its_fault,
                            .why_not = "the protocol has nothing that this fault could strike"},
    [NEEDS_LONGER_POLL] = {has_earlier_deadline,
                           .why_not = "a cycle must fit its poll interval, which is shorter"},
    [NEEDS_SEVERAL_POLLS] = {polls_several_times,
                             .why_not = "it takes several polls, as in a timeline or a replay"},
    [NEEDS_SILENCE] = {may_meet_silence,
                       .why_not =
                           "a server falls silent only in a timeline, or under --fault stall"},
    [NEEDS_RSYNC_SILENCE] =
        {may_meet_silent_rsync,
         .why_not =
             "rsync falls silent only in a timeline, or under --protocol rsync with --fault stall"},
    [NEEDS_TIME] = {cell_has_link,
                    .why_not = "nothing takes time without a link, such as --link continental"},
    [NEEDS_HTTP] = {uses_http, .why_not = "it applies only to RRDP and Erik"},
    [NEEDS_RSYNC] = {may_use_rsync, .why_not = "Erik never uses rsync"},
    [NEEDS_RRDP] = {uses_rrdp, .why_not = "it applies only to RRDP"},
    [NEEDS_DELTAS] = {may_use_deltas, .why_not = "nothing here fetches RRDP's deltas"},
    [NEEDS_ERIK] = {has_relay, .why_not = "it applies only to Erik"},
    [NEEDS_RELAY] = {has_relay, .why_not = "only Erik has a relay"},
    [NEEDS_PREFETCH] = {may_prefetch,
                        .why_not =
                            "it needs a client that prefetches, as in --protocol erik-prefetch"},
    [NEEDS_ORIGINS] = {asks_origins,
                       .why_not = "Erik fetches all repositories from its relay in one sync"},
    [NEEDS_RETRIES] = {retries_its_server,
                       .why_not = "Erik does not retry, but turns once to a second relay"},
    [NEEDS_ANCHORS] = {is_generated, .why_not = "real data holds no trust anchor's certificate"},
    [NEEDS_CDN_CODING] = {leaves_coding_to_cdn,
                          .why_not = "the origin compresses, unless cdn.max-compressed is set"},
    [NEEDS_CDN] = {has_cdn, .why_not = "it needs RRDP or Erik behind a CDN, such as --cdn generic"},
};

bool need_is_met(enum need need, const struct cell *cell)
{
    return need == NEEDS_NOTHING || rules[need].is_met(cell);
}

void need_explain(enum need need, struct error *why)
{
    if (rules[need].scope != NULL)
        error_set(why, "it applies only to %s", rules[need].scope);
    else
        error_set(why, "%s", rules[need].why_not);
}

const char *need_scope(enum need need)
{
    return rules[need].scope;
}

bool needs_admit(const enum need needs[MOST_NEEDS], const struct cell *cell)
{
    for (size_t i = 0; i < MOST_NEEDS; i++) {
        if (need_scope(needs[i]) != NULL && !need_is_met(needs[i], cell))
            return false;
    }
    return true;
}

bool needs_imply_timeline(const enum need needs[MOST_NEEDS])
{
    for (size_t i = 0; i < MOST_NEEDS; i++) {
        if (rules[needs[i]].implies_timeline)
            return true;
    }
    return false;
}
