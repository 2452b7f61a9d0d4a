/* Past each limit, the program must name it, within a cap on memory and processor time. */
#include "tests/support/forged.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/expansion.h"
#include "base/gzip.h"
#include "base/zstd.h"
#include "netem/io/socket.h"

enum { MIB = 1 << 20, SMALL_MIB = 96, LARGE_MIB = 384, CPU_S = 10 };

/* prlimit calls setrlimit, and then becomes the program. */
static struct outcome run_capped(int memory_mib, const char *arguments)
{
    MUST(access("program", F_OK) == 0 || symlink(RPKISIM_PROGRAM, "program") == 0);
#ifdef __SANITIZE_ADDRESS__
    /* Shadow memory takes terabytes of address space, so ASan watches the resident size instead. */
    return run_program(text(
        "env ASAN_OPTIONS=hard_rss_limit_mb=%d:quarantine_size_mb=8 prlimit --cpu=%d ./program %s",
        2 * memory_mib, 6 * CPU_S, arguments));
#else
    return run_program(
        text("prlimit --as=%d --cpu=%d ./program %s", memory_mib * MIB, CPU_S, arguments));
#endif
}

static void add_times(struct buf *out, struct span piece, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buf_add(out, piece);
}

static void write_repeating(const char *path, const char *start, struct span piece, size_t count)
{
    struct buf out = {0};
    buf_add_text(&out, start);
    add_times(&out, piece, count);
    MUST(fs_write(path, buf_span(&out), ERR));
    buf_free(&out);
}

static void add_compressed(struct buf *out, struct span plain, bool is_zstd)
{
    struct stream *stream = is_zstd ? zstd_stream(stream_borrowing(plain), plain.len)
                                    : gzip_stream(stream_borrowing(plain));
    MUST(stream != NULL && stream_drain(stream, sink_into(out), ERR));
    stream_close(stream);
}

/* Writes "bomb", which expands to `start` and 4 GiB of one byte. */
static void write_bomb(struct span start, char byte, bool is_zstd)
{
    struct buf plain = {0};
    struct buf frame = {0};
    struct buf bomb = {0};
    buf_add_repeated(&plain, byte, MIB);
    add_compressed(&frame, buf_span(&plain), is_zstd);
    add_compressed(&bomb, start, is_zstd);
    add_times(&bomb, buf_span(&frame), 4096);
    MUST(fs_write("bomb", buf_span(&bomb), ERR));
    buf_free(&plain);
    buf_free(&frame);
    buf_free(&bomb);
}

#define OBJECT_LIMIT "limit of 64 MiB for one object"
#define RATIO_LIMIT "limit of 100 times its compressed size"

TEST(object_size)
{
    MUST(fs_make_folders("big/h/m", ERR));
    must_run("truncate -s 67108865 big/h/m/a.roa");
    must_run("tar -cSf big.tar big");
    check_refusal(run_capped(SMALL_MIB, "run --from big"), OBJECT_LIMIT);
    check_refusal(run_capped(SMALL_MIB, "inspect big.tar"), OBJECT_LIMIT);
    write_bomb(SPAN(RRDP_ROOT("snapshot") "<publish uri='rsync://h/m/a.roa'>"), 'A', false);
    check_refusal(run_capped(LARGE_MIB, "inspect bomb"), OBJECT_LIMIT);
    write_bomb(SPAN("\x30\x84\xff\xff\xff\xff"), 0, false);
    check_refusal(run_capped(LARGE_MIB, "inspect bomb"), OBJECT_LIMIT);
    write_bomb(SPAN("\x30\x80"), 4, false); /* BER of endless small elements */
    check_refusal(run_capped(LARGE_MIB, "inspect bomb"), OBJECT_LIMIT);
}

TEST(decompressed_size_of_files)
{
    write_bomb(SPAN(RRDP_ROOT("snapshot")), ' ', false);
    check_refusal(run_capped(SMALL_MIB, "run --from bomb"), RATIO_LIMIT);

    /* A member that would only be skipped. */
    must_run("truncate -s 4G stray");
    const struct program tar =
        start_program("prlimit --fsize=10240 --core=0 tar -cf start.tar stray");
    assert_int_not_equal(finish_program(tar).status, 0);
    write_bomb(read_whole("start.tar"), 0, false);
    check_refusal(run_capped(SMALL_MIB, "inspect bomb"), RATIO_LIMIT);

    MUST(fs_make_folders("holes/h/m", ERR));
    must_run("truncate -s 50M holes/h/m/a.mft holes/h/m/b.mft holes/h/m/c.mft");
    must_run("tar -cSf holes.tar holes");
    check_refusal(run_capped(LARGE_MIB, "inspect holes.tar"), RATIO_LIMIT);
}

/* Answers every request with the file "bomb", until it is killed. */
static _Noreturn void serve_bomb(int listener, const char *coding)
{
    const struct span body = read_whole("bomb");
    const char *head = text(
        "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %zu\r\n\r\n", coding, body.len);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, -1) > 0) {
        char request[4096];
        const int client = socket_accept(listener, &(struct endpoint){0});
        if (read(client, request, sizeof request) > 0 &&
            send(client, head, strlen(head), MSG_NOSIGNAL) > 0)
            send(client, body.data, body.len, MSG_NOSIGNAL);
        close(client);
    }
    _exit(1);
}

TEST(decompressed_size_of_responses)
{
    for (int is_zstd = 0; is_zstd < 2; is_zstd++) {
        struct endpoint endpoint = {LOOPBACK_ADDRESS, 0};
        const int listener = socket_listen(&endpoint, ERR);
        write_bomb(SPAN(RRDP_ROOT("notification")), ' ', is_zstd);
        const pid_t server = listener >= 0 ? fork() : -1;
        MUST(server >= 0);
        if (server == 0)
            serve_bomb(listener, is_zstd ? "zstd" : "gzip");
        const struct outcome outcome = run_capped(
            LARGE_MIB, text("sync http://127.0.0.1:%u/n.xml --cache cache", endpoint.port));
        MUST(kill(server, SIGKILL) == 0 && waitpid(server, NULL, 0) == server &&
             close(listener) == 0);
        assert_int_equal(outcome.status, 1);
        CONTAINS(outcome.errors, RATIO_LIMIT);
    }
}

TEST(the_global_rpki_fits_under_every_suite)
{
    /* July 2026, as one RRDP snapshot. Other signed objects are about the size of ROAs. */
    const json_t *suites = records_of("suites");
    MUST(json_array_size(suites) > 0);
    for (size_t i = 0; i < json_array_size(suites); i++) {
        const json_t *suite = json_array_get(suites, i);
        const double added =
            386000 * number_in(suite, "roa_bytes") +
            55400 * (number_in(suite, "manifest_bytes") + number_in(suite, "crl_bytes") +
                     number_in(suite, "ca_cert_bytes"));
        const uint64_t bytes = (uint64_t)(1.44 * (1054e6 + added));
        MUST(expansion_check((struct expansion){bytes / 3, bytes}, ERR));
    }
    MUST(expansion_check((struct expansion){1, 64 * MIB}, ERR));
    MUST_FAIL(expansion_check((struct expansion){UINT64_C(60) << 30, UINT64_C(65) << 30}, ERR),
              "limit of 64 GiB");
}

TEST(nesting)
{
    write_repeating("deep.roa", "", SPAN("\x30\x80"), MIB);
    check_refusal(run_capped(SMALL_MIB, "inspect deep.roa"), "limit of 32 levels");
    write_repeating("inner.roa", "\x30\x82\x02\x02", SPAN("\x30\x80"), 257);
    check_refusal(run_capped(SMALL_MIB, "inspect inner.roa"), "limit of 32 levels");
    write_repeating("deep.xml", RRDP_ROOT("snapshot"), SPAN("<publish uri='x'>"), 100000);
    check_refusal(run_capped(SMALL_MIB, "inspect deep.xml"), "limit of 2 levels");
    write_repeating("deep.yaml", "roas: ", SPAN("["), 1000000);
    check_refusal(run_capped(SMALL_MIB, "run deep.yaml"), "nests deeper than the limit");
    write_repeating("deep.yaml", "set: ", SPAN("{a: "), 200000);
    check_refusal(run_capped(SMALL_MIB, "run deep.yaml"), "nests deeper than the limit");
}

TEST(markup_and_uris)
{
    static const char *const starts[] = {"<!--", RRDP_ROOT("snapshot") "<publish uri='", "<a"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        write_bomb(span_of_text(starts[i]), 'a', false);
        check_refusal(run_capped(SMALL_MIB, "inspect bomb"), "limit of 1 MiB");
    }
    write_text("long.xml", text(RRDP_ROOT("snapshot") "<publish uri='rsync://h/m/%02048d'/>", 0));
    check_refusal(run_capped(SMALL_MIB, "inspect long.xml"), "limit of 2048 bytes");
}

TEST(manifest_entries)
{
    must_run("rpkisim corpus --roas 1 --out repo");
    const char *manifest = find_file("repo/cache", "*/child/*.mft");
    forge_manifest(manifest, "a.roa", 1000001);
    check_refusal(run_capped(LARGE_MIB, text("inspect %s", manifest)), "limit of 1000000 files");
}

TEST(configs_and_matrices)
{
    write_text("c.yaml", "roas: &a [1, 2]\nseed: [*a, *a]");
    check_refusal(run_capped(SMALL_MIB, "run c.yaml"), "aliases are not allowed (the limit is 0)");
    check_refusal(run_capped(SMALL_MIB, "run /dev/zero"), "limit of 1 MiB");
    write_repeating("c.yaml", "seed: ", SPAN("1..1000,"), 100000);
    check_refusal(run_capped(SMALL_MIB, "run c.yaml"), "limit of 10,000 values");
    write_repeating("c.yaml", "set: client.max-deltas=1", SPAN("_"), 100000);
    check_refusal(run_capped(SMALL_MIB, "run c.yaml"), "limit of 64 bytes");
    write_repeating("c.yaml", "set: client.max-deltas=", SPAN("1,"), 100000);
    check_refusal(run_capped(SMALL_MIB, "run c.yaml"), "limit of 10000 combinations");
    check_refusal(run_capped(SMALL_MIB, "run --seed 1..1e14"), "to 1000 points");
    check_refusal(run_capped(SMALL_MIB, "run --seed 1..1000 --roas 1..1000 --rtt 1ms..1s:1000"),
                  "limit of 250,000 cases");
}

RUN_TESTS(T(object_size), T(decompressed_size_of_files), T(decompressed_size_of_responses),
          T(the_global_rpki_fits_under_every_suite), T(nesting), T(markup_and_uris),
          T(manifest_entries), T(configs_and_matrices))
