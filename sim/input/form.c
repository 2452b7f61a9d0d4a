#include "sim/input/form.h"

#include "base/fs.h"
#include "corpus/format/ccr.h"
#include "protocols/rrdp/xml.h"
#include "sim/input/routinator.h"

bool source_form_of(const char *path, enum source_form *form, struct error *err)
{
    enum { TAR_MAGIC_AT = 257, PEEK_BYTES = 1024 };
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, "%s", path);
    *form = SOURCE_FOLDER;
    if (S_ISDIR(status.st_mode))
        return true;
    if (!S_ISREG(status.st_mode))
        return fail(err, "%s: not a regular file or a folder", path);
    SCOPED(buf_free) struct buf start = {0};
    if (!fs_peek_plain(path, PEEK_BYTES, &start, err))
        return false;
    if (!routinator_refuse_archive(buf_span(&start), err))
        return fail_in(err, "%s", path);
    struct span magic = buf_span(&start);
    span_take(&magic, TAR_MAGIC_AT);
    if (span_starts_with(magic, SPAN("ustar")) || span_starts_with(buf_span(&start), SPAN("\xfd"
                                                                                          "7zXZ")))
        *form = SOURCE_ARCHIVE;
    else if (ccr_has_magic(buf_span(&start)))
        *form = SOURCE_CCR;
    else if (span_starts_with(buf_span(&start), SPAN("\x28\xb5\x2f\xfd")))
        *form = SOURCE_ZSTD;
    else
        *form = rrdp_looks_like_xml(buf_span(&start)) ? SOURCE_XML : SOURCE_OTHER;
    return true;
}

bool source_check_whole(const char *path, struct error *err)
{
    return fs_read_plain(path, sink_nowhere(), err);
}

bool source_blame_damage(const char *path, struct error *err)
{
    struct error damage;
    if (source_check_whole(path, &damage) || strcmp(damage.message, err->message) == 0)
        return false;
    return fail_in(err, "%s. Reading had stopped earlier", damage.message);
}
