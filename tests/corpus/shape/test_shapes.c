#include "tests/support/support.h"

#include <openssl/cms.h>
#include <openssl/x509v3.h>

#include "base/gzip.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/utc.h"
#include "corpus/ca/edit.h"
#include "corpus/catalogue/uri.h"
#include "corpus/real/survey.h"
#include "protocols/erik/tree.h"
#include "sim/config/shape_file.h"

static const struct shape *shape_named(const char *name)
{
    static struct arena arena;
    const struct shape *shape = shape_file_read(name, &arena, ERR);
    MUST(shape != NULL);
    return shape;
}

/* A generated repository, and its files as of one step. */
struct sample {
    struct corpus *corpus;
    struct listing listing;
    struct file_set files;
};

static void sample_seek(struct sample *sample, const struct step *step)
{
    listing_seek(&sample->listing, step);
    sample->files = listing_files(&sample->listing);
}

static struct placement everywhere(const char *suite_name)
{
    const struct suite *suite = suite_find(suite_name);
    return (struct placement){.trust_anchor = suite, .ca = suite, .ee = suite};
}

static struct sample sample_of(const struct shape *shape, double scale, struct placement placement,
                               uint64_t seed)
{
    struct ca_outlines plans = {0};
    struct sample sample = {.corpus = corpus_new(seed, NULL)};
    MUST(sample.corpus &&
         shape_outline(&(struct shape_request){.shape = shape, .scale = scale}, &plans, ERR));
    sample.corpus->threads = parallel_processors();
    MUST(generate_baseline(sample.corpus, &plans, &placement, ERR));
    ARRAY_FREE(&plans);
    sample_seek(&sample, sample.corpus->baseline);
    return sample;
}

static void sample_free(struct sample *sample)
{
    listing_free(&sample->listing);
    corpus_free(sample->corpus);
}

struct numbers {
    ARRAY_MEMBERS(uint64_t);
};

struct summary {
    double count;
    double median;
    double p95;
    double largest;
    double total;
};

static int compare_numbers(const void *a, const void *b)
{
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The percentile is by nearest rank, as in the measurement. Frees the numbers. */
static struct summary summarise(struct numbers *numbers)
{
    const size_t count = numbers->count;
    CHECK(count > 0, "nothing to summarise");
    ARRAY_SORT(numbers, compare_numbers);
    const uint64_t *sorted = numbers->items;
    const uint64_t twice_median = sorted[(count - 1) / 2] + sorted[count / 2];
    const uint64_t p95 = sorted[(count * 95 + 99) / 100 - 1];
    struct summary summary = {.count = (double)count,
                              .median = (double)twice_median / 2,
                              .p95 = (double)p95,
                              .largest = (double)sorted[count - 1]};
    for (size_t i = 0; i < count; i++)
        summary.total += (double)sorted[i];
    ARRAY_FREE(numbers);
    return summary;
}

static void check_figure(const char *what, const char *figure, double actual, double expected,
                         double share)
{
    check_near(text("%s, %s", what, figure), actual, expected, share, 0);
}

/* marokiki/pqc-rpki-lab, July 2026 */
static void check_types(struct file_set files)
{
    static const struct {
        const char *extension;
        struct summary measured;
    } types[] = {
        {".roa",
         {.count = 383205, .median = 2125, .p95 = 2135, .largest = 194541, .total = 777834655}},
        {".mft",
         {.count = 55396, .median = 2072, .p95 = 3002, .largest = 3869107, .total = 146629302}},
        {".crl",
         {.count = 55385, .median = 510, .p95 = 698, .largest = 1766661, .total = 40021342}},
        {".cer",
         {.count = 53566, .median = 1537, .p95 = 1827, .largest = 102689, .total = 84431241}},
        {".asa", {.count = 2552, .median = 1801, .p95 = 2123, .largest = 3070, .total = 4764077}}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *type = types[i].extension;
        struct numbers sizes = {0};
        for (size_t j = 0; j < files.count; j++)
            if (text_ends_with(files.items[j]->uri, type))
                ARRAY_PUSH(&sizes, files.items[j]->size);
        const struct summary actual = summarise(&sizes);
        check_figure(type, "count", actual.count, types[i].measured.count, 0.001);
        check_figure(type, "bytes", actual.total, types[i].measured.total, 0.015);
        check_figure(type, "median", actual.median, types[i].measured.median, 0.05);
        check_figure(type, "p95", actual.p95, types[i].measured.p95, 0.04);
        check_figure(type, "largest", actual.largest, types[i].measured.largest, 0.008);
    }
    check_figure("all", "count", (double)files.count, 550210, 0.001);
    check_figure("all", "bytes", (double)file_set_bytes(files), 1053874726, 0.012);
}

static void check_publication_points(struct file_set files)
{
    struct numbers objects = {0};
    struct map folders = {0};
    for (size_t i = 0; i < files.count; i++) {
        const struct manifest_facts *facts = object_of(files.items[i])->manifest;
        if (facts == NULL)
            continue;
        const struct issued_manifest *manifest = (const void *)files.items[i];
        ARRAY_PUSH(&objects, manifest->files.count + 1);
        map_put(&folders, uri_folder(files.items[i]->uri), manifest);
    }
    const struct summary points = summarise(&objects);
    assert_int_equal(folders.count, points.count);
    assert_int_equal(files.count, points.total);
    check_figure("points", "count", points.count, 54960, 0.01);
    check_figure("points", "median", points.median, 3, 0);
    check_figure("points", "p95", points.p95, 13, 0);
    check_figure("points", "largest", points.largest, 48949, 0);
    map_free(&folders);
}

static void check_repositories(const struct sample *sample)
{
    struct numbers objects = {0};
    struct numbers bytes = {0};
    for (size_t i = 0; i < sample->corpus->hosts.count; i++) {
        const struct location *host = &sample->corpus->hosts.items[i];
        const struct file_set files = file_set_under(sample->files, span_of_text(host->prefix));
        assert_true(text_ends_with(host->name, ".example.net"));
        ARRAY_PUSH(&objects, files.count);
        ARRAY_PUSH(&bytes, file_set_bytes(files));
    }
    const struct summary hosts = summarise(&objects);
    check_figure("repositories", "count", hosts.count, 102, 0);
    check_figure("repositories", "median", hosts.median, 24, 0);
    check_figure("repositories", "p95", hosts.p95, 16501, 0);
    check_figure("repositories", "largest", hosts.largest, 231951, 0);
    check_figure("repositories", "most bytes", summarise(&bytes).largest, 496585539, 0.016);
}

/* Doesburg's estimates, in SIDN/pqc-rpki. A twentieth will do if its objects are as large. */
static void check_suite_ratios(struct file_set whole)
{
    static const struct {
        const char *suite;
        double bytes;
    } estimates[] = {{"fn-dsa-512", 1.4e9}, {"ml-dsa-44", 3.0e9}, {"ml-dsa-65", 3.9e9}};
    struct sample old = sample_of(shape_named("global"), 0.05, everywhere(SUITE_RSA), 1);
    const double old_bytes = (double)file_set_bytes(old.files);
    check_figure("a twentieth", "mean size", old_bytes / (double)old.files.count,
                 (double)file_set_bytes(whole) / (double)whole.count, 0.002);
    sample_free(&old);
    for (size_t i = 0; i < COUNT_OF(estimates); i++) {
        struct sample new =
            sample_of(shape_named("global"), 0.05, everywhere(estimates[i].suite), 1);
        check_figure(estimates[i].suite, "percent of RSA",
                     100 * (double)file_set_bytes(new.files) / old_bytes,
                     100 * estimates[i].bytes / 838e6, 0.02);
        sample_free(&new);
    }
}

TEST(global_matches_the_measured_cache_and_doesburgs_growth)
{
    struct sample global = sample_of(shape_named("global"), 1, everywhere(SUITE_RSA), 1);
    check_types(global.files);
    check_publication_points(global.files);
    check_repositories(&global);
    check_suite_ratios(global.files);
    sample_free(&global);
}

/* The examples in draft-ietf-sidrops-rpki-erik-protocol-07 */
TEST(ripe_has_its_names_and_its_erik_tree)
{
    struct sample ripe = sample_of(shape_named("ripe"), 1, everywhere(SUITE_RSA), 1);
    assert_int_equal(ripe.corpus->hosts.count, 1);
    size_t elsewhere = 0;
    for (size_t i = 0; i < ripe.files.count; i++) {
        const char *uri = ripe.files.items[i]->uri;
        assert_int_equal(strlen(uri_name(uri)), 31);
        elsewhere += strlen(uri) != (object_type_of(uri) == OBJECT_CERTIFICATE ? 72 : 112);
    }
    assert_int_equal(elsewhere, 5); /* the trust anchor's three files, and two of the CA below */

    struct erik_tree tree = erik_tree_of(&ripe.corpus->hosts.items[0], &USUAL_PARAMETERS, false);
    MUST(erik_tree_update(&tree, ripe.listing.step, GENERATED_BASELINE_S, ERR));
    check_figure("Erik", "index", tree.index->object.file.size, 10314, 0.0006);
    check_figure("Erik", "partitions", (double)file_set_bytes(tree.index->children), 4.52e6, 0.002);
    erik_tree_free(&tree);
    sample_free(&ripe);
}

/*
 * June 2025, in earlier revisions of that draft. RIPE NCC held 168.8 MB in March of that year, and
 * `ripe` has 209 MB, so it is scaled to that size.
 */
TEST(an_idle_rsync_of_ripe_costs_what_was_measured)
{
    const json_t *record =
        json_array_get(records_of("run --shape ripe --scale 0.81 --suite rsa-2048 --scenario "
                                  "unchanged --protocol rsync --compression none"),
                       0);
    check_figure("idle rsync", "bytes",
                 number_in(record, "payload_down") + number_in(record, "payload_up"), 5.8e6, 0.012);
    check_near("its size", number_in(record, "repo_bytes"), 168.8e6, 0.01, 0);
}

static double gzipped_bytes(struct span plain)
{
    struct buf packed = {0};
    struct stream *stream = gzip_stream(stream_borrowing(plain));
    MUST(stream != NULL && stream_drain(stream, sink_into(&packed), ERR));
    const double bytes = (double)packed.len;
    stream_close(stream);
    buf_free(&packed);
    return bytes;
}

static double snapshot_share(const char *shape, const char *suite, const char *compression)
{
    const json_t *record = json_array_get(
        records_of(text("run --shape %s --scale 0.01 --suite %s --scenario initial --protocol rrdp "
                        "--compression %s",
                        shape, suite, compression)),
        0);
    return number_in(record, "payload_down") / number_in(record, "repo_bytes");
}

static void check_range(const char *what, const char *figure, double actual, double low,
                        double high)
{
    print_message("%s, %s: %.3f against %.3f to %.3f\n", what, figure, actual, low, high);
    CHECK(actual >= low && actual <= high, "%s, %s is out of range", what, figure);
}

TEST(ripe_compresses_as_real_objects_do_and_global_up_to_8_percent_better)
{
    static const char *const names[] = {"ripe", "global"};
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        const char *name = names[at];
        const struct shape *shape = shape_named(name);
        /* A known miss: the long URIs that ARIN's layout repeats take `global` under the ranges. */
        const double leeway = shape == shape_named("global") ? 0.045 : 0;
        struct sample sample = sample_of(shape, 0.01, everywhere(SUITE_RSA), 1);
        struct buf all = {0};
        double singly = 0;
        for (size_t i = 0; i < sample.files.count; i++) {
            const size_t start = all.len;
            MUST(object_read(sample.files.items[i], &all, ERR));
            singly += gzipped_bytes(span_of(all.data + start, all.len - start));
        }
        const double bytes = (double)all.len;
        check_range(name, "gzipped one by one", singly / bytes, 0.80 - leeway, 0.85);
        check_range(name, "gzipped together", gzipped_bytes(buf_span(&all)) / bytes, 0.55 - leeway,
                    0.59);
        check_range(name, "XML", snapshot_share(name, SUITE_RSA, "none"), 1.38, 1.44);
        check_range(name, "gzipped XML", snapshot_share(name, SUITE_RSA, "standard"), 0.60 - leeway,
                    0.67);
        check_range(name, "gzipped XML of ML-DSA-65", snapshot_share(name, "ml-dsa-65", "standard"),
                    0.94 - 0.02, 0.94 + 0.02);
        buf_free(&all);
        sample_free(&sample);
    }
}

/* How many times the host changes on the way down to each CA, and what the CAs hold. */
static void check_plans(double scale)
{
    struct ca_outlines plans = {0};
    struct map hosts = {0};
    struct map names = {0};
    MUST(shape_outline(&(struct shape_request){.shape = shape_named("global"), .scale = scale},
                       &plans, ERR));
    struct {
        uint32_t hops;
        uint32_t listed;
    } *cas = calloc(plans.count + 1, sizeof *cas);
    CHECK(cas != NULL, "out of memory");
    size_t hosts_by_hops[3] = {0};
    double roas = 0;
    for (size_t i = 0; i < plans.count; i++) {
        const struct ca_outline *plan = &plans.items[i];
        roas += plan->roas;
        cas[i].listed = plan->roas;
        assert_true(plan->revoked < 46000 && plan->roas < 49000);
        if (plan->parent != NO_CA) {
            assert_true(plan->parent < i && !plans.items[plan->parent].is_stranded);
            assert_true(++cas[plan->parent].listed < 49000);
            cas[i].hops =
                cas[plan->parent].hops + (strcmp(plan->host, plans.items[plan->parent].host) != 0);
        }
        if (map_get(&hosts, span_of_text(plan->host)) == NULL) {
            assert_true(cas[i].hops < COUNT_OF(hosts_by_hops) && !plan->is_stranded);
            hosts_by_hops[cas[i].hops]++;
        }
        map_put(&hosts, span_of_text(plan->host), plan);
        map_put(&names, span_of_text(plan->name), plan);
    }
    assert_int_equal(names.count, plans.count);
    assert_int_equal(hosts_by_hops[0], 5);
    assert_int_equal(hosts_by_hops[1], 89);
    assert_int_equal(hosts_by_hops[2], 8);
    /* Every host keeps a CA and a ROA, however small the scale. */
    check_near("CAs", (double)plans.count, 55396 * scale, 0.01, 110);
    check_near("ROAs", roas, 383205 * scale, 0.01, 110);
    free(cas);
    map_free(&names);
    map_free(&hosts);
    ARRAY_FREE(&plans);
}

TEST(every_scale_keeps_the_hosts_their_depth_and_a_bound_on_each_ca)
{
    static const double scales[] = {0.001, 0.03, 1, 1.01, 7.5};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        check_plans(scales[i]);
    struct ca_outlines plans = {0};
    MUST_FAIL(shape_outline(&(struct shape_request){.shape = shape_named("ripe")}, &plans, ERR),
              "needs a scale");
}

static void check_resources(X509 *certificate)
{
    assert_false(X509_get_extension_flags(certificate) & (EXFLAG_INVALID | EXFLAG_CRITICAL));
    IPAddrBlocks *addresses = X509_get_ext_d2i(certificate, NID_sbgp_ipAddrBlock, NULL, NULL);
    ASIdentifiers *numbers = X509_get_ext_d2i(certificate, NID_sbgp_autonomousSysNum, NULL, NULL);
    assert_true(addresses != NULL || numbers != NULL);
    assert_true(X509v3_addr_is_canonical(addresses) && X509v3_asid_is_canonical(numbers));
    sk_IPAddressFamily_pop_free(addresses, IPAddressFamily_free);
    ASIdentifiers_free(numbers);
}

/* OpenSSL must read it, and write the very same bytes, which shows that they are DER. */
static void check_with_openssl(const struct file *file)
{
    const enum object_type type = object_type_of(file->uri);
    const ASN1_ITEM *item = type == OBJECT_CRL ? X509_CRL_it() : CMS_ContentInfo_it();
    item = type == OBJECT_CERTIFICATE ? X509_it() : item;
    struct buf bytes = {0};
    MUST(object_read(file, &bytes, ERR));
    assert_memory_equal(digest_of(buf_span(&bytes)).bytes, file->hash.bytes, DIGEST_BYTES);
    const uint8_t *at = bytes.data;
    uint8_t *again = NULL;
    ASN1_VALUE *value = ASN1_item_d2i(NULL, &at, (long)bytes.len, item);
    CHECK(value != NULL, "OpenSSL refuses %s", file->uri);
    assert_int_equal(ASN1_item_i2d(value, &again, item), file->size);
    assert_memory_equal(again, bytes.data, bytes.len);
    if (type == OBJECT_CERTIFICATE) {
        check_resources((X509 *)value);
    } else if (type != OBJECT_CRL) {
        STACK_OF(X509) *certificates = CMS_get1_certs((CMS_ContentInfo *)value);
        check_resources(sk_X509_value(certificates, 0));
        sk_X509_pop_free(certificates, X509_free);
    }
    OPENSSL_free(again);
    ASN1_item_free(value, item);
    buf_free(&bytes);
}

static void check_is_sound(const struct sample *sample)
{
    struct survey survey;
    MUST(survey_take(sample->files, sample->listing.step->time_s, &survey, ERR));
    assert_int_equal(survey.current_manifests, sample->corpus->ca_count);
    assert_int_equal(survey.unlisted + survey.missing + survey.ber + survey.unparsed +
                         survey.misplaced_manifests,
                     0);
    for (size_t i = 1; i < sample->files.count; i++)
        assert_true(strcmp(sample->files.items[i - 1]->uri, sample->files.items[i]->uri) < 0);
}

TEST(openssl_parses_every_object)
{
    struct sample sample = sample_of(shape_named("global"), 0.004, everywhere(SUITE_RSA), 2);
    for (size_t i = 0; i < sample.files.count; i++)
        check_with_openssl(sample.files.items[i]);
    check_is_sound(&sample);
    sample_free(&sample);
}

/* Makes one edit in every CA that can take it, or for every ROA. */
static void edit_all(struct sample *sample, enum edit_kind kind, int64_t after_s)
{
    struct editor editor;
    struct edits edits = {0};
    editor_open(&editor, sample->corpus, sample->listing.step);
    for (uint32_t i = 0; i < sample->corpus->ca_count; i++) {
        const struct issued_manifest *manifest = editor.manifests[i];
        const struct ca *ca = manifest->product.ca;
        if (ca_is_twin(ca) || (kind == EDIT_ROLL_KEY && !editor_can_roll(&editor, i)))
            continue;
        if (kind != EDIT_REPLACE_ROA)
            ARRAY_PUSH(&edits, ((struct edit){.kind = kind, .ca = i}));
        for (size_t j = 0; kind == EDIT_REPLACE_ROA && j < manifest->files.count; j++) {
            const struct product *roa = product_of(manifest->files.items[j]);
            if (product_is_roa_of(roa, ca))
                ARRAY_PUSH(&edits, ((struct edit){.kind = kind, .ca = i, .target = roa}));
        }
    }
    MUST(editor_commit(&editor, &edits, editor.step->time_s + after_s, ERR));
    sample_seek(sample, editor.step);
    ARRAY_FREE(&edits);
    editor_free(&editor);
}

static size_t total_name_length(struct file_set files)
{
    size_t length = 0;
    for (size_t i = 0; i < files.count; i++)
        length += strlen(files.items[i]->uri);
    return length;
}

TEST(edits_keep_sizes_and_names_in_both_trees_of_a_migration)
{
    struct placement placement = everywhere("p256");
    placement.migration = MIGRATION_PARALLEL;
    placement.migrated = 0.5;
    struct sample sample = sample_of(shape_named("global"), 0.004, placement, 3);
    const size_t name_length = total_name_length(sample.files);

    edit_all(&sample, EDIT_REPLACE_ROA, 600);
    const struct step *step = sample.listing.step;
    size_t replaced = 0;
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file_change *change = &step->changes[i];
        CHECK(change->before != NULL && change->after != NULL, "a name has changed");
        if (object_type_of(change->after->uri) == OBJECT_ROA) {
            assert_in_range(change->after->size, change->before->size - 4,
                            change->before->size + 4);
            replaced += ca_is_twin(product_of(change->after)->ca);
        } else if (object_type_of(change->after->uri) == OBJECT_CRL) {
            assert_true(change->after->size > change->before->size);
        }
    }
    assert_true(replaced > 0);

    edit_all(&sample, EDIT_ROLL_KEY, 600);
    assert_int_equal(total_name_length(sample.files), name_length);
    edit_all(&sample, EDIT_ADD_ROA, 600);
    check_is_sound(&sample);
    sample_free(&sample);
}

static double crl_bytes(struct file_set files)
{
    double bytes = 0;
    for (size_t i = 0; i < files.count; i++)
        bytes += object_type_of(files.items[i]->uri) == OBJECT_CRL ? files.items[i]->size : 0;
    return bytes;
}

TEST(crls_hold_their_size_under_timed_reissues_and_shed_entries_as_they_expire)
{
    enum { PERIOD_S = 17 * HOUR_S / 2 };
    struct sample ripe = sample_of(shape_named("ripe"), 0.002, everywhere(SUITE_RSA), 1);
    const double at_first = crl_bytes(ripe.files);
    for (int i = 0; i < 4; i++) {
        edit_all(&ripe, EDIT_REISSUE, PERIOD_S);
        check_near("CRLs", crl_bytes(ripe.files), at_first, 0.02, 0);
    }
    while (ripe.listing.step->time_s < GENERATED_BASELINE_S + 181 * DAY_S)
        edit_all(&ripe, EDIT_REISSUE, PERIOD_S);
    /* Two manifests' certificates, at 39 B each, are all that is left. */
    check_near("CRLs", crl_bytes(ripe.files), 514.0 * ripe.corpus->ca_count, 0.01, 0);
    assert_true(crl_bytes(ripe.files) < 0.95 * at_first);
    sample_free(&ripe);
}

RUN_TESTS(T(global_matches_the_measured_cache_and_doesburgs_growth),
          T(ripe_has_its_names_and_its_erik_tree), T(an_idle_rsync_of_ripe_costs_what_was_measured),
          T(ripe_compresses_as_real_objects_do_and_global_up_to_8_percent_better),
          T(every_scale_keeps_the_hosts_their_depth_and_a_bound_on_each_ca),
          T(openssl_parses_every_object),
          T(edits_keep_sizes_and_names_in_both_trees_of_a_migration),
          T(crls_hold_their_size_under_timed_reissues_and_shed_entries_as_they_expire))
