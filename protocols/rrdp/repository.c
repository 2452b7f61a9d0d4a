#include "protocols/rrdp/repository.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/rng.h"
#include "base/utc.h"
#include "corpus/format/web.h"

static void add_folder(struct buf *out, const struct corpus *corpus,
                       const struct location *location)
{
    web_add_rrdp_folder(out, location->name,
                        !corpus->is_excerpt && location->first_depth == 0 &&
                            locations_known(&corpus->hosts, corpus->baseline) == 1,
                        location->repository);
}

void rrdp_add_url(struct buf *out, const struct corpus *corpus, const struct location *location)
{
    web_add_base_url(out, corpus, location->name);
    add_folder(out, corpus, location);
    buf_add_text(out, WEB_NOTIFICATION);
}

void rrdp_repository_open(struct rrdp_repository *repository, const struct corpus *corpus,
                          const struct location *location)
{
    *repository = (struct rrdp_repository){.location = location,
                                           .why_unlisted = CAUSE_DELTAS_TOO_OLD,
                                           .listing = listing_of(location)};
    web_add_base_url(&repository->folder_url, corpus, location->name);
    repository->path_start = repository->folder_url.len;
    add_folder(&repository->folder_url, corpus, location);
}

/* A version 4 UUID. It follows the content, so that another repository is another session. */
static void draw_session(struct rrdp_position *position, const struct rrdp_policy *policy,
                         uint64_t content, uint64_t restarts)
{
    struct rng rng = rng_for(policy->corpus->seed, "rrdp session", content,
                             policy->corpus->history_id + restarts);
    const uint64_t high = rng_next(&rng);
    const uint64_t low = rng_next(&rng);
    (void)snprintf(position->session, sizeof position->session,
                   "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                   high >> 32, high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50,
                   low & 0xffffffffffff);
}

/* Krill asks only the first delta beyond the count, so there must be one. */
static bool count_has_lapsed(const struct rrdp_repository *repository,
                             const struct retention *retention, int64_t now_s)
{
    const size_t first_beyond = repository->deltas.count - retention->count.most - 1;
    return retention->most_count_lapses &&
           now_s - repository->deltas.items[first_beyond].published_s < retention->least_age_s;
}

/* Why the oldest listed delta must go; CAUSE_NONE if it stays. */
static enum cause why_expired(const struct rrdp_repository *repository,
                              const struct retention *retention, int64_t now_s)
{
    const size_t newer = rrdp_listed_count(repository) - 1;
    const int64_t age_s = now_s - repository->deltas.items[repository->first_listed].published_s;
    /* A replay may know only part of the snapshot, and some servers list more than it has. */
    const struct archived_delta *archived = repository->snapshot.step->delta;
    if (retention->follows_archive && archived != NULL && archived->listed.is_set)
        return cap_is_passed(archived->listed, newer + 1) ? CAUSE_DELTAS_UNLISTED : CAUSE_NONE;
    /* RFC 8182 forbids listing more bytes of deltas than the snapshot has. */
    if (repository->listed_bytes > repository->snapshot.size)
        return CAUSE_DELTAS_OUTWEIGH;
    if (newer < retention->least_count || age_s < retention->least_age_s)
        return CAUSE_NONE;
    if (cap_is_passed(retention->count, newer + 1) &&
        !count_has_lapsed(repository, retention, now_s))
        return CAUSE_DELTAS_TOO_MANY;
    return cap_is_passed(retention->age_s, (uint64_t)MAX_OF(age_s, 0)) ? CAUSE_DELTAS_TOO_OLD
                                                                       : CAUSE_NONE;
}

static const struct retention *retention_of(const struct rrdp_repository *repository,
                                            const struct rrdp_policy *policy)
{
    static const struct retention usual = {.age_s = {true, 4 * (uint64_t)HOUR_S}};
    return policy->retentions != NULL ? &policy->retentions[repository->location->host] : &usual;
}

static void keep_old_file(struct rrdp_repository *repository, const struct retention *retention,
                          uint64_t size, int64_t now_s)
{
    if (retention->old_file_s > 0)
        ARRAY_PUSH(&repository->old_files,
                   ((struct rrdp_old_file){now_s + retention->old_file_s, size}));
}

static void expire_deltas(struct rrdp_repository *repository, const struct retention *retention,
                          int64_t now_s)
{
    while (rrdp_listed_count(repository) > 0) {
        const enum cause cause = why_expired(repository, retention, now_s);
        if (cause == CAUSE_NONE)
            return;
        repository->why_unlisted = cause;
        if (repository->first_listed > 0)
            ARRAY_FREE(&repository->deltas.items[repository->first_listed - 1].changes);
        const uint64_t size = repository->deltas.items[repository->first_listed++].size;
        repository->listed_bytes -= size;
        keep_old_file(repository, retention, size, now_s);
    }
}

static void forget_deltas(struct rrdp_repository *repository)
{
    for (size_t i = 0; i < repository->deltas.count; i++)
        ARRAY_FREE(&repository->deltas.items[i].changes);
    ARRAY_FREE(&repository->deltas);
    repository->first_listed = repository->listed_bytes = 0;
}

/* Gives a document its header and size, once its elements are counted. */
static void seal(struct rrdp_document *document, enum rrdp_kind kind, struct rrdp_position position,
                 struct buf *scratch)
{
    document->header = (struct rrdp_header){.kind = kind, .position = position};
    buf_clear(scratch);
    rrdp_add_start(scratch, &document->header);
    rrdp_add_end(scratch, kind);
    document->size = scratch->len;
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++)
        document->size += document->object_bytes[type];
}

static uint64_t snapshot_element_bytes(const struct file *file, struct buf *scratch)
{
    return file != NULL ? rrdp_change_bytes(&(struct file_change){.after = file}, scratch) : 0;
}

static uint64_t content_of(const struct file *file)
{
    return file != NULL ? rng_entity(digest_span(&file->hash)) : 0;
}

/* The delta keeps the layout of the plain one, and loses only what each patch saves. */
static bool patch_delta(struct rrdp_document *delta, struct rrdp_patcher *patcher, uint32_t host,
                        struct error *err)
{
    if (patcher == NULL || patcher->codec == NULL)
        return true;
    SCOPED(buf_free) struct buf scratch = {0};
    const uint32_t line_chars = delta->header.line_chars;
    for (size_t i = 0; i < delta->changes.count; i++) {
        struct file_change *change = &delta->changes.items[i];
        const struct file_change whole = *change;
        if (!rrdp_patcher_shrink(patcher, host, change, err))
            return false;
        if (change->after == whole.after)
            continue;
        const uint64_t saved_bytes =
            rrdp_change_bytes(&whole, &scratch) - rrdp_change_bytes(change, &scratch);
        delta->object_bytes[object_type_of(whole.after->uri)] -= saved_bytes;
        delta->size -= saved_bytes + base64_line_breaks(whole.after->size, line_chars) -
                       base64_line_breaks(change->after->size, line_chars);
        delta->header.codec = patcher->codec;
    }
    return true;
}

static bool publish(struct rrdp_repository *repository, const struct rrdp_policy *policy,
                    const struct step *step, int64_t now_s, struct error *err)
{
    const bool starts_session = repository->step == NULL || repository->must_restart ||
                                repository->step->session_changes != step->session_changes;
    repository->restarts += repository->must_restart;
    repository->must_restart = false;
    struct rrdp_document delta = {.step = step, .published_s = now_s};
    location_changes_between(repository->location, repository->step, step, &delta.changes);
    repository->step = step;
    if (delta.changes.count == 0 && !starts_session) {
        ARRAY_FREE(&delta.changes);
        return true;
    }
    struct rrdp_document *snapshot = &repository->snapshot;
    SCOPED(buf_free) struct buf scratch = {0};
    const struct retention *retention = retention_of(repository, policy);
    repository->previous_snapshot = *snapshot;
    keep_old_file(repository, retention, snapshot->size, now_s);
    for (size_t i = 0; i < delta.changes.count; i++) {
        file_changes_prefetch(delta.changes.items, delta.changes.count, i);
        const struct file_change *change = &delta.changes.items[i];
        const enum object_type type = object_type_of(file_change_uri(change));
        delta.object_bytes[type] += starts_session ? 0 : rrdp_change_bytes(change, &scratch);
        snapshot->object_bytes[type] += snapshot_element_bytes(change->after, &scratch);
        snapshot->object_bytes[type] -= snapshot_element_bytes(change->before, &scratch);
        repository->content += content_of(change->after) - content_of(change->before);
    }
    struct rrdp_position position = snapshot->header.position;
    position.serial = starts_session ? RRDP_FIRST_SERIAL : position.serial + 1;
    if (starts_session)
        draw_session(&position, policy, repository->content + step->session_changes,
                     repository->restarts);
    snapshot->step = step;
    snapshot->published_s = now_s;
    snapshot->is_hashed = false;
    seal(snapshot, RRDP_SNAPSHOT, position, &scratch);
    if (starts_session) {
        ARRAY_FREE(&delta.changes);
        keep_old_file(repository, retention, repository->listed_bytes, now_s);
        forget_deltas(repository);
        repository->session_start_s = now_s;
        return true;
    }
    seal(&delta, RRDP_DELTA, position, &scratch);
    if (step->delta != NULL)
        delta.size = rrdp_lay_out_delta(&delta.header, &delta.changes, step);
    const bool ok = patch_delta(&delta, policy->patcher, repository->location->host, err);
    ARRAY_PUSH(&repository->deltas, delta);
    repository->listed_bytes += delta.size;
    expire_deltas(repository, retention, now_s);
    return ok;
}

bool rrdp_repository_update(struct rrdp_repository *repository, const struct rrdp_policy *policy,
                            const struct step *step, int64_t now_s, struct error *err)
{
    if (location_is_rsync_only(repository->location))
        return true;
    SCOPED_MEMORY struct steps stops = {0};
    steps_of_deltas(repository->step, step, &stops);
    for (size_t i = 0; i < stops.count; i++) {
        const struct step *stop = stops.items[i];
        if (stop != repository->step && step_starts_session(stop, repository->location)) {
            repository->must_restart = true;
            if (!publish(repository, policy, stop->parent, now_s, err))
                return false;
        }
        if (!publish(repository, policy, stop, now_s, err))
            return false;
    }
    return true;
}

uint64_t rrdp_stored_bytes(const struct rrdp_repository *repository, int64_t now_s)
{
    const struct rrdp_old_file *old = repository->old_files.items;
    uint64_t bytes = repository->snapshot.size + repository->listed_bytes;
    for (size_t i = repository->old_files.count; i > 0 && old[i - 1].deleted_s > now_s; i--)
        bytes += old[i - 1].size;
    return bytes;
}

void rrdp_repository_free(struct rrdp_repository *repository)
{
    ARRAY_FREE(&repository->old_files);
    forget_deltas(repository);
    listing_free(&repository->listing);
    buf_free(&repository->folder_url);
}

void rrdp_add_document_url(struct buf *out, const struct rrdp_repository *repository,
                           const struct rrdp_document *document)
{
    buf_add(out, buf_span(&repository->folder_url));
    if (document != NULL)
        rrdp_add_file_name(out, &document->header);
    else
        buf_add_text(out, WEB_NOTIFICATION);
}

void rrdp_add_notification(struct buf *out, const struct rrdp_repository *repository,
                           const struct rrdp_document *snapshot, size_t delta_count)
{
    SCOPED(buf_free) struct buf url = {0};
    rrdp_add_start(out, &(struct rrdp_header){.kind = RRDP_NOTIFICATION,
                                              .position = snapshot->header.position});
    for (size_t i = 0; i <= delta_count; i++) {
        const struct rrdp_document *document =
            i == 0 ? snapshot : &repository->deltas.items[repository->deltas.count - i];
        buf_clear(&url);
        rrdp_add_document_url(&url, repository, document);
        rrdp_add_link(out, &document->header, buf_text(&url), &document->hash);
    }
    rrdp_add_end(out, RRDP_NOTIFICATION);
}

void rrdp_document_changes(struct rrdp_repository *repository, const struct rrdp_document *document,
                           struct file_changes *out)
{
    if (document->header.kind == RRDP_SNAPSHOT) {
        listing_seek(&repository->listing, document->step);
        file_set_diff((struct file_set){0}, listing_files(&repository->listing), out);
        /* Many repositories are asked for no later snapshot, and a listing is large. */
        if (document->step->depth == 0)
            listing_free(&repository->listing);
        return;
    }
    ARRAY_RESERVE(out, document->changes.count);
    for (out->count = 0; out->count < document->changes.count; out->count++)
        out->items[out->count] = document->changes.items[out->count];
}
