/* Shorter certificates and key rolls, against arithmetic. */
#include "tests/support/archives.h"

#include "corpus/ca/product.h"
#include "corpus/format/parse.h"

/* The hub has 200 children, changes 100 of their certificates a day, and has revoked 3,000. */
enum { CHILDREN = 200, CHANGES_A_DAY = 100, REVOKED = 3000 };

#define WORLD                                                                                      \
    "--shape ./world.yaml --suite p256 --roa-rate 0% --set workload.certificate-changes=50% "

static void write_world(void)
{
    const char *shape = "shape-version: 1\nhosts:\n"
                        "- {name: hub.test, layout: krill, cas: 202, roas: 200, hub-revoked: 3000, "
                        "hub-expiring: 10}\n";
    MUST(fs_write("world.yaml", span_of_text(shape), ERR));
}

/* What the hub published after the warm-up. */
struct tally {
    double lists;
    double mean_entries;
    double most_entries;
    double most_crl_bytes;
    double manifest_bytes;
    double certificates; /* for its children */
    double own_certificates;
    double new_keys;
};

static double entries_of(const struct file *file)
{
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_object_free) struct parsed_object crl = {0};
    MUST(object_read(file, &bytes, ERR) && parse_object(buf_span(&bytes), &crl, ERR));
    return (double)crl.revocations;
}

static void count(struct tally *tally, struct file_change change)
{
    enum { ANCHOR, HUB };
    const struct product *product = product_of(change.after);
    if (product->ca->index == ANCHOR)
        tally->own_certificates += product->kind == PRODUCT_CERTIFICATE;
    if (product->ca->index != HUB)
        return;
    tally->certificates += product->kind == PRODUCT_CERTIFICATE;
    if (product->kind == PRODUCT_MANIFEST)
        tally->manifest_bytes = change.after->size;
    if (product->kind != PRODUCT_CRL)
        return;
    const double entries = entries_of(change.after);
    tally->mean_entries += (entries - tally->mean_entries) / ++tally->lists;
    tally->most_entries = MAX_OF(tally->most_entries, entries);
    tally->most_crl_bytes = MAX_OF(tally->most_crl_bytes, (double)change.after->size);
    tally->new_keys += change.before == NULL;
    assert_true(change.before != NULL || entries == 0);
}

static struct tally tally_of(const char *arguments, int hours)
{
    write_world();
    struct generated_history *history =
        generate_history(text("%s--duration %dh %s", WORLD, hours, arguments));
    const int64_t start_s = history->last->time_s - (int64_t)hours * 3600;
    struct tally tally = {0};
    for (const struct step *step = history->last; step->time_s > start_s; step = step->parent) {
        for (size_t i = 0; i < step->change_count; i++) {
            if (step->changes[i].after != NULL)
                count(&tally, step->changes[i]);
        }
    }
    free_history(history);
    return tally;
}

TEST(a_revoked_certificate_stays_for_half_its_life_and_all_are_renewed_once_in_it)
{
    for (int hours = 6; hours <= 48; hours *= 8) {
        const struct tally tally = tally_of("--certificate-life 4d", hours);
        check_near("entries", tally.mean_entries, CHANGES_A_DAY * 4 / 2.0, 0.03, 0);
        check_near("certificates", tally.certificates,
                   (CHANGES_A_DAY + CHILDREN / 4.0) * hours / 24, 0.03, 2);
    }
}

/* A CA that reissues every third day then renews half of its ROAs. */
TEST(long_timers_renew_at_their_steady_rate_from_the_start)
{
    const json_t *records =
        records_of("run --shape many-cas --cas 300 --roas 1200 --suite p256 --protocol rrdp "
                   "--fidelity sizes --compression none --poll 6h --duration 1d --roa-rate 0% "
                   "--reissue 3d --certificate-life 6d");
    const json_t *day = json_array_get(records, 0);
    const double manifests = number_in(day, "published_manifests");
    const double renewed = number_in(day, "published_objects") - 2 * manifests;
    /* The trust anchor may be among them, with 300 certificates. */
    const double certificates = renewed > 3 * manifests ? 300 / 2 - 2 : 0;
    check_near("ROAs", renewed - certificates, manifests * 4 / 2, 0.05, 0);
}

/* 20 entries take a fifth of a day. */
TEST(a_ca_that_reaches_its_bound_takes_a_new_key_and_reissues_everything)
{
    const struct tally tally = tally_of("--max-crl-entries 20", 48);
    check_near("rolls", tally.new_keys, 10, 0, 1);
    assert_int_equal(tally.most_entries, 19);
    check_near("entries", tally.mean_entries, 9.5, 0.05, 0);
    assert_in_range(tally.own_certificates, tally.new_keys, tally.new_keys + 2);
    check_near("certificates", tally.certificates,
               2 * CHANGES_A_DAY + tally.new_keys * (CHILDREN - 1), 0.01, 0);
}

/* 400 entries take four days, whatever part of them the window shows. */
TEST(a_large_ca_with_rare_rolls_has_its_mean_length_and_cost)
{
    for (int seed = 1; seed <= 3; seed++) {
        const int hours = 6 * seed * seed;
        const struct tally tally =
            tally_of(text("--max-crl-entries 400 --seed %d --warm-up %dh", seed, seed - 1), hours);
        check_near("entries", tally.mean_entries, 200, 0.03, 0);
        check_near("certificates", tally.certificates,
                   (CHANGES_A_DAY + CHILDREN / 4.0) * hours / 24, 0.03, 2);
    }
}

TEST(a_ratio_bounds_a_crl_by_its_manifest)
{
    const struct tally mean = tally_of("--max-crl-ratio 1", 6);
    check_near("mean", mean.most_crl_bytes, mean.manifest_bytes / 2, 0.05, 0);
    const struct tally rolling = tally_of("--max-crl-ratio 0.1", 24);
    assert_true(rolling.new_keys > 0);
    assert_in_range(rolling.most_crl_bytes, rolling.manifest_bytes / 10 - 2 * 39,
                    rolling.manifest_bytes / 10);
}

TEST(a_bound_that_is_never_reached_changes_nothing)
{
    const struct tally bounded = tally_of("--max-crl-entries 100000", 6);
    const struct tally plain = tally_of("--seed 1", 6);
    check_near("entries", plain.mean_entries, REVOKED, 0.01, 0);
    assert_memory_equal(&bounded, &plain, sizeof plain);
}

TEST(clients_follow_the_rolls_of_a_real_repository_and_of_twins)
{
    static const char *const repositories[] = {"--from out/cache --suite original",
                                               "--roas 40 --suite p256 --migration parallel"};
    write_world();
    must_run("rpkisim corpus --shape ./world.yaml --scale 0.1 --suite rsa-2048 --out out");
    for (size_t i = 0; i < COUNT_OF(repositories); i++) {
        const json_t *records = records_of(
            text("run %s --duration 4h --warm-up 0s --poll 1h --protocol rrdp --roa-rate 100%% "
                 "--set workload.certificate-changes=100%% --max-crl-entries default,2",
                 repositories[i]));
        const json_t *plain = json_array_get(records, 0);
        const json_t *bounded = json_array_get(records, 1);
        assert_string_equal(text_in(bounded, "outcome"), "ok");
        /* A CA with 20 objects or more revokes at least three, so it rolls and reissues them. */
        assert_true(number_in(bounded, "published_objects") >=
                    19 + number_in(plain, "published_objects"));
    }
}

TEST(reshaping_is_refused_and_a_design_without_revocations_is_told)
{
    const struct outcome refused = run_program("rpkisim run --max-crl-ratio 1 --max-ca-objects 9");
    assert_int_not_equal(refused.status, 0);
    CONTAINS(refused.errors, "does not go with");
    CONTAINS(run_program("rpkisim run --roas 5 --suite p256 --protocol rrdp --duration 10min "
                         "--warm-up 0s --objects no-crl --max-crl-entries 5")
                 .errors,
             "--max-crl-entries has no effect");
}

RUN_TESTS(T(long_timers_renew_at_their_steady_rate_from_the_start),
          T(a_revoked_certificate_stays_for_half_its_life_and_all_are_renewed_once_in_it),
          T(a_ca_that_reaches_its_bound_takes_a_new_key_and_reissues_everything),
          T(a_large_ca_with_rare_rolls_has_its_mean_length_and_cost),
          T(a_ratio_bounds_a_crl_by_its_manifest), T(a_bound_that_is_never_reached_changes_nothing),
          T(clients_follow_the_rolls_of_a_real_repository_and_of_twins),
          T(reshaping_is_refused_and_a_design_without_revocations_is_told))
