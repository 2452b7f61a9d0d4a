#include "sim/input/routinator.h"

#define ADVICE                                                                                     \
    "the cache is in Routinator's own format, which cannot be read; what 'routinator dump "        \
    "--output "                                                                                    \
    "DIR' writes can"

bool routinator_refuse_archive(struct span start, struct error *err)
{
    return !span_starts_with(start, SPAN("RTNR")) || fail(err, ADVICE);
}

bool routinator_refuse_store(const char *path, struct error *err)
{
    return (strstr(path, "stored/rrdp/") == NULL && strstr(path, "stored/rsync/") == NULL) ||
           fail(err, ADVICE);
}
