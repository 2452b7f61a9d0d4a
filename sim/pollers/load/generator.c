#include "sim/pollers/load/generator.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"
#include "netem/io/process.h"

/* RFC 8182 has a server keep a file for so long after it has left the notification. */
enum { UNLISTED_FILE_S = 5 * MINUTE_S };
/* Beside its connections: libcurl's own, or rsync's output and a file being written. */
enum { SPARE_DESCRIPTORS = 4 };

struct job {
    struct errand errand;
    struct generator *generator;
    struct relying_party *rp;
    pthread_t thread;
    int64_t due_ns; /* these three by CLOCK_MONOTONIC */
    int64_t started_ns;
    int64_t ended_ns;
    TAILQ_ENTRY(job) by_age;
};

struct generator {
    struct live_server server;
    struct generator_setup setup;
    const struct errand_ops *ops;
    struct errand_pool pool;
    struct engine *engine;
    struct generator_report *report;
    int64_t start_ns; /* when the engine's clock stood at 0 */
    TAILQ_HEAD(, job) jobs;
    int ended_jobs[2]; /* a pipe, down which each sends its address */
    int64_t free_descriptors;
    double own_ns;
    double sync_ns;

    /* The publisher has a thread of its own, so that a large snapshot holds up no poll. */
    struct load_publisher publisher;
    int stop_fd;
    _Atomic(int64_t) oldest_job_ns;
    atomic_bool has_failed;
    struct error failure;
};

static int64_t real_time_ns(const struct generator *generator, int64_t engine_ns)
{
    return generator->start_ns + llround((double)engine_ns / generator->setup.speed);
}

static int64_t engine_now_ns(const struct generator *generator)
{
    return llround((double)(clock_ns(CLOCK_MONOTONIC) - generator->start_ns) *
                   generator->setup.speed);
}

/* Whether it became readable by then. INT64_MAX is never. */
static bool await_input(int fd, int64_t until_ns)
{
    const int64_t wait_ns = MAX_OF(until_ns - clock_ns(CLOCK_MONOTONIC), 0);
    const struct timespec wait = {wait_ns / NS_PER_S, wait_ns % NS_PER_S};
    return ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, &wait, NULL) > 0;
}

static bool publish_due(struct generator *generator, int64_t due_s, struct error *err)
{
    const struct generator_setup *setup = &generator->setup;
    const int64_t now_s = MAX_OF(engine_now_ns(generator) / NS_PER_S, due_s);
    if (!load_publisher_show(&generator->publisher, setup->start_date_s + now_s, err))
        return false;
    const int64_t done_ns = engine_now_ns(generator);
    int64_t *lag_s = &generator->report->publishing_lag_s;
    *lag_s = MAX_OF(*lag_s, done_ns / NS_PER_S - due_s);
    /* A sync that is still under way may yet ask for whatever was listed when it began. */
    const int64_t oldest_ns = generator->oldest_job_ns;
    const int64_t expired_ns =
        real_time_ns(generator, done_ns - (int64_t)UNLISTED_FILE_S * NS_PER_S);
    return load_publisher_prune(&generator->publisher, MIN_OF(oldest_ns, expired_ns), err);
}

static void *keep_publishing(void *context)
{
    struct generator *generator = context;
    while (!generator->has_failed && load_publisher_next_s(&generator->publisher) < INT64_MAX) {
        const int64_t due_s =
            load_publisher_next_s(&generator->publisher) - generator->setup.start_date_s;
        if (await_input(generator->stop_fd, real_time_ns(generator, due_s * NS_PER_S)))
            break;
        generator->has_failed = !publish_due(generator, due_s, &generator->failure);
    }
    return NULL;
}

static void *run_job(void *context)
{
    struct job *job = context;
    job->started_ns = clock_ns(CLOCK_MONOTONIC);
    const int64_t queued_ns = process_queued_ns(0);
    job->generator->ops->run(&job->errand);
    job->errand.own_ns += process_queued_ns(0) - queued_ns;
    job->ended_ns = clock_ns(CLOCK_MONOTONIC);
    while (write(job->generator->ended_jobs[1], &context, sizeof context) < 0 && errno == EINTR)
        continue;
    return NULL;
}

static int64_t descriptors_of(const struct job *job)
{
    const struct transfer_options *options = &job->errand.sync->trace.options;
    return SPARE_DESCRIPTORS + (transfer_multiplexes(options) ? 1 : options->concurrency);
}

static void note_jobs(struct generator *generator)
{
    const struct job *oldest = TAILQ_FIRST(&generator->jobs);
    generator->oldest_job_ns = oldest != NULL ? oldest->due_ns : INT64_MAX;
}

/* A profile's limits were stretched to the timeline's clock. */
static struct fetch_patience patience_of(const struct protocol_settings *settings, double speed)
{
    return (struct fetch_patience){.timeout_s = llround((double)settings->timeout_s / speed),
                                   .times_each_request = settings->times_each_request,
                                   .silence_s = llround((double)settings->hang_s / speed),
                                   .min_rate_bps = settings->min_rate_bps,
                                   .slow_s = SLOW_TRANSFER_S};
}

/* From 127.1.0.1 on, with room for each kind to have all the clients that a load can have. */
static void give_address(struct errand *errand, uint64_t number)
{
    const uint64_t address = 0x10001 + (errand->client->index << 17) + number;
    (void)snprintf(errand->address, sizeof errand->address, "127.%u.%u.%u",
                   (uint8_t)(address >> 16), (uint8_t)(address >> 8), (uint8_t)address);
}

static void free_job(struct job *job)
{
    struct generator *generator = job->generator;
    generator->free_descriptors += descriptors_of(job);
    TAILQ_REMOVE(&generator->jobs, job, by_age);
    note_jobs(generator);
    sync_release(job->errand.sync);
    buf_free(&job->errand.url);
    free(job);
}

static bool start_job(struct live_server *server, struct relying_party *rp, struct sync *sync,
                      struct error *err)
{
    struct generator *generator = (struct generator *)server;
    const struct load_target *target = generator->setup.target;
    const struct client_kind *client = rp->setup->client;
    struct job *job = xmalloc(sizeof *job);
    *job =
        (struct job){.errand = {.pool = &generator->pool,
                                .client = client,
                                .sync = sync,
                                .patience = patience_of(client_settings(client, target->protocol),
                                                        generator->setup.speed),
                                .end = ERRAND_NOT_RUN},
                     .generator = generator,
                     .rp = rp,
                     .due_ns = real_time_ns(generator, generator->engine->now_ns)};
    if (target->is_loopback && strchr(target->place.address, ':') == NULL)
        give_address(&job->errand, rp->number);
    TAILQ_INSERT_TAIL(&generator->jobs, job, by_age);
    note_jobs(generator);
    if (generator->pool.published == NULL)
        generator->pool.published = publishers_usual(rp->setup->publishers);
    generator->ops->prepare(&job->errand);
    generator->free_descriptors -= descriptors_of(job);
    if (generator->free_descriptors >= 0 && pthread_create(&job->thread, NULL, run_job, job) == 0)
        return true;
    generator->ops->finish(&job->errand);
    free_job(job);
    return fail(err, "the generator is the limit: it has no threads or open files left for more "
                     "syncs at once; raise ulimit -n and -u, or lower --speed");
}

/* The cause with which a client of the model would do the same next. */
static enum cause cause_of(const struct errand *errand)
{
    const bool is_http = protocol_is_http(errand->pool->target->protocol);
    switch (errand->end) {
    case ERRAND_SERVED:
        return CAUSE_NONE;
    case ERRAND_REFUSED:
        return is_http ? CAUSE_HANG : CAUSE_RSYNC_SLOTS;
    case ERRAND_TIMED_OUT:
        return CAUSE_TIMEOUT;
    case ERRAND_PAST_CAP:
        return CAUSE_MAX_RRDP_FILE;
    default:
        return is_http ? CAUSE_RRDP_OUTAGE : CAUSE_RSYNC_OUTAGE;
    }
}

static void count_job(struct generator *generator, const struct job *job)
{
    const struct errand *errand = &job->errand;
    struct generator_report *report = generator->report;
    report->refusals += errand->refusals;
    if (errand->end == ERRAND_REFUSED && report->first_refusal.message[0] == '\0')
        report->first_refusal = errand->reason;
    if (errand->end != ERRAND_SERVED && errand->end != ERRAND_REFUSED && report->errors++ == 0)
        report->first_error = errand->reason;
    /* As for the times: a refusal is nearly all its own, and a timeout hardly at all. */
    if (errand->end != ERRAND_SERVED)
        return;
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    const int64_t run_ns = job->ended_ns - job->started_ns;
    generator->own_ns += (double)(now_ns - job->due_ns - run_ns + MIN_OF(errand->own_ns, run_ns));
    generator->sync_ns += (double)(now_ns - job->due_ns);
}

static void join_job(struct job *job)
{
    pthread_join(job->thread, NULL);
    job->generator->ops->finish(&job->errand);
}

static bool end_job(struct generator *generator, struct error *err)
{
    void *address = NULL;
    if (read(generator->ended_jobs[0], &address, sizeof address) != (ssize_t)sizeof address)
        return fail_errno(err, "cannot hear from a client's thread");
    struct job *job = address;
    join_job(job);
    const bool has_run = job->errand.end != ERRAND_NOT_RUN;
    if (has_run) {
        count_job(generator, job);
        relying_party_end_live_sync(job->rp, job->errand.sync, cause_of(&job->errand));
    } else {
        *err = job->errand.reason;
    }
    free_job(job);
    return has_run;
}

static bool follow_clock(struct generator *generator, struct error *err)
{
    struct engine *engine = generator->engine;
    while (engine->queue.count > 0 || !TAILQ_EMPTY(&generator->jobs)) {
        const struct heap_node *next = heap_first(&engine->queue);
        const bool has_ended =
            await_input(generator->ended_jobs[0],
                        next != NULL ? real_time_ns(generator, next->key) : INT64_MAX);
        if (generator->has_failed)
            return fail(err, "%s", generator->failure.message);
        if (!engine_run_until(engine, engine_now_ns(generator), err))
            return false;
        if (has_ended && !end_job(generator, err))
            return false;
    }
    return true;
}

/* So far, over all of the machine's processors. Both are 0 where the kernel does not say. */
struct processor_ticks {
    uint64_t idle;
    uint64_t all;
};

static struct processor_ticks count_ticks(void)
{
    enum { IDLE = 3, WAITING_FOR_DISK = 4, COLUMNS = 8 };
    struct processor_ticks ticks = {0};
    SCOPED(buf_free) struct buf text = {0};
    if (!fs_read("/proc/stat", sink_into(&text), &(struct error){0}))
        return ticks;
    struct span line = buf_span(&text);
    span_take_until(&line, ' ');
    line = text_trim(line);
    uint64_t count = 0;
    for (int i = 0; i < COLUMNS && text_to_uint(span_take_until(&line, ' '), &count); i++) {
        ticks.all += count;
        ticks.idle += i == IDLE || i == WAITING_FOR_DISK ? count : 0;
    }
    return ticks;
}

static double busy_share_since(struct processor_ticks start)
{
    const struct processor_ticks end = count_ticks();
    if (end.all <= start.all)
        return 0;
    return 1 - ((double)end.idle - (double)start.idle) / (double)(end.all - start.all);
}

bool generator_run(struct generator *generator, struct engine *engine,
                   struct generator_report *report, struct error *err)
{
    const struct processor_ticks start_ticks = count_ticks();
    generator->engine = engine;
    generator->report = report;
    generator->start_ns = clock_ns(CLOCK_MONOTONIC);
    pthread_t publishing;
    if (pthread_create(&publishing, NULL, keep_publishing, generator) != 0)
        return fail(err, "cannot start a thread");
    const bool ok = follow_clock(generator, err);
    (void)eventfd_write(generator->stop_fd, 1);
    pthread_join(publishing, NULL);
    while (!TAILQ_EMPTY(&generator->jobs))
        end_job(generator, &(struct error){0});
    report->own_share = generator->own_ns / fmax(generator->sync_ns, 1);
    report->processor_share = busy_share_since(start_ticks);
    return ok && (!generator->has_failed || fail(err, "%s", generator->failure.message));
}

const char *generator_limit(const struct generator_report *report, struct arena *text)
{
    if (report->processor_share > 0.8)
        return arena_printf(
            text, "this machine's processors were %.0f%% busy; lower --speed, or stop other work",
            100 * report->processor_share);
    if (report->publishing_lag_s > MINUTE_S)
        return arena_printf(
            text, "it published up to %s of the timeline late; lower --speed",
            quantity_format(QUANTITY_PERIOD, (double)report->publishing_lag_s).text);
    if (report->own_share > 0.5)
        return arena_printf(text,
                            "%.0f%% of the syncs' time was its own, so the server is faster than "
                            "these times show",
                            100 * report->own_share);
    return NULL;
}

static int64_t take_descriptors(void)
{
    enum { FOR_THE_REST = 64, ENOUGH = 1 << 20 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {MIN_OF(limit.rlim_max, (rlim_t)ENOUGH), limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    return (int64_t)MIN_OF(limit.rlim_cur, (rlim_t)ENOUGH) - FOR_THE_REST;
}

static bool open_generator(struct generator *generator, struct error *err)
{
    generator->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (generator->stop_fd < 0 || pipe2(generator->ended_jobs, O_CLOEXEC) != 0)
        return fail_errno(err, "cannot start the clients");
    return load_publisher_open(&generator->publisher, err) &&
           load_publisher_show(&generator->publisher, generator->setup.start_date_s, err);
}

struct generator *generator_new(const struct generator_setup *setup, struct error *err)
{
    if (!fetch_begin(err))
        return NULL;
    struct generator *generator = xmalloc(sizeof *generator);
    *generator = (struct generator){
        .server = {start_job},
        .setup = *setup,
        .ops = protocol_is_http(setup->target->protocol) ? rrdp_errand_ops() : rsync_errand_ops(),
        .pool = {.target = setup->target, .publisher = &generator->publisher},
        .ended_jobs = {-1, -1},
        .free_descriptors = take_descriptors(),
        .publisher = {.model = setup->model, .folder = setup->folder},
        .oldest_job_ns = INT64_MAX};
    TAILQ_INIT(&generator->jobs);
    if (open_generator(generator, err))
        return generator;
    generator_free(generator);
    return NULL;
}

struct live_server *generator_server(struct generator *generator)
{
    return &generator->server;
}

void generator_free(struct generator *generator)
{
    if (generator == NULL)
        return;
    const int fds[] = {generator->stop_fd, generator->ended_jobs[0], generator->ended_jobs[1]};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    generator->ops->free_pool(&generator->pool);
    load_publisher_free(&generator->publisher);
    free(generator);
    fetch_end();
}
