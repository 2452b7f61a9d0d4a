#include "sim/input/members.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>

#include "base/expansion.h"
#include "base/fs.h"
#include "corpus/catalogue/corpus.h"

struct member_walk {
    struct member_visitor visitor;
    struct archive *archive; /* NULL for a folder */
    uint64_t bytes_read;     /* with the holes of sparse members, which no filter counts */
    struct buf bytes;
};

static bool fail_archive(struct archive *archive, struct error *err)
{
    const char *reason = archive_error_string(archive);
    return fail(err, "the archive is damaged or cut short%s%s", reason != NULL ? ": " : "",
                reason != NULL ? reason : "");
}

static bool peek_in_tar(struct member_walk *walk, size_t len, struct error *err)
{
    walk->bytes_read += len;
    /* A sparse member's last hole is not read, so it must be there already. */
    buf_add_repeated(&walk->bytes, 0, len);
    return archive_read_data(walk->archive, walk->bytes.data, len) >= 0 ||
           fail_archive(walk->archive, err);
}

bool member_peek(const struct member *member, size_t len, struct span *bytes, struct error *err)
{
    struct member_walk *walk = member->walk;
    buf_clear(&walk->bytes);
    const bool ok = walk->archive != NULL
                        ? peek_in_tar(walk, MIN_OF(len, (size_t)member->size), err)
                        : fs_peek_plain(member->path, len, &walk->bytes, err);
    *bytes = buf_span(&walk->bytes);
    return ok;
}

bool member_read(const struct member *member, struct span *bytes, struct error *err)
{
    struct member_walk *walk = member->walk;
    if (member->size > OBJECT_MAX_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object", member->name,
                    OBJECT_MAX_BYTES >> 20);
    if (walk->archive != NULL)
        return member_peek(member, (size_t)member->size, bytes, err);
    buf_clear(&walk->bytes);
    const bool ok = fs_read(member->path, sink_into(&walk->bytes), err);
    *bytes = buf_span(&walk->bytes);
    return ok;
}

static bool visit_in_folder(void *context, const struct fs_entry *entry, struct error *err)
{
    struct member_walk *walk = context;
    const mode_t mode = entry->status->st_mode;
    const struct member member = {.name = S_ISREG(mode) ? entry->relative : "",
                                  .path = entry->path,
                                  .size = entry->status->st_size,
                                  .walk = walk};
    return S_ISDIR(mode) || walk->visitor.visit(walk->visitor.context, &member, err);
}

/* Empty if the name climbs, or no file system could hold it. */
static const char *tidy_name(const char *given, struct buf *out)
{
    struct span rest = span_of_text(given != NULL ? given : "");
    if (rest.len >= PATH_MAX)
        return "";
    while (rest.len > 0) {
        const struct span segment = span_take_until(&rest, '/');
        if (span_equal(segment, SPAN("..")))
            return "";
        if (segment.len > 0 && !span_equal(segment, SPAN(".")))
            buf_printf(out, "%s%.*s", out->len > 0 ? "/" : "", SPAN_ARGS(segment));
    }
    return buf_text(out);
}

/*
 * An rpkispool repeats each CCR a thousand times with few changes, and an average day expands 70
 * times, to 43 GB. It is only ever streamed, so its limit need only bound the time that takes.
 */
static bool check_expansion(const struct member_walk *walk, struct error *err)
{
    enum { ZSTD_MAX_RATIO = 2000 };
    const struct expansion expansion = {
        (uint64_t)archive_filter_bytes(walk->archive, -1),
        MAX_OF((uint64_t)archive_filter_bytes(walk->archive, 0), walk->bytes_read)};
    if (archive_filter_code(walk->archive, 0) != ARCHIVE_FILTER_ZSTD)
        return expansion_check(expansion, err);
    return expansion_check_ratio(expansion, ZSTD_MAX_RATIO, err);
}

/* libarchive would skip a member in one call, however far it expands. */
static bool pass_member(struct member_walk *walk, struct error *err)
{
    int result = ARCHIVE_OK;
    while (result == ARCHIVE_OK) {
        const void *block = NULL;
        size_t len = 0;
        la_int64_t offset = 0;
        result = archive_read_data_block(walk->archive, &block, &len, &offset);
        if (!check_expansion(walk, err))
            return false;
    }
    return result == ARCHIVE_EOF || fail_archive(walk->archive, err);
}

static bool visit_in_tar(struct member_walk *walk, struct archive_entry *entry, struct error *err)
{
    SCOPED(buf_free) struct buf name = {0};
    SCOPED(buf_free) struct buf same_as = {0};
    const char *link = archive_entry_hardlink(entry);
    const bool is_file = link != NULL || archive_entry_filetype(entry) == AE_IFREG;
    const struct member member = {.name = is_file ? tidy_name(archive_entry_pathname(entry), &name)
                                                  : "",
                                  .same_as = link != NULL ? tidy_name(link, &same_as) : NULL,
                                  .size = MAX_OF(archive_entry_size(entry), 0),
                                  .walk = walk};
    if (archive_entry_filetype(entry) != AE_IFDIR &&
        !walk->visitor.visit(walk->visitor.context, &member, err))
        return false;
    return pass_member(walk, err);
}

static bool open_tar(struct archive *archive, const char *path)
{
    return archive_read_support_filter_gzip(archive) == ARCHIVE_OK &&
           archive_read_support_filter_xz(archive) == ARCHIVE_OK &&
           archive_read_support_filter_zstd(archive) == ARCHIVE_OK &&
           archive_read_support_format_tar(archive) == ARCHIVE_OK &&
           /* A zeroed header looks like the end mark, and zstd's checksum comes after that. */
           archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1") ==
               ARCHIVE_OK &&
           archive_read_open_filename(archive, path, 1 << 16) == ARCHIVE_OK;
}

static bool visit_all_in_tar(struct member_walk *walk, struct error *err)
{
    struct archive *archive = walk->archive;
    struct archive_entry *entry = NULL;
    for (int result; (result = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        /* It warns of a name that is not in the locale's character set, and keeps its bytes. */
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return fail_archive(archive, err);
        if (!visit_in_tar(walk, entry, err))
            return false;
    }
    /* libarchive takes a tar that stops between two members for whole. */
    return archive_filter_bytes(archive, 0) > archive_read_header_position(archive) ||
           fail(err, "the archive is cut short: it lacks the mark of its end");
}

static bool walk_tar(struct member_walk *walk, const char *path, struct error *err)
{
    struct archive *archive = walk->archive = allocated(archive_read_new());
    const bool ok =
        open_tar(archive, path) ? visit_all_in_tar(walk, err) : fail_archive(archive, err);
    if (!ok && archive_format(archive) == 0)
        error_prefix(err, "it is compressed, and either no tar or damaged");
    archive_read_free(archive);
    return ok;
}

bool members_walk(const char *path, enum source_form form, struct member_visitor visitor,
                  struct error *err)
{
    struct member_walk walk = {.visitor = visitor};
    const bool ok = form != SOURCE_FOLDER ? walk_tar(&walk, path, err)
                                          : fs_walk(path, visit_in_folder, &walk, err);
    buf_free(&walk.bytes);
    return ok;
}
