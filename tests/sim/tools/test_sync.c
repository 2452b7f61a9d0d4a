/* `sync` against nginx, which serves what `corpus` wrote. */
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

#include "netem/io/process.h"
#include "netem/io/socket.h"

static struct process start_nginx_at(const char *address, unsigned port)
{
    need_program("nginx");
    MUST(fs_write(
        "nginx.conf",
        span_of_text(text(
            "daemon off; master_process off; pid nginx.pid; events {}\n"
            "http { access_log off; gzip on; gzip_types *; client_body_temp_path .;"
            " proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;"
            " server { listen %s:%u; root repo/www;"
            " location = /moved.xml { return 302 /rrdp/notification.xml; }"
            " location = /loop.xml { return 307 /loop.xml; }"
            " location = /away.xml { return 301 http://localhost:%u/rrdp/notification.xml; } } }\n",
            address, port, port)),
        ERR));
    struct process nginx;
    MUST(process_start(
        &nginx, (const char *[]){"nginx", "-p", ".", "-c", "nginx.conf", "-e", "stderr", NULL}, -1,
        ERR));
    for (int tries = 0; tries < 3000 && access("nginx.pid", F_OK) != 0; tries++)
        usleep(10000);
    return nginx;
}

static struct process start_nginx(const char **origin)
{
    struct endpoint endpoint = {LOOPBACK_ADDRESS, 0};
    close(socket_listen(&endpoint, ERR));
    *origin = text("http://127.0.0.1:%u", endpoint.port);
    return start_nginx_at("127.0.0.1", endpoint.port);
}

static void publish(const char *origin, const char *arguments)
{
    must_run(
        text("rpkisim corpus --out repo --force --roas 20 --base-url %s %s", origin, arguments));
}

static void sync_and_compare(const char *url, const char *cache, double requests)
{
    const json_t *record = json_array_get(records_of(text("sync %s --cache %s", url, cache)), 0);
    assert_true(requests == 0 || number_in(record, "requests") == requests);
    must_run(text("diff -r -x .rpkisim-* repo/cache %s", cache));
}

TEST(it_is_incremental_and_commits_only_what_is_verified)
{
    const char *origin = NULL;
    struct process nginx = start_nginx(&origin);
    const char *rrdp = text("%s/rrdp/notification.xml", origin);
    const char *erik = text("%s/.well-known/erik/index/rpki.example.net", origin);
    publish(origin, "--scenario initial");
    sync_and_compare(rrdp, "r", 2);
    sync_and_compare(erik, "e", 1 + 3 + 28);
    sync_and_compare(rrdp, "r", 1);
    must_run("cp -a r before");
    /* Plain HTTP is HTTP/1.1, whatever was asked for. */
    const json_t *plain = json_array_get(records_of(text("sync %s --cache r", rrdp)), 0);
    assert_int_equal(number_in(plain, "concurrency"), 8);

    publish(origin, "--scenario one-roa");
    must_run("find repo/www/rrdp -name snapshot.xml -exec sed -i s/MII/MIJ/ {} + -o -name "
             "delta.xml -delete");
    const struct outcome spoilt = run_program(text("rpkisim sync %s --cache r --format csv", rrdp));
    assert_int_equal(spoilt.status, 1);
    CONTAINS(spoilt.out, ",failed,");
    CONTAINS(spoilt.errors, "hash");
    must_run("diff -r before r");

    publish(origin, "--scenario one-roa");
    sync_and_compare(rrdp, "r", 2);
    sync_and_compare(erik, "e", 5);

    /* Another repository at the same URLs: all that was there must go. A folder in the way of one
     * file stops the commit halfway, and the next call finishes it. */
    publish(origin, "--seed 2 --shape many-cas --cas 3");
    const char *last = must_run("find repo/cache/rpki.example.net/repo/ta -name *.mft -printf %P");
    MUST(fs_make_folders(text("r/rpki.example.net/repo/ta/%s/obstacle", last), ERR));
    assert_int_equal(run_program(text("rpkisim sync %s --cache r", rrdp)).status, 1);
    MUST(fs_remove_tree(text("r/rpki.example.net/repo/ta/%s", last), ERR));
    sync_and_compare(rrdp, "r", 1);
    sync_and_compare(erik, "e", 0);

    /* A commit that cannot be finished is given up. */
    const char *recorded = must_run("find r -name *.state -printf %p");
    must_run(text("cp %s %.*snext", recorded, (int)(strlen(recorded) - strlen("state")), recorded));
    must_run("rm -r r/rpki.example.net/repo/ta");
    sync_and_compare(rrdp, "r", 2);

    assert_int_equal(run_program(text("rpkisim sync %s.other --cache e", erik)).status, 1);
    must_run("diff -r -x .rpkisim-* repo/cache e");
    int64_t cpu_ns = 0;
    MUST(kill(nginx.pid, SIGTERM) == 0 && process_finish(&nginx, &cpu_ns, ERR));
}

TEST(it_follows_redirects_only_on_its_own_origin)
{
    const char *origin = NULL;
    struct process nginx = start_nginx(&origin);
    publish(origin, "--scenario initial");
    sync_and_compare(text("%s/moved.xml", origin), "moved", 3);
    const struct outcome away = run_program(text("rpkisim sync %s/away.xml --cache away", origin));
    assert_int_equal(away.status, 1);
    CONTAINS(away.errors, "not on its own origin");
    CONTAINS(run_program(text("rpkisim sync %s/loop.xml --cache loop", origin)).errors,
             "limit of 5");
    int64_t cpu_ns = 0;
    MUST(kill(nginx.pid, SIGTERM) == 0 && process_finish(&nginx, &cpu_ns, ERR));
}

static void go_on_from_caches_of(const char *release)
{
    const char *origin = "http://127.93.4.18:18418";
    MUST(fs_remove_tree("released", ERR));
    must_run(text("cp -r " RPKISIM_SOURCE "/tests/released/%s released", release));
    const char *rrdp = text("%s/rrdp/notification.xml", origin);
    const char *erik = text("%s/.well-known/erik/index/rpki.example.net", origin);
    must_run(text("rpkisim corpus --out repo --force --roas 1 --base-url %s", origin));
    sync_and_compare(rrdp, "released/rrdp-cache", 1);
    sync_and_compare(erik, "released/erik-cache", 1);
    must_run(text("rpkisim corpus --out repo --force --roas 1 --base-url %s --scenario one-roa",
                  origin));
    must_run("find repo/www/rrdp -name snapshot.xml -delete");
    sync_and_compare(rrdp, "released/rrdp-cache", 2);
    sync_and_compare(erik, "released/erik-cache", 5);
}

TEST(a_released_cache_goes_on_from_where_it_was)
{
    struct process nginx = start_nginx_at("127.93.4.18", 18418);
    go_on_from_caches_of("93b4e18");
    go_on_from_caches_of("030ddbc");
    int64_t cpu_ns = 0;
    MUST(kill(nginx.pid, SIGTERM) == 0 && process_finish(&nginx, &cpu_ns, ERR));
}

RUN_TESTS(T(a_released_cache_goes_on_from_where_it_was),
          T(it_is_incremental_and_commits_only_what_is_verified),
          T(it_follows_redirects_only_on_its_own_origin))
