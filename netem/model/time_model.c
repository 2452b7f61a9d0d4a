#include "netem/model/time_model.h"

#include <math.h>

#include "base/clock.h"
#include "base/statistics.h"
#include "netem/model/reception.h"
#include "netem/model/tcp_model.h"
#include "netem/model/tls_cost.h"
#include "protocols/rsync/rsync.h"

/*
 * Processing, from emulated runs on plain loopback, with no link (2 GHz Xeon, median of seven): an
 * idle sync of 1,001 ROAs gives the start, and a cold one the cost of each.
 */
enum {
    TLS_START = 7 * NS_PER_MS,
    PER_RESPONSE = 220 * 1000,
    RSYNC_START = 40 * NS_PER_MS,
    RSYNC_PER_FILE = 100 * 1000,
};

/* One run of the model, with its own losses and jitter. */
struct draw {
    const struct trace *trace;
    const struct link *link;
    struct rng rng;
    int64_t *finished; /* for each exchange, or each folder */
    int64_t end;
    struct pace *pace;
    struct pace_recorder recorder;
};

struct model_connection {
    struct tcp_pipe up;
    struct tcp_pipe down;
    int64_t ready;
    int64_t client_free; /* it deals with one response, or file, at a time */
};

static int64_t turn(struct model_connection *connection, int64_t now, uint64_t up, uint64_t down)
{
    const int64_t arrival = tcp_pipe_write(&connection->up, now, up);
    return tcp_pipe_answer(&connection->down, &connection->up, arrival, down);
}

static int64_t process(struct model_connection *connection, int64_t arrival, int64_t duration)
{
    connection->client_free = MAX_OF(connection->client_free, arrival) + duration;
    return connection->client_free;
}

static struct model_connection connect_at(struct draw *draw, int64_t now)
{
    return (struct model_connection){.up = tcp_pipe_new(draw->link, &draw->rng, NULL),
                                     .down = tcp_pipe_new(draw->link, &draw->rng, &draw->recorder),
                                     .ready = tcp_connect(draw->link, &draw->rng, now)};
}

/* Notes the answer that was last written to a connection. */
static void add_step(struct draw *draw, const struct model_connection *connection, int64_t asked,
                     int64_t ended, uint64_t bytes)
{
    const struct pace_step step = {.asked_ns = asked,
                                   .begun_ns = MIN_OF(connection->down.write_arrives, ended),
                                   .ended_ns = ended,
                                   .bytes = bytes};
    if (draw->trace->lists_objects)
        ARRAY_PUSH(&draw->pace->steps, step);
}

static void widen_scope(struct draw *draw, uint32_t index, int64_t start, int64_t end)
{
    while (draw->pace->scopes.count <= index)
        ARRAY_PUSH(&draw->pace->scopes, ((struct pace_scope){INT64_MAX, 0}));
    struct pace_scope *scope = &draw->pace->scopes.items[index];
    *scope = (struct pace_scope){MIN_OF(scope->start_ns, start), MAX_OF(scope->end_ns, end)};
}

static void hang_up(struct model_connection *connection)
{
    tcp_pipe_free(&connection->up);
    tcp_pipe_free(&connection->down);
}

struct connection_pool {
    ARRAY_MEMBERS(struct model_connection);
};

static void shake_hands(const struct draw *draw, struct model_connection *connection)
{
    const struct tls_handshake handshake = tls_handshake_of(&draw->trace->options);
    connection->ready = TLS_START + turn(connection, connection->ready, handshake.client_hello,
                                         handshake.server_flight);
}

static int64_t stall_timeout(const struct trace *trace)
{
    return (int64_t)trace->options.stall_timeout_ms * NS_PER_MS;
}

/* HTTP/2 has one connection. HTTP/1.1 takes the first that is free, or opens another if it may. */
static struct model_connection *connection_for(struct draw *draw, struct connection_pool *pool,
                                               int64_t now)
{
    const struct transfer_options *options = &draw->trace->options;
    struct model_connection *first_free = NULL;
    for (size_t i = 0; i < pool->count; i++) {
        if (first_free == NULL || pool->items[i].ready < first_free->ready)
            first_free = &pool->items[i];
    }
    const bool multiplexes = transfer_multiplexes(options);
    const bool reuses = first_free != NULL && (multiplexes || first_free->ready <= now ||
                                               pool->count == options->concurrency);
    if (reuses && !options->closes_connections)
        return first_free;
    if (reuses) {
        hang_up(first_free);
        *first_free = connect_at(draw, MAX_OF(now, first_free->ready));
    } else {
        ARRAY_PUSH(pool, connect_at(draw, now));
    }
    struct model_connection *opened = reuses ? first_free : &pool->items[pool->count - 1];
    shake_hands(draw, opened);
    return opened;
}

/* Models the exchanges from `first` on that share its origin, and gives the index after them. */
static size_t model_origin(struct draw *draw, size_t first)
{
    const struct trace *trace = draw->trace;
    const size_t streams = trace->options.concurrency;
    struct connection_pool pools[2] = {0};
    size_t at = first;
    for (;
         at < trace->exchanges.count && (at == first || !trace->exchanges.items[at].starts_origin);
         at++) {
        const struct exchange *exchange = &trace->exchanges.items[at];
        if (exchange->up_bytes == 0 && exchange->down_bytes == 0) {
            add_step(draw, &(struct model_connection){0}, 0, 0, 0);
            continue;
        }
        int64_t now =
            exchange->prerequisite_id > 0 ? draw->finished[exchange->prerequisite_id - 1] : 0;
        /* A stalled stream holds up no other. */
        if (trace->options.version == HTTP_2 && at - first >= streams &&
            !trace->exchanges.items[at - streams].is_stalled)
            now = MAX_OF(now, draw->finished[at - streams]);
        struct connection_pool *pool = &pools[exchange->is_to_second_server];
        struct model_connection *connection = connection_for(draw, pool, now);
        const int64_t asked = MAX_OF(now, connection->ready);
        draw->finished[at] =
            process(connection, turn(connection, asked, exchange->up_bytes, exchange->down_bytes),
                    PER_RESPONSE);
        if (exchange->is_stalled)
            draw->finished[at] = asked + stall_timeout(trace);
        add_step(draw, connection, asked, draw->finished[at], exchange->down_bytes);
        /* The wait for the first connection counts, but not that for a busy one. */
        widen_scope(draw, exchange->scope, at == first ? 0 : asked, draw->finished[at]);
        if (!transfer_multiplexes(&trace->options))
            connection->ready = draw->finished[at];
        draw->end = MAX_OF(draw->end, draw->finished[at]);
        if (exchange->ends_connection && !trace->options.closes_connections) {
            hang_up(connection);
            *connection = connect_at(draw, draw->finished[at]);
            shake_hands(draw, connection);
        }
    }
    for (struct connection_pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
        for (size_t i = 0; i < pool->count; i++)
            hang_up(&pool->items[i]);
        ARRAY_FREE(pool);
    }
    return at;
}

/*
 * rsync leaves Nagle's algorithm on, and writes some messages in two parts. The second then waits a
 * round trip for the first one's acknowledgement, which Linux delays if it has nothing to send.
 * Where that happens was read from traces of rsync 3.5's system calls and packets.
 */
enum {
    DELAYED_ACKNOWLEDGEMENT = 40 * NS_PER_MS,
    RSYNC_EXIT_POLL = 20 * NS_PER_MS, /* the client sleeps this long, waiting for its own child */
    RSYNC_MESSAGE_BYTES = 40,
    RSYNC_LOOKAHEAD_ENTRIES = 10000, /* the daemon lists no further beyond what is finished */
};

static int64_t small_turns(struct model_connection *connection, int64_t now, int count)
{
    for (; count > 0; count--)
        now = turn(connection, now, RSYNC_MESSAGE_BYTES, RSYNC_MESSAGE_BYTES);
    return now;
}

/* Requests and answers overlap, as the daemon answers each packet of requests when it comes. */
static int64_t transfer_folder(struct draw *draw, struct model_connection *connection, int64_t now,
                               const struct rsync_folder_turn *folder)
{
    const uint64_t parts = (folder->request_bytes + SEGMENT_BYTES - 1) / SEGMENT_BYTES;
    int64_t finished = now;
    for (uint64_t part = 0; part < parts; part++) {
        const int64_t arrival = turn(connection, now, (folder->request_bytes + part) / parts,
                                     (folder->answer_bytes + part) / parts);
        add_step(draw, connection, now, arrival, (folder->answer_bytes + part) / parts);
        finished = process(connection, arrival,
                           (int64_t)((folder->requests + part) / parts) * RSYNC_PER_FILE);
    }
    return finished;
}

/* Whether a stream's first `bytes` reach into its last packet, which is short and so may wait. */
static bool reaches_last_packet(uint64_t bytes, uint64_t total_bytes)
{
    return bytes > total_bytes / SEGMENT_BYTES * SEGMENT_BYTES;
}

/* From when the daemon starts to list, until the client has every answer and may write again. */
static int64_t transfer_folders(struct draw *draw, struct model_connection *connection,
                                int64_t listing, const struct rsync_turns *turns)
{
    const struct rsync_folder_turn *folders = turns->folders.items;
    const int64_t rtt = llround(draw->link->rtt_ms * NS_PER_MS);
    struct rsync_folder_turn total = {0};
    for (size_t i = 0; i < turns->folders.count; i++) {
        total.list_bytes += folders[i].list_bytes;
        total.request_bytes += folders[i].request_bytes;
    }
    /*
     * The list's last packet waits. The client answers the list's start with a few bytes, and its
     * own next short packet waits for their acknowledgement.
     */
    const bool has_short_list = total.list_bytes < SEGMENT_BYTES;
    const int64_t list_end =
        listing + rtt + rtt / 2 + (has_short_list ? DELAYED_ACKNOWLEDGEMENT : 0);
    const int64_t client_free = list_end + (has_short_list ? rtt : 0) + DELAYED_ACKNOWLEDGEMENT;
    struct rsync_folder_turn so_far = {0};
    int64_t now = listing;
    uint64_t ahead = 0;
    for (size_t listed = 0, done = 0; done < turns->folders.count; done++) {
        for (; listed < turns->folders.count && ahead < RSYNC_LOOKAHEAD_ENTRIES; listed++) {
            ahead += folders[listed].entries;
            draw->finished[listed] =
                tcp_pipe_write(&connection->down, listing, folders[listed].list_bytes);
        }
        so_far.list_bytes += folders[done].list_bytes;
        so_far.request_bytes += folders[done].request_bytes;
        int64_t asked = draw->finished[done];
        if (reaches_last_packet(so_far.list_bytes, total.list_bytes))
            asked = MAX_OF(asked, list_end);
        if (reaches_last_packet(so_far.request_bytes, total.request_bytes))
            asked = MAX_OF(asked, client_free);
        const int64_t finished = transfer_folder(draw, connection, asked, &folders[done]);
        now = MAX_OF(now, finished);
        listing = MAX_OF(listing, now + rtt / 2);
        ahead -= folders[done].entries;
    }
    return MAX_OF(now, client_free);
}

static void model_rsync(struct draw *draw, const struct rsync_turns *turns)
{
    SCOPED(hang_up) struct model_connection connection = connect_at(draw, RSYNC_START);
    if (turns->ending == RSYNC_REFUSED) {
        draw->end = MAX_OF(
            draw->end, small_turns(&connection, connection.ready, RSYNC_REFUSAL_ROUND_TRIPS - 1));
        return;
    }
    /* The greeting, the module, and the arguments and the checksum names, each of which waits. */
    int64_t now = small_turns(&connection, connection.ready, 6) + DELAYED_ACKNOWLEDGEMENT;
    now = transfer_folders(draw, &connection,
                           tcp_pipe_write(&connection.up, now, RSYNC_MESSAGE_BYTES), turns);
    /*
     * The client reports each folder as done. If several had files to fetch, the last report waits
     * for the acknowledgement of an earlier one. The statistics always wait.
     */
    size_t busy_folders = 0;
    for (size_t i = 0; i < turns->folders.count; i++)
        busy_folders += turns->folders.items[i].fetches_files;
    const int waits = 1 + (busy_folders > 1);
    if (turns->ending == RSYNC_FINISHED)
        now = small_turns(&connection, now, 2 + waits + (turns->retries > 0)) +
              waits * DELAYED_ACKNOWLEDGEMENT;
    now += RSYNC_EXIT_POLL + (turns->ending == RSYNC_STALLED ? stall_timeout(draw->trace) : 0);
    draw->end = MAX_OF(draw->end, now);
}

/* A further round of connections takes as long as one that lists a small folder. */
static void model_rsync_rounds(struct draw *draw, const struct rsync_turns *turns)
{
    struct rsync_folder_turn folder = {.entries = 1, .list_bytes = RSYNC_MESSAGE_BYTES};
    struct draw idle = {.trace = draw->trace,
                        .link = draw->link,
                        .rng = draw->rng,
                        .finished = draw->finished,
                        .pace = draw->pace};
    if (turns->later_rounds > 0)
        model_rsync(&idle, &(struct rsync_turns){.folders = {.items = &folder, .count = 1}});
    model_rsync(draw, turns);
    draw->end += (int64_t)turns->later_rounds * idle.end;
}

static void run_draw(const struct trace *trace, const struct time_model_setup *setup, size_t index,
                     struct pace *pace)
{
    size_t steps = trace->exchanges.count;
    for (size_t i = 0; i < trace->rsync_connections.count; i++)
        steps = MAX_OF(steps, trace->rsync_connections.items[i].folders.count);
    struct draw draw = {.trace = trace,
                        .link = setup->link,
                        .rng = rng_for(setup->seed, "link", index, 0),
                        .finished = xcalloc(steps + 1, sizeof(int64_t)),
                        .pace = pace};
    for (size_t at = 0; at < trace->exchanges.count;)
        at = model_origin(&draw, at);
    for (size_t at = 0; at < trace->rsync_connections.count; at++)
        model_rsync_rounds(&draw, &trace->rsync_connections.items[at]);
    free(draw.finished);
    pace_draw(pace, &draw.recorder, (struct pace_point){draw.end, (double)setup->down_bytes});
}

static int compare_ends(const void *a, const void *b)
{
    return ORDER_OF(pace_end(a).ns, pace_end(b).ns);
}

struct pace time_model_run(const struct trace *trace, const struct time_model_setup *setup)
{
    struct pace paces[TIME_MODEL_DRAWS] = {0};
    const bool is_random = setup->link->loss > 0 || setup->link->jitter_ms > 0;
    const size_t draws = is_random && setup->draws > 0 ? MIN_OF(setup->draws, COUNT_OF(paces)) : 1;
    for (size_t i = 0; i < draws; i++)
        run_draw(trace, setup, i, &paces[i]);
    array_sort(paces, draws, sizeof *paces, compare_ends);
    struct pace *middle = &paces[percentile_index(draws, 0.5)];
    middle->sooner_ns = pace_end(middle).ns - pace_end(&paces[percentile_index(draws, 0.1)]).ns;
    middle->later_ns = pace_end(&paces[percentile_index(draws, 0.9)]).ns - pace_end(middle).ns;
    for (size_t i = 0; i < draws; i++) {
        if (&paces[i] != middle)
            pace_free(&paces[i]);
    }
    return *middle;
}
