#include "sim/pollers/tally.h"

#include "base/clock.h"
#include "base/text.h"
#include "corpus/format/web.h"
#include "sim/record/request_log.h"

static bool is_rsync(const char *transport)
{
    return strcmp(transport, TRANSPORT_NAME_RSYNC) == 0;
}

void client_counts_add(struct client_counts *sum, const struct client_counts *more)
{
    sum->wire_down += more->wire_down;
    sum->wire_up += more->wire_up;
    sum->payload_down += more->payload_down;
    sum->payload_up += more->payload_up;
    sum->requests += more->requests;
    sum->connections += more->connections;
    sum->not_found += more->not_found;
    sum->rsync_faults += more->rsync_faults;
    sum->snapshots += more->snapshots;
    sum->unconditional_requests += more->unconditional_requests;
    sum->uncompressed_bytes += more->uncompressed_bytes;
    sum->unreused_connections += more->unreused_connections;
}

/* A connection's requests have been told of before it, and name its host. */
static void charge_host(struct tally *tally, const struct visit *visit)
{
    const enum transport transport = is_rsync(visit->transport) ? TRANSPORT_RSYNC : TRANSPORT_HTTP;
    size_t left = tally->of_run.count;
    while (left > 0 && tally->of_run.items[left - 1].connected_ns != visit->start_ns)
        left--;
    if (left == 0)
        return;
    struct span authority = span_of_text(tally->of_run.items[left - 1].request.host);
    const struct span name = span_take_until(&authority, ':');
    for (size_t i = 0; i < tally->host_count; i++) {
        if (!text_equal_fold(name, span_of_text(tally->host_names[i])))
            continue;
        tally->hosts[i].egress_bytes[transport] += visit->wire.sent_bytes;
        tally->hosts[i].requests[transport] += visit->requests;
        return;
    }
}

static void take_visit(void *context, const struct visit *visit)
{
    struct client_counts *counts = &((struct tally *)context)->counts;
    const bool by_rsync = is_rsync(visit->transport);
    counts->wire_down += visit->wire.sent_bytes;
    counts->wire_up += visit->wire.received_bytes;
    counts->payload_down += by_rsync ? visit->wire.sent_bytes : visit->body_bytes;
    counts->payload_up += by_rsync ? visit->wire.received_bytes : 0;
    counts->requests += visit->requests;
    counts->connections++;
    counts->rsync_faults += visit->was_struck;
    charge_host(context, visit);
}

static void take_request(void *context, const struct visit *visit,
                         const struct served_request *request)
{
    struct tally *tally = context;
    const struct tallied_request tallied = {
        .request = *request, .transport = visit->transport, .connected_ns = visit->start_ns};
    ARRAY_PUSH(&tally->of_run, tallied);
}

struct visit_sink tally_start_run(struct tally *tally, bool is_update)
{
    tally->is_update = is_update;
    tally->counts = (struct client_counts){0};
    free(tally->hosts);
    tally->hosts = xcalloc(tally->host_count + 1, sizeof *tally->hosts);
    return (struct visit_sink){take_visit, tally, take_request};
}

static bool is_for_repository(const struct tallied_request *tallied)
{
    return !is_rsync(tallied->transport) &&
           !text_ends_with(tallied->request.path, "/" WEB_TRUST_ANCHOR);
}

static void count_habits(struct tally *tally, const struct tallied_request *tallied)
{
    const struct served_request *request = &tallied->request;
    const struct protocol *protocol = tally->protocol;
    struct client_counts *counts = &tally->counts;
    counts->not_found += request->status == 404;
    if (!is_for_repository(tallied) || request->status != 200 || !protocol_is_http(protocol))
        return;
    counts->snapshots += strstr(request->path, protocol->snapshot_path_part) != NULL;
    counts->unconditional_requests += tally->is_update && !request->is_conditional &&
                                      strstr(request->path, protocol->entry_path_part) != NULL;
    counts->uncompressed_bytes += request->accepts_compression ? 0 : request->body_bytes;
}

static int compare_by_connection(const void *left, const void *right)
{
    const struct tallied_request *a = left;
    const struct tallied_request *b = right;
    return a->connected_ns != b->connected_ns ? ORDER_OF(a->connected_ns, b->connected_ns)
                                              : ORDER_OF(a->request.end_ns, b->request.end_ns);
}

static int compare_starts(const void *left, const void *right)
{
    return ORDER_OF(((const struct tallied_request *)left)->request.start_ns,
                    ((const struct tallied_request *)right)->request.start_ns);
}

/*
 * Numbers the connections, and counts those that were opened although an earlier one to the host
 * had done its last work, and had done it well. The requests are in the order of their connections.
 */
static void count_connections(struct tally *tally)
{
    /* By host: the request after which a connection was first left idle */
    struct map idle_since = {0};
    const size_t count = tally->of_run.count;
    for (size_t i = 0; i < count; i++) {
        struct tallied_request *at = &tally->of_run.items[i];
        const struct span host = span_of_text(at->request.host);
        const struct served_request *idle = map_get(&idle_since, host);
        const bool is_first = i == 0 || at[-1].connected_ns != at->connected_ns;
        const bool is_last = i + 1 == count || at[1].connected_ns != at->connected_ns;
        at->connection = tally->logged_connections += is_first;
        if (!is_for_repository(at))
            continue;
        /* A response's end is seen a little late, so the new connection's first request is its
         * date. */
        tally->counts.unreused_connections +=
            is_first && idle != NULL && idle->end_ns <= at->request.start_ns;
        if (is_last && at->request.is_whole && (idle == NULL || at->request.end_ns < idle->end_ns))
            map_put(&idle_since, host, &at->request);
    }
    map_free(&idle_since);
}

void tally_end_run(struct tally *tally, int64_t start_ns, int64_t offset_ns)
{
    ARRAY_SORT(&tally->of_run, compare_by_connection);
    count_connections(tally);
    ARRAY_SORT(&tally->of_run, compare_starts);
    for (size_t i = 0; i < tally->of_run.count; i++) {
        const struct tallied_request *tallied = &tally->of_run.items[i];
        const struct served_request *request = &tallied->request;
        count_habits(tally, tallied);
        request_log_add(
            &tally->log,
            &(struct logged_request){
                .start_ms =
                    (double)(offset_ns + MAX_OF(request->start_ns - start_ns, 0)) / NS_PER_MS,
                .end_ms = (double)(offset_ns + MAX_OF(request->end_ns - start_ns, 0)) / NS_PER_MS,
                .connection = tallied->connection,
                .transport = span_of_text(tallied->transport),
                .host = span_of_text(request->host),
                .path = span_of_text(request->path),
                .status = (uint64_t)request->status,
                .is_conditional = request->is_conditional,
                .coding =
                    span_of_text(is_rsync(tallied->transport) ? "" : coding_name(request->coding)),
                .body_bytes = request->body_bytes,
                .is_whole = request->is_whole});
    }
    tally->of_run.count = 0;
}
