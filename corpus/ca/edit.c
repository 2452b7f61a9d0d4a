#include "corpus/ca/edit.h"

#include "base/rng.h"
#include "corpus/ca/issue.h"
#include "corpus/catalogue/uri.h"

struct transaction {
    struct editor *editor;
    struct issuance issuance;
    struct issue_time when;
    struct crl_time crl_time;
    struct map rolled; /* from an index to the CA under its new key */
    struct file_changes changes;
};

/* One CA's part of it. */
struct reissue {
    struct transaction *transaction;
    const struct issued_manifest *old;
    const struct ca *ca;
    const struct revocation *revoked;
    uint32_t next_roa_number;
    struct file_changes changes;
};

void editor_open(struct editor *editor, struct corpus *corpus, const struct step *step)
{
    *editor =
        (struct editor){.corpus = corpus,
                        .step = step,
                        .manifests = xcalloc(corpus->ca_count, sizeof *editor->manifests),
                        .unlisted_crls = xcalloc(corpus->ca_count, sizeof *editor->unlisted_crls)};
    SCOPED(listing_free) struct listing listing = {0};
    listing_seek(&listing, step);
    for (size_t i = 0; i < listing.files.count; i++) {
        const struct issued_manifest *manifest = (const void *)listing.files.items[i];
        if (manifest->product.object.manifest == NULL)
            continue;
        const struct issued_manifest **current = &editor->manifests[manifest->product.ca->index];
        if (*current == NULL || manifest_outranks(&manifest->product.object.file,
                                                  &(*current)->product.object.file, step->time_s))
            *current = manifest;
    }
    for (size_t i = 0; i < corpus->ca_count; i++) {
        const struct issued_manifest *manifest = editor->manifests[i];
        if (manifest == NULL)
            continue;
        if (manifest->facts.next_update_s <= step->time_s || !manifest_can_be_reissued(manifest))
            editor->manifests[i] = NULL;
        else if (manifest->crl == NULL)
            editor->unlisted_crls[i] =
                file_set_find(listing_files(&listing), manifest->product.ca->authority.crl_uri);
    }
}

void editor_free(struct editor *editor)
{
    free(editor->manifests);
    free(editor->unlisted_crls);
    editor->manifests = NULL;
    editor->unlisted_crls = NULL;
}

const struct product *editor_certificate(const struct editor *editor, uint32_t index)
{
    const struct ca *ca = editor->manifests[index]->product.ca;
    if (ca->parent == NO_CA || editor->manifests[ca->parent] == NULL)
        return NULL;
    return manifest_certificate(editor->manifests[ca->parent], ca);
}

/* A CRL that a cache lacks is taken to have been empty. */
static const struct issued_crl *crl_of(const struct issued_manifest *manifest)
{
    static const struct issued_crl empty;
    return manifest->crl != NULL ? manifest->crl : &empty;
}

static const struct crl_rule *rule_of(const struct editor *editor, const struct ca *ca)
{
    static const struct crl_rule none;
    return editor->crl_rules != NULL ? &editor->crl_rules[ca->content_index] : &none;
}

const struct revocation *editor_revocations(const struct editor *editor, uint32_t index)
{
    const struct issued_manifest *manifest = editor->manifests[index];
    const struct crl_rule *rule = rule_of(editor, manifest->product.ca);
    if (rule->replaces_past && !crl_of(manifest)->has_new_past)
        return rule->past;
    return crl_of(manifest)->newest;
}

bool editor_can_roll(const struct editor *editor, uint32_t index)
{
    const struct ca *ca = editor->manifests[index]->product.ca;
    return ca->parent == NO_CA ? ca->is_real : editor_certificate(editor, index) != NULL;
}

static const struct ca *latest_ca(const struct transaction *transaction, const struct ca *ca)
{
    const struct ca *rolled = map_get(&transaction->rolled, span_of(&ca->index, sizeof ca->index));
    return rolled != NULL ? rolled : ca;
}

static bool roll_key(struct transaction *transaction, struct edits *edits, struct edit roll,
                     struct error *err)
{
    struct corpus *corpus = transaction->editor->corpus;
    const struct ca *old = transaction->editor->manifests[roll.ca]->product.ca;
    const struct edit above = {.kind = EDIT_RECERTIFY,
                               .ca = old->parent,
                               .target = editor_certificate(transaction->editor, roll.ca)};
    struct ca *ca = arena_copy(&corpus->arena, old, 1, sizeof *ca);
    ca->authority.has_moved = true;
    ca->backlog = (struct backlog){.expiry_per_day = old->backlog.expiry_per_day};
    if (roll.suites.ee != NULL)
        ca->ee_suite = roll.suites.ee;
    const struct span certificate_folder =
        above.target != NULL ? uri_folder(old->authority.certificate_uri) : SPAN("");
    const struct suite *suite = roll.suites.ca != NULL ? roll.suites.ca : old->authority.key.suite;
    const uint64_t seed = rng_for(old->authority.key.seed, "next key", 0, 0).state;
    if (!issuance_ca_key(&transaction->issuance, suite, seed, &ca->authority.key, err))
        return false;
    issue_name_files(&transaction->issuance, ca, certificate_folder);
    map_put(&transaction->rolled, span_of(&ca->index, sizeof ca->index), ca);
    if (above.target != NULL)
        ARRAY_PUSH(edits, above);
    return true;
}

/* What stands for an edit's target at the twin; NULL if nothing does. */
static const struct product *twin_target(const struct editor *editor,
                                         const struct issued_manifest *twin,
                                         const struct edit *edit)
{
    if (edit->kind == EDIT_RECERTIFY) {
        const uint32_t child = edit->target->subject->twin;
        if (child == NO_CA || editor->manifests[child] == NULL)
            return NULL;
        const struct product *certificate = editor_certificate(editor, child);
        return certificate != NULL && certificate->ca->index == twin->product.ca->index
                   ? certificate
                   : NULL;
    }
    SCOPED(buf_free) struct buf uri = {0};
    buf_printf(&uri, "%s%s", twin->product.ca->authority.folder_uri,
               uri_name(edit->target->object.file.uri));
    const struct product *target = product_of(paged_find(twin->files, buf_text(&uri)));
    return target != NULL && target->kind == PRODUCT_SIGNED ? target : NULL;
}

static void repeat_for_twin(const struct editor *editor, struct edits *edits, struct edit edit)
{
    const uint32_t index = editor->manifests[edit.ca]->product.ca->twin;
    const struct issued_manifest *twin = index != NO_CA ? editor->manifests[index] : NULL;
    if (twin == NULL || (edit.kind == EDIT_ROLL_KEY && !editor_can_roll(editor, index)))
        return;
    edit.ca = index;
    edit.suites = (struct ca_suites){0};
    if (edit.target != NULL) {
        edit.target = twin_target(editor, twin, &edit);
        if (edit.target == NULL)
            return;
    }
    ARRAY_PUSH(edits, edit);
}

static bool revoke_product(struct reissue *reissue, const struct product *product,
                           struct error *err)
{
    const struct transaction *transaction = reissue->transaction;
    const struct crl_rule *rule = rule_of(transaction->editor, reissue->ca);
    struct arena *arena = &transaction->editor->corpus->arena;
    const struct revocation *older = reissue->revoked;
    /* A new key starts with an empty CRL. */
    if (product->ca != reissue->ca || rule->is_full)
        return true;
    if (!product_revoke(product, transaction->crl_time, arena, &reissue->revoked, err))
        return false;
    if (reissue->revoked == older || rule->entry_life_s == 0 || product->kind == PRODUCT_MANIFEST)
        return true;
    struct revocation *entry = arena_copy(arena, reissue->revoked, 1, sizeof *entry);
    entry->expires_s = MIN_OF(entry->expires_s, entry->time_s + rule->entry_life_s);
    reissue->revoked = entry;
    return true;
}

static void note_change(struct file_changes *changes, const struct file *before,
                        const struct file *after)
{
    ARRAY_PUSH(changes, ((struct file_change){before, after}));
}

/* Under another name, it is a withdrawal and an addition. */
static void note_successor(struct file_changes *changes, const struct product *before,
                           const struct product *after)
{
    const struct file *old = &before->object.file;
    const struct file *new = &after->object.file;
    if (strcmp(old->uri, new->uri) == 0) {
        note_change(changes, old, new);
        return;
    }
    note_change(changes, old, NULL);
    note_change(changes, NULL, new);
}

static const struct product *reissue_product(struct reissue *reissue, const struct product *old)
{
    struct transaction *transaction = reissue->transaction;
    if (old->kind == PRODUCT_CERTIFICATE && old->subject != NULL &&
        old->subject->authority.certificate_uri != NULL &&
        strcmp(old->subject->authority.certificate_uri, old->object.file.uri) == 0)
        return issue_certificate(&transaction->issuance, reissue->ca,
                                 latest_ca(transaction, old->subject), old,
                                 transaction->when.time_s);
    return issue_again(&transaction->issuance, reissue->ca, old, old->object.file.uri,
                       transaction->when);
}

static const struct product *add_roa(struct reissue *reissue, const struct product *pattern)
{
    struct transaction *transaction = reissue->transaction;
    const uint32_t number = reissue->next_roa_number++;
    if (!reissue->ca->is_real)
        return issue_roa(&transaction->issuance, reissue->ca, number, transaction->when);
    return issue_again(&transaction->issuance, reissue->ca, pattern,
                       issue_roa_uri(&transaction->issuance, reissue->ca, number),
                       transaction->when);
}

static bool apply_edit(struct reissue *reissue, const struct edit *edit, struct error *err)
{
    struct transaction *transaction = reissue->transaction;
    const struct product *old = edit->target;
    if (edit->kind == EDIT_REISSUE || edit->kind == EDIT_ROLL_KEY)
        return true;
    if (edit->kind == EDIT_ADD_ROA) {
        note_change(&reissue->changes, NULL, &add_roa(reissue, old)->object.file);
        return true;
    }
    if (!edit->lets_lapse && !revoke_product(reissue, old, err))
        return false;
    if (edit->kind == EDIT_WITHDRAW_ROA)
        note_change(&reissue->changes, &old->object.file, NULL);
    else if (edit->kind == EDIT_REPLACE_ROA && !reissue->ca->is_real)
        note_successor(&reissue->changes, old,
                       issue_next_roa(&transaction->issuance, reissue->ca, old, transaction->when));
    else
        note_successor(&reissue->changes, old, reissue_product(reissue, old));
    return true;
}

/* The files that the manifest would list after the changes so far. */
static struct paged_set changed_files(struct reissue *reissue)
{
    file_changes_sort(&reissue->changes);
    return paged_apply(reissue->old->files, &reissue->changes,
                       &reissue->transaction->editor->corpus->arena);
}

static void reissue_under_new_key(struct reissue *reissue)
{
    const struct paged_set files = changed_files(reissue);
    for (size_t i = 0; i < files.count; i++) {
        const struct product *old = product_of(paged_at(files, i));
        if (old->ca == reissue->old->product.ca && old->kind != PRODUCT_CRL)
            note_successor(&reissue->changes, old, reissue_product(reissue, old));
    }
}

static void replace_crl(struct reissue *reissue, const struct issued_crl *crl)
{
    const struct product *before =
        product_of(reissue->transaction->editor->unlisted_crls[reissue->ca->index]);
    if (reissue->old->crl != NULL)
        before = &reissue->old->crl->product;
    if (before != NULL)
        note_successor(&reissue->changes, before, &crl->product);
    else
        note_change(&reissue->changes, NULL, &crl->product.object.file);
}

static bool reissue_crl_and_manifest(struct reissue *reissue, struct error *err)
{
    struct transaction *transaction = reissue->transaction;
    const struct issued_manifest *old = reissue->old;
    const bool has_rolled = reissue->ca != old->product.ca;
    if (has_rolled)
        reissue_under_new_key(reissue);
    else if (!revoke_product(reissue, &old->product, err))
        return false;
    const int64_t *lives_s = transaction->editor->manifest_lives_s;
    const int64_t life_s = lives_s != NULL ? lives_s[reissue->ca->content_index] : 0;
    struct crl_time when = transaction->crl_time;
    when.has_new_past = rule_of(transaction->editor, reissue->ca)->replaces_past;
    const struct issued_crl *crl =
        issue_crl(&transaction->issuance, reissue->ca,
                  has_rolled || when.has_new_past ? NULL : crl_of(old)->product.original,
                  crl_of(old)->number + 1, has_rolled ? NULL : reissue->revoked, when,
                  life_s > 0 ? life_s : reissue->ca->manifest_life_s);
    replace_crl(reissue, crl);
    const struct issued_manifest *manifest = issue_manifest(
        &transaction->issuance, old, crl, changed_files(reissue), reissue->next_roa_number);
    transaction->editor->manifests[reissue->ca->index] = manifest;
    note_successor(&reissue->changes, &old->product, &manifest->product);
    return true;
}

/* Takes the edits of one CA, from `*at` on. */
static bool edit_ca(struct transaction *transaction, const struct edits *edits, size_t *at,
                    struct error *err)
{
    const struct issued_manifest *old = transaction->editor->manifests[edits->items[*at].ca];
    struct reissue reissue = {.transaction = transaction,
                              .old = old,
                              .ca = latest_ca(transaction, old->product.ca),
                              .revoked =
                                  editor_revocations(transaction->editor, old->product.ca->index),
                              .next_roa_number = old->next_roa_number};
    bool ok = true;
    for (; ok && *at < edits->count && edits->items[*at].ca == reissue.ca->index; ++*at)
        ok = apply_edit(&reissue, &edits->items[*at], err);
    ok = ok && reissue_crl_and_manifest(&reissue, err);
    for (size_t i = 0; i < reissue.changes.count; i++)
        ARRAY_PUSH(&transaction->changes, reissue.changes.items[i]);
    ARRAY_FREE(&reissue.changes);
    return ok;
}

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left;
    const struct edit *b = right;
    if (a->ca != b->ca)
        return ORDER_OF(a->ca, b->ca);
    if (a->kind != b->kind || a->target == NULL || b->target == NULL)
        return ORDER_OF(a->kind, b->kind);
    if (a->target->number != b->target->number)
        return ORDER_OF(a->target->number, b->target->number);
    return strcmp(a->target->object.file.uri, b->target->object.file.uri);
}

static bool draft_edits(struct transaction *transaction, struct edits *edits, struct error *err)
{
    for (size_t i = 0, given = edits->count; i < given; i++)
        repeat_for_twin(transaction->editor, edits, edits->items[i]);
    for (size_t i = 0; i < edits->count; i++) {
        if (edits->items[i].kind == EDIT_ROLL_KEY &&
            !roll_key(transaction, edits, edits->items[i], err))
            return false;
    }
    ARRAY_SORT(edits, compare_edits);
    for (size_t at = 0; at < edits->count;) {
        if (!edit_ca(transaction, edits, &at, err))
            return false;
    }
    return true;
}

bool editor_commit(struct editor *editor, struct edits *edits, int64_t time_s, struct error *err)
{
    struct transaction transaction = {
        .editor = editor,
        .issuance = {.corpus = editor->corpus, .rsa_keys = editor->step->rsa_keys},
        .when = {time_s, editor->step->depth + 1},
        .crl_time = {.time_s = time_s,
                     .clock_s = time_s - editor->corpus->baseline->time_s - editor->warm_up_s}};
    const struct step *step = NULL;
    if (draft_edits(&transaction, edits, err))
        step =
            issuance_commit(&transaction.issuance, editor->step, time_s, &transaction.changes, err);
    if (step != NULL)
        editor->step = step;
    ARRAY_FREE(&transaction.changes);
    map_free(&transaction.rolled);
    issuance_free(&transaction.issuance);
    return step != NULL;
}
