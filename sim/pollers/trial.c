#include "sim/pollers/trial.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "corpus/catalogue/uri.h"
#include "netem/testbed/external.h"
#include "netem/testbed/sandbox.h"
#include "sim/config/clients.h"
#include "sim/pollers/command_line.h"
#include "sim/pollers/holdings.h"
#include "sim/pollers/inspection.h"

/* All of this goes away with the sandbox's process. */
struct trial_state {
    const struct trial_setup *setup;
    const struct protocol *protocol;
    struct spool *results; /* takes the polls, the hosts and the log out of the sandbox */
    struct published *published;
    size_t showings;             /* that have been played */
    struct showing shown;        /* the last of them */
    const struct step *in_rsync; /* what the tree holds */
    struct outside_poll poll;    /* the one in hand, or else the last */
    struct holdings holdings;
    bool is_set_back; /* a fault has left it with holdings that are unknown */
    size_t known_sources;
    int64_t logged_ns;
    struct host_counts *hosts;
    struct external_stage stage;
    struct tally tally;
    const char *paths[PLACEHOLDER_COUNT];
    struct arena arena;
};

/* Under root, a validator may drop to a user of its own, who must still be able to write. */
static bool make_client_folder(const char *path, struct error *err)
{
    if (!fs_remove_tree(path, err) || !fs_make_folders(path, err))
        return false;
    if (geteuid() == 0 && chmod(path, 0777) != 0)
        return fail_errno(err, "%s", path);
    return true;
}

static bool name_web_hosts(struct trial_state *state, struct hosting_setup *hosting,
                           struct error *err)
{
    const struct corpus *corpus = state->setup->corpus;
    const char **names = arena_alloc(&state->arena, corpus->hosts.count + 1, sizeof *names);
    hosting->web_hosts = names;
    for (; hosting->web_host_count < corpus->hosts.count; hosting->web_host_count++)
        names[hosting->web_host_count] = corpus->hosts.items[hosting->web_host_count].name;
    if (state->protocol->covers != COVERS_ALL_HOSTS || corpus->hosts.count == 0)
        return true;
    struct buf url = {0};
    struct uri relay;
    state->protocol->add_url(&url, corpus, corpus->hosts.items);
    const bool ok = uri_split(buf_span(&url), &relay);
    if (ok)
        names[hosting->web_host_count++] = arena_text(&state->arena, relay.host);
    else
        error_set(err, "%s is not a URL that a relay can have", buf_text(&url));
    buf_free(&url);
    return ok;
}

static bool open_stage(struct trial_state *state, const char *folder, struct error *err)
{
    const struct trial_setup *setup = state->setup;
    struct published_setup modelled = publishers_usual(setup->script->publishers)->setup;
    char root[PATH_MAX];
    if (realpath(folder, root) == NULL || (geteuid() == 0 && chmod(root, 0711) != 0))
        return fail_errno(err, "%s", folder);
    const struct fault fault = {.kind = modelled.expected_fault};
    modelled.is_timeline = false;
    modelled.expected_fault = FAULT_NONE;
    state->published = published_new(&modelled, err);
    if (state->published == NULL)
        return false;
    struct origin *origin = &state->published->origin;
    if (!origin_expose(origin, state->protocol, &fault, err))
        return false;
    state->shown.step = state->shown.fallback_step = state->in_rsync = setup->corpus->baseline;
    umask(022);
    struct hosting_setup hosting = {.site = &origin->site,
                                    .published = listing_files(&origin->listing),
                                    .folder = arena_printf(&state->arena, "%s/server", root)};
    state->paths[PLACEHOLDER_CACHE] = arena_printf(&state->arena, "%s/cache", root);
    state->paths[PLACEHOLDER_OUTPUT] = arena_printf(&state->arena, "%s/output", root);
    if (!name_web_hosts(state, &hosting, err) || !external_stage_open(&state->stage, &hosting, err))
        return false;
    state->tally = (struct tally){.protocol = state->protocol,
                                  .host_names = hosting.web_hosts,
                                  .host_count = hosting.web_host_count};
    state->paths[PLACEHOLDER_TALS] = state->stage.hosting.tal_folder;
    state->paths[PLACEHOLDER_CA_FILE] = state->stage.hosting.ca_file;
    state->paths[PLACEHOLDER_CA_PATH] = state->stage.hosting.ca_folder;
    return make_client_folder(state->paths[PLACEHOLDER_CACHE], err);
}

/* Nobody sees the tree between two polls, so it takes their steps as one. */
static bool update_tree(struct trial_state *state, struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    step_changes_between(state->in_rsync, state->shown.fallback_step, "", &changes);
    state->in_rsync = state->shown.fallback_step;
    const struct step step = {.changes = changes.items, .change_count = changes.count};
    return hosting_publish(&state->stage.hosting, &step, &(struct server_group){0}, err);
}

/* Publishes what the modelled client had been shown by a date. */
static bool publish_until(struct trial_state *state, int64_t date_s, struct error *err)
{
    const struct publishers *model = state->setup->script->publishers;
    for (; state->showings < model->shown.count; state->showings++) {
        const struct showing *showing = &model->shown.items[state->showings];
        if (showing->date_s > date_s)
            break;
        if (showing->step == NULL) {
            published_restart(state->published, showing->restarted_host);
            continue;
        }
        state->shown = *showing;
        if (!published_advance(state->published, showing->step, showing->date_s, err))
            return false;
    }
    return update_tree(state, err);
}

/* Otherwise the client would wait for the server's encoder. */
static bool encode_if_large(void *context, const char *path, struct error *err)
{
    struct site *site = context;
    bool ok = true;
    for (enum coding coding = CODING_IDENTITY; ok && coding <= CODING_GZIP; coding++) {
        struct resource resource;
        struct encoded_body body = {0};
        if (!site_find(site, path, &resource, err))
            return false;
        if (resource.size <= SMALL_BODY_BYTES) {
            stream_close(resource.body);
            return true;
        }
        ok = body_cache_encode(site->bodies, &resource, &(struct encoding){.coding = coding}, &body,
                               err) &&
             stream_drain(body.stream, sink_nowhere(), err);
        stream_close(body.stream);
    }
    return ok;
}

/* Says why a run did not end well, if it did not. */
static bool has_ended_well(const struct confined_result *run, int64_t timeout_ms,
                           struct error *reason)
{
    if (run->has_timed_out)
        return fail(reason, "it hung: it had not ended after %s (--timeout sets that)",
                    quantity_format(QUANTITY_DURATION, (double)timeout_ms).text);
    if (WIFSIGNALED(run->wait_status))
        return fail(reason, "it crashed, with signal %d (%s)", WTERMSIG(run->wait_status),
                    sigdescr_np(WTERMSIG(run->wait_status)) != NULL
                        ? sigdescr_np(WTERMSIG(run->wait_status))
                        : "unknown");
    if (run->wait_status != 0)
        return fail(reason, "it exited with status %d", WEXITSTATUS(run->wait_status));
    return true;
}

/* Gives the gravest finding. One that is right outranks one that is unreadable. */
static bool inspect(struct trial_state *state, const struct listing *listing,
                    struct inspection *gravest, struct error *err)
{
    const struct settings *settings = state->setup->cell->settings;
    const char *name = command_payloads_name(settings);
    struct inspection payloads = {.finding = FINDING_UNREADABLE};
    *gravest = (struct inspection){FINDING_UNREADABLE, {"the command has no {cache}"}};
    if (command_uses(settings, PLACEHOLDER_CACHE) &&
        !inspect_cache(state->paths[PLACEHOLDER_CACHE], state->setup->corpus, listing,
                       cache_duty_of(settings, state->protocol), gravest, err))
        return false;
    if (name != NULL && state->setup->cell->sign != SIGN_ANCHOR) {
        const char *path =
            arena_printf(&state->arena, "%s/%s", state->paths[PLACEHOLDER_OUTPUT], name);
        if (!inspect_payloads(path, listing, &payloads, err))
            return false;
    }
    state->poll.has_right_cache = gravest->finding == FINDING_RIGHT;
    state->poll.has_right_payloads = payloads.finding == FINDING_RIGHT;
    if (payloads.finding != FINDING_UNREADABLE &&
        (gravest->finding == FINDING_UNREADABLE || payloads.finding > gravest->finding))
        *gravest = payloads;
    return true;
}

static bool inspect_holdings(struct trial_state *state, const struct holdings *holdings,
                             struct inspection *found, struct error *err)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    const struct step held =
        holdings_step(holdings, state->setup->corpus, state->shown.step, &changes);
    SCOPED(listing_free) struct listing listing = {0};
    listing_seek(&listing, &held);
    return inspect(state, &listing, found, err);
}

/* Holds what the client left against what it could have got, and moves the holdings on. */
static bool inspect_poll(struct trial_state *state, const struct scripted_poll *scripted,
                         struct inspection *found, struct error *err)
{
    const struct poll_facts facts = {state->setup->script, scripted, &state->shown,
                                     state->tally.hosts};
    const bool fetches_anchors = command_is_validator(state->setup->cell->settings);
    SCOPED(holdings_free) struct holdings before = state->holdings;
    state->holdings = holdings_after(&before, &facts, fetches_anchors);
    if (!inspect_holdings(state, &state->holdings, found, err))
        return false;
    if (!fetches_anchors || found->finding != FINDING_OUT_OF_DATE)
        return true;
    /* It may have kept its trust anchor, and used that connection to fall back. */
    holdings_free(&state->holdings);
    state->holdings = holdings_after(&before, &facts, false);
    return inspect_holdings(state, &state->holdings, found, err);
}

static bool has_connected(struct outside_poll *poll)
{
    return poll->counts.connections > 0 ||
           fail(&poll->reason, "it never connected; a command learns where to from {rrdp}, {erik}, "
                               "{rsync} or {tal}");
}

/* What it holds of a host that it left out may be right, but only by luck. */
static bool has_asked_every_host(struct trial_state *state, const struct scripted_poll *scripted)
{
    const struct script *script = state->setup->script;
    const struct corpus *corpus = state->setup->corpus;
    /* A relay stands for all hosts, a real one may be certified by nobody, and trouble excuses. */
    if (state->protocol->upstream != NULL || corpus_is_real(corpus) || state->poll.faults > 0 ||
        state->holdings.outage != CAUSE_NONE)
        return true;
    for (size_t i = 0; i < locations_known(&corpus->hosts, state->shown.step); i++) {
        const uint64_t *requests = state->tally.hosts[i].requests;
        if (requests[TRANSPORT_HTTP] + requests[TRANSPORT_RSYNC] == 0 &&
            script_outage(script, scripted, i, state->protocol) == CAUSE_NONE)
            return fail(&state->poll.reason, "it never asked %s", corpus->hosts.items[i].name);
    }
    return true;
}

static void fall_behind(struct outside_poll *poll, enum cause cause)
{
    poll->outcome = TRIAL_FAILED;
    poll->limit = cause;
}

static void judge(struct trial_state *state, const struct scripted_poll *scripted,
                  const struct confined_result *run, const struct inspection *found)
{
    const struct cell *cell = state->setup->cell;
    const struct holdings *holdings = &state->holdings;
    struct outside_poll *poll = &state->poll;
    const bool has_exited = !run->has_timed_out && WIFEXITED(run->wait_status);
    const bool is_harmless = has_exited && found->finding != FINDING_CORRUPT;
    const bool holds_enough = found->finding <= FINDING_UNREADABLE;
    poll->reason = found->reason;
    poll->outcome = found->finding == FINDING_RIGHT ? TRIAL_VERIFIED : TRIAL_NOT_VERIFIED;
    if (is_harmless && holdings->is_behind && (holds_enough || state->is_set_back)) {
        error_set(&poll->reason, "a server was out of its reach");
        fall_behind(poll, holdings->outage);
        return;
    }
    /* A client may say by its exit status that a server is out of reach. */
    const bool is_sound = (has_exited && (holdings->is_behind || holdings->has_dead_host)) ||
                          has_ended_well(run, state->setup->timeout_ms, &poll->reason);
    if (is_sound && (holdings->is_behind || has_connected(poll)) && holds_enough &&
        (found->finding != FINDING_RIGHT || has_asked_every_host(state, scripted))) {
        poll->limit = holdings->outage;
        state->is_set_back = false;
        return;
    }
    /* Under a valid anchor alone, a validator is right to reject what it fetched, and to say so. */
    if (is_harmless && poll->counts.connections > 0 && cell->sign == SIGN_ANCHOR &&
        command_is_validator(cell->settings)) {
        poll->outcome = TRIAL_NOT_VERIFIED;
        error_prefix(&poll->reason, "a validator cannot accept filler signatures");
        return;
    }
    state->is_set_back = is_harmless && poll->faults > 0;
    fall_behind(poll, state->is_set_back ? CAUSE_FAULT : CAUSE_NONE);
}

static enum port_state port_during(enum cause outage)
{
    if (outage == CAUSE_NONE)
        return PORT_SERVES;
    return outage == CAUSE_HANG ? PORT_IS_SILENT : PORT_REFUSES;
}

/* The hosts' places are those of the servers. The caller frees them. */
static struct host_ports *find_ports(const struct trial_state *state,
                                     const struct scripted_poll *scripted)
{
    const struct script *script = state->setup->script;
    const struct protocol *rsync = protocol_find(TRANSPORT_NAME_RSYNC);
    const struct protocol *web = state->protocol == rsync ? protocol_find("rrdp") : state->protocol;
    struct host_ports *ports = xcalloc(state->tally.host_count + 1, sizeof *ports);
    for (size_t i = 0; i < state->tally.host_count; i++)
        ports[i] = (struct host_ports){port_during(script_outage(script, scripted, i, web)),
                                       port_during(script_outage(script, scripted, i, rsync))};
    return ports;
}

static bool run_command(struct trial_state *state, const struct scripted_poll *scripted,
                        bool is_update, struct confined_result *result, struct error *err)
{
    const struct trial_setup *setup = state->setup;
    const struct ledger *modelled = &scripted->model.ledger;
    struct site *site = &state->published->origin.site;
    const bool fills = scripted->role == POLL_FILLS;
    /* As in a simulation, a client's fallback has no faults. */
    struct fault faults[TRANSPORT_COUNT] = {0};
    faults[state->protocol->transport] = scripted->fault;
    /* A daemon draws without a date, so each poll has attempts of its own. */
    faults[TRANSPORT_RSYNC].attempt = (uint32_t)(scripted->start_ns / NS_PER_S);
    injector_start_poll(&site->injector, faults[TRANSPORT_HTTP]);
    SCOPED_MEMORY struct host_ports *ports = find_ports(state, scripted);
    const struct external_run run = {
        .testbed = fills ? (struct testbed){0} : setup->testbed,
        .arguments = command_line_fill(setup->cell->settings, state->paths, setup->corpus,
                                       state->shown.step, &state->arena),
        .timeout_ms = setup->timeout_ms,
        .ports = ports,
        .rsync_fault = faults[TRANSPORT_RSYNC],
        .sound_rsync_bytes = modelled->down.payload / MAX_OF(modelled->connections, 1U) / 2,
        .visits = tally_start_run(&state->tally, is_update)};
    if (!make_client_folder(state->paths[PLACEHOLDER_OUTPUT], err))
        return false;
    if (!fills && !site_list(site, (struct path_visitor){encode_if_large, site}, err))
        return false;
    return external_stage_run(&state->stage, &run, result, &state->poll.measurement, err);
}

static uint64_t count_new_sources(struct trial_state *state)
{
    const struct published *published = state->published;
    uint64_t count = 0;
    for (; state->known_sources < published->known_count; state->known_sources++)
        count += !location_is_rsync_only(published_location(published, state->known_sources));
    return count;
}

static void count_run(struct trial_state *state, const struct scripted_poll *scripted,
                      const struct confined_result *run)
{
    struct outside_poll *poll = &state->poll;
    struct tally *tally = &state->tally;
    const int64_t offset_ns = scripted->start_ns > 0 ? scripted->start_ns : state->logged_ns;
    tally_end_run(tally, run->start_ns, offset_ns);
    poll->counts = tally->counts;
    poll->faults = state->published->origin.site.injector.strikes + tally->counts.rsync_faults;
    const uint64_t new_sources = count_new_sources(state);
    poll->snapshot_fallbacks = MAX_OF(poll->counts.snapshots, new_sources) - new_sources;
    poll->cpu_ns = run->cpu_ns;
    poll->peak_bytes = run->peak_bytes;
    poll->has_hung = run->has_timed_out;
    error_set(&poll->output_end, "%s", run->output_end);
    if (scripted->role == POLL_FILLS) {
        buf_clear(&tally->log);
        tally->logged_connections = 0;
        return;
    }
    state->logged_ns = offset_ns + poll->measurement.time_ns;
    for (size_t i = 0; i < tally->host_count; i++) {
        for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++) {
            state->hosts[i].egress_bytes[transport] += tally->hosts[i].egress_bytes[transport];
            state->hosts[i].requests[transport] += tally->hosts[i].requests[transport];
        }
    }
}

static bool make_poll(struct trial_state *state, const struct scripted_poll *scripted,
                      struct error *err)
{
    const bool is_update = state->poll.has_run;
    struct confined_result run;
    struct inspection found;
    state->poll = (struct outside_poll){.has_run = true};
    if (!publish_until(state, scripted->date_s, err) ||
        !run_command(state, scripted, is_update, &run, err))
        return false;
    count_run(state, scripted, &run);
    if (!inspect_poll(state, scripted, &found, err))
        return false;
    state->poll.fell_back = state->holdings.fell_back;
    judge(state, scripted, &run, &found);
    return true;
}

static bool play_script(struct trial_state *state, struct outside_poll *polls, struct error *err)
{
    const struct script *script = state->setup->script;
    for (size_t i = 0; i < script->polls.count; i++) {
        const struct scripted_poll *scripted = &script->polls.items[i];
        if (scripted->role == POLL_CATCHES_UP && state->poll.limit != CAUSE_FAULT)
            continue;
        if (!make_poll(state, scripted, err))
            return false;
        polls[i] = state->poll;
        if (polls[i].has_hung || (scripted->role == POLL_FILLS && outside_poll_is_wrong(&polls[i])))
            break;
    }
    return true;
}

/* The result is the size of the spool. */
static bool run_in_sandbox(void *context, const char *folder, void *result, struct error *err)
{
    struct trial_state *state = context;
    const size_t poll_count = state->setup->script->polls.count;
    const size_t server_count = state->setup->corpus->hosts.count + 1;
    SCOPED_MEMORY struct outside_poll *polls = xcalloc(poll_count, sizeof *polls);
    state->hosts = xcalloc(server_count, sizeof *state->hosts);
    if (!open_stage(state, folder, err) || !play_script(state, polls, err))
        return false;
    const struct span parts[] = {span_of(polls, poll_count * sizeof *polls),
                                 span_of(state->hosts, server_count * sizeof *state->hosts),
                                 buf_span(&state->tally.log)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (!spool_put(state->results, parts[i], &(uint64_t){0}, err))
            return false;
    }
    *(uint64_t *)result = state->results->bytes;
    return true;
}

static void *take_copy(struct span *rest, size_t count, size_t size)
{
    return memcpy(xcalloc(count, size), span_take(rest, count * size).data, count * size);
}

bool trial_run(const struct trial_setup *setup, struct trial *trial, struct error *err)
{
    SCOPED(spool_close) struct spool results = {0};
    SCOPED(buf_free) struct buf bytes = {0};
    struct trial_state state = {
        .setup = setup, .protocol = setup->cell->protocol, .results = &results};
    uint64_t size = 0;
    const struct sandbox_task task = {
        .run = run_in_sandbox, .context = &state, .result = &size, .result_size = sizeof size};
    *trial = (struct trial){0};
    if (!spool_open(&results, err) || !sandbox_run(&task, err) ||
        !spool_get(&results, 0, size, &bytes, err))
        return false;
    struct span rest = buf_span(&bytes);
    trial->polls = take_copy(&rest, setup->script->polls.count, sizeof *trial->polls);
    trial->hosts = take_copy(&rest, setup->corpus->hosts.count + 1, sizeof *trial->hosts);
    buf_add(&trial->log, rest);
    return true;
}

void trial_free(struct trial *trial)
{
    free(trial->polls);
    free(trial->hosts);
    buf_free(&trial->log);
}
