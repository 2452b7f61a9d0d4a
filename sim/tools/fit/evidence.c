#include "sim/tools/fit/evidence.h"

#include <ctype.h>

#include "base/rng.h"
#include "corpus/catalogue/uri.h"
#include "corpus/real/data_time.h"
#include "sim/tools/fit/manifest_list.h"

#define KEY_OF(member) span_of(&(member), sizeof(member))

void changes_count(struct file_changes *changes, enum object_type type, bool was_there,
                   bool is_there)
{
    changes->roas_added += type == OBJECT_ROA && !was_there;
    changes->roas_replaced += type == OBJECT_ROA && was_there && is_there;
    changes->roas_withdrawn += type == OBJECT_ROA && !is_there;
    changes->certificates += type == OBJECT_CERTIFICATE;
    changes->others += type == OBJECT_OTHER;
}

void changes_add(struct file_changes *sum, const struct file_changes *more)
{
    sum->roas_added += more->roas_added;
    sum->roas_replaced += more->roas_replaced;
    sum->roas_withdrawn += more->roas_withdrawn;
    sum->certificates += more->certificates;
    sum->others += more->others;
}

bool evidence_host(struct evidence *evidence, struct span uri, struct seen_host **host,
                   struct error *err)
{
    char folded[URI_MAX_SEGMENT_BYTES];
    struct uri parts;
    *host = NULL;
    if (!uri_split(uri, &parts) || parts.host.len > sizeof folded)
        return true;
    for (size_t i = 0; i < parts.host.len; i++)
        folded[i] = (char)tolower(parts.host.data[i]);
    const struct span name = span_of(folded, parts.host.len);
    if ((*host = map_get(&evidence->hosts_by_name, name)) != NULL)
        return true;
    const struct seen_host fresh = {.name = arena_text(&evidence->arena, name),
                                    .seen = {NO_PERIOD, NO_PERIOD}};
    *host = arena_copy(&evidence->arena, &fresh, 1, sizeof fresh);
    return (*host != NULL && fresh.name != NULL && ARRAY_PUSH(&evidence->hosts, *host) &&
            map_put(&evidence->hosts_by_name, span_of_text(fresh.name), *host)) ||
           fail_memory(err);
}

/* Leaves NULL, and counts the object as unreadable, if its location names no host. */
static bool find_ca(struct evidence *evidence, struct span location, struct span key,
                    struct seen_ca **ca, struct error *err)
{
    struct seen_host *host = NULL;
    *ca = NULL;
    if (key.len == KEY_ID_BYTES && !evidence_host(evidence, location, &host, err))
        return false;
    evidence->unreadable += host == NULL;
    if (host == NULL || (*ca = map_get(&host->cas_by_key, key)) != NULL)
        return true;
    if ((*ca = arena_alloc(&evidence->arena, 1, sizeof **ca)) == NULL)
        return fail_memory(err);
    (*ca)->host = host;
    memcpy((*ca)->key.bytes, key.data, KEY_ID_BYTES);
    return (ARRAY_PUSH(&host->cas, *ca) && map_put(&host->cas_by_key, KEY_OF((*ca)->key), *ca)) ||
           fail_memory(err);
}

/* Finds or makes the issue of a manifest, from what a CCR would say of it. */
static bool find_issue(struct evidence *evidence, const struct ccr_manifest *manifest,
                       struct issue **issue, struct error *err)
{
    const struct manifest_facts *facts = &manifest->facts;
    struct issue fresh = {.hash = short_hash(&manifest->hash),
                          .time_s = facts->this_update_s,
                          .bytes = (uint32_t)MIN_OF(manifest->size, (uint64_t)OBJECT_MAX_BYTES),
                          .seen = {NO_PERIOD, NO_PERIOD}};
    if ((*issue = map_get(&evidence->issues_by_hash, KEY_OF(fresh.hash))) != NULL)
        return true;
    if (!find_ca(evidence, manifest->location, KEY_OF(facts->issuer), &fresh.ca, err))
        return false;
    if (fresh.ca == NULL)
        return true;
    for (size_t i = 0; i < MANIFEST_NUMBER_BYTES; i++)
        fresh.number = fresh.number << 8 | facts->number.bytes[i];
    if (fresh.ca->manifest_uri == NULL)
        fresh.ca->manifest_uri = arena_text(&evidence->arena, manifest->location);
    *issue = arena_copy(&evidence->arena, &fresh, 1, sizeof fresh);
    return (*issue != NULL && fresh.ca->manifest_uri != NULL &&
            ARRAY_PUSH(&fresh.ca->issues, *issue) &&
            map_put(&evidence->issues_by_hash, KEY_OF((*issue)->hash), *issue)) ||
           fail_memory(err);
}

bool evidence_add_manifest(struct evidence *evidence, struct span bytes, struct issue **issue,
                           struct error *err)
{
    struct parsed_manifest *parsed = &evidence->parsed;
    struct error ignored;
    *issue = NULL;
    if (!parse_manifest(bytes, parsed, &ignored)) {
        evidence->unreadable++;
        return true;
    }
    const struct ccr_manifest summary = {.hash = digest_of(bytes),
                                         .size = bytes.len,
                                         .facts = parsed->facts,
                                         .location = parsed->object.location};
    if (!find_issue(evidence, &summary, issue, err))
        return false;
    if (*issue == NULL || (*issue)->has_list)
        return true;
    (*issue)->life_s = MAX_OF(parsed->facts.next_update_s - parsed->facts.this_update_s, 0);
    return manifest_list_keep(&evidence->lists, parsed, *issue, err);
}

static bool add_cached_roa(struct evidence *evidence, struct span bytes, struct error *err)
{
    struct parsed_object *object = &evidence->parsed.object;
    struct error ignored;
    if (!parse_object(bytes, object, &ignored)) {
        evidence->unreadable++;
        return true;
    }
    const struct cached_roa fresh = {rng_entity(object->location), object->not_before_s};
    struct cached_roa *roa = map_get(&evidence->roas_by_uri, KEY_OF(fresh.uri_hash));
    struct seen_ca *ca = NULL;
    if (roa != NULL) {
        roa->not_before_s = MAX_OF(roa->not_before_s, fresh.not_before_s);
        return true;
    }
    return find_ca(evidence, object->location, object->issuer_key_id, &ca, err) &&
           (ca == NULL ||
            ((roa = arena_copy(&evidence->arena, &fresh, 1, sizeof fresh)) != NULL &&
             ARRAY_PUSH(&ca->roas, roa) &&
             map_put(&evidence->roas_by_uri, KEY_OF(roa->uri_hash), roa)) ||
            fail_memory(err));
}

bool evidence_add_cached(struct evidence *evidence, enum object_type type, struct span bytes,
                         struct issues *state, struct error *err)
{
    struct issue *issue = NULL;
    if (type == OBJECT_ROA)
        return add_cached_roa(evidence, bytes, err);
    return type != OBJECT_MANIFEST ||
           (evidence_add_manifest(evidence, bytes, &issue, err) &&
            (issue == NULL || ARRAY_PUSH(state, issue) || fail_memory(err)));
}

int issues_compare(const void *left, const void *right)
{
    const struct issue *a = *(const struct issue *const *)left;
    const struct issue *b = *(const struct issue *const *)right;
    if (a->ca != b->ca)
        return ORDER_OF((uintptr_t)a->ca, (uintptr_t)b->ca);
    if (a->time_s != b->time_s)
        return ORDER_OF(a->time_s, b->time_s);
    return a->number != b->number ? ORDER_OF(a->number, b->number) : ORDER_OF(a->hash, b->hash);
}

static void note_sighting(struct issue *issue, enum state_kind kind, int64_t time_s)
{
    period_include(&issue->seen[kind], time_s);
    period_include(&issue->ca->host->seen[kind], time_s);
}

bool evidence_end_cache(struct evidence *evidence, struct issues *state, int64_t *time_s,
                        struct error *err)
{
    struct validities manifests = {0};
    bool ok = true;
    ARRAY_SORT(state, issues_compare);
    for (size_t i = 0; ok && i < state->count; i++)
        ok = ARRAY_PUSH(&manifests,
                        ((struct validity){state->items[i]->time_s,
                                           state->items[i]->time_s + state->items[i]->life_s}));
    *time_s = manifests.count > 0 ? data_time_s(&manifests, INT64_MIN) : INT64_MIN;
    ARRAY_FREE(&manifests);
    for (size_t i = 0; i < state->count; i++) {
        struct issue *issue = state->items[i];
        note_sighting(issue, STATE_CACHE, *time_s);
        evidence->older_copies +=
            i > 0 && issue != state->items[i - 1] && issue->ca == state->items[i - 1]->ca;
        if (issue->time_s > *time_s && evidence->misdated++ == 0)
            evidence->first_misdated = issue->ca->manifest_uri;
    }
    return ok || fail_memory(err);
}

static bool add_spooled_roa(struct evidence *evidence, struct span bytes, struct error *err)
{
    const struct digest digest = digest_of(bytes);
    const uint64_t hash = short_hash(&digest);
    if (map_get(&evidence->spooled_roas, KEY_OF(hash)) != NULL)
        return true;
    const uint64_t *kept = arena_copy(&evidence->arena, &hash, 1, sizeof hash);
    return (kept != NULL && map_put(&evidence->spooled_roas, KEY_OF(*kept), kept)) ||
           fail_memory(err);
}

bool evidence_add_spooled(struct evidence *evidence, struct span bytes, struct error *err)
{
    const enum object_type type = sniff_object_type(bytes);
    struct issue *issue = NULL;
    if (type == OBJECT_ROA)
        return add_spooled_roa(evidence, bytes, err);
    if (type == OBJECT_MANIFEST && !evidence_add_manifest(evidence, bytes, &issue, err))
        return false;
    if (issue == NULL || issue->is_in_spool)
        return true;
    issue->is_in_spool = issue->ca->host->is_in_spool = true;
    return ARRAY_PUSH(&evidence->spooled, issue) || fail_memory(err);
}

bool evidence_add_ccr(struct evidence *evidence, const struct ccr *ccr, struct error *err)
{
    for (size_t i = 0; i < ccr->manifests.count; i++) {
        struct issue *issue = NULL;
        if (!find_issue(evidence, &ccr->manifests.items[i], &issue, err))
            return false;
        if (issue != NULL)
            note_sighting(issue, STATE_CCR, ccr->produced_at_s);
    }
    return true;
}

static void free_host(struct seen_host *host)
{
    for (size_t i = 0; i < host->cas.count; i++) {
        ARRAY_FREE(&host->cas.items[i]->issues);
        ARRAY_FREE(&host->cas.items[i]->roas);
    }
    ARRAY_FREE(&host->cas);
    ARRAY_FREE(&host->sessions);
    map_free(&host->cas_by_key);
}

void evidence_free(struct evidence *evidence)
{
    struct map *const maps[] = {&evidence->hosts_by_name, &evidence->sessions_by_id,
                                &evidence->delta_names,   &evidence->issues_by_hash,
                                &evidence->roas_by_uri,   &evidence->spooled_roas};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    for (size_t i = 0; i < evidence->hosts.count; i++)
        free_host(evidence->hosts.items[i]);
    for (size_t i = 0; i < evidence->sessions.count; i++)
        ARRAY_FREE(&evidence->sessions.items[i]->serials);
    ARRAY_FREE(&evidence->hosts);
    ARRAY_FREE(&evidence->sessions);
    ARRAY_FREE(&evidence->spooled);
    spool_close(&evidence->lists);
    parsed_manifest_free(&evidence->parsed);
    arena_free(&evidence->arena);
}
