#include "corpus/ca/edit.h"

#include "base/rng.h"
#include "corpus/ca/issue.h"
#include "corpus/catalogue/uri.h"

struct transaction {
    struct editor *editor;
    struct issuance issuance;
    struct issue_time when;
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
    struct file_list files;
};

static bool is_editable(const struct issued_manifest *manifest, int64_t time_s)
{
    const struct authority *authority = &manifest->product.ca->authority;
    return manifest->crl != NULL && authority->crl_uri != NULL &&
           time_s < manifest->facts.next_update_s &&
           strcmp(manifest->product.object.file.uri, authority->manifest_uri) == 0 &&
           strcmp(manifest->crl->product.object.file.uri, authority->crl_uri) == 0;
}

bool editor_open(struct editor *editor, struct corpus *corpus, const struct step *step,
                 struct error *err)
{
    *editor = (struct editor){.corpus = corpus,
                              .step = step,
                              .manifests = calloc(corpus->ca_count + 1, sizeof *editor->manifests)};
    struct listing listing = {0};
    const bool ok =
        (editor->manifests != NULL || fail_memory(err)) && listing_seek(&listing, step, err);
    for (size_t i = 0; ok && i < listing.files.count; i++) {
        const struct issued_manifest *manifest = (const void *)listing.files.items[i];
        if (manifest->product.object.manifest == NULL)
            continue;
        const struct issued_manifest **current = &editor->manifests[manifest->product.ca->index];
        if (*current == NULL || manifest_supersedes(&manifest->facts, &(*current)->facts))
            *current = manifest;
    }
    for (size_t i = 0; ok && i < corpus->ca_count; i++) {
        const struct issued_manifest *manifest = editor->manifests[i];
        if (manifest != NULL && (!is_editable(manifest, step->time_s)))
            editor->manifests[i] = NULL;
    }
    listing_free(&listing);
    return ok;
}

void editor_free(struct editor *editor)
{
    free(editor->manifests);
    editor->manifests = NULL;
}

const struct product *editor_certificate(const struct editor *editor, uint32_t index)
{
    const struct ca *ca = editor->manifests[index]->product.ca;
    const struct issued_manifest *above =
        ca->parent != NO_CA ? editor->manifests[ca->parent] : NULL;
    const struct product *listed =
        above != NULL ? product_of(file_set_find(above->files, ca->authority.certificate_uri))
                      : NULL;
    return listed != NULL && listed->kind == PRODUCT_CERTIFICATE && listed->subject == ca ? listed
                                                                                          : NULL;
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
    if (ca == NULL)
        return fail_memory(err);
    ca->authority.has_moved = true;
    ca->backlog = (struct backlog){0};
    if (roll.suites.ee != NULL)
        ca->ee_suite = roll.suites.ee;
    const struct span certificate_folder =
        above.target != NULL ? uri_folder(old->authority.certificate_uri) : SPAN("");
    return issuance_ca_key(
               &transaction->issuance, roll.suites.ca ? roll.suites.ca : old->authority.key.suite,
               rng_for(old->authority.key.seed, "next key", 0, 0).state, &ca->authority.key, err) &&
           ((issue_name_files(&transaction->issuance, ca, certificate_folder) &&
             map_put(&transaction->rolled, span_of(&ca->index, sizeof ca->index), ca) &&
             (above.target == NULL || ARRAY_PUSH(edits, above))) ||
            fail_memory(err));
}

static bool repeat_for_twin(const struct editor *editor, struct edits *edits, struct edit edit)
{
    const uint32_t index = editor->manifests[edit.ca]->product.ca->twin;
    const struct issued_manifest *twin = index != NO_CA ? editor->manifests[index] : NULL;
    if (twin == NULL || (edit.kind == EDIT_ROLL_KEY && !editor_can_roll(editor, index)))
        return true;
    edit.ca = index;
    edit.suites = (struct ca_suites){0};
    if (edit.target == NULL)
        return ARRAY_PUSH(edits, edit);
    if (edit.kind == EDIT_RECERTIFY) {
        const uint32_t child = edit.target->subject->twin;
        edit.target = child != NO_CA && editor->manifests[child] != NULL
                          ? editor_certificate(editor, child)
                          : NULL;
        return edit.target == NULL || edit.target->ca->index != index || ARRAY_PUSH(edits, edit);
    }
    struct buf uri = {0};
    buf_printf(&uri, "%s%s", twin->product.ca->authority.folder_uri,
               uri_name(edit.target->object.file.uri));
    edit.target = product_of(file_set_find(twin->files, buf_text(&uri)));
    const bool ok = !uri.failed && (edit.target == NULL || edit.target->kind != PRODUCT_SIGNED ||
                                    ARRAY_PUSH(edits, edit));
    buf_free(&uri);
    return ok;
}

static bool revoke_product(struct reissue *reissue, const struct product *product,
                           struct error *err)
{
    /* A new key starts with an empty CRL. */
    if (product->ca != reissue->ca)
        return true;
    struct revocation entry = {.older = reissue->revoked,
                               .time_s = reissue->transaction->when.time_s,
                               .expires_s = product->expires_s};
    if (!product_serial(product, &entry.serial, err))
        return false;
    reissue->revoked =
        arena_copy(&reissue->transaction->editor->corpus->arena, &entry, 1, sizeof entry);
    return reissue->revoked != NULL || fail_memory(err);
}

static bool note_change(struct file_changes *changes, const struct file *before,
                        const struct file *after)
{
    return ARRAY_PUSH(changes, ((struct file_change){before, after}));
}

/* `after` is NULL if drafting it failed. Under another name, it is a withdrawal and an addition. */
static bool note_successor(struct file_changes *changes, const struct product *before,
                           const void *after, struct error *err)
{
    const struct file *old = before != NULL ? &before->object.file : NULL;
    const struct file *new = after;
    return (new != NULL &&
            (old == NULL || strcmp(old->uri, new->uri) == 0
                 ? note_change(changes, old, new)
                 : note_change(changes, old, NULL) && note_change(changes, NULL, new))) ||
           fail_memory(err);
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
    if (edit->kind == EDIT_ADD_ROA)
        return note_successor(&reissue->changes, NULL, add_roa(reissue, old), err);
    if (!revoke_product(reissue, old, err))
        return false;
    if (edit->kind == EDIT_WITHDRAW_ROA)
        return note_change(&reissue->changes, &old->object.file, NULL) || fail_memory(err);
    return note_successor(
        &reissue->changes, old,
        edit->kind != EDIT_REPLACE_ROA || reissue->ca->is_real
            ? reissue_product(reissue, old)
            : issue_roa(&transaction->issuance, reissue->ca, old->number, transaction->when),
        err);
}

/* Brings the files that the manifest will list up to the changes so far. */
static bool update_files(struct reissue *reissue, struct error *err)
{
    file_changes_sort(&reissue->changes);
    return file_set_apply(reissue->old->files, reissue->changes.items, reissue->changes.count,
                          &reissue->files, err);
}

static bool reissue_under_new_key(struct reissue *reissue, struct error *err)
{
    bool ok = update_files(reissue, err);
    for (size_t i = 0; ok && i < reissue->files.count; i++) {
        const struct product *old = product_of(reissue->files.items[i]);
        if (old->ca == reissue->old->product.ca && old->kind != PRODUCT_CRL)
            ok = note_successor(&reissue->changes, old, reissue_product(reissue, old), err);
    }
    return ok;
}

static bool reissue_crl_and_manifest(struct reissue *reissue, struct error *err)
{
    struct transaction *transaction = reissue->transaction;
    const struct issued_manifest *old = reissue->old;
    const bool has_rolled = reissue->ca != old->product.ca;
    if (!(has_rolled ? reissue_under_new_key(reissue, err)
                     : revoke_product(reissue, &old->product, err)))
        return false;
    const int64_t *lives_s = transaction->editor->manifest_lives_s;
    const int64_t life_s = lives_s != NULL ? lives_s[reissue->ca->content_index] : 0;
    const struct issued_crl *crl = issue_crl(
        &transaction->issuance, reissue->ca, has_rolled ? NULL : old->crl->product.original,
        old->crl->number + 1, has_rolled ? NULL : reissue->revoked, transaction->when.time_s,
        life_s > 0 ? life_s : reissue->ca->manifest_life_s);
    if (!note_successor(&reissue->changes, &old->crl->product, crl, err) ||
        !update_files(reissue, err))
        return false;
    const struct issued_manifest *manifest =
        issue_manifest(&transaction->issuance, old, crl, file_list_view(&reissue->files),
                       reissue->next_roa_number);
    transaction->editor->manifests[reissue->ca->index] = manifest;
    return note_successor(&reissue->changes, &old->product, manifest, err);
}

/* Takes the edits of one CA, from `*at` on. */
static bool edit_ca(struct transaction *transaction, const struct edits *edits, size_t *at,
                    struct error *err)
{
    const struct issued_manifest *old = transaction->editor->manifests[edits->items[*at].ca];
    struct reissue reissue = {.transaction = transaction,
                              .old = old,
                              .ca = latest_ca(transaction, old->product.ca),
                              .revoked = old->crl->newest,
                              .next_roa_number = old->next_roa_number};
    bool ok = true;
    for (; ok && *at < edits->count && edits->items[*at].ca == reissue.ca->index; ++*at)
        ok = apply_edit(&reissue, &edits->items[*at], err);
    ok = ok && reissue_crl_and_manifest(&reissue, err);
    for (size_t i = 0; ok && i < reissue.changes.count; i++)
        ok = ARRAY_PUSH(&transaction->changes, reissue.changes.items[i]) || fail_memory(err);
    ARRAY_FREE(&reissue.changes);
    ARRAY_FREE(&reissue.files);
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

bool editor_commit(struct editor *editor, struct edits *edits, int64_t time_s, struct error *err)
{
    struct transaction transaction = {
        .editor = editor,
        .issuance = {.corpus = editor->corpus, .rsa_keys = editor->step->rsa_keys},
        .when = {time_s, editor->step->depth + 1}};
    bool ok = true;
    for (size_t i = 0, given = edits->count; ok && i < given; i++)
        ok = repeat_for_twin(editor, edits, edits->items[i]) || fail_memory(err);
    for (size_t i = 0; ok && i < edits->count; i++)
        ok = edits->items[i].kind != EDIT_ROLL_KEY ||
             roll_key(&transaction, edits, edits->items[i], err);
    ARRAY_SORT(edits, compare_edits);
    for (size_t at = 0; ok && at < edits->count;)
        ok = edit_ca(&transaction, edits, &at, err);
    const struct step *step =
        ok ? issuance_commit(&transaction.issuance, editor->step, time_s, &transaction.changes, err)
           : NULL;
    if (step != NULL)
        editor->step = step;
    ARRAY_FREE(&transaction.changes);
    map_free(&transaction.rolled);
    issuance_free(&transaction.issuance);
    return step != NULL;
}
