/* Long CRLs, and the order of manifests. */
#include "tests/support/support.h"

#include <openssl/x509.h>

#include "base/utc.h"
#include "corpus/ca/edit.h"
#include "sim/config/shape_file.h"

/* A parent with a growing CRL, whose one child on another host has a steady one. */
#define TWO_HOSTS                                                                                  \
    "shape-version: 1\nhosts:\n"                                                                   \
    "- {name: up.example.net, cas: 6, roas: 4, hub-revoked: 4000, hub-expiring: 0}\n"              \
    "- {name: down.example.net, parent: up, cas: 1, roas: 40, serial-bytes: 8,\n"                  \
    "   large-cas: [{roas: 40, revoked: 3000, expiring: 100}]}\n"

struct hosts {
    struct arena arena;
    struct editor editor;
    uint32_t parent;
    uint32_t child;
};

static void hosts_open(struct hosts *self)
{
    *self = (struct hosts){0};
    MUST(fs_write("two.yaml", SPAN(TWO_HOSTS), ERR));
    const struct shape *shape = shape_file_read("./two.yaml", &self->arena, ERR);
    MUST(shape != NULL);
    struct corpus *corpus =
        generated_corpus((struct shape_request){.shape = shape, .scale = 1}, "p256", 1);
    editor_open(&self->editor, corpus, corpus->baseline);
    self->child = corpus->ca_count - 1;
    self->parent = self->editor.manifests[self->child]->product.ca->parent;
}

static void hosts_free(struct hosts *self)
{
    corpus_free(self->editor.corpus);
    editor_free(&self->editor);
    arena_free(&self->arena);
}

/* Replaces the child's certificate, and so many of its ROAs, some time after the last step. */
static void replace(struct hosts *self, size_t roas, int64_t after_s)
{
    SCOPED_MEMORY struct edits edits = {0};
    const struct issued_manifest *child = self->editor.manifests[self->child];
    for (size_t i = 0; edits.count < roas; i++) {
        const struct edit edit = {.kind = EDIT_RENEW_ROA,
                                  .ca = self->child,
                                  .target = product_of(paged_at(child->files, i))};
        if (product_is_roa_of(edit.target, child->product.ca))
            ARRAY_PUSH(&edits, edit);
    }
    const struct edit above = {.kind = EDIT_RECERTIFY,
                               .ca = self->parent,
                               .target = editor_certificate(&self->editor, self->child)};
    ARRAY_PUSH(&edits, above);
    MUST(editor_commit(&self->editor, &edits, self->editor.step->time_s + after_s, ERR));
}

static const struct file *crl_of(const struct hosts *self, uint32_t ca)
{
    return &self->editor.manifests[ca]->crl->product.object.file;
}

static X509_CRL *read_crl(const struct file *file)
{
    SCOPED(buf_free) struct buf bytes = {0};
    MUST(object_read(file, &bytes, ERR));
    const uint8_t *at = bytes.data;
    X509_CRL *crl = d2i_X509_CRL(NULL, &at, (long)bytes.len);
    assert_non_null(crl);
    return crl;
}

static int entries_of(const struct hosts *self, uint32_t ca)
{
    X509_CRL *crl = read_crl(crl_of(self, ca));
    const int count = sk_X509_REVOKED_num(X509_CRL_get_REVOKED(crl));
    X509_CRL_free(crl);
    return count;
}

TEST(a_crl_has_its_size_when_the_clock_starts_and_grows_from_there)
{
    static const int warm_ups_h[] = {0, 3, 7 * 24};
    for (size_t i = 0; i < COUNT_OF(warm_ups_h); i++) {
        struct hosts hosts;
        hosts_open(&hosts);
        hosts.editor.warm_up_s = (int64_t)warm_ups_h[i] * HOUR_S;
        for (int hour = 0; hour < warm_ups_h[i]; hour += 3)
            replace(&hosts, 10, 3 * (int64_t)HOUR_S);
        assert_int_equal(entries_of(&hosts, hosts.parent), 4000);
        assert_int_equal(entries_of(&hosts, hosts.child), 3000);

        const uint32_t size = crl_of(&hosts, hosts.parent)->size;
        for (int step = 0; step < 50; step++)
            replace(&hosts, 0, HOUR_S);
        assert_int_equal(entries_of(&hosts, hosts.parent), 4050);
        check_near("growth", crl_of(&hosts, hosts.parent)->size - size, 50 * 39, 0, 4);
        hosts_free(&hosts);
    }
}

TEST(a_timeline_starts_from_the_same_lists_after_any_warm_up)
{
    MUST(fs_write("two.yaml", SPAN(TWO_HOSTS), ERR));
    const json_t *records = records_of(
        "run --shape ./two.yaml --suite rsa-2048 --protocol rrdp --fidelity sizes "
        "--duration 2min --poll 1min "
        "--workload uniform --roa-rate 100% --max-ca-objects default,30 --warm-up 0s,72h");
    assert_int_equal(json_array_size(records), 4);
    /* The warm-up replaces 132 ROAs, whose entries would have 3.7 kB. */
    for (size_t i = 0; i < 4; i += 2)
        check_near("bytes", number_in(json_array_get(records, i + 1), "repo_bytes"),
                   number_in(json_array_get(records, i), "repo_bytes"), 0, 200);
}

TEST(a_parent_republishes_for_a_child_on_another_host)
{
    struct hosts hosts;
    hosts_open(&hosts);
    replace(&hosts, 0, HOUR_S);
    unsigned types = 0;
    assert_int_equal(hosts.editor.step->change_count, 3);
    for (size_t i = 0; i < 3; i++) {
        const char *uri = file_change_uri(&hosts.editor.step->changes[i]);
        CONTAINS(uri, "//up.example.net/");
        types |= 1U << object_type_of(uri);
    }
    assert_int_equal(types, 1 << OBJECT_CERTIFICATE | 1 << OBJECT_CRL | 1 << OBJECT_MANIFEST);
    hosts_free(&hosts);
}

TEST(a_steady_crl_keeps_its_size_and_loses_entries_all_over)
{
    struct hosts hosts;
    hosts_open(&hosts);
    X509_CRL *first = read_crl(crl_of(&hosts, hosts.child));
    /* An entry has a serial number, a time of 13 bytes and three headers. */
    check_near("bytes", crl_of(&hosts, hosts.child)->size, 3000 * (8 + 13 + 6), 0, 300);
    for (int step = 0; step < 4 * 10; step++)
        replace(&hosts, 25, 6 * (int64_t)HOUR_S);
    check_near("after 10 days", entries_of(&hosts, hosts.child), 3000, 0.03, 0);

    X509_CRL *later = read_crl(crl_of(&hosts, hosts.child));
    int gone[5] = {0};
    for (int i = 0; i < 3000; i++) {
        const X509_REVOKED *entry = sk_X509_REVOKED_value(X509_CRL_get_REVOKED(first), i);
        gone[i / 600] +=
            X509_CRL_get0_by_serial(later, NULL, X509_REVOKED_get0_serialNumber(entry)) == 0;
    }
    for (size_t i = 0; i < COUNT_OF(gone); i++)
        check_near("gone from a fifth", gone[i], 200, 0.2, 0);
    X509_CRL_free(first);
    X509_CRL_free(later);

    for (int step = 0; step < 4 * 30; step++)
        replace(&hosts, 25, 6 * (int64_t)HOUR_S);
    check_near("once all the first have gone", entries_of(&hosts, hosts.child), 3000, 0.03, 0);
    hosts_free(&hosts);
}

TEST(a_shape_cannot_ask_for_more_entries_than_the_limit)
{
    MUST(fs_write("long.yaml",
                  SPAN("shape-version: 1\nhosts:\n- {name: a.example.net, cas: 3, hub-revoked: 1M, "
                       "large-cas: [{revoked: 1M}]}\n"),
                  ERR));
    CONTAINS(run_program("rpkisim run --shape ./long.yaml --scale 51").errors,
             "limit of 100,000,000 revoked entries");
}

/* The names that a manifest lists, each on a line. */
static const char *names_in(const char *path)
{
    SCOPED(parsed_manifest_free) struct parsed_manifest parsed = {0};
    SCOPED(buf_free) struct buf names = {0};
    MUST(parse_manifest(read_whole(path), &parsed, ERR));
    for (size_t i = 0; i < parsed.entries.count; i++)
        buf_printf(&names, "%.*s\n", SPAN_ARGS(parsed.entries.items[i].name));
    return text("%s", buf_text(&names));
}

static const char *sorted(const char *lines)
{
    MUST(fs_write("lines", span_of_text(lines), ERR));
    return must_run("env LC_ALL=C sort lines");
}

struct orders {
    const char *before;
    const char *after;
};

/* Of the manifest that is reissued when the largest CA replaces a ROA. */
static struct orders orders_of(const char *flags)
{
    must_run("rm -rf old new");
    must_run(text("rpkisim corpus %s --scenario initial --out old", flags));
    must_run(text("rpkisim corpus %s --scenario one-roa --target-ca largest --out new", flags));
    const char *differences = run_program("diff -rq old/cache new/cache").out;
    const char *end = strstr(differences, ".mft differ");
    assert_non_null(end);
    const char *start = end;
    while (*start != ' ')
        start--;
    start += strlen(" new/");
    return (struct orders){names_in(text("old/%.*s.mft", (int)(end - start), start)),
                           names_in(text("new/%.*s.mft", (int)(end - start), start))};
}

static void check_is_sorted(const char *names)
{
    assert_string_equal(names, sorted(names));
}

/* Hardly any file may have the neighbour that it had before. */
static void check_is_reordered(struct orders orders)
{
    int pairs = 0;
    int kept = 0;
    for (const char *name = orders.after; strchr(name, '\n')[1] != '\0'; pairs++) {
        const char *next = strchr(name, '\n') + 1;
        const int len = (int)(strchr(next, '\n') - name);
        kept += strstr(orders.before, text("%.*s", len, name)) != NULL;
        name = next;
    }
    CHECK(pairs > 15 && kept < 5, "%d of %d pairs of names were kept", kept, pairs);
    assert_string_not_equal(orders.after, sorted(orders.after));
}

TEST(krill_lists_its_files_in_a_new_order_each_time)
{
    const char *krill = "--shape global --scale 0.01 --host br --suite p256";
    check_is_reordered(orders_of(krill));
    check_is_sorted(orders_of(text("%s --manifest-order sorted", krill)).after);
    check_is_sorted(orders_of("--shape global --scale 0.01 --host twnic --suite p256").after);
    check_is_sorted(orders_of("--roas 30 --suite p256").after);

    const struct orders imposed = orders_of("--roas 30 --suite p256 --manifest-order shuffled");
    check_is_reordered(imposed);
    assert_string_equal(sorted(imposed.before), sorted(imposed.after));
}

TEST(a_real_ca_reissues_in_its_own_kind_of_order)
{
    const char *krill = text("--from %s", data_path("caches/roa-net.tar.gz"));
    const struct orders own = orders_of(krill);
    check_is_reordered(own);
    const struct orders imposed = orders_of(text("%s --manifest-order sorted", krill));
    assert_string_equal(imposed.before, own.before);
    check_is_sorted(imposed.after);

    must_run("rm -rf tidy");
    must_run("rpkisim corpus --roas 30 --suite p256 --scenario initial --out tidy");
    check_is_sorted(orders_of("--from tidy/cache").after);
    check_is_reordered(orders_of("--from tidy/cache --manifest-order shuffled"));
    CONTAINS(run_program("rpkisim run --from tidy/cache --scenario initial --protocol rrdp "
                         "--manifest-order shuffled")
                 .errors,
             "keep their order until they are reissued");
}

TEST(every_protocol_follows_shuffled_manifests)
{
    const json_t *records =
        records_of("run --shape many-cas --cas 3 --roas 60 --suite p256 --manifest-order shuffled "
                   "--scenario initial,churn,rollover --protocol rsync,rrdp,erik,erik-prefetch");
    assert_int_equal(json_array_size(records), 12);
    for (size_t i = 0; i < 12; i++)
        assert_string_equal(text_in(json_array_get(records, i), "outcome"), "ok");
}

RUN_TESTS(T(a_crl_has_its_size_when_the_clock_starts_and_grows_from_there),
          T(a_timeline_starts_from_the_same_lists_after_any_warm_up),
          T(a_parent_republishes_for_a_child_on_another_host),
          T(a_steady_crl_keeps_its_size_and_loses_entries_all_over),
          T(a_shape_cannot_ask_for_more_entries_than_the_limit),
          T(krill_lists_its_files_in_a_new_order_each_time),
          T(a_real_ca_reissues_in_its_own_kind_of_order),
          T(every_protocol_follows_shuffled_manifests))
