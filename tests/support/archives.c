#include "tests/support/archives.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <zstd.h>

#include "base/der.h"
#include "base/encoding.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/crypto/oid.h"
#include "protocols/rrdp/xml.h"
#include "sim/config/clients.h"

struct generated_history *generate_history(const char *flags)
{
    struct generated_history *history = calloc(1, sizeof *history);
    MUST(history != NULL);
    struct settings *settings = &history->settings;
    settings->command = COMMAND_RUN;
    for (struct span rest = span_of_text(flags); rest.len > 0;) {
        enum option_id id;
        span_take(&rest, strlen("--"));
        MUST(option_find(span_take_until(&rest, ' '), COMMAND_RUN, "--", &id, ERR));
        MUST(settings_add(settings, id, span_take_until(&rest, ' '), ERR));
    }
    MUST(settings->of[OPTION_WARM_UP_S].is_given ||
         settings_add(settings, OPTION_WARM_UP_S, SPAN("0s"), ERR));
    MUST(settings_resolve(settings, ERR) && matrix_expand(settings, &history->matrix, ERR));
    const struct cell *cell = history->matrix.cells.items;
    MUST(repository_open(&history->repository, settings, cell, (struct warner){0}, ERR));
    struct workload workload;
    struct shown_history shown;
    MUST((history->last = repository_history(&history->repository, cell, ERR)) != NULL &&
         repository_show(&history->repository, cell, history->last, &shown, ERR) &&
         workload_open(&workload, cell, history->repository.corpus, ERR));
    history->last = shown.over[TRANSPORT_HTTP];
    history->delta_interval_s = workload_common_interval_s(&workload, TRANSPORT_HTTP);
    workload_free(&workload);
    return history;
}

void free_history(struct generated_history *history)
{
    repository_free(&history->repository);
    matrix_free(&history->matrix);
    settings_free(&history->settings);
    free(history);
}

const struct step *step_after_s(const struct generated_history *history, int64_t elapsed_s)
{
    const struct step *step = history->last;
    while (step->time_s > history->repository.corpus->baseline->time_s + elapsed_s)
        step = step->parent;
    return step;
}

const struct step *delta_end(const struct generated_history *history, const struct step *from)
{
    const int64_t interval_s = history->delta_interval_s;
    const int64_t first_s = step_at_depth(history->last, from->depth + 1)->time_s -
                            history->repository.corpus->baseline->time_s;
    return step_after_s(history, (first_s + interval_s - 1) / interval_s * interval_s);
}

static void write_rrdp(const char *folder, const struct rrdp_header *header,
                       const struct file_changes *changes)
{
    const char *path = header->kind == RRDP_SNAPSHOT
                           ? text("%s/snapshot.xml", folder)
                           : text("%s/%" PRIu64 ".xml", folder, header->position.serial);
    struct stream *stream = rrdp_stream(header, changes);
    MUST(stream != NULL && fs_write_stream(path, stream, ERR));
    stream_close(stream);
}

void write_deltas(const struct generated_history *history, const char *folder, bool has_snapshot)
{
    const struct corpus *corpus = history->repository.corpus;
    struct file_changes changes = {0};
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        const struct location *host = &corpus->hosts.items[i];
        const char *own_folder = text("%s/%s", folder, host->name);
        struct rrdp_header header = {.kind = RRDP_SNAPSHOT, .position.serial = 1};
        text_copy(header.position.session, sizeof header.position.session,
                  span_of_text(text("00000000-0000-4000-8000-%012zx", i)));
        step_changes_between(NULL, corpus->baseline, host->prefix, &changes);
        if (has_snapshot)
            write_rrdp(own_folder, &header, &changes);
        header.kind = RRDP_DELTA;
        for (const struct step *from = corpus->baseline; from != history->last;) {
            const struct step *to = delta_end(history, from);
            step_changes_between(from, to, host->prefix, &changes);
            header.position.serial += changes.count > 0;
            if (changes.count > 0)
                write_rrdp(own_folder, &header, &changes);
            from = to;
        }
    }
    ARRAY_FREE(&changes);
}

static struct archive *open_tar(void)
{
    struct archive *tar = archive_write_new();
    MUST(tar != NULL && archive_write_set_format_pax_restricted(tar) == ARCHIVE_OK &&
         archive_write_open_filename(tar, "plain.tar") == ARCHIVE_OK);
    return tar;
}

static void add_member(struct archive *tar, const char *name, const struct file *file)
{
    struct buf bytes = {0};
    struct archive_entry *entry = archive_entry_new();
    MUST(entry != NULL && object_read(file, &bytes, ERR));
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes.len);
    archive_entry_set_mtime(entry, file->mtime_s, 0);
    MUST(archive_write_header(tar, entry) == ARCHIVE_OK &&
         archive_write_data(tar, bytes.data, bytes.len) == (la_ssize_t)bytes.len);
    archive_entry_free(entry);
    buf_free(&bytes);
}

/* Told the size at the start, zstd would shrink the window to fit it. */
void compress_as_rpkispool(const char *plain_path, const char *path)
{
    struct buf plain = {0};
    MUST(fs_read(plain_path, sink_into(&plain), ERR) && fs_remove_tree(plain_path, ERR));
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_inBuffer in = {plain.data, plain.len, 0};
    ZSTD_outBuffer out = {malloc(ZSTD_compressBound(plain.len)), ZSTD_compressBound(plain.len), 0};
    MUST(context != NULL && out.dst != NULL &&
         !ZSTD_isError(ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 27)) &&
         !ZSTD_isError(ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush)) &&
         ZSTD_compressStream2(context, &out, &in, ZSTD_e_end) == 0);
    MUST(fs_write(path, span_of(out.dst, out.pos), ERR));
    ZSTD_freeCCtx(context);
    free(out.dst);
    buf_free(&plain);
}

static void close_tar(struct archive *tar, const char *path)
{
    MUST(archive_write_free(tar) == ARCHIVE_OK);
    compress_as_rpkispool("plain.tar", path);
}

static int compare_hashes(const void *left, const void *right)
{
    return digest_compare(&(*(const struct file *const *)left)->hash,
                          &(*(const struct file *const *)right)->hash);
}

void write_rpkispool(const struct generated_history *history, const char *name)
{
    write_rpkispool_between(history->repository.corpus->baseline, history->last, name);
}

void write_rpkispool_between(const struct step *first, const struct step *last, const char *name)
{
    struct listing listing = {0};
    listing_seek(&listing, first);
    struct archive *tar = open_tar();
    for (size_t i = 0; i < 2 * listing.files.count; i++) {
        const struct file *file = listing.files.items[i / 2];
        add_member(tar, text("ams%zu/%s", i % 2 + 1, uri_cache_path(file->uri)), file);
    }
    close_tar(tar, text("%s-initstate.tar.zst", name));
    listing_free(&listing);

    struct file_list files = {0};
    for (const struct step *step = last; step != first; step = step->parent) {
        for (size_t i = 0; i < step->change_count; i++)
            if (step->changes[i].after != NULL)
                ARRAY_PUSH(&files, step->changes[i].after);
    }
    ARRAY_SORT(&files, compare_hashes);
    struct buf encoded = {0};
    tar = open_tar();
    for (size_t i = 0; i < files.count; i++) {
        buf_clear(&encoded);
        base64url_encode(&encoded, digest_span(&files.items[i]->hash));
        const char *hash = buf_text(&encoded);
        add_member(tar, text("static/%.2s/%.2s/%s", hash + 39, hash + 41, hash), files.items[i]);
    }
    close_tar(tar, text("%s-rpkispool.tar.zst", name));
    buf_free(&encoded);
    ARRAY_FREE(&files);
}

void write_cache(const struct step *step, const char *folder)
{
    struct listing listing = {0};
    struct buf bytes = {0};
    listing_seek(&listing, step);
    for (size_t i = 0; i < listing.files.count; i++) {
        const struct file *file = listing.files.items[i];
        buf_clear(&bytes);
        MUST(object_read(file, &bytes, ERR) &&
             fs_write(text("%s/%s", folder, uri_cache_path(file->uri)), buf_span(&bytes), ERR));
    }
    buf_free(&bytes);
    listing_free(&listing);
}

static void add_manifest_instance(struct buf *out, const struct file *file)
{
    const struct manifest_facts *facts = object_of(file)->manifest;
    struct der_nest nest = {0};
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OCTETS, digest_span(&file->hash));
    der_put_uint(out, file->size);
    der_put(out, DER_OCTETS, span_of(facts->issuer.bytes, KEY_ID_BYTES));
    der_put_big_uint(out, span_of(facts->number.bytes, MANIFEST_NUMBER_BYTES));
    der_put_generalized_time(out, facts->this_update_s);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_nest_open(out, &nest, DER_SEQUENCE);
    der_put(out, DER_OID, SPAN(OID_ACCESS_SIGNED_OBJECT));
    der_put(out, DER_URI, span_of_text(file->uri));
    der_nest_close(out, &nest);
}

void write_ccr(const struct step *step, const char *path)
{
    struct listing listing = {0};
    struct buf list = {0};
    listing_seek(&listing, step);
    const size_t mark = der_open(&list, DER_SEQUENCE);
    for (size_t i = 0; i < listing.files.count; i++) {
        if (object_of(listing.files.items[i])->manifest != NULL)
            add_manifest_instance(&list, listing.files.items[i]);
    }
    der_close(&list, mark);
    const struct digest hash = digest_of(buf_span(&list));

    struct buf out = {0};
    struct der_nest nest = {0};
    der_nest_open(&out, &nest, DER_SEQUENCE);
    der_put(&out, DER_OID, SPAN(OID_CCR));
    der_nest_open(&out, &nest, DER_EXPLICIT_0);
    der_nest_open(&out, &nest, DER_SEQUENCE);
    der_put(&out, DER_SEQUENCE, SPAN("\x06\x09" OID_SHA256));
    der_put_generalized_time(&out, step->time_s);
    der_nest_open(&out, &nest, DER_EXPLICIT_1);
    der_nest_open(&out, &nest, DER_SEQUENCE);
    buf_add(&out, buf_span(&list));
    der_put_generalized_time(&out, step->time_s);
    der_put(&out, DER_OCTETS, digest_span(&hash));
    der_nest_close(&out, &nest);
    MUST(fs_write(path, buf_span(&out), ERR));
    buf_free(&out);
    buf_free(&list);
    listing_free(&listing);
}
