#include "protocols/rrdp/repository.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/rng.h"
#include "base/utc.h"

/* A version 4 UUID. It follows the content, so that another repository is another session. */
static void draw_session(struct rrdp_position *position, const struct rrdp_policy *policy,
                         struct file_set files)
{
    uint64_t content = 0;
    for (size_t i = 0; i < files.count; i++)
        content += rng_entity(digest_span(&files.items[i]->hash));
    struct rng rng = rng_for(policy->corpus->seed, "rrdp session", content,
                             policy->corpus->history_id + policy->restarts);
    const uint64_t high = rng_next(&rng);
    const uint64_t low = rng_next(&rng);
    (void)snprintf(position->session, sizeof position->session,
                   "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                   high >> 32, high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50,
                   low & 0xffffffffffff);
}

static bool make_document(struct rrdp_document *document, struct file_set from, struct file_set to,
                          struct error *err)
{
    return file_set_diff(from, to, &document->changes, err) &&
           rrdp_measure(&document->header, &document->changes, &document->size, err);
}

bool rrdp_keeps_delta(const struct retention *retention, uint64_t newer, int64_t age_s)
{
    return newer < retention->least_count || age_s < retention->least_age_s ||
           ((retention->most_count == 0 || newer < retention->most_count) &&
            (retention->most_age_s == 0 || age_s <= retention->most_age_s));
}

/* RFC 8182 forbids listing more bytes of deltas than the snapshot has. Without a retention, all go.
 */
static void expire_deltas(struct rrdp_repository *repository, const struct retention *retention,
                          int64_t now_s)
{
    size_t first = repository->deltas.count;
    for (uint64_t bytes = 0; first > 0; first--) {
        const struct rrdp_document *delta = &repository->deltas.items[first - 1];
        bytes += delta->size;
        if (bytes > repository->snapshot.size || retention == NULL ||
            !rrdp_keeps_delta(retention, repository->deltas.count - first,
                              now_s - delta->published_s))
            break;
    }
    for (size_t i = 0; i < repository->deltas.count; i++) {
        if (i < first) {
            ARRAY_FREE(&repository->expired_delta.changes);
            repository->expired_delta = repository->deltas.items[i];
        } else {
            repository->deltas.items[i - first] = repository->deltas.items[i];
        }
    }
    repository->deltas.count -= first;
}

struct rrdp_notification *rrdp_current_notification(struct rrdp_repository *repository)
{
    const uint64_t serial = repository->snapshot.header.position.serial;
    return &repository->notifications[serial % RECALLED_NOTIFICATIONS];
}

bool rrdp_repository_update(const struct rrdp_policy *policy, struct rrdp_repository *repository,
                            struct file_set files, int64_t now_s, struct error *err)
{
    struct rrdp_position next = repository->snapshot.header.position;
    if (next.serial++ == 0 || repository->restarts) {
        next.serial = 1;
        repository->restarts = false;
        expire_deltas(repository, NULL, now_s);
        draw_session(&next, policy, files);
    } else {
        if (now_s < repository->snapshot.published_s + MINUTE_S)
            return true;
        struct rrdp_document delta = {.header = {.kind = RRDP_DELTA, .position = next},
                                      .published_s = now_s};
        const bool ok = make_document(&delta, file_list_view(&repository->files), files, err);
        if (!ok || delta.changes.count == 0 || !ARRAY_PUSH(&repository->deltas, delta)) {
            const bool is_unchanged = delta.changes.count == 0;
            ARRAY_FREE(&delta.changes);
            return ok && (is_unchanged || fail_memory(err));
        }
    }
    if (repository->previous_snapshot.header.position.serial == 1 &&
        repository->first_snapshot.header.position.serial == 0)
        repository->first_snapshot = repository->previous_snapshot;
    else
        ARRAY_FREE(&repository->previous_snapshot.changes);
    repository->previous_snapshot = repository->snapshot;
    repository->snapshot = (struct rrdp_document){
        .header = {.kind = RRDP_SNAPSHOT, .position = next}, .published_s = now_s};
    buf_free(&rrdp_current_notification(repository)->xml);
    if (!make_document(&repository->snapshot, (struct file_set){0}, files, err))
        return false;
    expire_deltas(repository, &policy->retention, now_s);
    return file_set_copy(files, &repository->files, err);
}

void rrdp_repository_free(struct rrdp_repository *repository)
{
    expire_deltas(repository, NULL, 0);
    ARRAY_FREE(&repository->deltas);
    ARRAY_FREE(&repository->snapshot.changes);
    ARRAY_FREE(&repository->previous_snapshot.changes);
    ARRAY_FREE(&repository->first_snapshot.changes);
    ARRAY_FREE(&repository->expired_delta.changes);
    for (size_t j = 0; j < RECALLED_NOTIFICATIONS; j++)
        buf_free(&repository->notifications[j].xml);
    buf_free(&repository->first_notification.xml);
    ARRAY_FREE(&repository->files);
    buf_free(&repository->folder);
}
