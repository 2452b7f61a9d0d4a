/*
 * What a sync that is cut off keeps, and why RRDP takes a snapshot, with real bytes and with sizes.
 */
#include "tests/support/support.h"

#include "corpus/history/discovery.h"
#include "netem/model/estimated_sync.h"
#include "sim/workload/scenario.h"

/* One client of one host, at both fidelities. */
struct twins {
    struct retention retention;
    const struct protocol *protocol;
    struct corpus *corpus;
    struct origin origin;
    struct store_set stores;
    struct journals journals;
    uint32_t *parents;
    struct estimator *estimator;
    struct cache_position position;
    struct file_list kept;
};

struct run {
    struct trace trace;
    struct sync_result result;
};

static void twins_open_with(struct twins *twins, const char *protocol, struct retention retention,
                            struct parameters parameters)
{
    *twins = (struct twins){
        .protocol = protocol_find(protocol),
        .retention = retention,
        .position = {.is_empty = true},
        .corpus = generated_corpus(
            (struct shape_request){.shape = shape_find("many-cas"), .cas = 8, .roas = 60},
            "rsa-2048", 1)};
    const struct locations *sources = protocol_sources(twins->protocol, twins->corpus);
    assert_int_equal(sources->count, 1);
    twins->parents = discovery_parents(twins->corpus, sources);
    const struct estimator_setup setup = {.corpus = twins->corpus,
                                          .journals = &twins->journals,
                                          .parents = twins->parents,
                                          .retentions = &twins->retention,
                                          .parameters = parameters};
    MUST(origin_open(&twins->origin, twins->corpus, twins->protocol, &parameters,
                     body_cache_new((struct body_cache_limits){0}), ERR));
    store_set_open(&twins->stores, twins->protocol, twins->corpus);
    journals_open(&twins->journals, twins->corpus, sources);
    MUST((twins->estimator = estimator_new(twins->protocol->estimator, &setup)) != NULL);
    MUST(estimator_publish(twins->estimator, twins->origin.site.now_s, ERR));
    struct publisher *publisher = twins->origin.site.publishers[0];
    if (twins->protocol->has_sessions)
        publisher->retain(publisher, &twins->retention);
}

static void twins_open(struct twins *twins, const char *protocol, struct retention retention)
{
    twins_open_with(twins, protocol, retention, USUAL_PARAMETERS);
}

static void twins_close(struct twins *twins)
{
    ARRAY_FREE(&twins->kept);
    estimator_free(twins->estimator);
    free(twins->parents);
    journals_free(&twins->journals);
    store_set_free(&twins->stores);
    body_cache_free(twins->origin.site.bodies);
    origin_free(&twins->origin);
    corpus_free(twins->corpus);
}

static void publish(struct twins *twins, const struct step *step, int64_t after_s)
{
    const int64_t now_s = twins->origin.site.now_s + after_s;
    MUST(step != NULL);
    MUST(origin_publish(&twins->origin, step, now_s, ERR));
    journals_advance(&twins->journals, step, true);
    MUST(estimator_publish(twins->estimator, now_s, ERR));
}

static void churn(struct twins *twins, double share, int64_t after_s)
{
    const struct change_request request = {.scenario = SCENARIO_CHURN, .churn = share};
    publish(
        twins,
        scenario_add_step(twins->corpus, twins->origin.listing.step, &request, &(bool){false}, ERR),
        after_s);
}

/*
 * The objects that have come once this share of the sync is over: whole files, or whole manifests.
 */
static struct file_list arrivals_of(const struct trace *trace, double share)
{
    struct file_list arrived = {0};
    for (size_t i = 0; i < trace->rsync_connections.count; i++) {
        const struct rsync_turns *turns = &trace->rsync_connections.items[i];
        for (size_t j = 0; j < (size_t)(share * (double)turns->arrivals.count); j++)
            ARRAY_PUSH(&arrived, turns->arrivals.items[j].file);
    }
    const struct exchange *exchanges = trace->exchanges.items;
    const size_t done = (size_t)(share * (double)trace->exchanges.count);
    for (size_t i = 0; i < done; i++) {
        if (trace->objects.items[i] == NULL || object_of(trace->objects.items[i])->manifest == NULL)
            continue;
        bool is_whole = true;
        for (size_t j = done; j < trace->exchanges.count; j++)
            is_whole &= exchanges[j].prerequisite_id != i + 1;
        for (size_t j = i; is_whole && j < done; j++)
            if (!(j > i && exchanges[j].prerequisite_id != i + 1))
                ARRAY_PUSH(&arrived, trace->objects.items[j]);
    }
    file_list_sort(&arrived);
    return arrived;
}

static void check_same_objects(const struct trace *real, const struct trace *estimated)
{
    assert_int_equal(real->exchanges.count, estimated->exchanges.count);
    for (size_t i = 0; i < real->exchanges.count; i++) {
        assert_ptr_equal(real->objects.items[i], estimated->objects.items[i]);
        assert_int_equal(real->exchanges.items[i].prerequisite_id,
                         estimated->exchanges.items[i].prerequisite_id);
    }
    for (size_t i = 0; i < real->rsync_connections.count; i++) {
        const struct rsync_turns *a = &real->rsync_connections.items[i];
        const struct rsync_turns *b = &estimated->rsync_connections.items[i];
        assert_int_equal(a->arrivals.count, b->arrivals.count);
        for (size_t j = 0; j < a->arrivals.count; j++) {
            assert_ptr_equal(a->arrivals.items[j].file, b->arrivals.items[j].file);
            check_near("arrival", (double)b->arrivals.items[j].answer_bytes,
                       (double)a->arrivals.items[j].answer_bytes, 0.01, 10);
        }
    }
}

/*
 * Syncs both as far as `share`, which must come to the same. `kept` is how many objects that kept.
 */
static struct sync_result sync_both(struct twins *twins, double share, size_t *kept)
{
    struct run real = {.trace = {.options = {.concurrency = 4, .conditional = CONDITIONAL_DATE},
                                 .lists_objects = true}};
    struct run estimated = real;
    struct store *before = store_share(twins->stores.items[0]);
    const struct estimate_request request = {.source_count = 1,
                                             .from = &twins->position,
                                             .rules = &twins->stores.rules,
                                             .now_s = twins->origin.site.now_s};
    MUST(sync_in_process(&twins->stores, &twins->origin, &real.trace, &real.result, ERR) &&
         estimate_sync(twins->estimator, &request, &estimated.trace, &estimated.result, ERR));
    CHECK(!real.result.outcome.failed || real.result.detours.oversized_bytes > 0, "%s",
          real.result.outcome.reason.message);
    assert_string_equal(real.result.outcome.reason.message,
                        estimated.result.outcome.reason.message);
    assert_int_equal(real.result.detours.snapshot_cause, estimated.result.detours.snapshot_cause);
    assert_int_equal(real.result.contents.needed.bytes, estimated.result.contents.needed.bytes);
    check_near("wire bytes", (double)ledger_wire_bytes(&estimated.result.ledger),
               (double)ledger_wire_bytes(&real.result.ledger), 0.01, 0);
    check_same_objects(&real.trace, &estimated.trace);

    struct file_list arrived = arrivals_of(&real.trace, share);
    struct file_changes additions = {0};
    *kept = arrived.count;
    if (share < 1) {
        struct store *store = NULL;
        MUST(twins->protocol->keep(before, twins->stores.items[0], file_list_view(&arrived), &store,
                                   ERR));
        file_set_diff((struct file_set){0}, file_list_view(&arrived), &additions);
        file_set_apply(file_list_view(&twins->kept), additions.items, additions.count,
                       &twins->kept);
        assert_true(store_files(store).count >= store_files(before).count);
        store_set_replace(&twins->stores, 0, store);
        twins->position.kept = file_list_view(&twins->kept);
    } else {
        twins->kept.count = 0;
        twins->position = (struct cache_position){.depth = twins->journals.step->depth,
                                                  .synced_s = request.now_s};
    }
    ARRAY_FREE(&additions);
    ARRAY_FREE(&arrived);
    store_release(before);
    trace_free(&real.trace);
    trace_free(&estimated.trace);
    return real.result;
}

static struct sync_result finish_both(struct twins *twins)
{
    return sync_both(twins, 1, &(size_t){0});
}

TEST(what_was_kept_is_not_fetched_again)
{
    static const char *const protocols[] = {"rsync", "erik"};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        struct twins twins;
        twins_open(&twins, protocols[i], (struct retention){0});
        for (int round = 0; round < 2; round++) {
            size_t kept = 0;
            size_t fetched = 0;
            const uint64_t needed = sync_both(&twins, 0.7, &kept).contents.needed.objects;
            assert_in_range(kept, 1, needed - 1);
            assert_int_equal(sync_both(&twins, 1, &fetched).contents.needed.objects, needed - kept);
            assert_int_equal(fetched, needed - kept);
            assert_int_equal(finish_both(&twins).ledger.requests, 1);
            churn(&twins, 0.5, 600);
        }
        twins_close(&twins);
    }
}

TEST(syncs_that_are_cut_off_again_and_again_end_with_a_right_cache)
{
    static const char *const protocols[] = {"rsync", "erik", "erik-prefetch"};
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        struct twins twins;
        size_t all_kept = 0;
        twins_open(&twins, protocols[i], (struct retention){0});
        /* A prefetching client fetches by hash only what is older than the segments. */
        if (strcmp(protocols[i], "erik-prefetch") == 0) {
            finish_both(&twins);
            churn(&twins, 1, 300);
            for (int steps = 0; steps < 40; steps++)
                publish(&twins,
                        scenario_add_step(twins.corpus, twins.origin.listing.step,
                                          &(struct change_request){.scenario = SCENARIO_ONE_ROA},
                                          &(bool){false}, ERR),
                        300);
        }
        for (int round = 1; round <= 60; round++) {
            size_t kept = 0;
            sync_both(&twins, round % 4 == 0 ? 1 : 0.5 + round % 5 * 0.12, &kept);
            all_kept += round % 4 == 0 ? 0 : kept;
            for (int steps = round % 3; steps > 0; steps--)
                publish(&twins, random_step(twins.corpus, twins.origin.listing.step, 6), 300);
        }
        assert_true(all_kept > 0);
        twins_close(&twins);
    }
}

TEST(both_fidelities_agree_under_random_erik_parameters)
{
    static const char *const protocols[] = {"erik", "erik-prefetch", "erik-adaptive"};
    for (uint64_t seed = 0; seed < 60; seed++) {
        struct twins twins;
        twins_open_with(&twins, protocols[seed % 3], (struct retention){0}, random_erik(seed));
        for (int round = 0; round < 8; round++) {
            /* Only a client that fetches by hash keeps anything of a sync that is cut off. */
            sync_both(&twins, seed % 3 == 0 && round % 3 == 1 ? 0.7 : 1, &(size_t){0});
            for (int steps = round % 4; steps > 0; steps--)
                publish(&twins, random_step(twins.corpus, twins.origin.listing.step, 4), 300);
        }
        twins_close(&twins);
    }
}

TEST(changes_a_second_apart_all_arrive)
{
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        struct twins twins;
        twins_open(&twins, protocol_at(i)->name, (struct retention){0});
        finish_both(&twins);
        for (int round = 0; round < 3; round++) {
            churn(&twins, 0.01, 1);
            assert_int_equal(finish_both(&twins).contents.needed.objects, 3);
        }
        twins_close(&twins);
    }
}

TEST(a_manifest_leaves_the_tree_when_it_expires)
{
    struct twins twins;
    struct file_changes none = {0};
    twins_open(&twins, "erik", (struct retention){0});
    finish_both(&twins);
    const struct step *baseline = twins.corpus->baseline;
    publish(&twins,
            corpus_add_step(twins.corpus, baseline, baseline->time_s + 400 * 86400, &none, ERR),
            600);
    assert_int_equal(finish_both(&twins).ledger.not_found, 1);
    assert_int_equal(store_files(twins.stores.items[0]).count, 0);
    twins_close(&twins);
}

TEST(each_snapshot_has_its_cause)
{
    const struct {
        struct retention retention;
        struct client_rules rules;
        double churn;
        enum cause cause;
    } cases[] = {
        {.churn = 0.01, .cause = CAUSE_NONE},
        {.churn = 0.01, .cause = CAUSE_NEW_SESSION},
        {.churn = 0.9, .cause = CAUSE_DELTAS_OUTWEIGH},
        {.retention = {.count = {true, 2}}, .churn = 0.01, .cause = CAUSE_DELTAS_TOO_MANY},
        {.retention = {.age_s = {true, 100}}, .churn = 0.01, .cause = CAUSE_DELTAS_TOO_OLD},
        {.retention = {.age_s = {true, 100}, .least_count = 3}, .churn = 0.01, .cause = CAUSE_NONE},
        {.retention = {.count = {true, 2}, .least_age_s = 100, .most_count_lapses = true},
         .churn = 0.01,
         .cause = CAUSE_DELTAS_TOO_MANY},
        {.retention = {.count = {true, 1}, .least_age_s = 100, .most_count_lapses = true},
         .churn = 0.01,
         .cause = CAUSE_NONE},
        {.rules = {.deltas = {true, 2}}, .churn = 0.01, .cause = CAUSE_MAX_DELTAS},
        {.rules = {.listed_deltas = {true, 2}}, .churn = 0.01, .cause = CAUSE_MAX_LISTED_DELTAS},
        {.rules = {.most_file_bytes = 2000}, .churn = 0.01, .cause = CAUSE_LARGE_DELTA},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct twins twins;
        twins_open(&twins, "rrdp", cases[i].retention);
        assert_int_equal(finish_both(&twins).detours.snapshot_cause, CAUSE_NONE);
        twins.stores.rules = cases[i].rules;
        if (cases[i].cause == CAUSE_NEW_SESSION) {
            twins.origin.site.publishers[0]->restart(twins.origin.site.publishers[0], 0);
            estimator_restart(twins.estimator, 0);
        }
        for (int round = 0; round < 3; round++)
            churn(&twins, cases[i].churn, 60);
        assert_int_equal(finish_both(&twins).detours.snapshot_cause, cases[i].cause);
        twins_close(&twins);
    }
}

RUN_TESTS(T(what_was_kept_is_not_fetched_again),
          T(syncs_that_are_cut_off_again_and_again_end_with_a_right_cache),
          T(both_fidelities_agree_under_random_erik_parameters),
          T(changes_a_second_apart_all_arrive), T(a_manifest_leaves_the_tree_when_it_expires),
          T(each_snapshot_has_its_cause))
