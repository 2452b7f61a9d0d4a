#include "tests/support/rig.h"

#include "sim/workload/scenario.h"

void rig_open(struct rig *rig, const char *protocol, uint32_t roas)
{
    rig->corpus = generated_corpus(
        (struct shape_request){.shape = shape_find("single-ca"), .roas = roas}, "rsa-2048", 1);
    MUST(origin_open(&rig->origin, rig->corpus, protocol_find(protocol), &USUAL_PARAMETERS, NULL,
                     ERR));
    store_set_open(&rig->stores, protocol_find(protocol), rig->corpus);
    assert_false(sync_once(&rig->stores, &rig->origin, false).outcome.failed);
}

void rig_churn(struct rig *rig, double churn)
{
    const struct change_request request = {.scenario = SCENARIO_CHURN, .churn = churn};
    const struct step *step =
        scenario_add_step(rig->corpus, rig->origin.listing.step, &request, &(bool){false}, ERR);
    MUST(step != NULL && origin_advance(&rig->origin, step, ERR));
}

struct sync_result rig_sync(struct rig *rig, uint64_t requests)
{
    const struct sync_result poll = sync_once(&rig->stores, &rig->origin, false);
    CHECK(!poll.outcome.failed, "%s", poll.outcome.reason.message);
    assert_int_equal(poll.ledger.requests, requests);
    return poll;
}

void rig_refuse(struct rig *rig, const char *reason)
{
    const struct store *before = rig->stores.items[0];
    const struct sync_result poll = sync_once(&rig->stores, &rig->origin, false);
    assert_true(poll.outcome.failed);
    CONTAINS(poll.outcome.reason.message, reason);
    assert_ptr_equal(rig->stores.items[0], before);
}

void rig_close(struct rig *rig)
{
    store_set_free(&rig->stores);
    origin_free(&rig->origin);
    corpus_free(rig->corpus);
}
