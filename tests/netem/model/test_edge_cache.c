/* The model of a CDN's edges against nginx's proxy_cache before `serve`, on the same requests. */
#include "tests/support/support.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/rng.h"
#include "base/text.h"
#include "netem/io/socket.h"
#include "netem/model/edge_cache.h"

enum { EDGES = 2, CLIENTS = 6, POLLS = 70, POLLS_IN_STEP = 12 };

struct bench {
    struct program origin;
    struct program nginx;
    uint16_t origin_port;
    uint16_t proxy_port;
    const char *ca_file;
    size_t log_bytes_read;
    struct edge_cache model;
    double modelled[2]; /* the origin's requests, and its bytes */
    double measured[2];
    double client_requests;
};

static uint16_t free_port(void)
{
    struct endpoint endpoint = {LOOPBACK_ADDRESS, 0};
    close(socket_listen(&endpoint, ERR));
    return endpoint.port;
}

/* libfaketime makes this file nginx's clock, so that lifetimes pass without waiting. */
static void set_clock(int seconds)
{
    const char *date =
        text("2030-01-01 %02d:%02d:%02d\n", seconds / 3600, seconds / 60 % 60, seconds % 60);
    MUST(fs_write("clock.new", span_of_text(date), ERR) && rename("clock.new", "clock") == 0);
}

/* One nginx stands for both edges: a file says whose cache a request meets. */
static void start(struct bench *bench)
{
    need_program("nginx");
    glob_t faketime;
    if (glob("/usr/lib/*/faketime/libfaketime.so.1", 0, NULL, &faketime) != 0)
        skip_because("it needs libfaketime");
    bench->origin_port = free_port();
    bench->origin = start_program(text(
        "rpkisim serve --shape many-cas --cas 2 --roas 6 --scenario churn --churn 30%% --port %u "
        "--base-url http://localhost:%u",
        bench->origin_port, bench->proxy_port = free_port()));
    await_line(&bench->origin, "step    0");
    bench->ca_file = await_line(&bench->origin, "ca-file ");
    const char *config = text(
        "env FAKETIME_TIMESTAMP_FILE; env FAKETIME_NO_CACHE; env DONT_FAKE_MONOTONIC;\n"
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        "http { client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;"
        " scgi_temp_path .; proxy_cache_path cached keys_zone=edges:1m inactive=1d;"
        " log_format facts escape=none '$request_uri $upstream_bytes_received $http_if_none_match';"
        " server { listen 127.0.0.1:%u; access_log requests.log facts; root .;"
        " location = /ready { access_log off; return 204; } location / {"
        " set $edge 0; if (-f $document_root/second-edge) { set $edge 1; }"
        " proxy_pass https://127.0.0.1:%u; proxy_ssl_protocols TLSv1.3; proxy_http_version 1.1;"
        " proxy_cache edges; proxy_cache_key $edge$request_uri; proxy_cache_revalidate on;"
        " proxy_cache_lock on; } } }\n",
        bench->proxy_port, bench->origin_port);
    MUST(fs_write("nginx.conf", span_of_text(config), ERR));
    set_clock(0);
    bench->nginx =
        start_program(text("env LD_PRELOAD=%s FAKETIME_TIMESTAMP_FILE=clock FAKETIME_NO_CACHE=1 "
                           "DONT_FAKE_MONOTONIC=1 nginx -p . -c nginx.conf -e stderr",
                           faketime.gl_pathv[0]));
    globfree(&faketime);
    for (int tries = 0; tries < 3000 && access("nginx.pid", F_OK) != 0; tries++)
        usleep(10000);
}

/* What the origin would answer the client itself. */
static struct cache_note ask_origin(const struct bench *bench, const char *path, struct span tag)
{
    const char *sizes = must_run(text(
        "curl -sS --noproxy * --http1.1 --cacert %s -H accept-encoding:gzip -H if-none-match:%.*s "
        "-D head -o body -w %%{size_header},%%{size_download} https://localhost:%u%s",
        bench->ca_file, SPAN_ARGS(tag), bench->origin_port, path));
    struct span head = read_whole("head");
    struct response response = {
        .status = (int)strtol((const char *)span_take_until(&head, '\n').data + strlen("HTTP/1.1"),
                              NULL, 10)};
    for (struct span line; (line = text_trim(span_take_until(&head, '\n'))).len > 0;) {
        const struct span name = span_take_until(&line, ':');
        /* A real date moves in the second after an update, and the entity tag outranks it. */
        if (span_equal(name, SPAN("last-modified")))
            continue;
        struct header *header = &response.headers[response.header_count++];
        header->name = text("%.*s", SPAN_ARGS(name));
        text_copy(header->value, sizeof header->value, text_trim(line));
    }
    struct cache_note note =
        cache_note_of(path, &(struct site_request){.accept_encoding = "gzip"}, &response);
    char *rest = NULL;
    note.head_bytes = (uint32_t)strtoul(sizes, &rest, 10);
    note.body_bytes = strtoul(rest + 1, NULL, 10);
    return note;
}

/* Gives the model the requests that nginx has logged since the last call. */
static void replay(struct bench *bench, const struct edge_visit *visit)
{
    struct span log = read_whole("requests.log");
    span_take(&log, bench->log_bytes_read);
    bench->log_bytes_read += log.len;
    while (log.len > 0) {
        struct span line = span_take_until(&log, '\n');
        const struct span path = span_take_until(&line, ' ');
        uint64_t origin_bytes = 0;
        bench->measured[0] += text_to_uint(span_take_until(&line, ' '), &origin_bytes);
        bench->measured[1] += (double)origin_bytes;
        const struct cache_note note = ask_origin(bench, text("%.*s", SPAN_ARGS(path)), line);
        const struct edge_answer answer = edge_cache_request(&bench->model, visit, &note);
        bench->modelled[0] += answer.origin_requests;
        bench->modelled[1] += answer.origin_bytes;
        bench->client_requests++;
    }
}

TEST(the_origin_sends_what_it_does_behind_nginx)
{
    static const char *const paths[] = {"rrdp/notification.xml",
                                        ".well-known/erik/index/rpki.example.net"};
    static const char *const protocols[] = {"rrdp", "erik", "erik-prefetch"};
    struct bench bench = {.model = {.edges = EDGES}};
    struct rng rng = rng_for(1, "test edges", 0, 0);
    start(&bench);
    for (int poll = 1, now_s = 0; poll <= POLLS; poll++) {
        if (poll % POLLS_IN_STEP == 0) {
            MUST(write(bench.origin.input, "\n", 1) == 1);
            await_line(&bench.origin, text("step    %d", poll / POLLS_IN_STEP));
        }
        /* Multiples of 7 s never come to exactly one lifetime, where nginx is a second late. */
        set_clock(now_s += 7 * (int)rng_below(&rng, 4));
        const uint64_t client = rng_below(&rng, CLIENTS);
        struct edge_visit visit = {.own_edge = (uint32_t)rng_below(&rng, EDGES),
                                   .clients = 1,
                                   .now_ns = (int64_t)now_s * NS_PER_S};
        edge_set_add(&visit.edges, visit.own_edge);
        must_run(visit.own_edge == 1 ? "touch second-edge" : "rm -f second-edge");
        must_run(text(
            "rpkisim sync http://localhost:%u/%s --protocol %s --concurrency 1 --cache cache%d",
            bench.proxy_port, paths[client % 3 > 0], protocols[client % 3], (int)client));
        /* nginx logs a request after it has answered, but before it answers the next. */
        must_run(text("curl -sS --noproxy * -o body http://localhost:%u/ready", bench.proxy_port));
        replay(&bench, &visit);
    }
    CHECK(bench.measured[0] > 50 && bench.client_requests - bench.measured[0] > 30,
          "%.0f of %.0f requests reached the origin, which tests too little", bench.measured[0],
          bench.client_requests);
    check_near("origin requests", bench.modelled[0], bench.measured[0], 0, 0);
    check_near("origin bytes", bench.modelled[1], bench.measured[1], 0.007, 0);
    MUST(kill(bench.nginx.pid, SIGTERM) == 0 && kill(bench.origin.pid, SIGINT) == 0);
    finish_program(bench.nginx);
    finish_program(bench.origin);
    edge_cache_free(&bench.model);
}

RUN_TESTS(T(the_origin_sends_what_it_does_behind_nginx))
