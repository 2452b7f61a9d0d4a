/* rrdp-patch: its frames against the zstd program, its client on the manual's example, and runs. */
#include "tests/support/forged.h"

#include <signal.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/rng.h"
#include "protocols/common/fault.h"
#include "protocols/rrdp/patch.h"
#include "protocols/rrdp/xml.h"
#include "sim/workload/scenario.h"

#define ORIGIN "https://rpki.example.net"
#define URI "rsync://rpki.example.net/repo/a.mft"
#define VERSION(number) "manifest " #number " lists a.roa, b.roa and c.roa"

static void check_against_the_program(struct span base, struct span content)
{
    SCOPED(buf_free) struct buf patch = {0};
    SCOPED(buf_free) struct buf again = {0};
    rrdp_patch_codec.write(&patch, base, content);
    MUST(fs_write("base", base, ERR) && fs_write("new", content, ERR) &&
         fs_write("ours", buf_span(&patch), ERR));
    must_run("zstd -qf -3 --patch-from=base new -o theirs");
    check_near(text("a patch for %zu B", content.len), (double)patch.len,
               (double)read_whole("theirs").len, 0.05, 100);
    must_run("zstd -qfd --patch-from=base ours -o made");
    assert_true(span_equal(read_whole("made"), content));
    MUST(rrdp_patch_codec.read(&again, base, read_whole("theirs"), ERR));
    assert_true(span_equal(buf_span(&again), content));
}

static void check_one_roa(uint32_t roas, const char *suite)
{
    struct corpus *corpus = generated_corpus(
        (struct shape_request){.shape = shape_find("single-ca"), .roas = roas}, suite, 1);
    const struct change_request request = {.scenario = SCENARIO_ONE_ROA};
    const struct step *step =
        scenario_add_step(corpus, corpus->baseline, &request, &(bool){false}, ERR);
    assert_int_equal(step->change_count, 3);
    for (size_t i = 0; i < step->change_count; i++) {
        SCOPED(buf_free) struct buf base = {0};
        SCOPED(buf_free) struct buf content = {0};
        MUST(object_read(step->changes[i].before, &base, ERR));
        MUST(object_read(step->changes[i].after, &content, ERR));
        check_against_the_program(buf_span(&base), buf_span(&content));
    }
    corpus_free(corpus);
}

/* As in a CRL, a few entries leave from anywhere, and a few come at the end. */
static void check_long_list(uint32_t entries)
{
    SCOPED(buf_free) struct buf base = {0};
    SCOPED(buf_free) struct buf content = {0};
    struct rng rng = rng_for(1, "test list", entries, 0);
    for (uint32_t i = 0; i < entries + 10; i++) {
        char entry[] = "0123456789abcdef\x17\x0d"
                       "260901120000Z0\x21\x02\x10";
        rng_fill(&rng, (uint8_t *)entry, 16);
        if (i < entries)
            buf_add(&base, span_of(entry, sizeof entry));
        if (rng_below(&rng, entries) >= 10)
            buf_add(&content, span_of(entry, sizeof entry));
    }
    check_against_the_program(buf_span(&base), buf_span(&content));
}

TEST(patches_are_those_of_the_zstd_program)
{
    need_program("zstd");
    check_one_roa(3, "ml-dsa-65");
    check_one_roa(600, "rsa-2048");
    check_one_roa(12000, "rsa-2048");
    check_long_list(3000);
    check_long_list(110000);
}

TEST(a_frame_is_refused_before_anything_is_allocated)
{
    const struct {
        struct span frame;
        const char *reason;
    } cases[] = {
        /* Each has one last block, of one repeated byte. This states 64 MiB and one byte. */
        {SPAN("\x28\xb5\x2f\xfd\xa0\x01\x00\x00\x04\x0b\x00\x00x"), "limit of 64 MiB"},
        {SPAN("\x28\xb5\x2f\xfd\xc0\x00\x01\x00\x00\x00\x01\x00\x00\x00\x0b\x00\x00x"),
         "limit of 64 MiB"},
        {SPAN("\x28\xb5\x2f\xfd\x00\x00\x0b\x00\x00x"), "does not state the size"},
        {SPAN("\x28\xb5\x2f\xfd\x20\x01\x0b\x00\x00xy"), "not one whole zstd frame"},
        {SPAN("\x28\xb5\x2f\xfd\x20\x01\x0b\x00"), "not one whole zstd frame"},
        {SPAN("\x50\x2a\x4d\x18\x00\x00\x00\x00"), "not one whole zstd frame"},
        {SPAN(""), "not one whole zstd frame"},
    };
    SCOPED(buf_free) struct buf out = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MUST_FAIL(rrdp_patch_codec.read(&out, SPAN("base"), cases[i].frame, ERR), cases[i].reason);
        assert_int_equal(out.capacity, 0);
    }
    /* These state 2 bytes, and make 1 and 3. */
    MUST_FAIL(rrdp_patch_codec.read(&out, SPAN(""), SPAN("\x28\xb5\x2f\xfd\x20\x02\x0b\0\0x"), ERR),
              "corrupt");
    MUST_FAIL(rrdp_patch_codec.read(&out, SPAN(""), SPAN("\x28\xb5\x2f\xfd\x20\x02\x1b\0\0x"), ERR),
              "corrupt");
    assert_int_equal(out.len, 0);
}

static const char *hash_text(struct span content)
{
    SCOPED(buf_free) struct buf hex = {0};
    const struct digest hash = digest_of(content);
    hex_encode(&hex, digest_span(&hash));
    return text("%s", buf_text(&hex));
}

static const char *base64_text(struct span content)
{
    SCOPED(buf_free) struct buf digits = {0};
    base64_encode(&digits, content);
    return text("%s", buf_text(&digits));
}

static void write_rrdp(const char *name, const char *kind, int serial, const char *body)
{
    write_text(name, text("<%s xmlns='" RRDP_NAMESPACE "' version='%d' serial='%d' "
                          "session_id='9df4b597-af9e-4dca-bdda-719cce2c4e28'>%s</%s>",
                          kind, strcmp(kind, "delta") == 0 ? 2 : 1, serial, body, kind));
}

static const char *link_to(const char *name)
{
    return text("uri='" ORIGIN "/%s' hash='%s'", name, hash_text(read_whole(name)));
}

/* The deltas are in the files 2.xml and on. */
static void announce(int serial, const char *content)
{
    write_rrdp("s.xml", "snapshot", serial,
               text("<publish uri='" URI "'>%s</publish>", base64_text(span_of_text(content))));
    const char *links = text("<snapshot %s/>", link_to("s.xml"));
    for (int i = 2; i <= serial; i++)
        links = text("%s<delta serial='%d' %s/>", links, i, link_to(text("%d.xml", i)));
    write_rrdp("n.xml", "notification", serial, links);
}

static const char *patch_element(const char *base, struct span patch)
{
    return text("<patch uri='" URI "' hash='%s'>%s</patch>", hash_text(span_of_text(base)),
                base64_text(patch));
}

static void write_patch_delta(int serial, const char *base, const char *content)
{
    SCOPED(buf_free) struct buf patch = {0};
    rrdp_patch_codec.write(&patch, span_of_text(base), span_of_text(content));
    write_rrdp(text("%d.xml", serial), "delta", serial, patch_element(base, buf_span(&patch)));
}

/* Requests that are in flight together end in reverse, so a patch comes before its base. */
static void answer_from_files(struct http_sync *sync)
{
    SCOPED_MEMORY ARRAY(struct request *) in_flight = {0};
    for (;;) {
        struct request *request = http_sync_next(sync);
        if (request != NULL) {
            ARRAY_PUSH(&in_flight, request);
            continue;
        }
        if (in_flight.count == 0)
            return;
        request = in_flight.items[--in_flight.count];
        sync->ops->take_head(sync, request, &(struct response_head){.status = 200});
        sync->ops->take_data(sync, request, read_whole(strrchr(request->url, '/') + 1));
        http_sync_end(sync, request, NULL);
    }
}

/* The sync must end with this content. Gives why it took the snapshot. */
static enum cause sync_to(const char *protocol, struct sync_setup *setup, const char *content)
{
    struct http_sync *sync = protocol_find(protocol)->sync_new(setup);
    answer_from_files(sync);
    const enum cause cause = sync->snapshot_cause;
    struct store *before = setup->store;
    MUST(http_sync_finish(sync, &setup->store, ERR));
    store_release(before);
    const struct file *file = file_set_find(store_files(setup->store), URI);
    SCOPED(buf_free) struct buf held = {0};
    MUST(setup->vault->get(setup->vault->context, &file->hash, &held, ERR));
    assert_string_equal(buf_text(&held), content);
    assert_int_equal(file->size, held.len);
    return cause;
}

struct trial {
    const char *protocol;
    bool loses_vault;
    struct client_rules rules;
};

/* From version 41 at the first serial, to 43 at the third. */
static enum cause follow_deltas(struct trial trial)
{
    struct vault vault = memory_vault();
    struct sync_setup setup = {.url = ORIGIN "/n.xml", .vault = &vault, .rules = trial.rules};
    announce(1, VERSION(41));
    sync_to(trial.protocol, &setup, VERSION(41));
    if (trial.loses_vault)
        vault = memory_vault();
    announce(3, VERSION(43));
    const enum cause cause = sync_to(trial.protocol, &setup, VERSION(43));
    store_release(setup.store);
    return cause;
}

static void write_the_manuals_delta(void)
{
    const char *manual = text("%.*s", SPAN_ARGS(read_whole(RPKISIM_SOURCE "/docs/rrdp-patch.md")));
    const char *start = strstr(manual, "<delta xmlns");
    assert_non_null(start);
    write_text("2.xml", text("%.*s", (int)(strstr(start, "```") - start), start));
}

TEST(a_client_follows_patches_or_takes_the_snapshot)
{
    const struct trial usual = {.protocol = "rrdp-patch"};
    write_the_manuals_delta();
    write_patch_delta(3, VERSION(42), VERSION(43));
    assert_int_equal(follow_deltas(usual), CAUSE_NONE);
    assert_int_equal(follow_deltas((struct trial){.protocol = "rrdp"}), CAUSE_BAD_DELTA);
    assert_int_equal(follow_deltas((struct trial){.protocol = "rrdp-patch", .loses_vault = true}),
                     CAUSE_NO_BASE);

    write_patch_delta(3, VERSION(41), VERSION(43));
    assert_int_equal(follow_deltas(usual), CAUSE_NO_BASE);
    write_patch_delta(3, VERSION(42), VERSION(43));
    replace_in_file("3.xml", "version='2'", "version='1'");
    assert_int_equal(follow_deltas(usual), CAUSE_BAD_DELTA);

    write_patch_delta(3, VERSION(42), VERSION(43) VERSION(43));
    const struct trial capped = {.protocol = "rrdp-patch", .rules.most_object_bytes = 79};
    assert_int_equal(follow_deltas(capped), CAUSE_LARGE_OBJECT_IN_DELTA);
}

static void note_sentence(void *sentence, const char *told)
{
    *(const char **)sentence = text("%s", told);
}

TEST(the_sum_of_what_patches_make_is_bounded)
{
    const char *element =
        patch_element(VERSION(41), SPAN("\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x04\x0b\x00\x00x"));
    SCOPED(buf_free) struct buf body = {0};
    for (int i = 0; i < 128; i++)
        buf_add_text(&body, element);
    write_rrdp("2.xml", "delta", 2, buf_text(&body));
    const char *told = "";
    const struct vault vault = memory_vault();
    struct sync_setup setup = {
        .url = ORIGIN "/n.xml", .vault = &vault, .notices = {note_sentence, (void *)&told}};
    announce(1, VERSION(41));
    sync_to("rrdp-patch", &setup, VERSION(41));
    announce(2, VERSION(42));
    assert_int_equal(sync_to("rrdp-patch", &setup, VERSION(42)), CAUSE_BAD_DELTA);
    CONTAINS(told, "limit of 8 GiB");
    store_release(setup.store);
}

TEST(sync_patches_its_folder_from_serve)
{
    struct program server =
        start_program("rpkisim serve --protocol rrdp-patch --roas 300 --port 0 --rsync-port 0");
    const char *url = await_line(&server, "rrdp    ");
    const char *from = text("sync %s --ca-file %s", url, await_line(&server, "ca-file "));
    const char *sync = text("%s --cache patched --protocol rrdp-patch", from);
    await_line(&server, "step    0");
    only_record(sync);
    assert_int_equal(write(server.input, "\n", 1), 1);
    await_line(&server, "step    1");
    assert_int_equal(write(server.input, "\n", 1), 1);
    await_line(&server, "step    2");
    const json_t *record = only_record(sync);
    only_record(text("%s --cache whole", from));
    kill(server.pid, SIGINT);
    finish_program(server);
    assert_int_equal(number_in(record, "requests"), 3);
    assert_true(number_in(record, "payload_bytes") < number_in(record, "needed_bytes") / 3);
    assert_true(json_is_true(json_object_get(record, "nonstandard")));
    must_run("diff -r -x .rpkisim-* whole patched");
}

static void compare_fidelities(const char *flags)
{
    const json_t *real = records_of(text("run --protocol rrdp-patch %s", flags));
    const json_t *estimated =
        records_of(text("run --protocol rrdp-patch --fidelity sizes %s", flags));
    assert_true(json_array_size(real) > 0);
    for (size_t i = 0; i < json_array_size(real); i++) {
        const json_t *expected = json_array_get(real, i);
        const json_t *actual = json_array_get(estimated, i);
        assert_string_equal(text_in(expected, "outcome"), "ok");
        assert_true(json_is_true(json_object_get(actual, "nonstandard")));
        check_near(flags, number_in(actual, "requests"), number_in(expected, "requests"), 0, 0);
        check_near(flags, number_in(actual, "payload_bytes"), number_in(expected, "payload_bytes"),
                   0.05, 0);
    }
}

TEST(sizes_agree_with_bytes)
{
    compare_fidelities("--roas 200 --suite rsa-2048,ml-dsa-65 --scenario churn --churn 30%");
    /* Most of these manifests are long, and so only estimated. */
    compare_fidelities(
        "--roas 1500 --suite rsa-2048 --manifest-order sorted,shuffled --duration 1h "
        "--warm-up 0s --clients 1 --poll 20min --roa-rate 50%");
}

TEST(a_small_repository_lists_more_patched_deltas)
{
    const json_t *records =
        records_of("run --roas 1000 --suite rsa-2048 --protocol rrdp,rrdp-patch "
                   "--duration 2h --warm-up 0s --poll 1h --clients 1 --roa-rate 100%");
    assert_string_equal(text_in(json_array_get(records, 0), "limit"), "delta-size");
    assert_int_equal(number_in(json_array_get(records, 1), "snapshot_fallbacks"), 0);
}

TEST(in_a_mix_each_has_files_of_its_own)
{
    const char *run = "run --roas 50 --suite rsa-2048 --duration 1h --warm-up 0s --roa-rate 100% "
                      "--cdn generic --set cdn.edges=1";
    const json_t *mix =
        only_record(text("%s --clients 40 --protocol-mix rrdp:50,rrdp-patch:50", run));
    const json_t *apart = records_of(text("%s --clients 20 --protocol rrdp,rrdp-patch", run));
    static const char *const fields[] = {"origin_bytes", "server_storage_bytes"};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        check_near(fields[i], number_in(mix, fields[i]),
                   number_in(json_array_get(apart, 0), fields[i]) +
                       number_in(json_array_get(apart, 1), fields[i]),
                   0.1, 0);
}

/* A run is `ok` only if the cache is what was published. */
TEST(every_fault_ends_as_it_does_without_patches)
{
    for (enum fault_kind kind = FAULT_NONE + 1; kind < FAULT_KIND_COUNT; kind++) {
        const json_t *records =
            records_of(text("run --roas 20 --suite rsa-2048 --scenario one-roa --protocol "
                            "rrdp,rrdp-patch --fault %s",
                            fault_kind_name(kind)));
        static const char *const fields[] = {"outcome", "limit", "fallback", "requests"};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            CHECK(json_equal(json_object_get(json_array_get(records, 0), fields[i]),
                             json_object_get(json_array_get(records, 1), fields[i])),
                  "%s: %s differs", fault_kind_name(kind), fields[i]);
    }
}

RUN_TESTS(T(patches_are_those_of_the_zstd_program),
          T(a_frame_is_refused_before_anything_is_allocated),
          T(a_client_follows_patches_or_takes_the_snapshot),
          T(the_sum_of_what_patches_make_is_bounded), T(sync_patches_its_folder_from_serve),
          T(sizes_agree_with_bytes), T(a_small_repository_lists_more_patched_deltas),
          T(in_a_mix_each_has_files_of_its_own), T(every_fault_ends_as_it_does_without_patches))
