/* The simulated rsync against the real one, whose bytes are counted between its two sockets. */
#include "tests/support/support.h"

#include "protocols/rsync/rsync.h"

#include <dirent.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "corpus/catalogue/tree.h"
#include "corpus/catalogue/uri.h"
#include "sim/workload/scenario.h"

static int listen_on_loopback(struct sockaddr_in *address)
{
    socklen_t len = sizeof *address;
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    MUST(fd >= 0 && bind(fd, (struct sockaddr *)address, len) == 0 && listen(fd, 1) == 0 &&
         getsockname(fd, (struct sockaddr *)address, &len) == 0);
    return fd;
}

/* Copies one direction in a process of its own, so that neither can block the other. */
static pid_t relay(int from, int to, const char *count_path)
{
    const pid_t pid = fork();
    if (pid != 0)
        return pid;
    uint8_t chunk[1 << 16];
    uint64_t count = 0;
    for (ssize_t len; (len = read(from, chunk, sizeof chunk)) > 0 &&
                      fs_write_all(to, span_of(chunk, (size_t)len), ERR);)
        count += (uint64_t)len;
    shutdown(to, SHUT_WR);
    _exit(!fs_write(count_path, span_of(&count, sizeof count), ERR));
}

/* Syncs a module of server/ to client/. Gives the bytes up and down. */
static void run_real_rsync(const struct location *module, bool compresses, uint64_t counts[2])
{
    char *folder = realpath(text("server/%s", uri_cache_path(module->prefix)), NULL);
    MUST(fs_write("rsyncd.conf",
                  span_of_text(text("use chroot = no\nreverse lookup = no\nlog file = /dev/null\n"
                                    "[%s]\npath = %s\n",
                                    module->name, folder)),
                  ERR));
    free(folder);
    struct sockaddr_in address;
    const int listener = listen_on_loopback(&address);
    const struct program client =
        start_program(text("rsync -rtO%s --delete --no-motd rsync://127.0.0.1:%d/%s/ client/",
                           compresses ? "z" : "", ntohs(address.sin_port), module->name));
    MUST(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 30000) == 1);
    const int near = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    const int far = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    MUST(far >= 0 && connect(far, (struct sockaddr *)&address, sizeof address) == 0);
    const int served = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    const pid_t daemon = fork();
    if (daemon == 0) {
        /* With a socket for its input, it serves that one connection, as under inetd. */
        if (dup2(served, 0) == 0)
            execlp("rsync", "rsync", "--daemon", "--config=rsyncd.conf", (char *)NULL);
        _exit(127);
    }
    close(served);
    const pid_t children[] = {relay(near, far, "0"), relay(far, near, "1"), daemon};
    const struct outcome outcome = finish_program(client);
    CHECK(outcome.status == 0, "rsync: %s", outcome.errors);
    for (size_t i = 0; i < COUNT_OF(children); i++)
        MUST(waitpid(children[i], NULL, 0) == children[i]);
    for (size_t i = 0; i < 2; i++)
        memcpy(&counts[i], read_whole(text("%zu", i)).data, sizeof *counts);
    close(listener);
    close(near);
    close(far);
}

static void rank_folder(struct map *ranks, const char *path)
{
    DIR *folder = opendir(path);
    MUST(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const char *uri = text(RSYNC_SCHEME "%s/%s", path + strlen("server/"), entry->d_name);
        map_put(ranks, span_of_text(uri), text("%zu", ranks->count));
    }
    closedir(folder);
}

static bool visit_folder(void *ranks, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    if (S_ISDIR(entry->status->st_mode) && *entry->relative != '\0')
        rank_folder(ranks, entry->path);
    return true;
}

static uint64_t real_rank(void *ranks, struct span uri)
{
    return strtoull(map_get(ranks, uri), NULL, 10);
}

static void compare_one_sync(const char *name, struct rsync_setup *setup)
{
    struct map ranks = {0};
    uint64_t real[2];
    MUST(fs_walk("server", visit_folder, &ranks, ERR));
    run_real_rsync(setup->module, setup->compresses, real);
    struct store *after = NULL;
    for (int in_real_order = 0; in_real_order < 2; in_real_order++) {
        struct ledger ledger = {0};
        struct rsync_turns turns;
        store_release(after);
        setup->order = (struct rsync_order){in_real_order ? real_rank : NULL, &ranks, 1};
        MUST(rsync_sync(setup, &ledger, &turns, &after, ERR));
        ARRAY_FREE(&turns.folders);
        /* Two random orders of a small folder give lists that are up to 500 B apart. */
        const double share = in_real_order ? 0.0006 : 0.006;
        const double slack_bytes = in_real_order ? 64 : 530;
        check_near(text("%s%s, %s order", name, setup->compresses ? " -z" : "",
                        in_real_order ? "real" : "own"),
                   (double)(ledger.up.payload + ledger.down.payload), (double)(real[0] + real[1]),
                   share, slack_bytes);
    }
    store_release(setup->store);
    setup->store = after;
    map_free(&ranks);
}

/* From empty, unchanged, and then each step; with and without -z. It frees the corpus. */
static void compare_history(const char *name, struct corpus *corpus, const struct step *last)
{
    const struct vault vault = vault_of_corpus(corpus);
    for (int compresses = 0; compresses < 2; compresses++) {
        struct listing listing = {0};
        struct rsync_setup setup = {
            .module = corpus->modules.items, .compresses = compresses, .vault = &vault};
        MUST(fs_remove_tree("server", ERR) && fs_remove_tree("client", ERR));
        for (uint32_t depth = 0; depth <= last->depth; depth++) {
            const struct step *step = step_at_depth(last, depth);
            listing_seek(&listing, step);
            MUST(tree_update("server", step->changes, step->change_count, ERR));
            setup.published = listing_files(&listing);
            compare_one_sync(text("%s, step %u", name, depth), &setup);
            if (depth == 0)
                compare_one_sync(text("%s, unchanged", name), &setup);
        }
        store_release(setup.store);
        listing_free(&listing);
    }
    corpus_free(corpus);
}

TEST(generated_repositories_cost_what_real_rsync_does)
{
    const struct shape_request shapes[] = {
        {.shape = shape_find("single-ca"), .roas = 1000, .cas = 0},
        {.shape = shape_find("many-cas"), .roas = 300, .cas = 30},
        {.shape = shape_find("single-ca"), .roas = 8000, .cas = 0}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct corpus *corpus = generated_corpus(shapes[i], i == 1 ? "ml-dsa-65" : "rsa-2048", 1);
        const struct change_request one_roa = {.scenario = SCENARIO_ONE_ROA};
        const struct change_request churn = {.scenario = SCENARIO_CHURN, .churn = 0.1};
        const struct step *last =
            scenario_add_step(corpus, corpus->baseline, &one_roa, &(bool){false}, ERR);
        last =
            random_step(corpus, scenario_add_step(corpus, last, &churn, &(bool){false}, ERR), 40);
        compare_history(text("%u ROAs", shapes[i].roas), corpus, last);
    }
}

TEST(real_caches_cost_what_real_rsync_does)
{
    static const char *const names[] = {"roa-net", "twnic"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = data_path(text("caches/%s.tar.gz", names[i]));
        const struct step *last = NULL;
        struct corpus *corpus = imported_corpus(&path, 1, &last);
        compare_history(names[i], corpus, last);
    }
}

RUN_TESTS(T(generated_repositories_cost_what_real_rsync_does),
          T(real_caches_cost_what_real_rsync_does))
