#include "sim/workload/scenario.h"

#include "base/rng.h"
#include "base/statistics.h"
#include "base/units.h"
#include "base/utc.h"

enum edit_kind churn_edit_kind(enum churn_kind kind, uint64_t number)
{
    static const enum edit_kind edit_kinds[] = {[CHURN_REPLACE] = EDIT_REPLACE_ROA,
                                                [CHURN_ADD] = EDIT_ADD_ROA,
                                                [CHURN_WITHDRAW] = EDIT_WITHDRAW_ROA};
    return edit_kinds[kind == CHURN_MIXED ? number % COUNT_OF(edit_kinds) : kind];
}

/* A ROA or a CA, in a seeded order: a larger share takes a smaller one's, and more. */
struct edit_candidate {
    uint64_t first_rank;
    uint64_t second_rank;
    const struct ca *ca;
    const struct product *roa;
    uint64_t roa_count; /* of a CA */
};

struct edit_candidates {
    ARRAY_MEMBERS(struct edit_candidate);
};

struct choice {
    const struct change_request *request;
    struct editor editor;
    struct edit_candidates roas;
    struct edit_candidates cas;
    bool *is_edited; /* by a CA's index */
    struct edits edits;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct edit_candidate *a = left;
    const struct edit_candidate *b = right;
    return a->first_rank != b->first_rank ? ORDER_OF(a->first_rank, b->first_rank)
                                          : ORDER_OF(a->second_rank, b->second_rank);
}

static uint64_t draw_rank(const struct choice *choice, const char *purpose, uint64_t entity)
{
    return rng_for(choice->editor.corpus->seed, purpose, entity, choice->editor.step->depth).state;
}

static void add_candidates(struct choice *choice, const struct issued_manifest *manifest)
{
    const struct ca *ca = manifest->product.ca;
    const uint64_t ca_rank = choice->request->spread == CHURN_CONCENTRATED
                                 ? draw_rank(choice, "churned CA", ca->index)
                                 : 0;
    struct edit_candidate whole = {
        .first_rank = draw_rank(choice, "reissue", ca->index), .second_rank = 0, .ca = ca};
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct file *file = paged_at(manifest->files, i);
        if (!product_is_roa_of(product_of(file), ca))
            continue;
        const struct edit_candidate roa = {
            .first_rank = ca_rank,
            .second_rank = draw_rank(choice, "churn", rng_entity(span_of_text(file->uri))),
            .ca = ca,
            .roa = product_of(file)};
        whole.roa_count++;
        ARRAY_PUSH(&choice->roas, roa);
    }
    ARRAY_PUSH(&choice->cas, whole);
}

static void find_candidates(struct choice *choice)
{
    const size_t ca_count = choice->editor.corpus->ca_count;
    choice->is_edited = xcalloc(ca_count, sizeof *choice->is_edited);
    for (size_t i = 0; i < ca_count; i++) {
        const struct issued_manifest *manifest = choice->editor.manifests[i];
        if (manifest != NULL && !ca_is_twin(manifest->product.ca))
            add_candidates(choice, manifest);
    }
    ARRAY_SORT(&choice->roas, compare_candidates);
    ARRAY_SORT(&choice->cas, compare_candidates);
}

static void add_edit(struct choice *choice, enum edit_kind kind,
                     const struct edit_candidate *candidate)
{
    const struct edit edit = {.kind = kind,
                              .ca = candidate->ca->index,
                              .target = candidate->roa,
                              .suites = choice->request->new_suites};
    choice->is_edited[candidate->ca->index] = true;
    ARRAY_PUSH(&choice->edits, edit);
}

static void choose_churn(struct choice *choice)
{
    const uint64_t count = share_count(choice->request->churn, choice->roas.count);
    for (size_t i = 0; i < count && i < choice->roas.count; i++)
        add_edit(choice, churn_edit_kind(choice->request->kind, i), &choice->roas.items[i]);
}

static bool may_be_target(const struct choice *choice, const struct edit_candidate *candidate)
{
    const char *wanted = choice->request->target_ca;
    const bool has_roas = candidate->roa_count > 0;
    if (target_is_named(wanted) ? strcmp(candidate->ca->name, wanted) != 0 : !has_roas)
        return false;
    if (choice->request->scenario == SCENARIO_ROLLOVER)
        return editor_can_roll(&choice->editor, candidate->ca->index);
    return has_roas;
}

/* NULL if no CA fits. */
static const struct ca *find_target(const struct choice *choice)
{
    SCOPED_MEMORY struct edit_candidates by_size = {0};
    for (size_t i = 0; i < choice->cas.count; i++) {
        const struct edit_candidate *candidate = &choice->cas.items[i];
        const struct edit_candidate ranked = {.first_rank = candidate->roa_count,
                                              .second_rank = candidate->ca->index,
                                              .ca = candidate->ca};
        if (may_be_target(choice, candidate))
            ARRAY_PUSH(&by_size, ranked);
    }
    if (by_size.count == 0)
        return NULL;
    ARRAY_SORT(&by_size, compare_candidates);
    const char *wanted = choice->request->target_ca;
    const bool wants_largest = wanted != NULL && strcmp(wanted, TARGET_LARGEST) == 0;
    return by_size.items[percentile_index(by_size.count, wants_largest ? 1 : 0.5)].ca;
}

static void choose_in_target(struct choice *choice)
{
    const struct ca *target = find_target(choice);
    if (target == NULL)
        return;
    if (choice->request->scenario == SCENARIO_ROLLOVER) {
        add_edit(choice, EDIT_ROLL_KEY, &(struct edit_candidate){.ca = target});
        return;
    }
    for (size_t i = 0; i < choice->roas.count; i++) {
        if (choice->roas.items[i].ca == target) {
            add_edit(choice, EDIT_REPLACE_ROA, &choice->roas.items[i]);
            return;
        }
    }
}

/* A CA must also reissue before its manifest expires. A real one's may be close to that already. */
static void choose_reissues(struct choice *choice, int64_t time_s)
{
    uint64_t wanted = share_count(choice->request->reissue_share, choice->cas.count);
    for (size_t i = 0; i < choice->cas.count; i++) {
        const struct edit_candidate *candidate = &choice->cas.items[i];
        const bool is_due = choice->editor.manifests[candidate->ca->index]->facts.next_update_s <=
                            time_s + (candidate->ca->is_real ? 0 : HOUR_S);
        if (choice->is_edited[candidate->ca->index] || (wanted == 0 && !is_due))
            continue;
        wanted -= wanted > 0;
        add_edit(choice, EDIT_REISSUE, candidate);
    }
}

static bool check_possible(const struct choice *choice, bool *is_unsupported, struct error *err)
{
    const struct change_request *request = choice->request;
    if (choice->edits.count > 0 || (request->scenario == SCENARIO_CHURN && choice->roas.count > 0))
        return true;
    if (target_is_named(request->target_ca))
        return fail(err,
                    "--target-ca: '%s': no CA of that name %s; a real CA is named as its manifest, "
                    "without .mft",
                    request->target_ca,
                    request->scenario == SCENARIO_ROLLOVER ? "can roll its key" : "has a ROA");
    *is_unsupported = true;
    return fail(err, "%s needs a CA that has a ROA, a current manifest and its CRL%s",
                scenario_name(request->scenario),
                request->scenario == SCENARIO_ROLLOVER ? ", as its parent must too" : "");
}

const struct step *scenario_add_step(struct corpus *corpus, const struct step *step,
                                     const struct change_request *request, bool *is_unsupported,
                                     struct error *err)
{
    const int64_t time_s = step->time_s + POLL_INTERVAL_S;
    struct choice choice = {.request = request};
    editor_open(&choice.editor, corpus, step);
    find_candidates(&choice);
    if (request->scenario == SCENARIO_CHURN)
        choose_churn(&choice);
    else
        choose_in_target(&choice);
    bool ok = check_possible(&choice, is_unsupported, err);
    if (ok) {
        choose_reissues(&choice, time_s);
        ok = editor_commit(&choice.editor, &choice.edits, time_s, err);
    }
    ARRAY_FREE(&choice.edits);
    ARRAY_FREE(&choice.roas);
    ARRAY_FREE(&choice.cas);
    free(choice.is_edited);
    editor_free(&choice.editor);
    return ok ? choice.editor.step : NULL;
}
