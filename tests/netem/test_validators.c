#include "tests/support/validator.h"

#include <arpa/inet.h>
#include <unistd.h>

#include "corpus/payload.h"
#include "sim/workload/scenario.h"

/* What the generator meant each ROA to say, without reading any object. */
static const char *intended_payloads(const struct step *step)
{
    struct listing listing = {0};
    struct buf lines = {0};
    MUST(listing_seek(&listing, step, ERR));
    for (size_t i = 0; i < listing.files.count; i++) {
        const struct product *product = product_of(listing.files.items[i]);
        if (product->kind != PRODUCT_SIGNED)
            continue;
        const struct roa roa = payload_roa(product->ca, product->number, product->version);
        const uint64_t address[2] = {htobe64(roa.prefix.leading_bits)};
        char written[INET6_ADDRSTRLEN];
        inet_ntop(roa.family == FAMILY_IPV4 ? AF_INET : AF_INET6, address, written, sizeof written);
        buf_printf(&lines, "AS%u,%s/%u,%u\n", roa.origin_as, written, roa.prefix.length,
                   roa.max_length);
    }
    MUST(fs_write("intended", buf_span(&lines), ERR));
    buf_free(&lines);
    listing_free(&listing);
    return must_run("sort -u intended");
}

/* A rollover leaves the payloads as they were, so the cache must show that it moved on. */
static void check_has_manifests(const struct served *served, const char *cache)
{
    const char *hashing = "-name *.mft -exec sha256sum {} +";
    const char *held = must_run(text("find %s %s", cache, hashing));
    const char *published = must_run(
        text("find %.*s %s", (int)(strrchr(served->tal, '/') - served->tal), served->tal, hashing));
    assert_true(*published != '\0');
    for (; *published != '\0'; published = strchr(published, '\n') + 1)
        CONTAINS(held, text("%.64s", published));
}

static void follow(const char *flags, struct change_request request)
{
    struct served served = serve_signed(text("--roas 25 %s", flags));
    struct corpus *corpus = generated_corpus(
        (struct shape_request){.shape = SHAPE_SINGLE_CA, .roas = 25, .host = served.rsync_host},
        "rsa-2048", 1);
    const struct step *steps[] = {
        corpus->baseline,
        scenario_add_step(corpus, corpus->baseline, &request, &(bool){false}, ERR)};
    assert_true((strcmp(intended_payloads(steps[0]), intended_payloads(steps[1])) == 0) ==
                (request.scenario == SCENARIO_ROLLOVER));
    must_run("rm -rf cache0 cache1 cache2 cache3");
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        if (step > 0)
            served_advance(&served);
        for (unsigned i = 0; i < 4; i++) {
            const char *cache = text("cache%u", i);
            assert_string_equal(validate((enum validator)(i / 2), &served, i % 2 == 0, cache),
                                intended_payloads(steps[step]));
            check_has_manifests(&served, cache);
        }
    }
    served_stop(&served);
    corpus_free(corpus);
}

TEST(validators_follow_a_changed_roa)
{
    follow("--scenario one-roa", (struct change_request){.scenario = SCENARIO_ONE_ROA});
}

TEST(validators_follow_a_rollover)
{
    follow("--scenario rollover", (struct change_request){.scenario = SCENARIO_ROLLOVER});
    follow("--scenario rollover --target-ca parent",
           (struct change_request){.scenario = SCENARIO_ROLLOVER, .target_ca = "parent"});
}

struct validator_traffic {
    double requests;
    double payload_bytes;
};

static double number_before(const char *line, const char *words)
{
    const char *at = strstr(line, words);
    double number = 0;
    for (double unit = 1; at != NULL && at[-1] != ' '; at--) {
        number += at[-1] != ',' ? unit * (at[-1] - '0') : 0;
        unit *= at[-1] != ',' ? 10 : 1;
    }
    return number;
}

/*
 * Sums the lines that `serve` has printed from `*seen` on. rsync's first connection is the TAL's.
 */
static struct validator_traffic traffic_since(const struct served *served, size_t *seen,
                                              bool uses_rrdp)
{
    usleep(300000);
    struct span lines = read_whole(served->program.out_path);
    struct validator_traffic traffic = {0};
    size_t rsync_connections = 0;
    span_take(&lines, *seen);
    *seen += lines.len;
    while (lines.len > 0) {
        const struct span raw = span_take_until(&lines, '\n');
        const char *line = text("%.*s", SPAN_ARGS(raw));
        const bool is_rsync = strstr(line, ", rsync:") != NULL;
        if (strncmp(line, "client", 6) != 0 || (is_rsync && rsync_connections++ == 0))
            continue;
        assert_true(is_rsync != uses_rrdp);
        traffic.requests += number_before(line, " request");
        traffic.payload_bytes += is_rsync
                                     ? number_before(line, " B down") + number_before(line, " B up")
                                     : number_before(line, " B of bodies");
    }
    return traffic;
}

/* Neither rpki-client 8.2 nor FORT 1.5.4 asks for gzip yet. */
TEST(validators_cost_what_their_profiles_do)
{
    static const char *const profiles[] = {
        "rpki-client --set client.compression=none",
        "fort --set client.compression=none --set client.rsync-compression=false"};
    /* Which ROAs change depends on the port in their URIs, and with so many that hardly matters. */
    const char *repository = "--roas 300 --suite rsa-2048 --churn 50% --scenario";
    struct served served = serve_signed(text("%s churn", repository));
    /*
     * Without its first line, the trust anchor comes by rsync, and so apart from RRDP's requests.
     */
    MUST(fs_write("rsync.tal",
                  span_of_text(strchr((const char *)read_whole(served.tal).data, '\n') + 1), ERR));
    served.tal = "rsync.tal";
    size_t seen = 0;
    static const char *const scenarios[] = {"initial", "unchanged", "churn"};
    for (size_t step = 0; step < COUNT_OF(scenarios); step++) {
        if (step == 2)
            served_advance(&served);
        for (unsigned i = 0; i < 4; i++) {
            const bool uses_rrdp = i % 2 == 0;
            /* FORT 1.5.4 keeps RRDP's session only in memory, so each of its runs starts afresh. */
            const bool forgets = uses_rrdp && i / 2 == VALIDATOR_FORT;
            const json_t *record =
                json_array_get(records_of(text("run %s %s --protocol %s --client %s", repository,
                                               forgets ? "initial" : scenarios[step],
                                               uses_rrdp ? "rrdp" : "rsync", profiles[i / 2])),
                               0);
            validate((enum validator)(i / 2), &served, uses_rrdp, text("costed%u", i));
            const struct validator_traffic traffic = traffic_since(&served, &seen, uses_rrdp);
            assert_int_equal(number_in(record, "requests"), traffic.requests);
            check_near(text("%s, %s, %s", text_in(record, "client"), text_in(record, "protocol"),
                            scenarios[step]),
                       number_in(record, "payload_bytes"), traffic.payload_bytes, 0.03, 0);
        }
    }
    served_stop(&served);
}

RUN_TESTS(T(validators_cost_what_their_profiles_do), T(validators_follow_a_changed_roa),
          T(validators_follow_a_rollover))
