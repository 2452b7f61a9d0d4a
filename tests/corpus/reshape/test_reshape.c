#include "tests/support/support.h"

#include <openssl/x509v3.h>

#include "corpus/ca/product.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "corpus/history/expected_ccr.h"
#include "corpus/reshape/reshape.h"

/* OpenSSL judges the resources of each merged ROA, which must be in RFC 3779's one form. */
static void check_resources(const struct file *roa)
{
    struct buf bytes = {0};
    struct parsed_object parsed = {0};
    MUST(object_read(roa, &bytes, ERR) && parse_object(buf_span(&bytes), &parsed, ERR));
    X509 *certificate = d2i_X509(NULL, &(const uint8_t *){parsed.x509.data}, (long)parsed.x509.len);
    IPAddrBlocks *blocks = X509_get_ext_d2i(certificate, NID_sbgp_ipAddrBlock, NULL, NULL);
    CHECK(blocks != NULL && X509v3_addr_is_canonical(blocks), "%s", roa->uri);
    sk_IPAddressFamily_pop_free(blocks, IPAddressFamily_free);
    X509_free(certificate);
    parsed_object_free(&parsed);
    buf_free(&bytes);
}

/* Every file is on the manifest of its folder, and a folder with a ROA is no fuller than allowed.
 */
static void check_points(struct file_set files, uint32_t most_objects)
{
    size_t listed = 0;
    for (size_t i = 0; i < files.count; i++) {
        if (product_of(files.items[i])->is_listed_roa)
            check_resources(files.items[i]);
        if (object_of(files.items[i])->manifest == NULL)
            continue;
        const struct paged_set point = ((const struct issued_manifest *)files.items[i])->files;
        listed += 1 + point.count;
        for (size_t j = 0; j < point.count; j++) {
            assert_ptr_equal(file_set_find(files, paged_at(point, j)->uri), paged_at(point, j));
            CHECK(most_objects == 0 || point.count < most_objects ||
                      object_type_of(paged_at(point, j)->uri) != OBJECT_ROA,
                  "%s lists %u files", files.items[i]->uri, point.count);
        }
    }
    assert_int_equal(listed, files.count);
}

static void check_step(const struct step *source, const struct step *reshaped,
                       struct reshaping rules)
{
    struct listing listings[2] = {0};
    struct ccr ccrs[2] = {0};
    listing_seek(&listings[0], source);
    listing_seek(&listings[1], reshaped);
    MUST(expected_ccr(&listings[0], &ccrs[0], ERR));
    MUST(expected_ccr(&listings[1], &ccrs[1], ERR));
    const struct ccr_difference difference = ccr_differ(&ccrs[0], &ccrs[1], CCR_ROA_PAYLOADS);
    assert_true(difference.in_both > 0);
    CHECK(difference.only_in[0] + difference.only_in[1] == 0,
          "at step %u, with at most %u objects: %d payloads are lost, and %d new", source->depth,
          rules.most_objects, (int)difference.only_in[0], (int)difference.only_in[1]);
    check_points(listing_files(&listings[1]), rules.most_objects);
    for (size_t i = 0; i < reshaped->change_count; i++) {
        const struct file_change *change = &reshaped->changes[i];
        if (change->before != NULL && change->after != NULL && object_of(change->after)->manifest)
            assert_true(manifest_supersedes(object_of(change->after)->manifest,
                                            object_of(change->before)->manifest));
    }
    for (size_t i = 0; i < 2; i++) {
        listing_free(&listings[i]);
        ccr_free(&ccrs[i]);
    }
}

TEST(random_histories_keep_their_payloads)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        const struct reshaping rules = {.merges_roas = seed % 3 != 0,
                                        .most_objects = seed % 3 != 1 ? 3 + (uint32_t)seed / 4 : 0};
        struct corpus *corpus = corpus_new(seed, NULL);
        corpus->source =
            generated_corpus((struct shape_request){.shape = seed % 2 ? shape_find("many-cas")
                                                                      : shape_find("single-ca"),
                                                    .cas = 3,
                                                    .roas = 40},
                             "p256", seed);
        struct reshaper *reshaper = reshaper_new(corpus, rules, ERR);
        MUST(reshaper != NULL);
        /* The second history branches off the baseline again. */
        for (int history = 0; history < 2; history++) {
            const struct step *step = corpus->source->baseline;
            for (; step->depth < 8;
                 step = random_step(corpus->source, step, 3 + 3 * (uint64_t)history)) {
                const struct step *reshaped = reshaper_follow(reshaper, step, NULL, 0, ERR);
                MUST(reshaped != NULL);
                check_step(step, reshaped, rules);
            }
        }
        reshaper_free(reshaper);
        corpus_free(corpus);
    }
}

TEST(splitting_adds_three_objects_for_each_new_ca)
{
    /* 1,000 ROAs at 98 to a CA need 11 CAs, each with a certificate, a manifest and a CRL. */
    const json_t *record =
        only_record("run --suite rsa-2048 --scenario one-roa --protocol rrdp --max-ca-objects 100");
    assert_int_equal(number_in(record, "repo_objects"), 1008 + 3 * 10);
    assert_int_equal(number_in(record, "needed_objects"), 3);
    CONTAINS(run_program("rpkisim run --max-ca-objects 2").errors, "at least 3");
}

TEST(each_part_reissues_on_its_own_timer)
{
    const json_t *records = records_of(
        "run --roas 80 --suite p256 --duration 48h --roa-rate 0% --reissue 6h --set "
        "publisher.reissue-spread=0s --poll 1h --protocol erik --max-ca-objects default,10");
    /* Three CAs become twelve, and each reissues eight times. */
    check_near("whole", number_in(json_array_get(records, 0), "published_manifests"), 3 * 8, 0, 1);
    check_near("split", number_in(json_array_get(records, 1), "published_manifests"), 12 * 8, 0, 9);
    assert_string_equal(text_in(json_array_get(records, 1), "outcome"), "ok");
    assert_int_equal(number_in(json_array_get(records, 1), "unreachable_objects"), 0);
}

TEST(a_real_repository_keeps_its_payloads)
{
    static const char *const caches[] = {"twnic", "roa-net"};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *from = text("--from %s --scenario churn --churn-kind mixed",
                                data_path(text("caches/%s.tar.gz", caches[i])));
        const char *reshaping = "--aggregate-roas by-as --max-ca-objects 6";
        must_run(text("rpkisim corpus %s --force --out whole", from));
        must_run(text("rpkisim corpus %s %s --force --out reshaped", from, reshaping));
        const json_t *states = records_of("compare whole/expected.ccr reshaped/expected.ccr");
        for (size_t j = 0; j < json_array_size(states); j++) {
            const json_t *row = json_array_get(states, j);
            assert_int_equal(strcmp(text_in(row, "result"), "same") != 0,
                             strcmp(text_in(row, "state"), "manifests") == 0);
        }
        const json_t *records = records_of(text("run %s %s", from, reshaping));
        for (size_t j = 0; j < json_array_size(records); j++)
            assert_string_equal(text_in(json_array_get(records, j), "outcome"), "ok");
    }
}

TEST(so_does_a_real_history_whose_files_change_without_their_manifest)
{
    must_run("rpkisim corpus --roas 30 --out a");
    must_run("cp -r a b");
    must_run("find b/cache -name [a-m]*.roa -delete");
    must_run("rpkisim corpus --roas 30 --out c --scenario churn --churn 50% --churn-kind mixed");
    const json_t *records = records_of("run --from a/cache --from b/cache --from c/cache "
                                       "--aggregate-roas none,by-as --max-ca-objects default,9");
    assert_int_equal(json_array_size(records), 4 * 2 * 4);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        assert_string_equal(text_in(record, "outcome"), "ok");
        if (number_in(record, "step") == 2)
            assert_int_equal(number_in(record, "unreachable_objects"), 0);
    }
}

RUN_TESTS(T(random_histories_keep_their_payloads), T(splitting_adds_three_objects_for_each_new_ca),
          T(each_part_reissues_on_its_own_timer), T(a_real_repository_keeps_its_payloads),
          T(so_does_a_real_history_whose_files_change_without_their_manifest))
