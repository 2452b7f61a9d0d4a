#include "sim/tools/fit/evidence.h"

#include <ctype.h>

#include "base/rng.h"
#include "corpus/catalogue/uri.h"
#include "corpus/real/data_time.h"
#include "sim/tools/fit/manifest_list.h"

#define KEY_OF(member) span_of(&(member), sizeof(member))

void changes_count(struct change_counts *changes, enum object_type type, bool was_there,
                   bool is_there)
{
    changes->roas_added += type == OBJECT_ROA && !was_there;
    changes->roas_replaced += type == OBJECT_ROA && was_there && is_there;
    changes->roas_withdrawn += type == OBJECT_ROA && !is_there;
    changes->certificates += type == OBJECT_CERTIFICATE;
    changes->others += type == OBJECT_OTHER;
}

void changes_add(struct change_counts *sum, const struct change_counts *more)
{
    sum->roas_added += more->roas_added;
    sum->roas_replaced += more->roas_replaced;
    sum->roas_withdrawn += more->roas_withdrawn;
    sum->certificates += more->certificates;
    sum->others += more->others;
}

struct seen_host *evidence_host(struct evidence *evidence, struct span uri)
{
    char folded[URI_MAX_SEGMENT_BYTES];
    struct uri parts;
    if (!uri_split(uri, &parts) || parts.host.len > sizeof folded)
        return NULL;
    for (size_t i = 0; i < parts.host.len; i++)
        folded[i] = (char)tolower(parts.host.data[i]);
    const struct span name = span_of(folded, parts.host.len);
    struct seen_host *host = map_get(&evidence->hosts_by_name, name);
    if (host != NULL)
        return host;
    host = arena_alloc(&evidence->arena, 1, sizeof *host);
    *host = (struct seen_host){.name = arena_text(&evidence->arena, name),
                               .seen = {NO_PERIOD, NO_PERIOD}};
    ARRAY_PUSH(&evidence->hosts, host);
    map_put(&evidence->hosts_by_name, span_of_text(host->name), host);
    return host;
}

/* Gives NULL, and counts the object as unreadable, if its location names no host. */
static struct seen_ca *find_ca(struct evidence *evidence, struct span location, struct span key)
{
    struct seen_host *host = key.len == KEY_ID_BYTES ? evidence_host(evidence, location) : NULL;
    if (host == NULL) {
        evidence->unreadable++;
        return NULL;
    }
    struct seen_ca *ca = map_get(&host->cas_by_key, key);
    if (ca != NULL)
        return ca;
    ca = arena_alloc(&evidence->arena, 1, sizeof *ca);
    ca->host = host;
    memcpy(ca->key.bytes, key.data, KEY_ID_BYTES);
    ARRAY_PUSH(&host->cas, ca);
    map_put(&host->cas_by_key, KEY_OF(ca->key), ca);
    return ca;
}

/* Finds or makes the issue of a manifest, from what a CCR would say of it; NULL as for find_ca. */
static struct issue *find_issue(struct evidence *evidence, const struct ccr_manifest *manifest)
{
    const struct manifest_facts *facts = &manifest->facts;
    const uint64_t hash = short_hash(&manifest->hash);
    struct issue *issue = map_get(&evidence->issues_by_hash, KEY_OF(hash));
    if (issue != NULL)
        return issue;
    struct seen_ca *ca = find_ca(evidence, manifest->location, KEY_OF(facts->issuer));
    if (ca == NULL)
        return NULL;
    if (ca->manifest_uri == NULL)
        ca->manifest_uri = arena_text(&evidence->arena, manifest->location);
    issue = arena_alloc(&evidence->arena, 1, sizeof *issue);
    *issue = (struct issue){.ca = ca,
                            .hash = hash,
                            .time_s = facts->this_update_s,
                            .bytes = (uint32_t)MIN_OF(manifest->size, (uint64_t)OBJECT_MAX_BYTES),
                            .seen = {NO_PERIOD, NO_PERIOD}};
    for (size_t i = 0; i < MANIFEST_NUMBER_BYTES; i++)
        issue->number = issue->number << 8 | facts->number.bytes[i];
    ARRAY_PUSH(&ca->issues, issue);
    map_put(&evidence->issues_by_hash, KEY_OF(issue->hash), issue);
    return issue;
}

static void place_ca(struct evidence *evidence, struct seen_ca *ca, struct span certificate_uri)
{
    struct error ignored;
    if (ca->certificate_uri != NULL || !uri_check_file(certificate_uri, &ignored) ||
        !uri_check_file(span_of_text(ca->manifest_uri), &ignored))
        return;
    ca->certificate_uri = arena_text(&evidence->arena, certificate_uri);
    ca->next_in_folder = map_get(&evidence->cas_by_folder, uri_folder(ca->manifest_uri));
    map_put(&evidence->cas_by_folder, uri_folder(ca->manifest_uri), ca);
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
    *issue = find_issue(evidence, &summary);
    if (*issue == NULL || (*issue)->has_list)
        return true;
    place_ca(evidence, (*issue)->ca, parsed->object.issuer_location);
    (*issue)->life_s = MAX_OF(parsed->facts.next_update_s - parsed->facts.this_update_s, 0);
    return manifest_list_keep(&evidence->lists, parsed, *issue, err);
}

static void add_cached_roa(struct evidence *evidence, struct span bytes)
{
    struct parsed_object *object = &evidence->parsed.object;
    struct error ignored;
    if (!parse_object(bytes, object, &ignored)) {
        evidence->unreadable++;
        return;
    }
    const struct cached_roa fresh = {rng_entity(object->location), object->not_before_s};
    struct cached_roa *roa = map_get(&evidence->roas_by_uri, KEY_OF(fresh.uri_hash));
    if (roa != NULL) {
        roa->not_before_s = MAX_OF(roa->not_before_s, fresh.not_before_s);
        return;
    }
    struct seen_ca *ca = find_ca(evidence, object->location, object->issuer_key_id);
    if (ca == NULL)
        return;
    roa = arena_copy(&evidence->arena, &fresh, 1, sizeof fresh);
    ARRAY_PUSH(&ca->roas, roa);
    map_put(&evidence->roas_by_uri, KEY_OF(roa->uri_hash), roa);
}

bool evidence_add_cached(struct evidence *evidence, enum object_type type, struct span bytes,
                         struct issues *state, struct error *err)
{
    struct issue *issue = NULL;
    if (type == OBJECT_ROA)
        add_cached_roa(evidence, bytes);
    if (type == OBJECT_MANIFEST && !evidence_add_manifest(evidence, bytes, &issue, err))
        return false;
    if (issue != NULL)
        ARRAY_PUSH(state, issue);
    return true;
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

int64_t evidence_end_cache(struct evidence *evidence, struct issues *state)
{
    if (state->count == 0)
        return INT64_MIN;
    SCOPED_MEMORY struct validities manifests = {0};
    ARRAY_SORT(state, issues_compare);
    for (size_t i = 0; i < state->count; i++) {
        const struct issue *issue = state->items[i];
        ARRAY_PUSH(&manifests, ((struct validity){issue->time_s, issue->time_s + issue->life_s}));
    }
    const int64_t time_s = data_time_s(&manifests, INT64_MIN);
    for (size_t i = 0; i < state->count; i++) {
        struct issue *issue = state->items[i];
        note_sighting(issue, STATE_CACHE, time_s);
        evidence->older_copies +=
            i > 0 && issue != state->items[i - 1] && issue->ca == state->items[i - 1]->ca;
        if (issue->time_s > time_s && evidence->misdated++ == 0)
            evidence->first_misdated = issue->ca->manifest_uri;
    }
    return time_s;
}

static void add_spooled_roa(struct evidence *evidence, struct span bytes)
{
    const struct digest digest = digest_of(bytes);
    const uint64_t hash = short_hash(&digest);
    if (map_get(&evidence->spooled_roas, KEY_OF(hash)) != NULL)
        return;
    const uint64_t *kept = arena_copy(&evidence->arena, &hash, 1, sizeof hash);
    map_put(&evidence->spooled_roas, KEY_OF(*kept), kept);
}

bool evidence_add_spooled(struct evidence *evidence, struct span bytes, struct error *err)
{
    const enum object_type type = sniff_object_type(bytes);
    struct issue *issue = NULL;
    if (type == OBJECT_ROA)
        add_spooled_roa(evidence, bytes);
    if (type == OBJECT_MANIFEST && !evidence_add_manifest(evidence, bytes, &issue, err))
        return false;
    if (issue == NULL || issue->is_in_spool)
        return true;
    issue->is_in_spool = issue->ca->host->is_in_spool = true;
    ARRAY_PUSH(&evidence->spooled, issue);
    return true;
}

void evidence_add_ccr(struct evidence *evidence, const struct ccr *ccr)
{
    for (size_t i = 0; i < ccr->manifests.count; i++) {
        struct issue *issue = find_issue(evidence, &ccr->manifests.items[i]);
        if (issue != NULL)
            note_sighting(issue, STATE_CCR, ccr->produced_at_s);
    }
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
    struct map *const maps[] = {&evidence->hosts_by_name,  &evidence->cas_by_folder,
                                &evidence->sessions_by_id, &evidence->delta_names,
                                &evidence->issues_by_hash, &evidence->roas_by_uri,
                                &evidence->spooled_roas};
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
