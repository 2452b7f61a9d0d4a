#include "tests/fuzz/projection.h"

#include "corpus/real/project.h"
#include "sim/workload/scenario.h"
#include "tests/fuzz/expect.h"

static struct placement placement_for(size_t choice)
{
    const struct suite *suite = suite_find("p256");
    const struct placement placements[] = {
        {.trust_anchor = suite, .ca = suite, .ee = suite, .migration = MIGRATION_NONE},
        {.trust_anchor = suite,
         .ca = suite,
         .ee = suite,
         .migration = MIGRATION_PARALLEL,
         .migrated = 1},
        {.trust_anchor = suite,
         .ca = suite,
         .ee = suite_find(SUITE_NULL),
         .migration = MIGRATION_MIXED,
         .migrated = 1},
        {0},
    };
    return placements[choice % COUNT_OF(placements)];
}

static void check_step(const struct step *step)
{
    struct buf bytes = {0};
    struct parsed_object parsed = {0};
    struct error err;
    for (size_t i = 0; i < step->change_count; i++) {
        const struct file *file = step->changes[i].after;
        if (file == NULL)
            continue;
        buf_clear(&bytes);
        EXPECT_OK(object_read(file, &bytes, &err), &err);
        const struct digest hash = digest_of(buf_span(&bytes));
        EXPECT(bytes.len == file->size && digest_equal(&hash, &file->hash));
        if (product_of(file)->kind != PRODUCT_UNPARSED)
            EXPECT_OK(parse_object(buf_span(&bytes), &parsed, &err), &err);
    }
    parsed_object_free(&parsed);
    buf_free(&bytes);
}

/* Only a change renews certificates and adds to CRLs. */
static void check_changes(struct corpus *corpus, const struct step *baseline)
{
    static const struct change_request requests[] = {
        {.scenario = SCENARIO_CHURN, .churn = 1, .kind = CHURN_MIXED, .reissue_share = 1},
        {.scenario = SCENARIO_ROLLOVER},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct error err;
        const struct step *step =
            scenario_add_step(corpus, baseline, &requests[i], &(bool){false}, &err);
        if (step != NULL)
            check_step(step);
    }
}

void project_input(struct span input,
                   bool (*add_files)(struct importer *, struct span input, struct error *))
{
    struct error err;
    struct corpus *corpus = corpus_new(1, NULL);
    EXPECT_OK(corpus != NULL && (corpus->imported = corpus_new(1, NULL)) != NULL, &err);
    struct importer *importer = importer_new(corpus->imported);
    EXPECT(importer != NULL);
    const struct placement placement = placement_for(input.len);
    const struct step *step = NULL;
    if (add_files(importer, input, &err) &&
        (step = importer_end_state(importer, (struct state_facts){0}, &err)) != NULL &&
        (step = project_history(corpus, step, &placement, &err)) != NULL) {
        check_step(step);
        check_changes(corpus, step);
    }
    importer_free(importer);
    corpus_free(corpus);
}
