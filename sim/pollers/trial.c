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
#include "sim/pollers/inspection.h"

/* All of this goes away with the sandbox's process. */
struct trial_state {
    const struct trial_setup *setup;
    const struct protocol *protocol;
    struct trial *trial;
    struct origin origin;
    struct external_stage stage;
    struct tally tally;
    const char *paths[PLACEHOLDER_COUNT];
    bool may_catch_up; /* its last run fell short, but did nothing that a fault cannot excuse */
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
    const struct parameters parameters = cell_parameters(setup->cell);
    char root[PATH_MAX];
    if (realpath(folder, root) == NULL || (geteuid() == 0 && chmod(root, 0711) != 0))
        return fail_errno(err, "%s", folder);
    if (!origin_open(&state->origin, setup->corpus, state->protocol, &parameters, setup->bodies,
                     err) ||
        !origin_expose(&state->origin, state->protocol, &setup->fault, err))
        return false;
    umask(022);
    struct hosting_setup hosting = {.site = &state->origin.site,
                                    .published = listing_files(&state->origin.listing),
                                    .folder = arena_printf(&state->arena, "%s/server", root)};
    state->paths[PLACEHOLDER_CACHE] = arena_printf(&state->arena, "%s/cache", root);
    state->paths[PLACEHOLDER_OUTPUT] = arena_printf(&state->arena, "%s/output", root);
    if (!name_web_hosts(state, &hosting, err) || !external_stage_open(&state->stage, &hosting, err))
        return false;
    state->paths[PLACEHOLDER_TAL] = state->stage.hosting.tal_file;
    state->paths[PLACEHOLDER_CA_FILE] = state->stage.hosting.ca_file;
    state->paths[PLACEHOLDER_CA_PATH] = state->stage.hosting.ca_folder;
    return make_client_folder(state->paths[PLACEHOLDER_CACHE], err);
}

/* Publishes the next step, or only moves the clock if `step` is the present one. */
static bool publish(struct trial_state *state, const struct step *step, struct error *err)
{
    const bool is_new = step != state->origin.listing.step;
    if (!origin_advance(&state->origin, step, err))
        return false;
    if (!is_new)
        return true;
    return hosting_publish(&state->stage.hosting, step, &(struct server_group){0}, err);
}

static bool discard(void *context, struct span chunk, struct error *err)
{
    (void)context, (void)chunk, (void)err;
    return true;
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
             stream_drain(body.stream, (struct sink){discard, NULL}, err);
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
static bool inspect(struct trial_state *state, struct inspection *gravest, struct error *err)
{
    const struct settings *settings = state->setup->cell->settings;
    const struct listing *listing = &state->origin.listing;
    const char *name = command_payloads_name(settings);
    struct inspection payloads = {.finding = FINDING_UNREADABLE};
    *gravest = (struct inspection){FINDING_UNREADABLE, {"the command has no {cache}"}};
    if (command_uses(settings, PLACEHOLDER_CACHE) &&
        !inspect_cache(state->paths[PLACEHOLDER_CACHE], state->setup->corpus, listing,
                       state->protocol->follows_manifests ||
                           command_uses(settings, PLACEHOLDER_TAL),
                       gravest, err))
        return false;
    if (name != NULL && state->setup->cell->sign != SIGN_ANCHOR) {
        const char *path =
            arena_printf(&state->arena, "%s/%s", state->paths[PLACEHOLDER_OUTPUT], name);
        if (!inspect_payloads(path, listing, &payloads, err))
            return false;
    }
    state->trial->has_right_cache = gravest->finding == FINDING_RIGHT;
    state->trial->has_right_payloads = payloads.finding == FINDING_RIGHT;
    if (payloads.finding != FINDING_UNREADABLE &&
        (gravest->finding == FINDING_UNREADABLE || payloads.finding > gravest->finding))
        *gravest = payloads;
    return true;
}

static bool judge(struct trial_state *state, const struct confined_result *run, bool has_connected,
                  struct error *err)
{
    struct trial *trial = state->trial;
    struct inspection found;
    if (!inspect(state, &found, err))
        return false;
    const bool has_exited = !run->has_timed_out && WIFEXITED(run->wait_status);
    const bool is_sound =
        has_ended_well(run, state->setup->timeout_ms, &trial->reason) &&
        (has_connected || fail(&trial->reason, "it never connected; a command learns where to from "
                                               "{rrdp}, {erik}, {rsync} or {tal}"));
    trial->has_hung = run->has_timed_out;
    error_set(&trial->output_end, "%s", run->output_end);
    state->may_catch_up = has_exited && found.finding != FINDING_CORRUPT;
    trial->outcome = found.finding == FINDING_RIGHT ? TRIAL_VERIFIED : TRIAL_NOT_VERIFIED;
    if (is_sound)
        trial->reason = found.reason;
    if (is_sound && found.finding <= FINDING_UNREADABLE)
        return true;
    /* Under a valid anchor alone, a validator is right to reject what it fetched, and to say so. */
    const bool is_excused = state->may_catch_up && has_connected &&
                            state->setup->cell->sign == SIGN_ANCHOR &&
                            command_uses(state->setup->cell->settings, PLACEHOLDER_TAL);
    trial->outcome = is_excused ? TRIAL_NOT_VERIFIED : TRIAL_FAILED;
    if (is_excused)
        error_prefix(&trial->reason, "a validator cannot accept filler signatures");
    return true;
}

static void add_run(struct trial *trial, const struct confined_result *run,
                    const struct measurement *measurement)
{
    measured_add(&trial->measured,
                 &(struct measured){*measurement, measurement->time_ns, measurement->time_ns,
                                    (double)measurement->time_ns, 0});
    trial->cpu_ns += run->cpu_ns;
    trial->peak_bytes = MAX_OF(trial->peak_bytes, run->peak_bytes);
    trial->is_measured = true;
}

enum run_kind { RUN_UNMEASURED, RUN_SOUND, RUN_FAULTY };

static bool run_tallied(struct trial_state *state, enum run_kind kind, struct tally *tally,
                        struct error *err)
{
    const struct trial_setup *setup = state->setup;
    struct site *site = &state->origin.site;
    const uint64_t earlier_connections = tally->counts.connections;
    /* As in a simulation, a client's fallback has no faults. */
    struct fault faults[TRANSPORT_COUNT] = {0};
    if (kind == RUN_FAULTY)
        faults[state->protocol->transport] = setup->fault;
    site->injector.fault = faults[TRANSPORT_HTTP];
    const struct external_run run = {
        .testbed = kind == RUN_UNMEASURED ? (struct testbed){0} : setup->testbed,
        .arguments = command_line_fill(setup->cell->settings, state->paths, setup->corpus,
                                       state->origin.listing.step, &state->arena),
        .timeout_ms = setup->timeout_ms,
        .rsync_fault = faults[TRANSPORT_RSYNC],
        .sound_rsync_bytes = setup->sound_rsync_bytes,
        .visits = tally_sink(tally)};
    struct confined_result result;
    struct measurement measurement = {0};
    if (!make_client_folder(state->paths[PLACEHOLDER_OUTPUT], err))
        return false;
    if (kind != RUN_UNMEASURED &&
        !site_list(site, (struct path_visitor){encode_if_large, site}, err))
        return false;
    if (!external_stage_run(&state->stage, &run, &result, &measurement, err))
        return false;
    tally_end_run(tally, result.start_ns, state->trial->measured.median.time_ns);
    if (!judge(state, &result, tally->counts.connections > earlier_connections, err))
        return false;
    if (kind != RUN_UNMEASURED)
        add_run(state->trial, &result, &measurement);
    state->trial->faults = site->injector.strikes + state->tally.counts.rsync_faults;
    return true;
}

static bool run_command(struct trial_state *state, enum run_kind kind, struct error *err)
{
    if (kind != RUN_UNMEASURED)
        return run_tallied(state, kind, &state->tally, err);
    struct tally unmeasured = {.protocol = state->protocol};
    const bool ok = run_tallied(state, kind, &unmeasured, err);
    tally_free(&unmeasured);
    return ok;
}

/* These are the polls that a simulated client makes under the same fault. */
static bool run_measured(struct trial_state *state, struct error *err)
{
    const struct trial_setup *setup = state->setup;
    struct trial *trial = state->trial;
    if (fault_follows_a_sync(setup->fault.kind)) {
        if (!run_command(state, RUN_SOUND, err))
            return false;
        if (trial->outcome == TRIAL_FAILED)
            return true;
        state->tally.is_update = true;
        if (!origin_publish(&state->origin, setup->step, state->origin.site.now_s + 1, err))
            return false;
    }
    if ((setup->interruption != NULL && !publish(state, setup->interruption, err)) ||
        !run_command(state, RUN_FAULTY, err))
        return false;
    trial->needed_next_poll =
        trial->outcome == TRIAL_FAILED && trial->faults > 0 && state->may_catch_up;
    return !trial->needed_next_poll || run_command(state, RUN_SOUND, err);
}

static bool run_in_sandbox(void *context, const char *folder, void *result, struct error *err)
{
    struct trial_state *state = context;
    const struct trial_setup *setup = state->setup;
    struct trial *trial = state->trial = result;
    bool ok = open_stage(state, folder, err);
    for (uint32_t depth = 1; ok && setup->before != NULL && depth <= setup->before->depth; depth++)
        ok = publish(state, step_at_depth(setup->before, depth), err);
    if (!ok || (setup->before != NULL && !run_command(state, RUN_UNMEASURED, err)))
        return false;
    if (trial->outcome == TRIAL_FAILED) {
        error_prefix(&trial->reason, "on the baseline");
        return true;
    }
    if ((setup->before != NULL && !publish(state, setup->step, err)) || !run_measured(state, err))
        return false;
    trial->counts = state->tally.counts;
    trial->log_bytes = state->tally.log.len;
    return spool_put(setup->logs, buf_span(&state->tally.log), &trial->log_offset, err);
}

bool trial_run(const struct trial_setup *setup, struct trial *trial, struct error *err)
{
    const struct protocol *protocol = setup->cell->protocol;
    struct trial_state state = {
        .setup = setup,
        .protocol = protocol,
        .tally = {.protocol = protocol, .is_update = setup->before != NULL}};
    *trial = (struct trial){0};
    const bool ok = sandbox_run(&(struct sandbox_task){.run = run_in_sandbox,
                                                       .context = &state,
                                                       .result = trial,
                                                       .result_size = sizeof *trial},
                                err);
    setup->logs->bytes += trial->log_bytes;
    return ok;
}
