/* The files of a results folder that are made from its records: the page, charts and tables. */
#pragma once

#include "base/array.h"
#include "base/buf.h"

#define RESULTS_CHARTS "charts"
#define RESULTS_TABLES "tables"
/* Lists the files that were made, so that a user's own beside them are never removed. */
#define RESULTS_REPORT_LIST "report-files.txt"

struct report_file {
    struct buf name; /* within the folder */
    struct buf content;
};

/* `{0}` has none. It owns them. */
struct report_files {
    ARRAY_MEMBERS(struct report_file);
};

/* Takes `content` over. An empty one makes no file. */
void report_files_add(struct report_files *files, const char *subfolder, const char *name,
                      const char *suffix, struct buf *content);
bool report_files_write(struct report_files *files, const char *folder, struct error *err);
void report_files_free(struct report_files *files);
/* Removes those that the folder's list names, but for report.html. */
bool report_files_remove(const char *folder, struct error *err);
