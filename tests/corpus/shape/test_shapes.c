#include "tests/support/support.h"

#include <math.h>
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

static struct sample sample_for(struct shape_request request, struct placement placement,
                                uint64_t seed)
{
    struct ca_outlines plans = {0};
    struct sample sample = {.corpus = corpus_new(seed, NULL)};
    MUST(shape_outline(&request, &plans, ERR));
    sample.corpus->threads = parallel_processors();
    MUST(generate_baseline(sample.corpus, &plans, &placement, ERR));
    ARRAY_FREE(&plans);
    sample_seek(&sample, sample.corpus->baseline);
    return sample;
}

static struct sample sample_of(const struct shape *shape, double scale, struct placement placement,
                               uint64_t seed)
{
    return sample_for((struct shape_request){.shape = shape, .scale = scale}, placement, seed);
}

static void sample_free(struct sample *sample)
{
    listing_free(&sample->listing);
    corpus_free(sample->corpus);
}

static void check_figure(const char *what, const char *figure, double actual, double expected,
                         double share)
{
    check_near(text("%s, %s", what, figure), actual, expected, share, 0);
}

/* A number in the first row of a measured table that starts so. No cell before it has a comma. */
static double measured(const char *table, const char *start, size_t column)
{
    const char *rows = (const char *)read_whole(data_path(text("rpki-2026/%s.csv", table))).data;
    const char *at = strstr(rows, text("\n%s,", start));
    CHECK(at != NULL, "%s has no row for %s", table, start);
    for (; column > 0; column--)
        at = strchr(at, ',') + 1;
    return strtod(at, NULL);
}

static const struct issued_manifest *manifest_of(const struct file *file)
{
    return object_of(file)->manifest != NULL ? (const void *)file : NULL;
}

/* The files that a validator finds, from the trust anchors down. The caller frees them. */
static struct file_list reachable_files(const struct sample *sample)
{
    struct editor editor;
    struct file_list files = {0};
    editor_open(&editor, sample->corpus, sample->listing.step);
    for (size_t i = 0; i < sample->files.count; i++) {
        const struct file *file = sample->files.items[i];
        if (manifest_of(file) != NULL && product_of(file)->ca->parent == NO_CA)
            ARRAY_PUSH(&files, file);
    }
    for (size_t i = 0; i < files.count; i++) {
        const struct product *product = product_of(files.items[i]);
        const struct issued_manifest *manifest = manifest_of(files.items[i]);
        for (size_t j = 0; manifest != NULL && j < manifest->files.count; j++)
            ARRAY_PUSH(&files, paged_at(manifest->files, j));
        if (product->kind == PRODUCT_CERTIFICATE &&
            editor.manifests[product->subject->index] != NULL)
            ARRAY_PUSH(&files, &editor.manifests[product->subject->index]->product.object.file);
    }
    editor_free(&editor);
    file_list_sort(&files);
    return files;
}

static struct file_set files_on(struct file_set files, const struct host_model *host)
{
    return file_set_under(files, span_of_text(text("rsync://%s/", host->host)));
}

struct summary {
    double count;
    double median;
    double largest;
    double total;
};

static int compare_sizes(const void *a, const void *b)
{
    return ORDER_OF(*(const uint32_t *)a, *(const uint32_t *)b);
}

static struct summary summarise(struct file_set files, const char *extension)
{
    SCOPED_MEMORY ARRAY(uint32_t) sizes = {0};
    struct summary summary = {0};
    for (size_t i = 0; i < files.count; i++) {
        if (text_ends_with(files.items[i]->uri, extension)) {
            ARRAY_PUSH(&sizes, files.items[i]->size);
            summary.total += files.items[i]->size;
        }
    }
    if (sizes.count == 0)
        return summary;
    ARRAY_SORT(&sizes, compare_sizes);
    const uint32_t median = sizes.items[sizes.count / 2];
    return (struct summary){(double)sizes.count, median, sizes.items[sizes.count - 1],
                            summary.total};
}

static const struct {
    const char *extension;
    const char *name;
    size_t cache_column;
} kinds[] = {{".cer", "certificate", 2},
             {".crl", "crl", 3},
             {".mft", "manifest", 4},
             {".roa", "roa", 5},
             {".asa", "aspa", 6}};

static void check_kinds(struct file_set files)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *kind = kinds[i].name;
        const struct summary actual = summarise(files, kinds[i].extension);
        check_figure(kind, "count", actual.count, measured("sizes", kind, 2), 0.005);
        check_figure(kind, "bytes", actual.total, measured("sizes", kind, 3), 0.05);
        check_figure(kind, "median", actual.median, measured("sizes", kind, 5), 0.05);
        /* Tails end near the largest, and a seed may draw none so long. */
        check_figure(kind, "largest", actual.largest, measured("sizes", kind, 7), 0.15);
    }
}

static void check_hosts(const struct shape *shape, struct file_set files)
{
    enum { LARGE_OBJECTS = 2000 };
    static const char table[] = "cache-2026-09-30";
    size_t large_hosts = 0;
    assert_int_equal(shape->host_count, 75);
    for (size_t i = 0; i < shape->host_count; i++) {
        const char *real = shape->hosts[i]->stands_for;
        const struct file_set own = files_on(files, shape->hosts[i]);
        const double objects = measured(table, real, 1);
        /* A member has only one ASPA. */
        check_near(real, (double)own.count, objects, 0.02, 4);
        for (size_t j = 0; j + 1 < COUNT_OF(kinds); j++)
            check_figure(real, kinds[j].name, summarise(own, kinds[j].extension).count,
                         measured(table, real, kinds[j].cache_column), 0.02);
        if (objects > LARGE_OBJECTS)
            check_figure(real, "bytes", (double)file_set_bytes(own), measured(table, real, 7),
                         0.05);
        large_hosts += objects > LARGE_OBJECTS;
    }
    assert_int_equal(large_hosts, 14);
}

/* Nearly all of such a delta is the CA's manifest and CRL, in base64. */
static void check_reissues(struct file_set files)
{
    static const char *const reissues[][2] = {{"br", "registro.br,reissue"},
                                              {"ripe", "ripe.net,reissue,parent CA"},
                                              {"ripe-1", "ripe.net,reissue,a member CA"},
                                              {"lacnic", "lacnic.net,reissue"},
                                              {"apnic", "apnic.net,reissue"},
                                              {"ripe-paas-1", "paas.ripe.net,reissue"}};
    for (size_t i = 0; i < COUNT_OF(reissues); i++) {
        double bytes = 0;
        for (size_t j = 0; j < files.count; j++) {
            const struct issued_manifest *manifest = manifest_of(files.items[j]);
            if (manifest != NULL && strcmp(manifest->product.ca->name, reissues[i][0]) == 0)
                bytes += files.items[j]->size + manifest->crl->product.object.file.size;
        }
        check_figure(reissues[i][0], "reissue", bytes * 4 / 3,
                     measured("largest", reissues[i][1], 6), 0.03);
    }
}

/*
 * Yoshikawa's projections, in marokiki/pqc-rpki-lab, to which nothing is fitted. A suite adds the
 * same to each object of a kind, so a small sample gives that. scripts/accuracy.sh makes them
 * whole.
 */
static void check_projections(const struct shape *shape, struct file_set files)
{
    static const struct {
        const char *suite;
        double bytes;
    } projections[] = {{"ml-dsa-44", 3842631184}, {"ml-dsa-65", 5076188753}};
    struct sample old = sample_of(shape, 0.002, everywhere(SUITE_RSA), 1);
    for (size_t i = 0; i < COUNT_OF(projections); i++) {
        struct sample new = sample_of(shape, 0.002, everywhere(projections[i].suite), 1);
        double bytes = (double)file_set_bytes(files);
        for (size_t j = 0; j < COUNT_OF(kinds); j++) {
            const struct summary before = summarise(old.files, kinds[j].extension);
            const double growth = summarise(new.files, kinds[j].extension).total - before.total;
            bytes += summarise(files, kinds[j].extension).count * growth / before.count;
        }
        check_figure(projections[i].suite, "bytes", bytes, projections[i].bytes, 0.02);
        sample_free(&new);
    }
    sample_free(&old);
}

TEST(global_matches_the_measured_cache_host_by_host)
{
    data_path("rpki-2026");
    const struct shape *shape = shape_named("global-2026-09");
    struct sample global = sample_of(shape, 1, everywhere(SUITE_RSA), 1);
    SCOPED_MEMORY struct file_list reached = reachable_files(&global);
    check_kinds(file_list_view(&reached));
    check_hosts(shape, file_list_view(&reached));
    check_reissues(global.files);
    check_projections(shape, file_list_view(&reached));
    check_figure("APNIC's snapshot", "manifests",
                 summarise(files_on(global.files, shape_host(shape, "apnic")), ".mft").count,
                 measured("snapshots-2026-10-27", "rrdp.apnic.net", 6), 0.01);
    sample_free(&global);
}

TEST(a_host_alone_has_the_objects_that_it_has_among_the_others)
{
    static const char *const names[] = {"registro.br", "lacnic", "amazon.example.net", "ripe-paas"};
    struct placement placement = everywhere("p256");
    placement.migration = MIGRATION_PARALLEL;
    placement.migrated = 0.5;
    struct shape_request request = {.shape = shape_named("global"), .scale = 0.01};
    struct sample whole = sample_for(request, placement, 4);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        request.only_host = names[i];
        struct sample alone = sample_for(request, placement, 4);
        const struct file_set among = files_on(whole.files, shape_host(request.shape, names[i]));
        assert_true(among.count > 0);
        assert_int_equal(alone.files.count, among.count);
        for (size_t j = 0; j < among.count; j++) {
            assert_string_equal(alone.files.items[j]->uri, among.items[j]->uri);
            CHECK(digest_equal(&alone.files.items[j]->hash, &among.items[j]->hash), "%s differs",
                  among.items[j]->uri);
        }
        sample_free(&alone);
    }
    sample_free(&whole);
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
    /* The draft's partitions listed about 21,240 manifests, and RIPE NCC now has 22,809. */
    check_figure("Erik", "partitions", (double)file_set_bytes(tree.index->children),
                 4.52e6 * 22809 / 21240, 0.002);
    erik_tree_free(&tree);
    sample_free(&ripe);
}

/*
 * June 2025, in earlier revisions of that draft. RIPE NCC held 168.8 MB in March of that year, and
 * `ripe` has 196 MB, so it is scaled to that size. Its mix of objects is 18 months younger.
 */
TEST(an_idle_rsync_of_ripe_costs_what_was_measured)
{
    const json_t *record =
        json_array_get(records_of("run --shape ripe --scale 0.86 --suite rsa-2048 --scenario "
                                  "unchanged --protocol rsync --compression none"),
                       0);
    check_figure("idle rsync", "bytes",
                 number_in(record, "payload_down") + number_in(record, "payload_up"), 5.8e6, 0.06);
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
        const double leeway = strcmp(name, "global") == 0 ? 0.045 : 0;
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
    double crl_entries = 0;
    double roas = 0;
    for (size_t i = 0; i < plans.count; i++) {
        const struct ca_outline *plan = &plans.items[i];
        roas += plan->roas;
        cas[i].listed = plan->roas;
        assert_true(plan->roas < 49000);
        crl_entries = MAX_OF(crl_entries, plan->revoked);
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
    assert_int_equal(hosts_by_hops[1], 66);
    assert_int_equal(hosts_by_hops[2], 4);
    /* At the least scale, a few members hold the ROAs of many. */
    if (scale > 0.001)
        check_near("the longest CRL", crl_entries, 65312 * scale / ceil(scale), 0, 1);
    /* Every host keeps a CA and a ROA, however small the scale. Some are out of reach. */
    check_near("CAs", (double)plans.count, (54963 + 1993) * scale, 0.01, 110);
    check_near("ROAs", roas, (396799 + 2715) * scale, 0.01, 110);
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
    assert_int_equal(survey.current_manifests, summarise(sample->files, ".mft").count);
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
        if (manifest == NULL)
            continue;
        const struct ca *ca = manifest->product.ca;
        if (ca_is_twin(ca) || (kind == EDIT_ROLL_KEY && !editor_can_roll(&editor, i)))
            continue;
        if (kind != EDIT_REPLACE_ROA)
            ARRAY_PUSH(&edits, ((struct edit){.kind = kind, .ca = i}));
        for (size_t j = 0; kind == EDIT_REPLACE_ROA && j < manifest->files.count; j++) {
            const struct product *roa = product_of(paged_at(manifest->files, j));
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
    check_near("CRLs", crl_bytes(ripe.files), 514 * summarise(ripe.files, ".crl").count, 0.01, 0);
    assert_true(crl_bytes(ripe.files) < 0.95 * at_first);
    sample_free(&ripe);
}

RUN_TESTS(T(global_matches_the_measured_cache_host_by_host),
          T(a_host_alone_has_the_objects_that_it_has_among_the_others),
          T(ripe_has_its_names_and_its_erik_tree), T(an_idle_rsync_of_ripe_costs_what_was_measured),
          T(ripe_compresses_as_real_objects_do_and_global_up_to_8_percent_better),
          T(every_scale_keeps_the_hosts_their_depth_and_a_bound_on_each_ca),
          T(openssl_parses_every_object),
          T(edits_keep_sizes_and_names_in_both_trees_of_a_migration),
          T(crls_hold_their_size_under_timed_reissues_and_shed_entries_as_they_expire))
