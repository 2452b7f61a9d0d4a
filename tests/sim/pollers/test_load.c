/* `load` against nginx and an rsync daemon on loopback, and its guards. scripts/check_load.sh times
 * it. */
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "netem/io/process.h"
#include "netem/io/socket.h"
#include "sim/pollers/load/generator.h"

#define SHORT_RUN "--roas 20 --warm-up 20min --duration 10min --speed 600"

struct server {
    struct process process;
    unsigned port;
};

static unsigned free_port(void)
{
    struct endpoint endpoint = {LOOPBACK_ADDRESS, 0};
    close(socket_listen(&endpoint, ERR));
    return endpoint.port;
}

static void put(const char *path, const char *content)
{
    MUST(fs_write(path, span_of_text(content), ERR));
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void await_file(const char *path)
{
    for (int tries = 0; tries < 3000 && !exists(path); tries++)
        usleep(10000);
    CHECK(exists(path), "%s never came", path);
}

static struct server start_nginx(const char *directives)
{
    need_program("nginx");
    struct server nginx = {.port = free_port()};
    MUST(fs_remove_tree("access.log", ERR) && fs_remove_tree("www", ERR));
    put("nginx.conf", text("daemon off; master_process off; pid nginx.pid; events {}\n"
                           "http { access_log access.log; gzip on; gzip_types *; gzip_comp_level 6;"
                           " client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;"
                           " uwsgi_temp_path tmp; scgi_temp_path tmp;"
                           " server { listen 127.0.0.1:%u; root www; %s } }\n",
                           nginx.port, directives));
    const char *const words[] = {"nginx", "-p", ".", "-c", "nginx.conf", "-e", "stderr", NULL};
    MUST(process_start(&nginx.process, words, -1, ERR));
    await_file("nginx.pid");
    return nginx;
}

/* It logs a line once it listens. As root it would change to a user who cannot read the folder. */
static struct server start_rsyncd(const char *directives)
{
    struct server daemon = {.port = free_port()};
    SCOPED_MEMORY char *here = getcwd(NULL, 0);
    MUST(fs_remove_tree("rsyncd.log", ERR) && fs_make_folders("tree", ERR));
    put("rsyncd.conf", text("use chroot = no\nreverse lookup = no\nlog file = %s/rsyncd.log\n"
                            "lock file = %s/rsyncd.lock\n%s\n%s\n[test]\npath = %s/tree\n",
                            here, here, geteuid() == 0 ? "uid = 0" : "", directives, here));
    const char *const words[] = {"rsync",
                                 "--daemon",
                                 "--no-detach",
                                 "--config=rsyncd.conf",
                                 "--address=127.0.0.1",
                                 text("--port=%u", daemon.port),
                                 NULL};
    MUST(process_start(&daemon.process, words, -1, ERR));
    await_file("rsyncd.log");
    return daemon;
}

static void stop(struct server *server)
{
    MUST(kill(server->process.pid, SIGTERM) == 0);
    process_finish(&server->process, &(int64_t){0}, ERR);
}

static size_t lines_with(const char *path, const char *part)
{
    size_t count = 0;
    for (struct span rest = read_whole(path); rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        count += memmem(line.data, line.len, part, strlen(part)) != NULL;
    }
    return count;
}

static void check_refused(const char *arguments, const char *reason)
{
    const struct outcome outcome = run_program(text("rpkisim load %s " SHORT_RUN, arguments));
    assert_int_equal(outcome.status, 2);
    CONTAINS(outcome.errors, reason);
}

TEST(each_client_polls_as_its_profile_does_and_the_log_agrees)
{
    struct server nginx = start_nginx("");
    const json_t *record =
        only_record(text("load http://127.0.0.1:%u/in/ --dir www/in --roa-rate 0%% --reissue 7d "
                         "--clients 6 --client-mix rpki-client:2,ideal:1 --poll 2min " SHORT_RUN,
                         nginx.port));
    stop(&nginx);
    const double polls = number_in(record, "server_polls");
    assert_true(polls >= 6 && number_in(record, "model_server_polls") == 6 * 5);
    assert_true(number_in(record, "errors") == 0 && number_in(record, "server_failed_polls") == 0);
    assert_true(number_in(record, "server_requests") == polls);
    assert_true(number_in(record, "model_polls") == 5 && number_in(record, "duration_s") == 600);
    check_near("of one client", number_in(record, "requests"), polls / 6, 0, 0.001);
    assert_int_equal(lines_with("access.log", "GET /in/"), polls + 1);
    assert_int_equal(lines_with("access.log", "\"OpenBSD rpki-client\""),
                     lines_with("access.log", "127.1.0."));
    assert_true(lines_with("access.log", "127.1.0.4 ") > 0);
    assert_true(lines_with("access.log", "127.3.0.2 ") > 0);
    /* Only a client's first poll can lack the server's date or tag. */
    assert_true((double)lines_with("access.log", "\" 304 ") + 6 >= polls);
    assert_true(fs_is_vacant("www/in"));
}

TEST(snapshots_weigh_what_the_model_says)
{
    struct server nginx = start_nginx("");
    const json_t *record = only_record(
        text("load http://127.0.0.1:%u --dir www --clients 4 --cold-starts 100%% " SHORT_RUN,
             nginx.port));
    stop(&nginx);
    assert_int_equal(lines_with("access.log", "snapshot.xml HTTP/1.1\" 200"), 4);
    check_near("bodies", number_in(record, "server_body_bytes"),
               number_in(record, "model_server_body_bytes"), 0.05, 0);
}

TEST(a_busy_server_is_asked_again_only_by_those_that_retry)
{
    struct server nginx = start_nginx("location /rrdp/ { return 503; }");
    const json_t *record =
        only_record(text("load http://127.0.0.1:%u --dir www --clients 2 --poll 9min "
                         "--client-mix fort:1,rpki-client:1 " SHORT_RUN,
                         nginx.port));
    stop(&nginx);
    const size_t of_fort = lines_with("access.log", "\"fort/");
    const size_t of_other = lines_with("access.log", "rpki-client\"");
    assert_true(of_fort > 0 && of_other > 0);
    assert_true(number_in(record, "server_refusals") == (double)(of_fort + of_other));
    assert_true(number_in(record, "server_failed_polls") == (double)of_fort / 2 + (double)of_other);
    CONTAINS(text_in(record, "first_refusal"), "HTTP status 503");
    /* Yet the command succeeded. */
    assert_string_equal(text_in(record, "outcome"), "failed");
}

TEST(only_a_configs_clients_of_the_urls_protocol_come)
{
    struct server nginx = start_nginx("");
    put("site.yaml", "clients: 10\nprotocol-mix: rrdp:2@5min,rsync:8\n");
    const char *run = text("load http://127.0.0.1:%u site.yaml --dir www " SHORT_RUN, nginx.port);
    const json_t *logged = only_record(run);
    const json_t *given = only_record(text("%s --clients 3", run));
    stop(&nginx);
    assert_true(number_in(logged, "model_server_polls") == 2 * 2);
    assert_true(number_in(given, "model_server_polls") == 3 * 2);
}

/* It returns once the polls have begun. They take two seconds. */
static struct program start_load(const struct server *nginx, const char *options)
{
    const struct program load = start_program(
        text("rpkisim load http://127.0.0.1:%u --dir www --clients 6 --roas 20 --roa-rate 0%% "
             "--reissue 7d --duration 20min --speed 600 --format jsonl %s",
             nginx->port, options));
    for (int tries = 0; tries < 3000 && lines_with("access.log", "notification") == 0; tries++)
        usleep(10000);
    return load;
}

TEST(a_server_that_has_stopped_gets_refusals_and_no_requests)
{
    struct server nginx = start_nginx("");
    const struct program load = start_load(&nginx, "--cold-starts 0%");
    stop(&nginx);
    json_t *record = json_loads(finish_program(load).out, 0, NULL);
    assert_true(number_in(record, "server_refusals") > 0);
    assert_true(number_in(record, "server_requests") + number_in(record, "server_refusals") <=
                number_in(record, "server_polls"));
    json_decref(record);
    assert_true(fs_is_vacant("www"));
}

TEST(each_way_of_being_the_limit_is_named)
{
    SCOPED(arena_free) struct arena words = {0};
    const struct generator_report easy = {
        .own_share = 0.3, .processor_share = 0.6, .publishing_lag_s = 5};
    assert_null(generator_limit(&easy, &words));
    CONTAINS(generator_limit(&(struct generator_report){.own_share = 0.7}, &words), "70% of the");
    CONTAINS(generator_limit(&(struct generator_report){.processor_share = 1}, &words), "busy");
    CONTAINS(generator_limit(&(struct generator_report){.publishing_lag_s = 300}, &words), "late");
}

/* The server is slow enough to be the limit itself, unless the generator gets no processor. */
TEST(a_starved_generator_says_that_it_was_the_limit)
{
    struct server nginx = start_nginx("limit_rate 500k; output_buffers 1 8k; gzip off;");
    const struct program load = start_load(&nginx, "--cold-starts 100%");
    MUST(kill(load.pid, SIGSTOP) == 0);
    usleep(2500000);
    MUST(kill(load.pid, SIGCONT) == 0);
    json_t *record = json_loads(finish_program(load).out, 0, NULL);
    stop(&nginx);
    CHECK(number_in(record, "generator_share") > 0.5, "%g", number_in(record, "generator_share"));
    assert_true(json_is_string(json_object_get(record, "generator_limit")));
    json_decref(record);
}

TEST(a_url_that_does_not_serve_the_folder_gets_one_request)
{
    static const char *const cases[][2] = {
        {"root elsewhere;", "HTTP status 404"},
        {"return 200 hello;", "other content came"},
        {"return 200 $uri;", "other content came"},
        {"location /proof { return 302 /moved$uri; } location /moved/ { alias www/; }", "redirect"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct server nginx = start_nginx(text("location / { %s }", cases[i][0]));
        check_refused(text("http://127.0.0.1:%u --dir www", nginx.port), cases[i][1]);
        stop(&nginx);
        assert_int_equal(lines_with("access.log", "GET "), 1);
        assert_true(fs_is_vacant("www"));
    }
    struct server daemon = start_rsyncd("");
    check_refused(text("rsync://127.0.0.1:%u/test --dir other", daemon.port), "does not serve");
    stop(&daemon);
    assert_int_equal(lines_with("rsyncd.log", "connect from"), 1);
}

TEST(a_notification_cannot_send_clients_to_another_origin)
{
    const unsigned other = free_port();
    struct server nginx = start_nginx(
        text("location /rrdp/ { return 200 '<notification version=\"1\" serial=\"1\" "
             "xmlns=\"http://www.ripe.net/rpki/rrdp\" "
             "session_id=\"9df4b597-af9e-4dca-bdda-719cce2c4e28\"><snapshot hash=\"%064d\" "
             "uri=\"http://127.0.0.1:%u/away.xml\"/></notification>'; } listen 127.0.0.1:%u;",
             0, other, other));
    const struct outcome outcome = run_program(
        text("rpkisim load http://127.0.0.1:%u --dir www --clients 2 --format jsonl " SHORT_RUN,
             nginx.port));
    stop(&nginx);
    assert_int_equal(outcome.status, 1);
    CONTAINS(outcome.errors, "most polls failed");
    json_t *record = json_loads(outcome.out, 0, NULL);
    assert_string_equal(text_in(record, "outcome"), "failed");
    CONTAINS(text_in(record, "first_error"), "own origin");
    assert_true(number_in(record, "errors") == 2);
    json_decref(record);
    assert_int_equal(lines_with("access.log", "away.xml"), 0);
}

TEST(an_interrupted_run_leaves_a_folder_that_the_next_takes_unless_it_has_other_files)
{
    struct server nginx = start_nginx("");
    const char *place = text("http://127.0.0.1:%u --dir www --clients 1", nginx.port);
    put("www/index.html", "mine");
    check_refused(place, "holds index.html");
    assert_true(!exists("www/.rpkisim-load") && unlink("www/index.html") == 0);
    assert_int_equal(lines_with("access.log", "GET "), 0);

    const struct program first = start_program(text("rpkisim load %s --roas 5", place));
    await_file("www/rrdp/notification.xml");
    check_refused(place, "another load is using");
    MUST(kill(first.pid, SIGINT) == 0);
    finish_program(first);
    put("www/rrdp/mine.xml", "mine");
    check_refused(place, "holds rrdp/mine.xml");
    assert_true(exists("www/rrdp/notification.xml") && unlink("www/rrdp/mine.xml") == 0);
    must_run(text("rpkisim load %s " SHORT_RUN, place));
    stop(&nginx);
    assert_true(fs_is_vacant("www"));
}

TEST(a_file_that_comes_during_a_run_outlasts_it)
{
    struct load_folder folder;
    MUST(load_folder_open(&folder, "kept", ERR));
    MUST(load_folder_claim(&folder, LOAD_VERSIONS "/1/host/a.roa", ERR));
    put("kept/" LOAD_VERSIONS "/2/host/a.roa", "its own");
    put("kept/" LOAD_VERSIONS "/2/host/b.roa", "mine");
    MUST(load_folder_remove(&folder, LOAD_VERSIONS "/2", ERR));
    assert_false(exists("kept/" LOAD_VERSIONS "/2/host/a.roa"));
    MUST(load_folder_close(&folder, ERR));
    assert_true(exists("kept/" LOAD_VERSIONS "/2/host/b.roa"));
}

static bool count_snapshot(void *count, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    *(size_t *)count += text_ends_with(entry->path, "/snapshot.xml");
    return true;
}

static size_t snapshots_in(const char *folder)
{
    size_t count = 0;
    MUST(fs_walk(folder, count_snapshot, &count, ERR));
    return count;
}

TEST(each_notification_is_dated_later_and_old_files_go_once_they_are_due)
{
    struct corpus *corpus = generated_corpus(
        (struct shape_request){.shape = shape_find("single-ca"), .roas = 10}, "rsa-2048", 1);
    struct publishers *model = publishers_new(
        &(struct published_setup){.protocol = protocol_find("rrdp"), .corpus = corpus}, ERR);
    struct load_folder folder;
    struct load_publisher publisher = {.model = model, .folder = &folder};
    MUST(load_folder_open(&folder, "web", ERR) && load_publisher_open(&publisher, ERR));
    const struct step *step = corpus->baseline;
    struct stat before = {0};
    int64_t second_ns = 0;
    for (int i = 0; i < 3; i++) {
        struct stat status;
        second_ns = clock_ns(CLOCK_MONOTONIC);
        step = random_step(corpus, step, 5);
        MUST(publishers_show(model, step, step, step->time_s, ERR));
        MUST(load_publisher_show(&publisher, step->time_s, ERR));
        MUST(stat("web/rrdp/notification.xml", &status) == 0);
        assert_true(status.st_mtime > before.st_mtime);
        before = status;
    }
    assert_int_equal(snapshots_in("web"), 3);
    MUST(load_publisher_prune(&publisher, second_ns, ERR));
    assert_int_equal(snapshots_in("web"), 2);
    MUST(load_publisher_prune(&publisher, INT64_MAX, ERR));
    assert_int_equal(snapshots_in("web"), 1);
    load_publisher_free(&publisher);
    MUST(load_folder_close(&folder, ERR));
    publishers_free(model);
    corpus_free(corpus);
}

TEST(rsync_clients_fetch_only_what_they_lack)
{
    struct server daemon = start_rsyncd("");
    const char *run = text("load rsync://127.0.0.1:%u/test --dir tree --clients 3 --roa-rate 0%% "
                           "--reissue 7d " SHORT_RUN,
                           daemon.port);
    const json_t *warm = only_record(run);
    const json_t *cold = only_record(text("%s --cold-starts 100%%", run));
    stop(&daemon);
    assert_true(number_in(warm, "errors") == 0 && number_in(warm, "server_polls") == 3);
    check_near("a cold start", number_in(cold, "server_egress_bytes"),
               number_in(cold, "model_server_egress_bytes"), 0.1, 0);
    assert_true(number_in(warm, "server_egress_bytes") <
                number_in(cold, "server_egress_bytes") / 10);
    assert_true(fs_is_vacant("tree"));
}

RUN_TESTS(T(each_client_polls_as_its_profile_does_and_the_log_agrees),
          T(snapshots_weigh_what_the_model_says),
          T(a_busy_server_is_asked_again_only_by_those_that_retry),
          T(only_a_configs_clients_of_the_urls_protocol_come),
          T(a_server_that_has_stopped_gets_refusals_and_no_requests),
          T(each_way_of_being_the_limit_is_named),
          T(a_starved_generator_says_that_it_was_the_limit),
          T(a_url_that_does_not_serve_the_folder_gets_one_request),
          T(a_notification_cannot_send_clients_to_another_origin),
          T(an_interrupted_run_leaves_a_folder_that_the_next_takes_unless_it_has_other_files),
          T(a_file_that_comes_during_a_run_outlasts_it),
          T(each_notification_is_dated_later_and_old_files_go_once_they_are_due),
          T(rsync_clients_fetch_only_what_they_lack))
