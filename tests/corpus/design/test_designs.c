#include "tests/support/archives.h"

#include "corpus/catalogue/uri.h"
#include "corpus/design/design.h"

#define SMALL "--shape many-cas --cas 3 --roas 30 --suite ed25519 "

static double field_of(const json_t *records, size_t row, const char *field)
{
    return number_in(json_array_get(records, row), field);
}

/* With its tag and length */
static size_t element_bytes(size_t content_bytes)
{
    return content_bytes + 2 + (content_bytes > 127) + (content_bytes > 255);
}

/* RFC 5280, section 4.2.1.13: five elements around the URI's, in an extension. */
static size_t crl_pointer_bytes(const char *uri)
{
    size_t bytes = element_bytes(strlen(uri));
    for (size_t i = 0; i < 5; i++)
        bytes = element_bytes(bytes);
    return element_bytes(element_bytes(3) + bytes);
}

static struct file_set files_of(const struct step *step, struct listing *listing)
{
    listing_seek(listing, step);
    return listing_files(listing);
}

/* Both lists hold the same names, times and payloads, but for the CRLs. Gives how many those are.
 */
static size_t check_all_but_crls(struct file_set standard, struct file_set without)
{
    size_t crls = 0;
    for (size_t i = 0; i < standard.count; i++) {
        const struct file *file = standard.items[i];
        const struct file *other = file_set_find(without, file->uri);
        if (object_type_of(file->uri) == OBJECT_CRL) {
            crls++;
            continue;
        }
        CHECK(other != NULL && other->mtime_s == file->mtime_s, "%s differs", file->uri);
        if (object_type_of(file->uri) != OBJECT_ROA)
            continue;
        SCOPED(buf_free) struct buf content = {0};
        SCOPED(buf_free) struct buf other_content = {0};
        MUST(product_read_content(product_of(file), &content, ERR));
        MUST(product_read_content(product_of(other), &other_content, ERR));
        assert_true(span_equal(buf_span(&content), buf_span(&other_content)));
    }
    assert_int_equal(without.count, standard.count - crls);
    return crls;
}

static void check_sizes_by_hand(const char *flags)
{
    struct generated_history *standard = generate_history(text("%s --scenario initial", flags));
    struct generated_history *without =
        generate_history(text("%s --scenario initial --objects no-crl", flags));
    SCOPED(listing_free) struct listing old = {0};
    SCOPED(listing_free) struct listing new = {0};
    /* A trust anchor and three children */
    assert_int_equal(
        check_all_but_crls(files_of(standard->last, &old), files_of(without->last, &new)), 4);
    assert_int_equal(new.files.count, 30 + 4 + 3);
    for (size_t i = 0; i < new.files.count; i++) {
        const struct file *file = new.files.items[i];
        const char *crl_uri = product_of(file)->ca->authority.crl_uri;
        const size_t size = file_set_find(listing_files(&old), file->uri)->size;
        size_t saved = crl_pointer_bytes(crl_uri);
        size_t shorter_lengths = 0;
        if (object_type_of(file->uri) == OBJECT_MANIFEST) {
            saved += element_bytes(element_bytes(strlen(uri_name(crl_uri))) + element_bytes(33));
            shorter_lengths = 5; /* the elements around a list, which may fall below 256 bytes */
        }
        assert_in_range(file->size, size - saved - shorter_lengths, size - saved);
    }
    free_history(standard);
    free_history(without);
}

TEST(objects_lose_the_crl_its_entry_and_its_pointer)
{
    check_sizes_by_hand(SMALL);
    check_sizes_by_hand(SMALL "--ee-suite null-scheme");
    must_run("rpkisim corpus " SMALL "--out standard");
    check_sizes_by_hand("--from standard/cache");
}

TEST(nothing_that_is_written_names_a_crl)
{
    must_run("rpkisim corpus " SMALL "--scenario rollover --out source");
    /* A CRL goes even if it is missing or broken. */
    must_run("find source/cache -path */ca-1/*.crl -delete");
    must_run("find source/cache -path */ca-2/*.crl -exec truncate -s 9 {} ;");
    assert_int_equal(run_program("grep -rlF .crl source/cache").status, 0);
    static const char *const flags[] = {
        SMALL "--scenario rollover --migration parallel --manifest-order shuffled",
        SMALL "--scenario churn --aggregate-roas by-as --max-ca-objects 3", "--from source/cache",
        "--from source/cache --scenario churn --max-ca-objects 4 --suite p256"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const struct outcome made =
            run_program(text("rpkisim corpus %s --objects no-crl --out out%zu", flags[i], i));
        CHECK(made.status == 0, "%s", made.errors);
        CONTAINS(made.errors, "these objects are nonstandard");
        assert_int_equal(run_program(text("grep -rlF .crl out%zu/cache", i)).status, 1);
        assert_string_equal(must_run(text("find out%zu -name *.crl", i)), "");
        const json_t *survey = only_record(text("inspect out%zu/cache", i));
        assert_int_equal(number_in(survey, "missing") + number_in(survey, "unlisted"), 0);
    }
}

static void check_same_history(const char *flags)
{
    struct generated_history *standard = generate_history(flags);
    struct generated_history *without = generate_history(text("%s --objects no-crl", flags));
    assert_in_range(standard->last->depth, 5, 1000);
    assert_int_equal(without->last->depth, standard->last->depth);
    SCOPED(listing_free) struct listing old = {0};
    SCOPED(listing_free) struct listing new = {0};
    for (uint32_t depth = 0; depth <= standard->last->depth; depth++)
        check_all_but_crls(files_of(step_at_depth(standard->last, depth), &old),
                           files_of(step_at_depth(without->last, depth), &new));
    free_history(standard);
    free_history(without);
}

#define BUSY "--duration 2h --roa-rate 100% --reissue 1h "

TEST(cas_make_the_same_changes_with_and_without_crls)
{
    check_same_history(SMALL BUSY "--churn-kind mixed --event migration@1h+30min");
    check_same_history(SMALL BUSY "--aggregate-roas by-as");
    must_run("rpkisim corpus " SMALL "--out cache");
    check_same_history("--from cache/cache " BUSY);

    struct generated_history *history = generate_history(SMALL BUSY);
    write_deltas(history, "whole", true);
    write_deltas(history, "partial", false);
    free_history(history);
    check_same_history("--from whole --scenario replay");
    check_same_history("--from partial --scenario replay");
}

TEST(a_split_ca_fills_the_room_that_its_crl_leaves)
{
    const json_t *records =
        records_of("run --roas 12 --suite ed25519 --scenario initial --protocol "
                   "rrdp --max-ca-objects 5 --objects standard,no-crl");
    /* Each further part, of 3 ROAs or else of 4, adds a certificate, a manifest and any CRL. */
    const double unsplit = field_of(records_of("run --roas 12 --suite ed25519 --scenario initial "
                                               "--protocol rrdp"),
                                    0, "repo_objects");
    assert_int_equal(field_of(records, 0, "repo_objects"), unsplit + 3 * 3);
    assert_int_equal(field_of(records, 1, "repo_objects"), unsplit - 3 + 2 * 2);
}

TEST(sizes_agree_with_bytes_in_every_design_and_protocol)
{
    for (size_t i = 0; design_at(i) != NULL; i++) {
        const char *run =
            text("run --shape many-cas --cas 4 --roas 200 --suite rsa-2048 --objects %s "
                 "--ee-suite default,null --scenario initial,one-roa,churn,rollover",
                 design_at(i)->name);
        const json_t *counted = records_of(run);
        const json_t *estimated = records_of(text("%s --fidelity sizes", run));
        assert_int_equal(json_array_size(counted), 2 * 4 * 4);
        for (size_t row = 0; row < json_array_size(counted); row++) {
            const json_t *record = json_array_get(counted, row);
            assert_string_equal(text_in(record, "outcome"), "ok");
            assert_int_equal(json_is_true(json_object_get(record, "nonstandard")),
                             i > 0 || row >= 16);
            check_near(text("%s, row %zu", design_at(i)->name, row),
                       field_of(estimated, row, "wire_bytes"), number_in(record, "wire_bytes"),
                       0.05, 0);
        }
    }
}

TEST(erik_asks_for_no_crl_that_a_real_cache_lacks)
{
    must_run("rpkisim corpus " SMALL "--out gapped");
    must_run("find gapped/cache -path */ca-1/*.crl -delete");
    const json_t *records =
        records_of("run --from gapped/cache --objects no-crl --protocol erik "
                   "--scenario initial,unchanged,one-roa --fidelity bytes,sizes");
    assert_int_equal(json_array_size(records), 3 * 2);
    for (size_t row = 0; row < 6; row += 2) {
        assert_int_equal(field_of(records, row + 1, "requests"),
                         field_of(records, row, "requests"));
        assert_int_equal(field_of(records, row + 1, "needed_objects"),
                         field_of(records, row, "needed_objects"));
    }
    /* Only the index */
    assert_int_equal(field_of(records, 2, "requests"), 1);
}

TEST(users_are_told_that_a_design_is_nonstandard)
{
    const char *run = "rpkisim run --roas 2 --suite ed25519 --scenario initial";
    assert_null(strstr(must_run(text("%s --objects standard", run)), "nonstandard"));
    CONTAINS(must_run(text("%s --objects no-crl", run)), "nonstandard");
    CONTAINS(run_program(text("%s --objects no-crl --sign real", run)).errors, "rejects them");
}

RUN_TESTS(T(objects_lose_the_crl_its_entry_and_its_pointer), T(nothing_that_is_written_names_a_crl),
          T(cas_make_the_same_changes_with_and_without_crls),
          T(a_split_ca_fills_the_room_that_its_crl_leaves),
          T(sizes_agree_with_bytes_in_every_design_and_protocol),
          T(erik_asks_for_no_crl_that_a_real_cache_lacks),
          T(users_are_told_that_a_design_is_nonstandard))
