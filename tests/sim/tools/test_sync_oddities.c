/* `sync` against servers with habits of their own, and into caches that are shared or damaged. */
#include "tests/support/forged.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "corpus/catalogue/uri.h"
#include "netem/io/socket.h"

#define NOTIFICATION "/rrdp/notification.xml"
#define INDEX "/.well-known/erik/index/rpki.example.net"
#define BUFFER "/.well-known/erik/snapshot/rpki.example.net"

/* Sends FOLDER/www/PATH, after the lines of PATH.head if that is there, and hangs up. */
static void answer(int fd, const char *folder)
{
    char request[8192] = "";
    char path[4096] = "";
    size_t len = 0;
    for (ssize_t got = 0; strstr(request, "\r\n\r\n") == NULL; len += (size_t)got) {
        if ((got = read(fd, request + len, sizeof request - len - 1)) <= 0)
            return;
    }
    if (sscanf(request, "GET %4000s", path) != 1)
        return;
    const char *file = text("%s/www%s", folder, path);
    const char *head = text("%s.head", file);
    const bool exists = access(file, F_OK) == 0;
    const struct span body = exists ? read_whole(file) : SPAN("");
    const char *start = exists ? "HTTP/1.1 200 OK\r\n" : "HTTP/1.1 404 Not Found\r\n";
    start = access(head, F_OK) == 0 ? (const char *)read_whole(head).data : start;
    if (fs_write_all(fd,
                     span_of_text(text("%sContent-Length: %zu\r\nConnection: close\r\n\r\n", start,
                                       body.len)),
                     ERR))
        fs_write_all(fd, body, ERR);
}

/* Gives the origin of a server for a folder, which ends with this program. */
static const char *serve(const char *folder)
{
    struct endpoint endpoint = {LOOPBACK_ADDRESS, 0};
    const int listener = socket_listen(&endpoint, ERR);
    MUST(listener >= 0);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        (void)signal(SIGPIPE, SIG_IGN);
        while (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, -1) >= 0) {
            const int fd = accept(listener, NULL, NULL);
            answer(fd, folder);
            close(fd);
        }
        _exit(1);
    }
    close(listener);
    return text("http://127.0.0.1:%u", endpoint.port);
}

static void publish(const char *folder, const char *origin, const char *arguments)
{
    must_run(text("rpkisim corpus --out %s --force --roas 9 --base-url %s %s", folder, origin,
                  arguments));
}

/* The same, with objects that do not depend on the origin. */
static void mirror(const char *folder, const char *origin, const char *arguments)
{
    must_run(text("rpkisim corpus --out source --force --roas 9 %s", arguments));
    must_run(
        text("rpkisim corpus --from source/cache --out %s --force --base-url %s", folder, origin));
}

static struct outcome sync_from(const char *origin, const char *path, const char *arguments)
{
    return run_program(
        text("rpkisim sync %s%s --format jsonl --cache %s", origin, path, arguments));
}

/* Gives its warnings. */
static const char *sync_whole(const char *origin, const char *path, const char *folder,
                              const char *arguments)
{
    const struct outcome outcome = sync_from(origin, path, arguments);
    CHECK(outcome.status == 0, "%s", outcome.errors);
    must_run(text("diff -r -x .rpkisim-* %s/cache %.*s", folder, (int)strcspn(arguments, " "),
                  arguments));
    return outcome.errors;
}

#define WITHDRAWAL "--scenario churn --churn-kind withdraw"

TEST(a_url_leaves_another_urls_files_alone_unless_forced)
{
    const char *first = serve("first");
    const char *second = serve("second");
    mirror("first", first, "--scenario initial");
    mirror("second", second, "--scenario initial");
    sync_whole(first, NOTIFICATION, "first", "shared");
    sync_whole(second, NOTIFICATION, "first", "shared");
    sync_whole(second, INDEX, "first", "shared");

    mirror("second", second, WITHDRAWAL);
    static const char *const paths[] = {NOTIFICATION, INDEX};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct outcome refused = sync_from(second, paths[i], "shared");
        assert_int_equal(refused.status, 1);
        CONTAINS(refused.errors,
                 text("%s%s would replace rsync://rpki.example.net/repo/child/", second, paths[i]));
        CONTAINS(refused.errors, ", which http://127.0.0.1:");
        must_run("diff -r -x .rpkisim-* first/cache shared");
    }

    /* A user moves a cache to another address, and then to another protocol. */
    sync_whole(first, NOTIFICATION, "first", "moved");
    mirror("second", second, "--scenario one-roa");
    sync_whole(second, NOTIFICATION, "second", "moved --force");
    CONTAINS(sync_from(first, NOTIFICATION, "moved").errors,
             text("which %s" NOTIFICATION " brought", second));
    sync_whole(second, INDEX, "second", "moved --force");
    mirror("second", second, "--seed 2");
    sync_whole(second, INDEX, "second", "moved");
}

TEST(a_shared_file_stays_until_its_last_url_withdraws_it)
{
    const char *first = serve("first");
    const char *second = serve("second");
    mirror("first", first, "--scenario initial");
    mirror("second", second, "--scenario initial");
    sync_whole(first, NOTIFICATION, "first", "both");
    sync_whole(second, NOTIFICATION, "first", "both");
    const char *manifest = find_file("both", "*/child/*.mft");
    mirror("second", second, "--seed 2");
    assert_int_equal(sync_from(second, NOTIFICATION, "both").status, 0);
    assert_int_equal(access(manifest, F_OK), 0);
    mirror("first", first, "--seed 2");
    sync_whole(first, NOTIFICATION, "first", "both");
}

TEST(files_are_safe_while_their_urls_state_is_damaged)
{
    const char *first = serve("first");
    const char *second = serve("second");
    mirror("first", first, "--scenario initial");
    mirror("second", second, "--scenario one-roa");
    sync_whole(first, NOTIFICATION, "first", "unsure");
    write_text(find_file("unsure", "*.state"), "");
    CONTAINS(sync_from(second, NOTIFICATION, "unsure").errors,
             "may belong to the URL of the damaged");
    sync_whole(first, NOTIFICATION, "first", "unsure");
}

TEST(a_damaged_state_costs_one_fresh_sync_and_leaves_no_stale_file)
{
    const char *origin = serve("repo");
    for (int damage = 0; damage < 3; damage++) {
        publish("repo", origin, "--scenario initial");
        sync_whole(origin, NOTIFICATION, "repo", "damaged");
        const char *path = find_file("damaged", "*.state");
        struct buf bytes = {0};
        buf_add(&bytes, read_whole(path));
        /* The byte after this text's is the version's tag, then its length, and then the version.
         */
        if (damage == 2)
            ((uint8_t *)memmem(bytes.data, bytes.len, "state", 5))[7]++;
        MUST(fs_write(path, span_of(bytes.data, bytes.len * (size_t)damage / 2), ERR));
        buf_free(&bytes);
        publish("repo", origin, WITHDRAWAL);
        write_text("damaged/rpki.example.net/repo/notes.txt", "a user's");
        write_text("repo/cache/rpki.example.net/repo/notes.txt", "a user's");
        CONTAINS(sync_whole(origin, NOTIFICATION, "repo", "damaged"), "state file is damaged");
        assert_string_equal(sync_whole(origin, NOTIFICATION, "repo", "damaged"), "");
        must_run("rm damaged/rpki.example.net/repo/notes.txt "
                 "repo/cache/rpki.example.net/repo/notes.txt");
    }
    MUST(fs_write(find_file("damaged", "*.state"),
                  SPAN("\x30\x17\x16\x12rpkisim sync state\x02\x01\x02"), ERR));
    check_refusal(sync_from(origin, NOTIFICATION, "damaged"), "a later release");
}

TEST(each_fallback_is_told_with_its_cause)
{
    const char *origin = serve("repo");
    publish("repo", origin, "--scenario initial");
    assert_string_equal(sync_whole(origin, NOTIFICATION, "repo", "told"), "");
    publish("repo", origin, "--scenario one-roa");
    replace_in_file(find_file("repo/www", "*/delta.xml"), "</delta>", "</delta> ");
    const json_t *record = only_record(text("sync %s" NOTIFICATION " --cache told", origin));
    assert_string_equal(text_in(record, "fallback"), "snapshot");
    CONTAINS(text_in(record, "reason"), "delta.xml: its hash is not");
    publish("repo", origin, "--seed 2");
    CONTAINS(sync_whole(origin, NOTIFICATION, "repo", "told"), "a new session has begun");
}

TEST(erik_tells_of_unused_buffers_and_ignored_manifests_and_of_no_other_loss)
{
    const char *origin = serve("repo");
    publish("repo", origin, "--scenario initial");
    must_run("gzip repo/www" BUFFER);
    must_run("mv repo/www" BUFFER ".gz repo/www" BUFFER);
    assert_int_equal(
        number_in(
            only_record(text("sync %s" INDEX " --protocol erik-prefetch --cache zipped", origin)),
            "requests"),
        2 + 3);
    must_run("rm repo/www" BUFFER);
    const char *warnings = sync_whole(origin, INDEX, "repo", "unbuffered --protocol erik-prefetch");
    CONTAINS(warnings, "a buffer was not used");
    CONTAINS(warnings, "404");
    assert_null(strstr(warnings, "lack"));

    publish("newer", origin, "--scenario one-roa");
    const char *manifest = find_file("newer/cache", "*/child/*.mft");
    shift_manifest(manifest, -2, 0);
    must_run(text("rpkisim corpus --from newer/cache --out repo --force --base-url %s", origin));
    const struct outcome outcome = sync_from(origin, INDEX, "zipped");
    assert_int_equal(outcome.status, 0);
    CONTAINS(outcome.errors, text("%s is ignored", uri_name(manifest)));
}

TEST(http_may_be_spoken_in_any_way_that_rfc_9110_allows)
{
    static const char *const heads[] = {
        "HTTP/1.1 200 OK\r\ncontent-encoding: X-Gzip\r\n",
        "HTTP/1.1 200 OK\r\nContent-Encoding: , identity,\tgzip \r\n",
        "HTTP/1.1 203 Non-Authoritative Information\r\nContent-Encoding: gzip\r\nContent-Encoding: "
        "identity\r\n",
        "HTTP/1.1 103 Early Hints\r\nContent-Encoding: zstd\r\n\r\nHTTP/1.1 "
        "200\r\nContent-Encoding: gzip\r\n"};
    const char *origin = serve("repo");
    publish("repo", origin, "--scenario initial");
    must_run("gzip repo/www" NOTIFICATION);
    must_run("mv repo/www" NOTIFICATION ".gz repo/www" NOTIFICATION);
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        write_text("repo/www" NOTIFICATION ".head", heads[i]);
        sync_whole(origin, NOTIFICATION, "repo", text("spoken-%zu", i));
    }
    /* Another spelling of the URL is the same source, which is in sync. */
    assert_int_equal(
        number_in(only_record(text("sync HTTP%s/rrdp/./%%6eotification.xml --cache spoken-0",
                                   origin + strlen("http"))),
                  "requests"),
        1);
    must_run("rm repo/www" NOTIFICATION ".head");
}

TEST(a_long_name_is_refused_by_its_limit)
{
    const char *origin = serve("repo");
    publish("repo", origin, "--scenario initial");
    replace_in_file(find_file("repo/www", "*/snapshot.xml"), ".roa\"", text("%0230d.roa\"", 0));
    CONTAINS(sync_from(origin, NOTIFICATION, "long").errors, "the limit of 255 B");
}

RUN_TESTS(T(files_are_safe_while_their_urls_state_is_damaged),
          T(a_url_leaves_another_urls_files_alone_unless_forced),
          T(a_shared_file_stays_until_its_last_url_withdraws_it),
          T(a_damaged_state_costs_one_fresh_sync_and_leaves_no_stale_file),
          T(each_fallback_is_told_with_its_cause),
          T(erik_tells_of_unused_buffers_and_ignored_manifests_and_of_no_other_loss),
          T(http_may_be_spoken_in_any_way_that_rfc_9110_allows),
          T(a_long_name_is_refused_by_its_limit))
