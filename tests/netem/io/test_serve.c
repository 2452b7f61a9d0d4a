#include "tests/support/support.h"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <unistd.h>

#define CURL "curl -sS --noproxy * --max-time 60"

struct served {
    struct program program;
    const char *rrdp;
    const char *erik;
    const char *rsync;
    const char *ca_file;
    const char *origin;
    int port;
};

static struct served serve(const char *arguments)
{
    struct served served = {.program = start_program(text("rpkisim serve %s", arguments))};
    await_line(&served.program, "step    0");
    served.rrdp = await_line(&served.program, "rrdp    ");
    served.erik = await_line(&served.program, "erik    ");
    served.rsync = await_line(&served.program, "rsync   ");
    served.ca_file = await_line(&served.program, "ca-file ");
    served.port = (int)strtol(served.rrdp + strlen("https://localhost:"), NULL, 10);
    served.origin = text("https://localhost:%d", served.port);
    return served;
}

static void stop(const struct served *served)
{
    MUST(kill(served->program.pid, SIGINT) == 0);
    const struct outcome outcome = finish_program(served->program);
    CHECK(outcome.status == 0, "%s", outcome.errors);
    assert_int_not_equal(access(served->ca_file, F_OK), 0);
}

static const char *curl(const struct served *served, const char *arguments)
{
    return must_run(text(CURL " --cacert %s %s", served->ca_file, arguments));
}

TEST(curl_nghttp_and_rsync_get_what_corpus_writes)
{
    const time_t started_s = time(NULL);
    const struct served served = serve("--roas 700");
    must_run(text("rpkisim corpus --roas 700 --out written --base-url %s", served.origin));
    assert_string_equal(must_run(text("nghttp -y %s", served.rrdp)), curl(&served, served.rrdp));
    CONTAINS(curl(&served, served.rrdp), "<notification");
    static const char *const versions[] = {"2", "1.1"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const char *version = text("--http%s -w %%{http_code}/%%{http_version}", versions[i]);
        const char *path = ".well-known/erik/snapshot/rpki.example.net";
        assert_string_equal(
            curl(&served, text("%s --compressed -D head -o body --etag-save tag %s/%s", version,
                               served.origin, path)),
            text("200/%s", versions[i]));
        CONTAINS((const char *)read_whole("head").data, "content-encoding: gzip");
        must_run(text("cmp body written/www/%s", path));
        CONTAINS(curl(&served, text("%s --etag-compare tag %s/%s", version, served.origin, path)),
                 "304");
        /* -R gives the file the date of Last-Modified, which is by the real clock. */
        curl(&served, text("%s -R -o dated %s", version, served.rrdp));
        CONTAINS(curl(&served, text("%s -z dated %s", version, served.rrdp)), "304");
        struct stat dated;
        MUST(stat("dated", &dated) == 0);
        assert_in_range(dated.st_mtime, started_s, time(NULL) + 1);
        CONTAINS(curl(&served, text("%s --path-as-is %s/../ca.pem", version, served.origin)),
                 "404");
        CONTAINS(curl(&served, text("%s -d x %s", version, served.rrdp)), "405");
        CONTAINS(curl(&served, text("%s -I %s", version, served.rrdp)), "last-modified: ");
    }
    must_run(text("rsync -rtO --delete --no-motd %s mirror", served.rsync));
    must_run("diff -r mirror written/cache/rpki.example.net/repo");
    CONTAINS(await_line(&served.program, "rsync: 1 request, "), "B down");
    stop(&served);
}

static int connect_to(int port)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    MUST(fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0);
    return fd;
}

static SSL *send_over_tls(SSL_CTX *context, int port, const char *request)
{
    SSL *ssl = SSL_new(context);
    SSL_set_fd(ssl, connect_to(port));
    MUST(SSL_connect(ssl) == 1 && SSL_write(ssl, request, (int)strlen(request)) > 0);
    return ssl;
}

TEST(slow_idle_and_oversized_requests_hold_up_nobody)
{
    const struct served served = serve("--suite ml-dsa-65");
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    int idle[800];
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        idle[i] = connect_to(served.port);
    const char *large =
        "GET /.well-known/erik/snapshot/rpki.example.net HTTP/1.1\r\nHost: x\r\n\r\n";
    SSL *clients[] = {
        send_over_tls(context, served.port, "GET /ta.c"),
        send_over_tls(context, served.port, text("%s%s%s", large, large, large)),
        send_over_tls(context, served.port, text("GET /ta.cer HTTP/1.1\r\nX: %016400d\r\n\r\n", 0)),
        send_over_tls(context, served.port, "nonsense\r\n\r\n")};
    CONTAINS(curl(&served, served.rrdp), "<notification");

    static const char *const answers[] = {"HTTP/1.1 200", "HTTP/1.1 200", "HTTP/1.1 431",
                                          "HTTP/1.1 400"};
    const char *rest = "er HTTP/1.1\r\nHost: x\r\n\r\n";
    MUST(SSL_write(clients[0], rest, (int)strlen(rest)) > 0);
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        char status[13] = "";
        MUST(SSL_read(clients[i], status, sizeof status - 1) > 0);
        assert_string_equal(status, answers[i]);
        close(SSL_get_fd(clients[i]));
        SSL_free(clients[i]);
    }
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        close(idle[i]);
    SSL_CTX_free(context);
    stop(&served);
}

static const json_t *sync_from_server(const char *arguments, double requests, double needed_objects)
{
    const json_t *record = json_array_get(records_of(text("sync %s", arguments)), 0);
    assert_int_equal(number_in(record, "requests"), requests);
    assert_int_equal(number_in(record, "needed_objects"), needed_objects);
    assert_true(number_in(record, "wire_down") > number_in(record, "payload_down"));
    return record;
}

TEST(sync_follows_serve_step_by_step)
{
    const struct served served = serve("--roas 30");
    const char *const sources[] = {
        text("%s --cache c0 --ca-file %s", served.rrdp, served.ca_file),
        text("%s --cache c1 --ca-file %s --http 1.1", served.erik, served.ca_file),
        text("%s --cache c2 --ca-file %s --protocol erik-prefetch", served.erik, served.ca_file)};
    static const double cold[] = {2, 1 + 3 + 38, 2 + 3};
    static const double one_roa[] = {2, 5, 3};
    for (size_t i = 0; i < 3; i++)
        sync_from_server(sources[i], cold[i], 38);
    MUST(write(served.program.input, "\n", 1) == 1);
    await_line(&served.program, "step    1");
    must_run(text("rsync -rtO %s by-rsync", served.rsync));
    for (size_t i = 0; i < 3; i++) {
        sync_from_server(sources[i], one_roa[i], 3);
        assert_int_equal(number_in(sync_from_server(sources[i], 1, 0), "payload_down"), 0);
        must_run(text("diff -r by-rsync c%zu/rpki.example.net/repo", i));
    }
    /* A file that the user removes comes back. */
    must_run("rm -r c0/rpki.example.net/repo/ta");
    sync_from_server(sources[0], 2, 3);

    const struct outcome untrusted = run_program(text("rpkisim sync %s --cache c3", served.rrdp));
    assert_int_equal(untrusted.status, 1);
    CONTAINS(untrusted.errors, "certificate");
    stop(&served);
}

TEST(serve_steps_on_a_timer_and_no_manifest_expires)
{
    const struct served served = serve("--roas 3 --interval 10ms");
    await_line(&served.program, "step    150");
    const json_t *record = json_array_get(
        records_of(text("sync %s --cache late --ca-file %s", served.erik, served.ca_file)), 0);
    assert_int_equal(number_in(record, "repo_objects"), 11);
    stop(&served);
}

TEST(a_fault_draws_afresh_for_each_request_and_rsync_connection)
{
    const struct served served = serve("--roas 3 --fault 503:50%");
    size_t refused[2] = {0};
    for (size_t i = 0; i < 24; i++) {
        refused[0] +=
            strcmp(curl(&served, text("-o body -w %%{http_code} %s", served.rrdp)), "503") == 0;
        refused[1] +=
            strstr(run_program(text("rsync %s", served.rsync)).errors, "max connections") != NULL;
        assert_string_equal(
            curl(&served, text("-o body -w %%{http_code} %s/ta.cer", served.origin)), "200");
    }
    assert_in_range(refused[0], 4, 20);
    assert_in_range(refused[1], 4, 20);
    stop(&served);
}

static const json_t *event_in(const struct served *served, const char *start)
{
    static json_t *last;
    const char *prefix = text("{\"event\":\"%s", start);
    json_decref(last);
    last = json_loads(text("%s%s", prefix, await_line(&served->program, prefix)), 0, NULL);
    assert_non_null(last);
    return last;
}

TEST(the_log_for_programs_has_each_request_with_its_times)
{
    struct served served = {.program = start_program("rpkisim serve --roas 3 --format jsonl")};
    assert_int_equal(number_in(event_in(&served, "step"), "files"), 11);
    served.rrdp = text("%s", text_in(event_in(&served, "address"), "at"));
    served.ca_file = await_line(&served.program, "\"kind\":\"ca-file\",\"at\":\"");
    served.ca_file = text("%.*s", (int)strcspn(served.ca_file, "\""), served.ca_file);
    const size_t body_bytes = strlen(curl(&served, served.rrdp));
    const json_t *request = event_in(&served, "request");
    const double asked_ms = number_in(request, "start_ms");
    assert_string_equal(text_in(request, "path"), "/rrdp/notification.xml");
    assert_int_equal(number_in(request, "status"), 200);
    assert_int_equal(number_in(request, "body_bytes"), body_bytes);
    assert_true(json_is_true(json_object_get(request, "whole")));
    const json_t *connection = event_in(&served, "connection");
    assert_true(number_in(connection, "start_ms") < asked_ms &&
                asked_ms <=
                    number_in(connection, "start_ms") + number_in(connection, "time_ms") + 0.1);
    assert_true(number_in(connection, "wire_down") > (double)body_bytes);
    stop(&served);
}

TEST(an_rsync_client_keeps_its_state_while_steps_are_published)
{
    const char *repository = "--shape many-cas --cas 20 --roas 1500 --suite ml-dsa-65";
    const struct served served = serve(text("%s --churn 100%%", repository));
    must_run(text("rpkisim corpus %s --out baseline --base-url %s", repository, served.origin));
    /* Stopped, the client holds its daemon up once the socket's buffers are full. */
    const struct program client = start_program(
        text("setsid rsync -rtO --sockopts=SO_RCVBUF=4096 --bwlimit=8m %s slow", served.rsync));
    for (int tries = 0; fs_is_vacant("slow") && tries < 60000; tries++)
        usleep(1000);
    MUST(kill(-client.pid, SIGSTOP) == 0 && write(served.program.input, "\n\n", 2) == 2);
    await_line(&served.program, "step    2");
    MUST(kill(-client.pid, SIGCONT) == 0);
    assert_int_equal(finish_program(client).status, 0);
    must_run("diff -r slow baseline/cache/rpki.example.net/repo");
    must_run(text("rsync -rtO %s later", served.rsync));
    must_run(text("rpkisim sync %s --cache now --ca-file %s", served.rrdp, served.ca_file));
    must_run("diff -r later now/rpki.example.net/repo");
    stop(&served);
}

RUN_TESTS(T(a_fault_draws_afresh_for_each_request_and_rsync_connection),
          T(the_log_for_programs_has_each_request_with_its_times),
          T(an_rsync_client_keeps_its_state_while_steps_are_published),
          T(curl_nghttp_and_rsync_get_what_corpus_writes),
          T(slow_idle_and_oversized_requests_hold_up_nobody), T(sync_follows_serve_step_by_step),
          T(serve_steps_on_a_timer_and_no_manifest_expires))
