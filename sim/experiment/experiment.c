#include "sim/experiment/experiment.h"

#include <curl/curl.h>
#include <librsync.h>
#include <limits.h>
#include <nghttp2/nghttp2.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <zlib.h>
#include <zstd.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/utc.h"
#include "netem/io/process.h"
#include "sim/config/forecast.h"
#include "sim/experiment/cell_actors.h"
#include "sim/experiment/months.h"

enum {
    /* Corpora are built in batches, to bound memory and still give every thread work. */
    BATCH_ROAS = 200000,
    BATCH_CORPORA = 16,
    SHARED_BODY_BYTES = 48 << 20,
};

struct corpus_batch {
    struct experiment *experiment;
    struct plan_corpus *const *corpora;
    size_t corpus_count;
    ARRAY(struct job *) jobs; /* of the phase in hand */
    struct job_context context;
    struct record_sink sink;
    pthread_mutex_t sink_lock;
};

/* A history that the repository does not allow is no failure. */
static bool open_history(struct repository *repository, struct plan_history *history,
                         struct error *err)
{
    history->last_step = repository_history(repository, history->cell, err);
    if (history->last_step == NULL) {
        if (!repository->is_unsupported)
            return false;
        history->unsupported = arena_text(&repository->corpus->arena, span_of_text(err->message));
        return true;
    }
    if (!repository_show(repository, history->cell, history->last_step, &history->shown, err))
        return false;
    return repository_interruption(repository, history->cell, history->last_step,
                                   &history->interruption, err);
}

/* A real history is never stretched to fill a timeline, nor spent whole on its warm-up. */
static bool check_spans(const struct plan_corpus *corpus, struct warner warner, struct error *err)
{
    struct error warning = {0};
    for (size_t i = 0; i < corpus->histories.count; i++) {
        const struct cell *cell = corpus->histories.items[i]->cell;
        const struct step *last = corpus->histories.items[i]->last_step;
        if (!cell_is_timeline(cell) || !cell_has_real_history(cell) || last == NULL)
            continue;
        const int64_t span_s = last->time_s - corpus->repository.corpus->baseline->time_s;
        const struct short_text span = quantity_format(QUANTITY_PERIOD, (double)span_s);
        if (cell->warm_up_s > 0 && cell->warm_up_s >= span_s)
            return fail(err, "--warm-up leaves nothing of the --from history, which lasts %s",
                        span.text);
        if (cell->duration_s > MAX_OF(span_s - cell->warm_up_s, MINUTE_S))
            error_set(&warning,
                      "--duration: the timeline ends with the --from history, which lasts %s",
                      span.text);
    }
    if (warning.message[0] != '\0' && warner.warn != NULL)
        warner.warn(warner.context, warning.message);
    return true;
}

static bool open_corpus(const struct experiment *experiment, struct plan_corpus *corpus,
                        struct warner warner, struct error *err)
{
    struct repository *repository = &corpus->repository;
    if (repository->corpus != NULL)
        return true;
    if (!repository_open(repository, experiment->settings, corpus->cell, warner, err))
        return false;
    for (size_t i = 0; i < corpus->histories.count; i++) {
        struct plan_history *history = corpus->histories.items[i];
        if (corpus == experiment->plan.corpora.items[0])
            workload_warn(history->cell, repository->corpus, experiment->warner);
        if (!open_history(repository, history, err))
            return false;
    }
    return corpus != experiment->plan.corpora.items[0] ||
           check_spans(corpus, experiment->warner, err);
}

/* `shaper_works` remembers the shapers that have been tried. */
static bool check_cell(const struct cell *cell, bool shaper_works[SHAPER_KIND_COUNT],
                       struct error *err)
{
    const bool is_external = cell->is_external;
    if ((is_external || (cell_is_emulated(cell) && !protocol_is_http(cell->protocol))) &&
        !process_check_installed("rsync", "rsync", err))
        return is_external ? false : fail_in(err, "--mode emu");
    const enum shaper_kind kind = cell->shaper;
    /* An external client has a network of its own even without a link. */
    if ((!cell->has.shaper && !is_external) || shaper_works[kind])
        return true;
    shaper_works[kind] = sockets_check_shaper(kind, err);
    if (!shaper_works[kind] && cell->has.shaper)
        error_prefix(err, "--shaper %s", shaper_kind_name(kind));
    return shaper_works[kind];
}

bool experiment_prepare(struct experiment *experiment, const size_t *cell_indexes, size_t count,
                        struct error *err)
{
    struct plan *plan = &experiment->plan;
    bool shaper_works[SHAPER_KIND_COUNT] = {false};
    for (size_t i = 0; i < count; i++) {
        if (!check_cell(&experiment->matrix->cells.items[cell_indexes[i]], shaper_works, err))
            return false;
        plan_add(plan, experiment->matrix, cell_indexes[i]);
    }
    plan_link_starts(plan);
    if (count == 0 || settings_text(experiment->settings, OPTION_FROM) == NULL)
        return true;
    return open_corpus(experiment, plan->corpora.items[0], experiment->warner, err);
}

static bool build_corpus(void *context, size_t index, struct error *err)
{
    const struct corpus_batch *batch = context;
    /* Whatever there is to say about a real repository was said when it was first read. */
    return open_corpus(batch->experiment, batch->corpora[index], (struct warner){0}, err);
}

static bool run_job(void *context, size_t index, struct error *err)
{
    const struct corpus_batch *batch = context;
    return job_run(batch->jobs.items[index], &batch->context, err);
}

static bool take_in_turn(void *context, size_t cell_index, const struct record *record,
                         struct error *err)
{
    struct corpus_batch *batch = context;
    SCOPED(child_rows_free) struct child_rows months = {0};
    if (!months_measure(&batch->context.matrix->cells.items[cell_index], record, &months, err))
        return false;
    struct record whole = *record;
    struct child_rows borrowed = record->children != NULL ? *record->children : months;
    borrowed.values[TABLE_MONTHS] = months.values[TABLE_MONTHS];
    borrowed.count[TABLE_MONTHS] = months.count[TABLE_MONTHS];
    if (months.count[TABLE_MONTHS] > 0)
        whole.children = &borrowed;
    pthread_mutex_lock(&batch->sink_lock);
    const bool ok = batch->sink.take(batch->sink.context, cell_index, &whole, err);
    pthread_mutex_unlock(&batch->sink_lock);
    return ok;
}

enum phase { PHASE_COLD_STARTS, PHASE_UPDATES, PHASE_SOCKETS };

static enum phase phase_of(const struct job *job)
{
    if (job_uses_sockets(job))
        return PHASE_SOCKETS;
    return job->start == NULL ? PHASE_COLD_STARTS : PHASE_UPDATES;
}

static void choose_jobs(struct corpus_batch *batch, enum phase phase)
{
    batch->jobs.count = 0;
    /* Later corpora tend to be larger, and the longest jobs should not be the last to start. */
    for (size_t i = batch->corpus_count; i > 0; i--) {
        const struct plan_corpus *corpus = batch->corpora[i - 1];
        for (size_t j = 0; j < corpus->jobs.count; j++) {
            struct job *job = corpus->jobs.items[j];
            if (phase_of(job) == phase)
                ARRAY_PUSH(&batch->jobs, job);
        }
    }
}

static bool run_phase(struct corpus_batch *batch, enum phase phase, size_t threads,
                      struct error *err)
{
    choose_jobs(batch, phase);
    return parallel_for(batch->jobs.count, threads, run_job, batch, err);
}

/* A cold start, and then all that start from it. */
static bool run_chain(void *context, size_t index, struct error *err)
{
    const struct corpus_batch *batch = context;
    struct job *start = batch->jobs.items[index];
    if (!job_run(start, &batch->context, err))
        return false;
    for (size_t i = 0; i < start->corpus->jobs.count; i++) {
        struct job *job = start->corpus->jobs.items[i];
        if (job->start != start || job_uses_sockets(job))
            continue;
        if (!job_run(job, &batch->context, err))
            return false;
    }
    return true;
}

/* With jobs enough for every thread, more threads within each would only cost memory. */
static void share_threads(const struct corpus_batch *batch, size_t threads)
{
    for (size_t i = 0; batch->jobs.count >= 2 * threads && i < batch->corpus_count; i++)
        batch->corpora[i]->repository.corpus->threads = 1;
}

static bool run_simulated(struct corpus_batch *batch, size_t threads, struct error *err)
{
    choose_jobs(batch, PHASE_COLD_STARTS);
    share_threads(batch, threads);
    /* The caches of a large repository are too large to hold for every protocol at once. */
    if (batch->corpora[0]->repository.corpus->baseline->change_count > BATCH_ROAS &&
        batch->jobs.count > threads)
        return parallel_for(batch->jobs.count, threads, run_chain, batch, err);
    if (!parallel_for(batch->jobs.count, threads, run_job, batch, err))
        return false;
    return run_phase(batch, PHASE_UPDATES, threads, err);
}

static bool run_phases(struct corpus_batch *batch, struct error *err)
{
    const size_t threads = settings_threads(batch->experiment->settings);
    if (!parallel_for(batch->corpus_count, threads, build_corpus, batch, err) ||
        !run_simulated(batch, threads, err))
        return false;
    /* One at a time, so that no run competes with another for the processors. */
    return run_phase(batch, PHASE_SOCKETS, 1, err);
}

static bool run_batch(struct corpus_batch *batch, struct error *err)
{
    batch->context = (struct job_context){
        .matrix = batch->experiment->matrix,
        .bodies = body_cache_new((struct body_cache_limits){.budget_bytes = SHARED_BODY_BYTES}),
        .sink = {take_in_turn, batch}};
    const bool ok = run_phases(batch, err);
    for (size_t i = 0; i < batch->corpus_count; i++)
        plan_release(batch->corpora[i]);
    body_cache_free(batch->context.bodies);
    ARRAY_FREE(&batch->jobs);
    return ok;
}

static size_t batch_size(const struct plan *plan, size_t first)
{
    size_t count = 0;
    for (double roas = 0; first + count < plan->corpora.count && count < BATCH_CORPORA; count++) {
        const struct cell *cell = plan->corpora.items[first + count]->cell;
        /* A real or measured repository may be large, so it has a batch to itself. */
        roas +=
            !cell->has.roas ? BATCH_ROAS : (cell->roas + 3 * cell->cas) * cell_growth_factor(cell);
        if (count > 0 && roas > BATCH_ROAS)
            break;
    }
    return count;
}

bool experiment_run(struct experiment *experiment, struct record_sink sink, struct error *err)
{
    const struct plan *plan = &experiment->plan;
    for (size_t first = 0; first < plan->corpora.count;) {
        struct corpus_batch batch = {.experiment = experiment,
                                     .corpora = plan->corpora.items + first,
                                     .corpus_count = batch_size(plan, first),
                                     .sink = sink,
                                     .sink_lock = PTHREAD_MUTEX_INITIALIZER};
        if (!run_batch(&batch, err))
            return false;
        first += batch.corpus_count;
    }
    return true;
}

static bool take_into_hash(void *digester, struct span chunk, struct error *err)
{
    (void)err;
    digester_add(digester, chunk);
    return true;
}

/* Adds the user's own profiles and workloads, and says whether there are any. */
static bool hash_own_files(struct digester *digester, const struct settings *settings)
{
    bool has_any = false;
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        const struct setting *setting = &settings->of[id];
        for (size_t j = 0; option_of(id)->takes_files && j < setting->values.count; j++) {
            const struct value value = setting->values.items[j];
            for (struct span rest = span_of_text(value.kind == VALUE_TEXT ? value.text : "");
                 rest.len > 0;) {
                struct span name = span_take_until(&rest, ',');
                name = text_trim(
                    option_of(id)->kind == OPTION_IS_PHRASE ? span_take_until(&name, ':') : name);
                char path[PATH_MAX];
                has_any |=
                    profile_is_path(name) && text_copy(path, sizeof path, name) &&
                    fs_read(path, (struct sink){take_into_hash, digester}, &(struct error){0});
            }
        }
    }
    return has_any;
}

void experiment_add_input_hash(struct buf *out, const struct experiment *experiment)
{
    const struct plan *plan = &experiment->plan;
    const struct step *step =
        plan->corpora.count > 0 ? plan->corpora.items[0]->repository.last_import : NULL;
    struct digester digester;
    digester_start(&digester);
    if (plan->corpora.count == 0 ||
        !(hash_own_files(&digester, experiment->settings) || step != NULL))
        return;
    for (; step != NULL; step = step->parent) {
        for (size_t i = 0; i < step->change_count; i++) {
            const struct file_change *change = &step->changes[i];
            digester_add(&digester, span_of_text(file_change_uri(change)));
            digester_add(&digester,
                         change->after != NULL ? digest_span(&change->after->hash) : SPAN("\n"));
        }
        digester_add(&digester, SPAN("\0"));
    }
    const struct digest hash = digester_finish(&digester);
    hex_encode(out, digest_span(&hash));
}

void experiment_add_libraries(struct buf *out)
{
    buf_printf(out, "zlib %s, zstd %s, %s, nghttp2 %s, libcurl %s, OpenSSL %s", zlibVersion(),
               ZSTD_versionString(), rs_librsync_version, nghttp2_version(0)->version_str,
               curl_version_info(CURLVERSION_NOW)->version,
               OpenSSL_version(OPENSSL_VERSION_STRING));
}
