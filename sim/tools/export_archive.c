#include "sim/tools/export_archive.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/utc.h"
#include "protocols/rrdp/repository.h"

/* About as often as the archive's collector looks at a repository. */
enum { LOGGED_EVERY_S = 2 * MINUTE_S };

struct archived_repository {
    struct rrdp_repository rrdp;
    int64_t logged_s;
};

struct archive_writer {
    const char *root;
    struct rrdp_policy policy;
    ARRAY(struct archived_repository) repositories;
    int64_t now_s;
    struct buf log; /* of the present day */
};

static void add_month_folder(struct buf *out, const struct archive_writer *self)
{
    const struct utc_text now = utc_compact(self->now_s);
    buf_printf(out, "%s/%.4s/%.2s/", self->root, now.text, now.text + 4);
}

/* Stores a file of the repository's present serial, and gives its hash. */
static bool store(const struct archive_writer *self, const struct rrdp_repository *repository,
                  enum rrdp_kind kind, struct span xml, struct digest *hash, struct error *err)
{
    const struct rrdp_position *position = &repository->snapshot.header.position;
    struct span folder = buf_span(&repository->folder_url);
    span_take_until(&folder, '/');
    span_take_until(&folder, '/');
    SCOPED(buf_free) struct buf path = {0};
    add_month_folder(&path, self);
    buf_add(&path, folder);
    if (kind == RRDP_DELTA)
        buf_printf(&path, "%s/%" PRIu64 "-", position->session, position->serial);
    else
        buf_printf(&path, "%s/notification.%" PRIu64 ".", position->session, position->serial);
    *hash = digest_of(xml);
    hex_encode(&path, digest_span(hash));
    buf_add_text(&path, ".xml");
    return fs_write(buf_text(&path), xml, err) && fs_set_mtime(buf_text(&path), self->now_s, err);
}

static bool write_newest_delta(const struct archive_writer *self,
                               struct rrdp_repository *repository, struct error *err)
{
    if (repository->deltas.count == 0)
        return true;
    struct rrdp_document *delta = &repository->deltas.items[repository->deltas.count - 1];
    SCOPED(buf_free) struct buf xml = {0};
    struct stream *stream = rrdp_stream(&delta->header, &delta->changes);
    const bool ok = stream_drain(stream, sink_into(&xml), err);
    stream_close(stream);
    return ok && store(self, repository, RRDP_DELTA, buf_span(&xml), &delta->hash, err);
}

static bool write_notification(const struct archive_writer *self,
                               const struct rrdp_repository *repository, struct error *err)
{
    SCOPED(buf_free) struct buf xml = {0};
    struct digest hash;
    rrdp_add_notification(&xml, repository, &repository->snapshot, rrdp_listed_count(repository));
    return store(self, repository, RRDP_NOTIFICATION, buf_span(&xml), &hash, err);
}

static void log_serial(struct archive_writer *self, struct archived_repository *repository)
{
    const struct rrdp_position *position = &repository->rrdp.snapshot.header.position;
    const struct utc_text now = utc_iso(self->now_s);
    buf_printf(&self->log, "%.10s %.8s,000 INFO rrdp_tools.snapshot_rrdp ", now.text,
               now.text + strlen("YYYY-MM-DDT"));
    rrdp_add_document_url(&self->log, &repository->rrdp, NULL);
    buf_printf(&self->log, " serial=%" PRIu64 " session_id=%s\n", position->serial,
               position->session);
    repository->logged_s = self->now_s;
}

static bool write_log(struct archive_writer *self, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    add_month_folder(&path, self);
    buf_printf(&path, "%.8s.log", utc_compact(self->now_s).text);
    const bool ok = fs_write(buf_text(&path), buf_span(&self->log), err);
    buf_clear(&self->log);
    return ok;
}

static bool write_step(struct archive_writer *self, const struct step *step, bool is_last,
                       struct error *err)
{
    if (step->time_s / DAY_S != self->now_s / DAY_S && !write_log(self, err))
        return false;
    self->now_s = step->time_s;
    for (size_t i = 0; i < self->repositories.count; i++) {
        struct archived_repository *repository = &self->repositories.items[i];
        struct rrdp_repository *rrdp = &repository->rrdp;
        if (!rrdp_repository_update(rrdp, &self->policy, step, self->now_s, err))
            return false;
        const bool is_new = rrdp->snapshot.step == step;
        if (is_new && !(write_newest_delta(self, rrdp, err) && write_notification(self, rrdp, err)))
            return false;
        if (is_new || is_last || self->now_s - repository->logged_s >= LOGGED_EVERY_S)
            log_serial(self, repository);
    }
    return true;
}

bool export_archive(const char *root, const struct corpus *corpus, const struct step *last,
                    const struct workload *workload, struct error *err)
{
    const int64_t start_s = corpus->baseline->time_s;
    const int64_t interval_s = workload_common_interval_s(workload, TRANSPORT_HTTP);
    struct archive_writer self = {
        .root = root,
        .policy = {.corpus = corpus, .retentions = workload->retentions.items},
        .now_s = start_s};
    for (size_t i = 0; i < corpus->repositories.count; i++) {
        struct archived_repository repository = {0};
        if (location_is_rsync_only(&corpus->repositories.items[i]))
            continue;
        rrdp_repository_open(&repository.rrdp, corpus, &corpus->repositories.items[i]);
        ARRAY_PUSH(&self.repositories, repository);
    }
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    for (const struct step *step = last; step != NULL; step = step->parent) {
        if ((step->time_s - start_s) % interval_s == 0)
            ARRAY_PUSH(&newest_first, step);
    }
    bool ok = true;
    for (size_t i = newest_first.count; ok && i-- > 0;)
        ok = write_step(&self, newest_first.items[i], i == 0, err);
    ok = ok && write_log(&self, err);
    for (size_t i = 0; i < self.repositories.count; i++)
        rrdp_repository_free(&self.repositories.items[i].rrdp);
    ARRAY_FREE(&self.repositories);
    buf_free(&self.log);
    return ok;
}
