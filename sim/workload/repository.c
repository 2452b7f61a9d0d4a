#include "sim/workload/repository.h"

#include "corpus/ca/valid_anchor.h"
#include "corpus/crypto/signer.h"
#include "corpus/history/descent.h"
#include "corpus/real/project.h"
#include "corpus/real/scale.h"
#include "corpus/real/stand_in_count.h"
#include "corpus/real/unseen.h"
#include "corpus/shape/shape.h"
#include "sim/config/clients.h"
#include "sim/config/command.h"
#include "sim/config/forecast.h"
#include "sim/config/protocol_mix.h"
#include "sim/config/timeline_settings.h"
#include "sim/input/rpkiviews_replay.h"
#include "sim/input/source.h"
#include "sim/workload/publication.h"
#include "sim/workload/withholding.h"

static struct shape_request shape_of(const struct cell *cell)
{
    return (struct shape_request){
        .shape = cell->shape,
        .roas = cell->roas,
        .cas = cell->cas,
        .host = settings_text(cell->settings, OPTION_RSYNC_HOST),
        .scale = cell->scale,
        .only_host = cell->only_host,
        .repositories = cell_repositories_per_host(cell),
    };
}

/* --suite with any other sizes, which the arena then holds. */
static const struct suite *sized_suite(const struct cell *cell, struct arena *arena)
{
    const struct suite *suite = cell->suite;
    if (suite == NULL)
        return NULL;
    return suite_resize(suite, cell->has.key_bytes ? cell->key_bytes : suite->key_bytes,
                        cell->has.signature_bytes ? cell->signature_bytes : suite->signature_bytes,
                        arena);
}

static struct placement placement_of(const struct cell *cell, struct arena *arena)
{
    const struct suite *suite = sized_suite(cell, arena);
    return (struct placement){.trust_anchor = cell->has.ta_suite ? cell->ta_suite : suite,
                              .ca = cell->has.ca_suite ? cell->ca_suite : suite,
                              .ee = cell->has.ee_suite ? cell->ee_suite : suite,
                              .migration = cell->migration,
                              .switches_trust_anchor = cell->has.ta_suite,
                              .migrated = cell->migrated,
                              .repositories_per_host = cell_repositories_per_host(cell),
                              .design = cell->objects,
                              .manifest_order =
                                  cell->has.manifest_order ? &cell->manifest_order : NULL};
}

/* An EE suite that was chosen apart outlasts a rollover. */
static struct ca_suites new_suites_of(const struct cell *cell)
{
    const struct suite *suite = cell->new_suite;
    if (suite == NULL && cell_is_timeline(cell))
        suite = suite_find("ml-dsa-65");
    return (struct ca_suites){suite, !cell->has.ee_suite ? suite : NULL};
}

static struct crl_bounds crl_bounds_of(const struct cell *cell)
{
    struct crl_bounds bounds = {.certificate_life_s = cell->certificate_life_s};
    if (need_is_met(NEEDS_REVOCATIONS, cell))
        bounds.most_entries = cell->max_crl_entries;
    if (need_is_met(NEEDS_CRLS, cell))
        bounds.most_per_manifest = cell->max_crl_ratio;
    return bounds;
}

static struct reshaping reshaping_of(const struct cell *cell)
{
    return (struct reshaping){.merges_roas = cell->aggregate_roas == AGGREGATE_BY_AS,
                              .most_objects = cell->max_ca_objects};
}

static bool check_crl_bounds(const struct cell *cell, struct error *err)
{
    const struct crl_bounds bounds = crl_bounds_of(cell);
    const struct reshaping reshaping = reshaping_of(cell);
    if (!crl_bounds_are_set(&bounds) || cell_has_real_history(cell) ||
        (!reshaping.merges_roas && reshaping.most_objects == 0))
        return true;
    error_set(err, "it does not go with --certificate-life, --max-crl-entries or --max-crl-ratio, "
                   "whose renewals and rolls follow the CAs as they are before any reshaping");
    return settings_blame(
        cell->settings, reshaping.merges_roas ? OPTION_AGGREGATE_ROAS : OPTION_MAX_CA_OBJECTS, err);
}

static bool check_target(const struct cell *cell, struct error *err)
{
    if (!target_is_named(cell->target_ca) || cell->has.from)
        return true;
    const bool rolls = cell->scenario == SCENARIO_ROLLOVER;
    const struct cell direct = cell_in_its_year(cell);
    const struct shape_request request = shape_of(&direct);
    SCOPED_MEMORY struct ca_outlines outlines = {0};
    if (!shape_outline(&request, &outlines, err))
        return false;
    const char *example = "";
    bool is_found = false;
    for (size_t i = 0; i < outlines.count; i++) {
        const struct ca_outline *plan = &outlines.items[i];
        const bool is_certified =
            plan->parent != NO_CA && !plan->is_stranded && !outlines.items[plan->parent].is_silent;
        const bool fits = !plan->is_silent && (rolls ? is_certified : plan->roas > 0);
        is_found |= fits && strcmp(cell->target_ca, plan->name) == 0;
        example = fits ? plan->name : example;
    }
    return is_found || fail(err,
                            "'%s': no CA of that name has a %s; try " TARGET_MEDIAN
                            ", " TARGET_LARGEST " or %s",
                            cell->target_ca, rolls ? "parent" : "ROA", example);
}

/* A host that publishes alone lacks its parent, through which a validator would find it. */
static bool check_anchored(const struct cell *cell, struct error *err)
{
    if (!cell->has.shape || !command_is_validator(cell->settings))
        return true;
    const struct host_model *only = cell->shape->only_host;
    if (cell->has.only_host)
        only = shape_host(cell->shape, cell->only_host);
    return only == NULL || only->parent == NO_HOST ||
           fail(err, "%s has no trust anchor of its own, so a validator cannot find it alone",
                only->host);
}

bool repository_check(const struct cell *cell, struct error *err)
{
    SCOPED(arena_free) struct arena arena = {0};
    const struct placement placement = placement_of(cell, &arena);
    const struct suite *const used[] = {placement.trust_anchor, placement.ca, placement.ee,
                                        cell->new_suite};
    if (cell->sign == SIGN_REAL && sized_suite(cell, &arena) != cell->suite)
        return fail(err, "'real': a key or signature of another size can only be filler") ||
               settings_blame(cell->settings, OPTION_SIGN, err);
    for (size_t i = 0; cell->sign == SIGN_REAL && i < COUNT_OF(used); i++) {
        if (used[i] != NULL && !signer_check(used[i], err))
            return fail_in(err, "'real'") || settings_blame(cell->settings, OPTION_SIGN, err);
    }
    const uint32_t most_objects = cell->max_ca_objects;
    if (most_objects > 0 && most_objects < LEAST_CA_OBJECTS)
        return fail(err, "it is at least %d, as a manifest and a CRL count too",
                    LEAST_CA_OBJECTS) ||
               settings_blame(cell->settings, OPTION_MAX_CA_OBJECTS, err);
    if (cell->has.only_host && !cell->has.from &&
        shape_need_host(cell->shape, cell->only_host, err) == NULL)
        return settings_blame(cell->settings, OPTION_ONLY_HOST, err);
    if (!forecast_check(cell, err) || !check_crl_bounds(cell, err))
        return false;
    if (!check_anchored(cell, err))
        return settings_blame(cell->settings, OPTION_ONLY_HOST, err);
    return check_target(cell, err) || settings_blame(cell->settings, OPTION_TARGET_CA, err);
}

static bool generate(struct corpus *corpus, const struct cell *cell, struct error *err)
{
    const struct shape_request request = shape_of(cell);
    struct placement placement = placement_of(cell, &corpus->arena);
    placement.is_estimated = cell_is_estimated(cell) && cell->sign == SIGN_FILLER;
    SCOPED_MEMORY struct ca_outlines outlines = {0};
    if (!shape_outline(&request, &outlines, err) ||
        !generate_baseline(corpus, &outlines, &placement, err))
        return false;
    return cell->sign != SIGN_ANCHOR || valid_anchor_add(corpus, err);
}

/* The URI of a manifest that a step replaces with one that is no newer; NULL if there is none. */
static const char *find_stale_manifest(const struct step *step)
{
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file_change *change = &step->changes[i];
        const struct manifest_facts *before =
            change->before ? object_of(change->before)->manifest : NULL;
        const struct manifest_facts *after =
            change->after ? object_of(change->after)->manifest : NULL;
        if (before != NULL && after != NULL && !manifest_supersedes(after, before))
            return change->after->uri;
    }
    return NULL;
}

static void warn_about(const char *path, const struct source *source, struct warner warner)
{
    SCOPED(buf_free) struct buf message = {0};
    buf_printf(&message, "%s: ", path);
    const size_t start = message.len;
    source_add_warning(&message, source);
    const char *stale = find_stale_manifest(source->step);
    if (stale != NULL)
        buf_printf(&message, "%s%s is no newer than in the state before, so Erik will ignore it",
                   message.len > start ? "; " : "", stale);
    if (message.len > start && warner.warn != NULL)
        warner.warn(warner.context, buf_text(&message));
}

static bool import_archive(struct repository *repository, struct importer *importer,
                           struct input_progress *progress, const struct cell *cell,
                           struct warner warner, struct error *err)
{
    const struct replay_choice choice = {cell->only_host, cell->now,
                                         settings_history_s(cell->settings), progress};
    SCOPED(arena_free) struct arena arena = {0};
    SCOPED(buf_free) struct buf notes = {0};
    repository->last_import = replay_archive(importer, repository->last_import,
                                             &cell->settings->states, choice, &notes, err);
    for (struct span rest = buf_span(&notes); rest.len > 0 && warner.warn != NULL;)
        warner.warn(warner.context, arena_printf(&arena, "--from: %s",
                                                 arena_text(&arena, span_take_until(&rest, '\n'))));
    return repository->last_import != NULL;
}

/* An empty corpus that derives from the imported one, and takes its place. */
static struct corpus *derive_import(struct corpus *corpus)
{
    struct corpus *derived = corpus_new(corpus->seed, NULL);
    derived->threads = corpus->threads;
    derived->imported = corpus->imported;
    corpus->imported = derived;
    return derived;
}

static bool complete_import(struct repository *repository, const struct importer *importer,
                            struct error *err)
{
    const struct hearsay *hearsay = importer_hearsay(importer);
    repository->last_state = repository->last_import;
    if (hearsay->in_order.count == 0)
        return true;
    repository->last_import = importer_last_step(importer);
    repository->last_state =
        unseen_complete(derive_import(repository->corpus), repository->last_import,
                        repository->last_state->depth, hearsay, err);
    return repository->last_state != NULL;
}

static bool import(struct repository *repository, const struct input_plan *plan,
                   const struct cell *cell, struct warner warner, struct error *err)
{
    struct importer *importer = importer_new(repository->corpus->imported);
    importer_keep_host(importer, replay_rsync_host(plan, cell->only_host));
    const bool has_archive = plan->archive.deltas > 0;
    SCOPED(input_progress_end)
    struct input_progress progress = {.show = warner.warn != NULL ? plan->show_progress : NULL,
                                      .parts = plan->count};
    struct source source = {.progress = &progress};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->count - plan->archive.deltas; i++) {
        /* All that comes before an archive is one state, such as a snapshot for each repository. */
        if (has_archive && i > 0)
            importer_keep_others(importer);
        const struct input_part *part = &plan->items[i];
        progress.part = i;
        ok = source_read(importer, part, source_facts(plan, i, cell->now), &source, err);
        if (ok) {
            warn_about(part->event.path, &source, warner);
            repository->last_import = source.step;
        }
    }
    if (ok && has_archive)
        ok = import_archive(repository, importer, &progress, cell, warner, err);
    const bool has_host = importer_check_host(importer, err);
    ok = ok && has_host && complete_import(repository, importer, err);
    importer_free(importer);
    if (!has_host)
        return settings_blame(cell->settings, OPTION_ONLY_HOST, err);
    return ok || fail_in(err, "--from");
}

/* Of the repositories that no certificate leads to at the end. */
static bool warn_of_disowned(const struct repository *repository, struct warner warner,
                             struct error *err)
{
    const struct locations *locations = &repository->corpus->repositories;
    if (warner.warn == NULL || locations->count < 2)
        return true;
    struct descent *descent = descent_new();
    descent_seek(descent, repository->last_state);
    const char *host = NULL;
    size_t count = 0;
    for (size_t i = 0; i < locations->count; i++) {
        if (!descent_leads_to(descent, &locations->items[i]) && count++ == 0)
            host = locations->items[i].name;
    }
    const bool ok = descent_check(descent, err);
    descent_free(descent);
    if (!ok || count == 0)
        return ok;
    struct error note;
    error_set(&note,
              "clients do not poll a repository that no valid certificate leads to: in the last "
              "state that is %zu of %zu, the first on %s",
              count, locations->count, host);
    warner.warn(warner.context, note.message);
    return true;
}

static void warn_of_stand_ins(const struct corpus *corpus, struct warner warner)
{
    const uint64_t count = stand_in_count_of(corpus, NULL).objects;
    if (count == 0 || warner.warn == NULL)
        return;
    struct error note;
    error_set(&note,
              "--from: files that the deltas name but no input shows get stand-ins, whose payloads "
              "may be made up: %s",
              format_count(count).text);
    warner.warn(warner.context, note.message);
}

/* Gives the last state at the cell's scale, or NULL on failure. */
static const struct step *scaled_import(const struct repository *repository,
                                        const struct cell *cell, struct error *err)
{
    if (!cell->has.scale || cell->scale == 1)
        return repository->last_state;
    return scale_history(derive_import(repository->corpus), repository->last_state, cell->scale,
                         err);
}

static bool open_source(struct repository *repository, const struct settings *settings,
                        const struct cell *cell, struct warner warner, struct error *err)
{
    struct corpus *corpus = corpus_new(cell->seed, settings_text(settings, OPTION_BASE_URL));
    *repository = (struct repository){.corpus = corpus};
    corpus->threads = settings_threads(settings);
    if (!cell->has.from) {
        if (cell->sign == SIGN_REAL)
            corpus->signer = repository->signer = signer_new(corpus->seed);
        return generate(corpus, cell, err);
    }
    const struct placement placement = placement_of(cell, &corpus->arena);
    corpus->imported = corpus_new(corpus->seed, NULL);
    if (!import(repository, &settings->states, cell, warner, err))
        return false;
    const struct step *last = scaled_import(repository, cell, err);
    if (last == NULL)
        return settings_blame(cell->settings, OPTION_SCALE, err);
    repository->last_state = project_history(corpus, last, &placement, err);
    if (repository->last_state == NULL || !warn_of_disowned(repository, warner, err))
        return false;
    stand_in_count_hosts(corpus);
    warn_of_stand_ins(corpus, warner);
    if (warner.warn != NULL && settings->of[OPTION_TA_SUITE].is_given) {
        struct error note;
        error_set(&note,
                  "--ta-suite applies to the CAs that have children here but no parent: %u of %u",
                  corpus->top_ca_count, corpus->ca_count);
        warner.warn(warner.context, note.message);
    }
    return true;
}

bool repository_open(struct repository *repository, const struct settings *settings,
                     const struct cell *cell, struct warner warner, struct error *err)
{
    const struct reshaping reshaping = reshaping_of(cell);
    const struct cell direct = cell_in_its_year(cell);
    if (!open_source(repository, settings, &direct, warner, err))
        return false;
    if (!reshaping.merges_roas && reshaping.most_objects == 0)
        return true;
    struct corpus *reshaped = corpus_new(repository->corpus->seed, repository->corpus->base_url);
    reshaped->source = repository->corpus;
    repository->corpus = reshaped;
    repository->reshaper = reshaper_new(reshaped, reshaping, err);
    return repository->reshaper != NULL;
}

void repository_free(struct repository *repository)
{
    reshaper_free(repository->reshaper);
    corpus_free(repository->corpus);
    signer_free(repository->signer);
    *repository = (struct repository){0};
}

/* CAs act in the corpus as it is before any reshaping. */
static struct corpus *source_of(const struct repository *repository)
{
    return repository->reshaper != NULL ? repository->corpus->source : repository->corpus;
}

static const struct step *source_step(const struct repository *repository, const struct step *step)
{
    return repository->reshaper != NULL ? reshaper_source_step(repository->reshaper, step) : step;
}

/* The step that stands for one of the source's. NULL on failure, which NULL stands for too. */
static const struct step *reshaped_step(const struct repository *repository,
                                        const struct step *step, const int64_t *timers_s,
                                        int64_t warm_up_s, struct error *err)
{
    return repository->reshaper != NULL && step != NULL
               ? reshaper_follow(repository->reshaper, step, timers_s, warm_up_s, err)
               : step;
}

const struct step *repository_step_after(struct repository *repository, const struct cell *cell,
                                         const struct step *step, struct error *err)
{
    const struct change_request request = {
        .scenario = cell->scenario,
        .churn = cell->churn,
        .kind = cell->churn_kind,
        .spread = cell->churn_spread,
        .target_ca = cell->target_ca,
        .reissue_share = cell->reissue_share,
        .new_suites = new_suites_of(cell),
    };
    const bool is_still =
        request.scenario == SCENARIO_INITIAL || request.scenario == SCENARIO_UNCHANGED;
    repository->is_unsupported = is_still && step->parent == NULL && step->change_count == 0;
    if (repository->is_unsupported) {
        error_set(err, "the first --from state is empty; give a later one, or replay them");
        return NULL;
    }
    if (is_still)
        return step;
    if (request.scenario == SCENARIO_REPLAY)
        return reshaped_step(repository, step_at_depth(repository->last_state, step->depth + 1),
                             NULL, 0, err);
    return reshaped_step(repository,
                         scenario_add_step(source_of(repository), source_step(repository, step),
                                           &request, &repository->is_unsupported, err),
                         NULL, 0, err);
}

static const struct step *add_timeline(const struct repository *repository, const struct cell *cell,
                                       struct error *err)
{
    struct corpus *corpus = source_of(repository);
    struct timeline_settings timeline;
    SCOPED(workload_free) struct workload workload = {0};
    if (!cell_timeline(cell, &timeline, err) ||
        !timeline_find_hosts(&timeline, &corpus->hosts, err) ||
        !workload_open(&workload, cell, corpus, err))
        return NULL;
    const struct publication publication = {
        .duration_s = timeline.duration_s,
        .workload = &workload,
        .kind = cell_changes_uniformly(cell) ? &cell->churn_kind : NULL,
        .migration = events_first(&timeline.events, EVENT_MIGRATION),
        .new_suites = new_suites_of(cell),
        .crl_bounds = crl_bounds_of(cell)};
    SCOPED_MEMORY ARRAY(int64_t) timers_s = {0};
    for (size_t i = 0; i < workload.hosts.count; i++)
        ARRAY_PUSH(&timers_s, (int64_t)workload.hosts.items[i].publisher.reissue_s);
    const struct step *last_step = publication_add(corpus, &publication, err);
    return reshaped_step(repository, last_step, timers_s.items, workload.warm_up_s, err);
}

const struct step *repository_history(struct repository *repository, const struct cell *cell,
                                      struct error *err)
{
    const enum scenario scenario = cell->scenario;
    if (scenario == SCENARIO_REPLAY ||
        (scenario == SCENARIO_TIMELINE && cell_has_real_history(cell)))
        return reshaped_step(repository, repository->last_state, NULL, 0, err);
    return scenario == SCENARIO_TIMELINE
               ? add_timeline(repository, cell, err)
               : repository_step_after(repository, cell, repository->corpus->baseline, err);
}

bool repository_show(struct repository *repository, const struct cell *cell,
                     const struct step *last, struct shown_history *shown, struct error *err)
{
    SCOPED(workload_free) struct workload workload = {0};
    struct corpus *corpus = repository->corpus;
    struct timeline_settings timeline;
    *shown = (struct shown_history){{last, last}, last};
    if (!cell_is_timeline(cell))
        return true;
    if (!cell_timeline(cell, &timeline, err) ||
        !timeline_find_hosts(&timeline, &corpus->hosts, err) ||
        !workload_open(&workload, cell, corpus, err))
        return false;
    if (!cell_has_real_history(cell) && !batching_add(corpus, last, &workload, shown, err))
        return false;
    SCOPED(conditions_free) struct conditions conditions = conditions_of(&timeline, &corpus->hosts);
    return withholding_add(corpus, &conditions, corpus->baseline->time_s + workload.warm_up_s,
                           shown, err);
}

bool repository_interruption(struct repository *repository, const struct cell *cell,
                             const struct step *last, const struct step **step, struct error *err)
{
    struct fault fault;
    bool has_no_roa = false;
    if (!cell_fault(cell, &fault, err))
        return false;
    if (fault.kind != FAULT_MID_PUBLISH || cell_is_timeline(cell))
        return true;
    const struct change_request request = {.scenario = SCENARIO_ONE_ROA};
    const struct step *added = scenario_add_step(
        source_of(repository), source_step(repository, last), &request, &has_no_roa, err);
    *step = reshaped_step(repository, added, NULL, 0, err);
    return *step != NULL || has_no_roa;
}
