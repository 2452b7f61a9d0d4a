#include "sim/input/access_log.h"

#include <archive.h>

#include "base/array.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"

enum {
    BLOCK_BYTES = 1 << 16,
    LONGEST_LINE = 1 << 16,
    START_BYTES = 4096,       /* that tell one file from another */
    SEARCHED_BYTES = 1 << 18, /* for a first request */
    SEARCHED_FILES = 20
};

struct log_file {
    struct log_reader *reader; /* NULL while it only looks for a first request */
    struct log_parser parser;
    struct buf partial; /* a line that goes on in the next block */
    struct buf start;
    uint64_t bytes;
    bool has_request;
};

static void log_file_free(struct log_file *file)
{
    buf_free(&file->partial);
    buf_free(&file->start);
}

static void take_line(struct log_file *file, struct span line)
{
    /* A log that was truncated under its writer starts with zeros. */
    while (line.len > 0 && *line.data == '\0')
        span_take(&line, 1);
    struct log_entry entry = {.event = LOG_UNREADABLE};
    if (line.len < LONGEST_LINE)
        entry = log_parse_line(&file->parser, text_trim(text_skip_bom(line)));
    const bool is_request = entry.event != LOG_UNREADABLE && entry.event != LOG_REMARK;
    file->has_request |= is_request;
    if (file->reader == NULL)
        return;
    file->reader->lines++;
    file->reader->skipped_lines += entry.event == LOG_UNREADABLE;
    if (is_request)
        file->reader->take(file->reader->context, &entry);
}

static void take_block(struct log_file *file, struct span block)
{
    while (file->bytes == 0 && block.len > 0 && *block.data == '\0')
        span_take(&block, 1);
    file->bytes += block.len;
    buf_add(&file->start, span_of(block.data, MIN_OF(block.len, START_BYTES - file->start.len)));
    while (block.len > 0) {
        const size_t left = block.len;
        struct span line = span_take_until(&block, '\n');
        const bool has_ended = line.len < left;
        if (file->partial.len > 0 || !has_ended) {
            buf_add(&file->partial, span_take(&line, LONGEST_LINE - file->partial.len));
            line = buf_span(&file->partial);
        }
        if (has_ended) {
            take_line(file, line);
            buf_clear(&file->partial);
        }
    }
}

static bool has_seen_enough(const struct log_file *file)
{
    return file->reader == NULL &&
           (file->bytes >= SEARCHED_BYTES || (file->has_request && file->bytes >= START_BYTES));
}

static bool read_blocks(struct log_file *file, struct archive *archive, const char *path)
{
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open_filename(archive, path, BLOCK_BYTES) != ARCHIVE_OK)
        return false;
    int result = archive_read_next_header(archive, &(struct archive_entry *){NULL});
    while (result == ARCHIVE_OK && !has_seen_enough(file)) {
        const void *block = NULL;
        size_t len = 0;
        result = archive_read_data_block(archive, &block, &len, &(la_int64_t){0});
        if (result == ARCHIVE_OK)
            take_block(file, span_of(block, len));
    }
    if (result == ARCHIVE_EOF && file->partial.len > 0)
        take_line(file, buf_span(&file->partial));
    return result == ARCHIVE_OK || result == ARCHIVE_EOF;
}

static bool read_file(struct log_file *file, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, "%s", path);
    if (!S_ISREG(status.st_mode))
        return fail(err, "%s: not a regular file or a folder", path);
    file->parser.modified_s = status.st_mtime;
    struct archive *archive = allocated(archive_read_new());
    const bool ok = read_blocks(file, archive, path);
    const char *cause = archive_error_string(archive);
    if (!ok)
        error_set(err, "%s cannot be read to its end: %s", path, cause ? cause : "it is damaged");
    archive_read_free(archive);
    return ok;
}

struct search {
    size_t files;
    bool has_log;
};

/* It stops the walk by failing. */
static bool look_for_log(void *context, const struct fs_entry *entry, struct error *err)
{
    struct search *search = context;
    if (!S_ISREG(entry->status->st_mode))
        return true;
    SCOPED(log_file_free) struct log_file file = {0};
    read_file(&file, entry->path, err);
    search->has_log = file.has_request;
    return !search->has_log && ++search->files < SEARCHED_FILES;
}

bool access_log_recognises(const char *path)
{
    struct search search = {0};
    fs_walk(path, look_for_log, &search, &(struct error){0});
    return search.has_log;
}

/* A log and its copy would count each client twice. */
static bool check_is_new(struct log_reader *reader, const char *path, struct span start,
                         struct error *err)
{
    const struct digest hash = digest_of(start);
    const char *earlier = map_get(&reader->paths, digest_span(&hash));
    if (earlier != NULL)
        return fail(err, "%s starts with the same lines as %s; give only one of them", path,
                    earlier);
    map_put(&reader->paths, digest_span(arena_copy(&reader->arena, &hash, 1, sizeof hash)),
            arena_text(&reader->arena, span_of_text(path)));
    return true;
}

static bool read_entry(void *context, const struct fs_entry *entry, struct error *err)
{
    struct log_reader *reader = context;
    const bool is_in_folder = *entry->relative != '\0';
    if (S_ISDIR(entry->status->st_mode))
        return true;
    if (is_in_folder && !S_ISREG(entry->status->st_mode)) {
        reader->skipped_files++;
        return true;
    }
    SCOPED(log_file_free) struct log_file trial = {0};
    if (!read_file(&trial, entry->path, err))
        return false;
    if (!trial.has_request && trial.bytes > 0 && !is_in_folder)
        return fail(err,
                    "%s has no request in the combined format, CloudFront's or rsyncd's; fit "
                    "takes either such logs or repositories",
                    entry->path);
    if (!trial.has_request) {
        reader->skipped_files += trial.bytes > 0;
        return true;
    }
    SCOPED(log_file_free) struct log_file file = {.reader = reader};
    return check_is_new(reader, entry->path, buf_span(&trial.start), err) &&
           read_file(&file, entry->path, err);
}

bool access_log_read(struct log_reader *reader, const char *path, struct error *err)
{
    return fs_walk(path, read_entry, reader, err);
}

void log_reader_free(struct log_reader *reader)
{
    map_free(&reader->paths);
    arena_free(&reader->arena);
}
