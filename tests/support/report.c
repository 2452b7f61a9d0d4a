#include "tests/support/support.h"

#include <glob.h>

#include "sim/report/output/results_report.h"
#include "tests/support/report.h"

const char *section_of(const struct sheet *records, enum section_id id)
{
    struct analysis analysis;
    struct buf out = {0};
    analysis_open(&analysis, records);
    struct section section = section_make(id, &analysis);
    section_add_markup(&out, MARKUP_MARKDOWN, &section);
    const char *copy = text("%s", buf_text(&out));
    buf_free(&out);
    section_free(&section);
    analysis_free(&analysis);
    return copy;
}

const char *page_of(const struct sheet *records, const char *folder, const char *words)
{
    struct results results = {.shard = {1, 1}, .records = *records};
    results.release = results.libraries = results.config = words;
    MUST(fs_remove_tree(folder, ERR) && results_report_write(&results, folder, true, ERR));
    return (const char *)read_whole(text("%s/report.html", folder)).data;
}

const char *only_file(const char *pattern)
{
    glob_t found;
    CHECK(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "not one file is %s",
          pattern);
    const char *path = text("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}
