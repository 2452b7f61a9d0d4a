#include "sim/input/routinator.h"

#define ADVICE                                                                                     \
    "this is Routinator's own archive format; run 'routinator dump --output DIR', and give that "  \
    "folder"

bool routinator_refuse_archive(struct span start, struct error *err)
{
    return !span_starts_with(start, SPAN("RTNR")) || fail(err, ADVICE);
}

bool routinator_refuse_store(const char *path, struct error *err)
{
    return (strstr(path, "stored/rrdp/") == NULL && strstr(path, "stored/rsync/") == NULL) ||
           fail(err, ADVICE);
}
