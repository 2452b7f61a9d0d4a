#include "tests/support/archives.h"
#include "tests/support/rig.h"
#include "tests/support/tamper.h"

#include "base/encoding.h"
#include "corpus/ca/edit.h"
#include "corpus/crypto/oid.h"
#include "protocols/erik/reader.h"
#include "protocols/erik/tree.h"

TEST(the_drafts_examples_decode_and_encode_to_the_same_bytes)
{
    static const char *const names[] = {"index", "partition", "segmentindex"};
    static const size_t entries[] = {256, 59, 2};
    for (enum erik_kind kind = 0; kind < ERIK_KIND_COUNT; kind++) {
        const struct span bytes = read_whole(data_path(text("erik/%s.der", names[kind])));
        struct erik_message message = {0};
        struct buf again = {0};
        MUST(erik_decode(bytes, kind, &message, ERR));
        assert_int_equal(message.entries.count, entries[kind]);
        erik_encode(&again, &message);
        assert_true(span_equal(buf_span(&again), bytes));
        MUST_FAIL(erik_decode(span_of(bytes.data, bytes.len - 1), kind, &message, ERR), "Erik");
        ARRAY_FREE(&message.entries);
        buf_free(&again);
    }
}

TEST(a_tree_that_follows_a_history_equals_one_made_afresh)
{
    struct generated_history *history =
        generate_history("--shape many-cas --cas 300 --roas 600 --suite rsa-2048 --roa-rate 100% "
                         "--churn-kind mixed --reissue 2h --duration 3h");
    const struct location *host = &history->repository.corpus->hosts.items[0];
    struct erik_tree follower = erik_tree_of(host, &USUAL_PARAMETERS, false);
    /* The last step again and again, ever later, lets the manifests expire. */
    struct step later = {.parent = history->last, .depth = history->last->depth + 1};
    for (uint32_t i = 0; i < history->last->depth + 30; i++) {
        later.time_s = history->last->time_s + ((int64_t)i - history->last->depth) * 3600;
        const struct step *step =
            i <= history->last->depth ? step_at_depth(history->last, i) : &later;
        struct erik_tree fresh = erik_tree_of(host, &USUAL_PARAMETERS, false);
        MUST(erik_tree_update(&follower, step, step->time_s, ERR) &&
             erik_tree_update(&fresh, step, step->time_s, ERR));
        assert_true((follower.index == NULL) == (fresh.index == NULL));
        if (fresh.index != NULL) {
            assert_true(files_match(&follower.index->object.file, &fresh.index->object.file));
            assert_int_equal(follower.index->largest_manifest_bytes,
                             fresh.index->largest_manifest_bytes);
        }
        erik_tree_free(&fresh);
    }
    assert_null(follower.index);
    erik_tree_free(&follower);
    free_history(history);
}

TEST(partitions_of_real_caches_equal_those_of_other_implementations)
{
    static const char *const caches[][2] = {{"roa-net", "rpki.roa.net"},
                                            {"twnic", "rpkica.twnic.tw"}};
    struct buf table = {0};
    const struct span expected = read_whole(data_path("expected/erik-partitions.csv"));
    buf_add_text(&table, "fqdn,sha256,size\n");
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        must_run(text("rpkisim corpus --out %s --from %s", caches[i][0],
                      data_path(text("caches/%s.tar.gz", caches[i][0]))));
        struct erik_message index = {0};
        MUST(erik_decode(
            read_whole(text("%s/www/.well-known/erik/index/%s", caches[i][0], caches[i][1])),
            ERIK_INDEX, &index, ERR));
        for (size_t j = 0; j < index.entries.count; j++) {
            buf_printf(&table, "%s,", caches[i][1]);
            hex_encode(&table, digest_span(&index.entries.items[j].hash));
            buf_printf(&table, ",%u\n", (unsigned)index.entries.items[j].size);
        }
        ARRAY_FREE(&index.entries);
    }
    assert_string_equal(buf_text(&table), (const char *)expected.data);
    buf_free(&table);
}

TEST(roa_net_from_empty_costs_what_apnics_client_pays)
{
    const json_t *record = json_array_get(
        records_of(text("run --from %s --protocol erik --scenario initial --compression none",
                        data_path("caches/roa-net.tar.gz"))),
        0);
    assert_int_equal(number_in(record, "requests"), 194);
    assert_int_equal(number_in(record, "payload_down"), 327395);
}

TEST(a_wrong_scope_or_hash_changes_nothing)
{
    struct rig rig;
    rig_open(&rig, "erik", 10);
    rig_churn(&rig, 0.1);
    tamper_with(&rig.origin, (struct tampering){"/index/", SPAN("rpki.ex"), SPAN("rpkx.ex")});
    rig_refuse(&rig, "its scope is rpkx.example.net");
    tamper_with(&rig.origin, (struct tampering){"/ni/", SPAN(".roa"), SPAN(".rob")});
    rig_refuse(&rig, "hash");
    tamper_with(&rig.origin, (struct tampering){.path_part = "/ni/"});
    rig_refuse(&rig, "lacks a partition");
    tamper_with(&rig.origin, (struct tampering){"/index/", SPAN("rpki.ex"), SPAN("RPKI.ex")});
    rig_sync(&rig, 5);
    assert_int_equal(rig_sync(&rig, 1).ledger.down.payload, 0);
    rig_close(&rig);
}

TEST(a_file_or_manifest_that_was_not_found_is_asked_for_again)
{
    struct rig rig;
    rig_open(&rig, "erik", 10);
    for (enum object_type type = OBJECT_ROA; type <= OBJECT_MANIFEST; type++) {
        rig_churn(&rig, 0.1);
        struct buf name = {0};
        for (size_t i = 0; i < 3; i++) {
            const struct file *file = rig.origin.listing.step->changes[i].after;
            if (object_type_of(file->uri) == type)
                base64url_encode(&name, digest_span(&file->hash));
        }
        tamper_with(&rig.origin, (struct tampering){.path_part = buf_text(&name)});
        assert_int_equal(sync_once(&rig.stores, &rig.origin, false).ledger.not_found, 1);
        tamper_with(&rig.origin, (struct tampering){0});
        rig_sync(&rig, type == OBJECT_ROA ? 2 : 5);
        buf_free(&name);
    }
    rig_close(&rig);
}

/* Gives a walk in the scope `host` one partition, which offers a real manifest at `location`. */
static bool offer_manifest(const struct file *manifest, const char *host, const char *location)
{
    const struct manifest_facts *facts = object_of(manifest)->manifest;
    struct buf locations = {0};
    struct buf bytes = {0};
    encode_access_description(&locations, SPAN(OID_ACCESS_SIGNED_OBJECT), span_of_text(location));
    struct erik_entry entry = {.hash = manifest->hash,
                               .size = manifest->size,
                               .time_s = facts->this_update_s,
                               .issuer = facts->issuer,
                               .number = facts->number,
                               .locations = buf_span(&locations)};
    erik_encode(&bytes, &(struct erik_message){.kind = ERIK_PARTITION,
                                               .entries = {.items = &entry, .count = 1}});
    entry = (struct erik_entry){.hash = digest_of(buf_span(&bytes)), .size = bytes.len};

    const struct vault vault = memory_vault();
    const struct http_sync sync = {.setup.vault = &vault};
    struct erik_walk walk = erik_walk_of(&sync, &erik_byte_reader, span_of_text(host), false);
    MUST(erik_read_buffered(&walk, buf_span(&bytes), true, ERR));
    buf_clear(&bytes);
    MUST(object_read(manifest, &bytes, ERR) &&
         erik_read_buffered(&walk, buf_span(&bytes), false, ERR));
    ARRAY_PUSH(&walk.index.entries, entry);
    const bool ok = erik_walk_compare(&walk, false, ERR);
    erik_walk_free(&walk);
    buf_free(&bytes);
    buf_free(&locations);
    return ok;
}

TEST(locations_must_be_on_the_scope_exactly)
{
    struct rig rig;
    rig_open(&rig, "erik", 1);
    const struct file *manifest =
        file_set_find(listing_files(&rig.origin.listing),
                      product_of(rig.corpus->trust_anchors.items[0])->ca->authority.manifest_uri);
    MUST(offer_manifest(manifest, "RPKI.example.net", manifest->uri));
    MUST_FAIL(offer_manifest(manifest, "example.net", manifest->uri), "location is not on");
    MUST_FAIL(offer_manifest(manifest, "other.net", "rsync://other.net/m/a.mft"),
              "its own location");
    MUST_FAIL(offer_manifest(manifest, GENERATED_HOST, "rsync://" GENERATED_HOST "/m/a.mft"),
              "describes");
    rig_close(&rig);
}

TEST(a_lower_manifest_number_is_ignored)
{
    struct rig rig;
    struct origin stale;
    rig_open(&rig, "erik", 10);
    rig_churn(&rig, 0.1);
    rig_sync(&rig, 5);
    MUST(origin_open(&stale, rig.corpus, rig.stores.protocol, &USUAL_PARAMETERS, NULL, ERR));
    assert_int_equal(sync_once(&rig.stores, &stale, false).ledger.requests, 2);
    assert_int_equal(rig_sync(&rig, 2).contents.needed.objects, 0);
    origin_free(&stale);
    rig_close(&rig);
}

TEST(prefetch_takes_the_new_segments_and_needs_none_of_them)
{
    struct rig rig;
    rig_open(&rig, "erik-prefetch", 20);
    rig_churn(&rig, 0.1);
    rig_churn(&rig, 0.1);
    rig_sync(&rig, 1 + 1 + 2);
    rig_churn(&rig, 0.1);
    tamper_with(&rig.origin, (struct tampering){.path_part = "/segment/"});
    rig_sync(&rig, 3 + 1 + 2 + 2);
    rig_churn(&rig, 0.1);
    tamper_with(&rig.origin, (struct tampering){"/segmentindex/", SPAN("rpki."), SPAN("rpkx.")});
    rig_refuse(&rig, "its scope");
    rig_close(&rig);
}

TEST(without_its_index_a_client_starts_at_the_segment_open_at_its_last_sync)
{
    struct erik_entry segments[] = {{.hash = {{1}}, .time_s = 300},
                                    {.hash = {{2}}, .time_s = 600},
                                    {.hash = {{3}}, .time_s = 900}};
    const struct erik_message index = {.entries = {.items = segments, .count = 3}};
    assert_int_equal(erik_first_segment(&index, &(struct erik_memory){.index = {{2}}}), 2);
    assert_int_equal(erik_first_segment(&index, &(struct erik_memory){.synced_s = 700}), 1);
    assert_int_equal(erik_first_segment(&index, &(struct erik_memory){.synced_s = 100}), 0);
}

RUN_TESTS(T(the_drafts_examples_decode_and_encode_to_the_same_bytes),
          T(a_tree_that_follows_a_history_equals_one_made_afresh),
          T(partitions_of_real_caches_equal_those_of_other_implementations),
          T(roa_net_from_empty_costs_what_apnics_client_pays),
          T(a_wrong_scope_or_hash_changes_nothing),
          T(a_file_or_manifest_that_was_not_found_is_asked_for_again),
          T(locations_must_be_on_the_scope_exactly), T(a_lower_manifest_number_is_ignored),
          T(prefetch_takes_the_new_segments_and_needs_none_of_them),
          T(without_its_index_a_client_starts_at_the_segment_open_at_its_last_sync))
