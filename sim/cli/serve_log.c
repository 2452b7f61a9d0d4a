#include "sim/cli/serve_log.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"
#include "protocols/protocol.h"
#include "sim/cli/cli.h"

struct serve_log serve_log_start(bool is_json)
{
    return (struct serve_log){is_json, clock_ns(CLOCK_MONOTONIC), clock_ns(CLOCK_REALTIME)};
}

static void print_line(struct buf *line)
{
    struct error ignored;
    buf_add_byte(line, '\n');
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) == 1)
        print_text(line, &ignored);
    buf_free(line);
}

struct event_member {
    const char *name;
    struct value value;
};

static void add_members(struct buf *line, const struct event_member *members, size_t count)
{
    struct buf printable = {0};
    for (size_t i = 0; i < count; i++) {
        struct value value = members[i].value;
        if (value.kind == VALUE_TEXT) {
            buf_clear(&printable);
            text_add_printable(&printable, span_of_text(value.text));
            value.text = buf_text(&printable);
        }
        buf_printf(line, "%c\"%s\":", line->len == 0 ? '{' : ',', members[i].name);
        value_add_json(line, value);
    }
    buf_free(&printable);
}

static void print_event(const struct serve_log *log, const char *event, int64_t start_ns,
                        const struct event_member *members, size_t count)
{
    const struct utc_text time =
        utc_iso((log->start_unix_ns + start_ns - log->start_ns) / NS_PER_S);
    const struct event_member head[] = {{"event", value_text(event)},
                                        {"time", value_text(time.text)},
                                        {"start_ms", record_time(start_ns - log->start_ns)}};
    struct buf line = {0};
    add_members(&line, head, COUNT_OF(head));
    add_members(&line, members, count);
    buf_add_byte(&line, '}');
    print_line(&line);
}

static void print_request(void *context, const struct visit *visit,
                          const struct served_request *request)
{
    const struct event_member members[] = {
        {"time_ms", record_time(request->end_ns - request->start_ns)},
        {"address", value_text(visit->peer.address)},
        {"port", value_integer(visit->peer.port)},
        {"transport", value_text(visit->transport)},
        {"host", value_text(request->host)},
        {"path", value_text(request->path)},
        {"status",
         request->status != 0 ? value_integer((uint64_t)request->status) : (struct value){0}},
        {"conditional", value_flag(request->is_conditional)},
        {"coding", value_text(coding_name(request->coding))},
        {"body_bytes", value_integer(request->body_bytes)},
        {"whole", value_flag(request->is_whole)}};
    if (strcmp(visit->transport, TRANSPORT_NAME_RSYNC) != 0)
        print_event(context, "request", request->start_ns, members, COUNT_OF(members));
}

static void print_visit_event(void *context, const struct visit *visit)
{
    const struct event_member members[] = {
        {"time_ms", record_time(visit->end_ns - visit->start_ns)},
        {"address", value_text(visit->peer.address)},
        {"port", value_integer(visit->peer.port)},
        {"transport", value_text(visit->transport)},
        {"requests", value_integer(visit->requests)},
        {"wire_down", value_integer(visit->wire.sent_bytes)},
        {"wire_up", value_integer(visit->wire.received_bytes)},
        {"body_bytes", value_integer(visit->body_bytes)}};
    print_event(context, "connection", visit->start_ns, members, COUNT_OF(members));
}

static void print_visit(void *context, const struct visit *visit)
{
    (void)context;
    struct buf line = {0};
    buf_printf(&line, "client  %s port %u, %s: %s request%s, %s B down, %s B up",
               visit->peer.address, visit->peer.port, visit->transport,
               format_count(visit->requests).text, visit->requests == 1 ? "" : "s",
               format_count(visit->wire.sent_bytes).text,
               format_count(visit->wire.received_bytes).text);
    if (visit->body_bytes > 0)
        buf_printf(&line, "; %s B of bodies", format_count(visit->body_bytes).text);
    print_line(&line);
}

struct visit_sink serve_log_visits(struct serve_log *log)
{
    return log->is_json ? (struct visit_sink){print_visit_event, log, print_request}
                        : (struct visit_sink){.take = print_visit};
}

void serve_log_step(const struct serve_log *log, const struct logged_step *step)
{
    const uint64_t bytes = file_set_bytes(step->files);
    const struct event_member members[] = {{"step", value_integer(step->number)},
                                           {"files", value_integer(step->files.count)},
                                           {"bytes", value_integer(bytes)},
                                           {"changed", value_integer(step->changed)},
                                           {"hosts_reset", value_integer(step->hosts_reset)},
                                           {"servers_out", value_integer(step->servers_out)}};
    if (log->is_json) {
        print_event(log, "step", clock_ns(CLOCK_MONOTONIC), members, COUNT_OF(members));
        return;
    }
    struct buf line = {0};
    buf_printf(&line, "step    %" PRIu64 ": %s files, %s", step->number,
               format_count(step->files.count).text,
               quantity_format(QUANTITY_SIZE, (double)bytes).text);
    if (step->number > 0)
        buf_printf(&line, "; %s changed", format_count(step->changed).text);
    if (step->hosts_reset > 0)
        buf_printf(&line, "; hosts reset: %s", format_count(step->hosts_reset).text);
    if (step->servers_out > 0)
        buf_printf(&line, "; servers out: %s", format_count(step->servers_out).text);
    print_line(&line);
}

static void print_address(const struct serve_log *log, const char *kind, const char *address)
{
    const struct event_member members[] = {{"kind", value_text(kind)}, {"at", value_text(address)}};
    if (log->is_json) {
        print_event(log, "address", clock_ns(CLOCK_MONOTONIC), members, COUNT_OF(members));
        return;
    }
    struct buf line = {0};
    buf_printf(&line, "%-7s %s", kind, address);
    print_line(&line);
}

static void print_urls(const struct serve_log *log, const char *name, const struct protocol *sole,
                       const struct corpus *corpus, size_t host)
{
    const struct protocol *protocol = protocol_find(name);
    if (sole != NULL && sole->family != protocol->family)
        return;
    const struct locations *sources = protocol_sources(protocol, corpus);
    SCOPED(buf_free) struct buf url = {0};
    for (size_t i = 0; i < sources->count; i++) {
        if (sources->items[i].host != host || location_is_rsync_only(&sources->items[i]))
            continue;
        buf_clear(&url);
        protocol->add_url(&url, corpus, &sources->items[i]);
        print_address(log, name, buf_text(&url));
    }
}

static void print_tals(const struct serve_log *log, const char *folder, const struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        SCOPED(buf_free) struct buf path = {0};
        buf_printf(&path, "%s/", folder);
        web_add_tal_name(&path, corpus, i);
        print_address(log, "tal", buf_text(&path));
    }
    print_address(log, "tals", folder);
}

void serve_log_addresses(const struct serve_log *log, const struct service *service,
                         const struct protocol *sole, struct span web_host)
{
    const struct hosting *hosting = service_hosting(service);
    const struct corpus *corpus = hosting->setup.site->corpus;
    struct buf url = {0};
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        const struct location *host = &corpus->hosts.items[i];
        print_urls(log, "rrdp", sole, corpus, i);
        print_urls(log, "erik", sole, corpus, i);
        for (size_t j = 0; j < corpus->modules.count; j++) {
            if (!location_is_on(&corpus->modules.items[j], host))
                continue;
            buf_clear(&url);
            buf_printf(&url, RSYNC_SCHEME "%.*s:%u/%s/", SPAN_ARGS(web_host),
                       service_rsync_port(service, i), corpus->modules.items[j].name);
            print_address(log, "rsync", buf_text(&url));
        }
    }
    if (hosting->tal_folder != NULL)
        print_tals(log, hosting->tal_folder, corpus);
    print_address(log, "ca-file", hosting->ca_file);
    buf_free(&url);
}
