#include "tests/support/rig.h"
#include "tests/support/tamper.h"

#include "protocols/rrdp/download.h"
#include "sim/tools/export.h"

static bool validate_file(void *count, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    if (S_ISREG(entry->status->st_mode)) {
        must_run(text("xmllint --noout --relaxng " RPKISIM_SOURCE
                      "/tests/protocols/rrdp/rrdp.rng %s",
                      entry->path));
        (*(size_t *)count)++;
    }
    return true;
}

TEST(files_are_valid_against_the_schema)
{
    struct rig rig;
    rig_open(&rig, "rrdp", 200);
    const struct step *step = rig.corpus->baseline;
    size_t withdrawals = 0;
    while (withdrawals == 0) {
        step = random_step(rig.corpus, step, 30);
        for (size_t i = 0; i < step->change_count; i++)
            withdrawals += step->changes[i].after == NULL;
    }
    size_t count = 0;
    MUST(export_write("valid", rig.corpus, step, &USUAL_PARAMETERS, ERR));
    MUST(fs_walk("valid/www/rrdp", validate_file, &count, ERR));
    assert_true(count >= 3);
    rig_close(&rig);
}

TEST(an_idle_poll_is_one_conditional_request_and_a_late_one_takes_each_delta)
{
    struct rig rig;
    rig_open(&rig, "rrdp", 100);
    assert_int_equal(rig_sync(&rig, 1).ledger.down.payload, 0);
    for (int i = 0; i < 3; i++)
        rig_churn(&rig, 0.01);
    rig_sync(&rig, 1 + 3);
    rig_close(&rig);
}

TEST(deltas_expire_by_size_and_by_age)
{
    struct rig rig;
    rig_open(&rig, "rrdp", 100);
    rig_churn(&rig, 0.6);
    rig_churn(&rig, 0.6);
    rig_sync(&rig, 2);
    rig_churn(&rig, 0.01);
    rig.origin.site.now_s += 4 * 3600;
    rig_churn(&rig, 0.01);
    const struct sync_result poll = rig_sync(&rig, 2);
    assert_true(poll.ledger.down.payload > poll.contents.published.bytes);
    rig_close(&rig);
}

TEST(a_bad_delta_leads_to_the_snapshot)
{
    const struct tampering faults[] = {
        {.path_part = "delta.xml"},
        {"delta.xml", SPAN_INIT("</delta>"), SPAN_INIT("</delta> ")},
        {"delta.xml", SPAN_INIT("serial=\""), SPAN_INIT("serial=\"7")},
        {"delta.xml", SPAN_INIT("</delta>"), SPAN_INIT("")}};
    struct rig rig;
    rig_open(&rig, "rrdp", 50);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        tamper_with(&rig.origin, faults[i]);
        rig_churn(&rig, 0.02);
        rig_sync(&rig, 3);
    }
    rig_close(&rig);
}

TEST(a_bad_snapshot_or_notification_changes_nothing)
{
    const struct {
        struct tampering fault;
        const char *reason;
    } cases[] = {
        {{"snapshot.xml", SPAN_INIT(">MII"), SPAN_INIT(">MIJ")}, "hash"},
        {{"snapshot.xml", SPAN_INIT("serial=\"2"), SPAN_INIT("serial=\"3")}, "serial is 3, not 2"},
        {{"snapshot.xml", SPAN_INIT("session_id=\""), SPAN_INIT("session_id=\"a")}, "session_id"},
        {{"snapshot.xml", SPAN_INIT("/repo/"), SPAN_INIT("/../")}, "not a URI of the form"},
        {{.path_part = "snapshot.xml"}, "404"},
        {{"notification", SPAN_INIT("https://rpki"), SPAN_INIT("https://other")}, "own origin"},
        {{"notification", SPAN_INIT("<notif"), SPAN_INIT("<!DOCTYPE a []><notif")}, "DOCTYPE"},
        {{"notification", SPAN_INIT("version=\"1"), SPAN_INIT("version=\"2")}, "version"},
    };
    struct rig rig;
    rig_open(&rig, "rrdp", 50);
    rig_churn(&rig, 0.1);
    store_release(rig.stores.items[0]);
    rig.stores.items[0] = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tamper_with(&rig.origin, cases[i].fault);
        rig_refuse(&rig, cases[i].reason);
    }
    tamper_with(&rig.origin, (struct tampering){0});
    rig_sync(&rig, 2);
    rig_close(&rig);
}

static bool note_header(void *notification, const struct rrdp_header *header, struct error *err)
{
    (void)err;
    ((struct rrdp_notification *)notification)->position = header->position;
    return true;
}

static bool note_link(void *context, const struct rrdp_item *item, struct error *err)
{
    struct rrdp_notification *notification = context;
    (void)err;
    if (item->kind == RRDP_DELTA_LINK)
        ARRAY_PUSH(&notification->deltas, (struct rrdp_link){.serial = item->serial});
    return true;
}

static enum rrdp_update route_in(const char *name, struct rrdp_position held)
{
    struct http_sync sync = {0};
    struct rrdp_walk walk = {.sync = &sync, .held = held};
    struct rrdp_fetch fetch;
    assert_true(rrdp_walk_next(&walk, &fetch));
    MUST(rrdp_parse_file(data_path(text("rrdp/ripe-notification%s.xml", name)),
                         (struct rrdp_handler){note_header, note_link, &walk.notification}, ERR));
    rrdp_walk_end(&walk, &fetch, &(struct rrdp_outcome){0});
    rrdp_walk_free(&walk);
    return walk.update;
}

#define RIPE_SESSION "a2d845c4-5b91-4015-a2b7-988c03ce232a"

TEST(routes_follow_real_notifications)
{
    assert_int_equal(route_in("", (struct rrdp_position){RIPE_SESSION, 1742}), RRDP_UP_TO_DATE);
    assert_int_equal(route_in("", (struct rrdp_position){RIPE_SESSION, 1743}), RRDP_BY_SNAPSHOT);
    assert_int_equal(route_in("", (struct rrdp_position){RIPE_SESSION, 9}), RRDP_BY_SNAPSHOT);
    assert_int_equal(route_in("", (struct rrdp_position){"0", 1741}), RRDP_BY_SNAPSHOT);
    const struct rrdp_position early = {RIPE_SESSION, 1652};
    assert_int_equal(route_in("-unsorted", early), RRDP_BY_DELTAS);
    assert_int_equal(route_in("-with-gaps", early), RRDP_BY_SNAPSHOT);
}

TEST(an_operation_must_fit_the_cache)
{
    struct staging staging = {0};
    struct rrdp_operation operation = {.file = {.uri = "rsync://h/m/a.roa", .hash = {{1}}}};
    MUST(rrdp_apply(&staging, &operation, ERR));
    MUST_FAIL(rrdp_apply(&staging, &operation, ERR), "there already");
    operation.replaces = operation.is_withdrawal = true;
    MUST_FAIL(rrdp_apply(&staging, &operation, ERR), "hash");
    operation.replaced_hash = operation.file.hash;
    MUST(rrdp_apply(&staging, &operation, ERR));
    assert_null(staging_find(&staging, operation.file.uri));
    staging_free(&staging);
}

RUN_TESTS(T(files_are_valid_against_the_schema),
          T(an_idle_poll_is_one_conditional_request_and_a_late_one_takes_each_delta),
          T(deltas_expire_by_size_and_by_age), T(a_bad_delta_leads_to_the_snapshot),
          T(a_bad_snapshot_or_notification_changes_nothing), T(routes_follow_real_notifications),
          T(an_operation_must_fit_the_cache))
