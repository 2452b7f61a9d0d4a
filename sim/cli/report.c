#include "sim/cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

#include "sim/report/output/answer.h"
#include "sim/report/output/child_table.h"
#include "sim/report/output/results_report.h"
#include "sim/report/sections/method.h"
#include "sim/results/shard.h"

static bool wants_details(const struct settings *settings)
{
    return settings_value(settings, OPTION_DETAILS).flag;
}

static bool finish_folder(const struct settings *settings, const struct results *results,
                          const char *folder, struct error *err)
{
    if (!results_report_write(results, folder, wants_details(settings), err))
        return false;
    return results_finish(results, folder, err);
}

static bool has_timeline(const struct sheet *records)
{
    for (size_t i = 0; i < records->rows.count; i++) {
        if (value_is(records->rows.items[i][FIELD_SCENARIO], scenario_name(SCENARIO_TIMELINE)))
            return true;
    }
    return false;
}

/* The first record of an outside client that failed before anything was counted; NULL if none. */
static const struct value *find_false_start(const struct sheet *records)
{
    for (size_t i = 0; i < records->rows.count; i++) {
        const struct value *row = records->rows.items[i];
        if (row_is_external(row) && record_is_wrong(row) && row[FIELD_REQUESTS].kind == VALUE_NULL)
            return row;
    }
    return NULL;
}

static bool print_table(const struct settings *settings, const struct results *results,
                        struct error *err)
{
    const struct sheet *records = &results->records;
    const enum table table = settings_table(settings);
    struct buf text = {0};
    if (table == TABLE_CELLS) {
        if (settings_format(settings) != FORMAT_TABLE || wants_details(settings))
            return print_sheet(settings, records, err);
        answer_add(&text, records);
        return print_text(&text, err);
    }
    if (!child_table_add(&text, settings_format(settings), records, table)) {
        const struct value *failed = find_false_start(records);
        struct error note;
        if (failed != NULL && failed[FIELD_REASON].kind == VALUE_TEXT)
            error_set(&note,
                      "these results have no table of %s, as the client failed %s; without --by, "
                      "its output is shown",
                      table_name(table), failed[FIELD_REASON].text);
        else if ((table == TABLE_POLLS || table == TABLE_HOSTS) && has_timeline(records) &&
                 !results_are_of_this_release(results))
            error_set(&note, "these results have no table of %s; rpkisim %s kept no such rows",
                      table_name(table), results->release);
        else
            error_set(&note, "these results have no table of %s; that needs %s", table_name(table),
                      table_source(table));
        print_notice("", note.message);
    }
    return print_text(&text, err);
}

void take_title(const struct settings *settings, struct results *results)
{
    const char *title = settings_text(settings, OPTION_TITLE);
    if (title == NULL)
        return;
    if (settings_text(settings, OPTION_OUT) == NULL)
        print_notice("warning: ", "--title has no effect without --out");
    results->title = title;
}

bool publish_results(const struct settings *settings, const struct results *results,
                     struct error *err)
{
    const char *folder = settings_text(settings, OPTION_OUT);
    /* The folder first: a reader of the output may go away. */
    if (folder != NULL && !finish_folder(settings, results, folder, err))
        return false;
    if (!print_table(settings, results, err))
        return false;
    struct buf warning = {0};
    method_add_release_warning(&warning, results->release);
    if (warning.len > 0)
        print_notice("warning: ", buf_text(&warning));
    buf_free(&warning);
    if (!results_are_finished(results)) {
        struct error note;
        error_set(&note, "the experiment is unfinished, with %zu of %s cases",
                  results->records.rows.count, format_count(results->shard_cells).text);
        print_notice("warning: ", note.message);
    }
    if (results->shard.count > 1)
        print_notice("warning: ", "this is one shard, so its winners and crossings hold only "
                                  "among its own cases; rpkisim report merges shards");
    if (folder != NULL) {
        struct error note;
        error_set(&note, "saved the results; the report is %s/report.html", folder);
        print_notice("", note.message);
    }
    return true;
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat status_a;
    struct stat status_b;
    return stat(a, &status_a) == 0 && stat(b, &status_b) == 0 &&
           status_a.st_dev == status_b.st_dev && status_a.st_ino == status_b.st_ino;
}

/*
 * Drawing one folder's report again, in place, loses nothing. But it brings the folder up to date,
 * and an earlier release could then not finish it.
 */
static bool check_may_write(const struct invocation *invocation, const struct results *results,
                            const char *folder, struct error *err)
{
    const char *clash = results_find_clash(folder);
    if (clash == NULL || settings_value(&invocation->settings, OPTION_FORCE).flag)
        return true;
    if (invocation->operands.count == 1 && results_are_finished(results) &&
        is_same_folder(invocation->operands.items[0], folder))
        return true;
    return fail(err, "%s already has %s; choose another folder, or add --force to replace it",
                folder, clash);
}

/* The caller closes `lock_fd` unless it is negative. */
static bool claim_folder(const struct invocation *invocation, const struct results *results,
                         int *lock_fd, struct error *err)
{
    const char *folder = settings_text(&invocation->settings, OPTION_OUT);
    if (folder == NULL)
        return true;
    *lock_fd = results_lock(folder, err);
    if (*lock_fd < 0 || !check_may_write(invocation, results, folder, err))
        return fail_in(err, "--out");
    return true;
}

static bool save_and_print(const struct settings *settings, struct results *results,
                           struct error *err)
{
    take_title(settings, results);
    const char *folder = settings_text(settings, OPTION_OUT);
    const int journal_fd = folder != NULL ? results_begin(results, folder, err) : -1;
    if (journal_fd >= 0)
        close(journal_fd);
    return (folder == NULL || journal_fd >= 0) && publish_results(settings, results, err);
}

enum exit_status command_report(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct results results = results_new();
    int lock_fd = -1;
    enum exit_status status = EXIT_BAD_INPUT;
    if (settings_resolve(settings, err) &&
        shard_merge(invocation->operands.items, invocation->operands.count, &results, err) &&
        claim_folder(invocation, &results, &lock_fd, err))
        status = save_and_print(settings, &results, err) ? EXIT_DONE : EXIT_RUN_FAILED;
    if (lock_fd >= 0)
        close(lock_fd);
    results_free(&results);
    return status;
}
