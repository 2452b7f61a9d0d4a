/* The files of a results folder. docs/results.md describes each. */
#include "sim/results/results.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "sim/config/config.h"
#include "sim/record/request_log.h"
#include "sim/record/sheet_text.h"
#include "sim/record/table_csv.h"
#include "sim/results/datapackage.h"
#include "sim/results/migration.h"
#include "sim/results/report_files.h"
#include "sim/results/results_series.h"

#define DESCRIPTION "experiment.json"
#define CONFIG "config.yaml"
#define JOURNAL "unfinished.jsonl"
#define RECORDS "results.jsonl"
#define PACKAGE "datapackage.json"

enum { FOLDER_VERSION = 2, FINISHED_FILES = 4 };
/* The single files that only a finished folder has come first. */
static const char *const own_files[] = {RECORDS,
                                        "results.csv",
                                        PACKAGE,
                                        "report.html",
                                        RESULTS_CHARTS,
                                        JOURNAL,
                                        CONFIG,
                                        DESCRIPTION,
                                        RESULTS_SERIES,
                                        RESULTS_REQUESTS,
                                        RESULTS_TABLES,
                                        RESULTS_REPORT_LIST,
                                        "repositories.csv",
                                        "method.txt"};

const char *results_table_file(enum table table)
{
    static const char *const files[TABLE_COUNT] = {
        [TABLE_CELLS] = "results.csv",     [TABLE_HOSTS] = "hosts.csv",
        [TABLE_PROFILES] = "profiles.csv", [TABLE_SEEDS] = "seeds.csv",
        [TABLE_POLLS] = "polls.csv",       [TABLE_REQUESTS] = "requests.csv",
        [TABLE_MONTHS] = "months.csv"};
    return files[table];
}

struct path {
    char text[4096];
};

/* A path that is too long becomes empty, which no file has. */
static struct path path_in(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

static bool exists(const char *folder, const char *name)
{
    const struct path path = path_in(folder, name);
    return access(path.text, F_OK) == 0;
}

const char *results_find_clash(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(own_files); i++) {
        if (exists(folder, own_files[i]))
            return own_files[i];
    }
    for (enum table table = TABLE_HOSTS; table < TABLE_COUNT; table++) {
        if (exists(folder, results_table_file(table)))
            return results_table_file(table);
    }
    return NULL;
}

bool results_is_saved_config(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    SCOPED(buf_free) struct buf folder = {0};
    buf_printf(&folder, "%.*s.", (int)(name - path), path);
    return strcmp(name, CONFIG) == 0 && exists(buf_text(&folder), DESCRIPTION);
}

/* A record keeps the schema that it was saved under until the whole folder is read. */
static bool is_old(const struct value *record)
{
    return record[FIELD_SCHEMA].integer < 2;
}

static bool add_record(struct results *results, const json_t *json, struct error *err)
{
    struct value record[FIELD_COUNT] = {0};
    if (!table_read_json(json, TABLE_CELLS, record, err) ||
        !table_check_row(TABLE_CELLS, record, err))
        return false;
    const uint64_t cell = record[FIELD_CELL].integer;
    if (cell >= results->cells)
        return fail(err, "no such cell");
    if (results_has_cell(results, cell))
        return true;
    if (is_old(record) &&
        !migrate_record(json, child_set_open(results->records.children, cell), err))
        return false;
    migrate_words(record);
    results_add(results, record);
    return true;
}

static bool read_record(struct results *results, struct span line, struct error *err)
{
    json_t *json = json_loadb((const char *)line.data, line.len, 0, NULL);
    const bool ok = add_record(results, json, err);
    json_decref(json);
    return ok;
}

static bool read_records(struct results *results, const char *folder, const char *name,
                         struct error *err)
{
    const struct path path = path_in(folder, name);
    struct buf text = {0};
    bool ok = !exists(folder, name) || fs_read(path.text, sink_into(&text), err);
    struct span rest = text_skip_bom(buf_span(&text));
    for (size_t number = 1; ok && rest.len > 0; number++) {
        /* A line that an interruption cut short is a cell that has yet to run. */
        const bool may_be_cut = memchr(rest.data, '\n', rest.len) == NULL;
        const struct span line = text_trim(span_take_until(&rest, '\n'));
        ok = line.len == 0 || read_record(results, line, err) || may_be_cut ||
             fail_in(err, "%s:%zu", path.text, number);
    }
    buf_free(&text);
    return ok;
}

static void keep_text(struct results *results, const char **text)
{
    *text = arena_text(&results->records.arena, span_of_text(*text));
}

static bool read_description(struct results *results, const char *folder, struct error *err)
{
    const struct path path = path_in(folder, DESCRIPTION);
    if (!exists(folder, DESCRIPTION))
        return fail(err, "%s is not a results folder: it has no " DESCRIPTION, folder);
    json_t *json = json_load_file(path.text, 0, NULL);
    json_int_t numbers[4] = {0};
    bool ok = json_integer_value(json_object_get(json, "version")) <= FOLDER_VERSION ||
              fail(err, "a later release of rpkisim wrote %s", folder);
    ok = ok && ((json_unpack(json, "{ss ss ss ss sI sI sI sI}", "config", &results->config,
                             "rpkisim", &results->release, "libraries", &results->libraries,
                             "input", &results->input, "cells", &numbers[0], "shard", &numbers[1],
                             "shards", &numbers[2], "shard_cells", &numbers[3]) == 0 &&
                 numbers[1] >= 1 && numbers[1] <= numbers[2]) ||
                fail(err, "%s is damaged", path.text));
    const json_t *commit = json_object_get(json, "commit");
    results->commit = json_is_string(commit) ? json_string_value(commit) : "";
    results->is_tree_changed = json_is_true(json_object_get(json, "tree_changed"));
    results->title = json_string_value(json_object_get(json, "title"));
    if (results->title != NULL)
        keep_text(results, &results->title);
    keep_text(results, &results->commit);
    keep_text(results, &results->config);
    keep_text(results, &results->release);
    keep_text(results, &results->libraries);
    keep_text(results, &results->input);
    json_decref(json);
    results->cells = (uint64_t)numbers[0];
    results->shard = (struct shard){(uint64_t)numbers[1], (uint64_t)numbers[2]};
    results->shard_cells = (uint64_t)numbers[3];
    return ok;
}

struct table_loader {
    struct results *results;
    enum table table;
};

static bool take_child(void *context, const struct value *row, struct error *err)
{
    const struct table_loader *loader = context;
    const uint64_t cell = row[FIELD_CELL].integer;
    if (row[FIELD_CELL].kind == VALUE_NULL)
        return fail(err, "cell is missing");
    const struct value *record = results_find_cell(loader->results, cell);
    if (record == NULL || is_old(record))
        return true;
    if (!table_check_row(loader->table, row, err))
        return false;
    child_rows_add(child_set_open(loader->results->records.children, cell), loader->table, row);
    return true;
}

static bool read_table(struct results *results, const char *folder, enum table table,
                       struct error *err)
{
    const struct path path = path_in(folder, results_table_file(table));
    struct table_loader loader = {results, table};
    struct buf csv = {0};
    bool ok = fs_read(path.text, sink_into(&csv), err);
    if (ok && !table_csv_read(buf_span(&csv), table, (struct row_sink){take_child, &loader}, err))
        ok = fail_in(err, "%s", path.text);
    buf_free(&csv);
    return ok;
}

static bool read_children(struct results *results, const char *folder, struct error *err)
{
    const struct sheet *records = &results->records;
    bool has_tables = false;
    bool has_years = false;
    for (size_t i = 0; i < records->rows.count; i++) {
        has_tables |= !is_old(records->rows.items[i]);
        has_years |= records->rows.items[i][FIELD_YEAR].kind != VALUE_NULL;
    }
    for (enum table table = TABLE_HOSTS; has_tables && table < TABLE_COUNT; table++) {
        /* A folder from before there were plans lacks this file. */
        if (table == TABLE_MONTHS && !has_years)
            continue;
        if (!read_table(results, folder, table, err))
            return false;
    }
    for (size_t i = 0; i < records->rows.count; i++) {
        struct value *record = records->rows.items[i];
        const uint64_t cell = record[FIELD_CELL].integer;
        if (is_old(record) && row_is_external(record) &&
            !request_log_add_rows(series_set_find(&results->series, cell),
                                  child_set_open(records->children, cell), err))
            return false;
        record[FIELD_SCHEMA] = value_integer(RECORD_SCHEMA);
    }
    return true;
}

bool results_load(struct results *results, const char *folder, struct error *err)
{
    if (!read_description(results, folder, err) || !read_records(results, folder, RECORDS, err) ||
        !read_records(results, folder, JOURNAL, err) || !results_series_load(results, folder, err))
        return false;
    return read_children(results, folder, err);
}

int results_lock(const char *folder, struct error *err)
{
    if (!fs_make_folders(folder, err))
        return -1;
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || access(folder, W_OK) != 0)
        error_set_errno(err, "cannot write to %s", folder);
    /* Some cluster file systems have no locks, which is no reason to refuse them. */
    else if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        error_set(err, "another run is writing to %s", folder);
    else
        return fd;
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool write_file(const char *folder, const char *name, struct span content, struct error *err)
{
    const struct path path = path_in(folder, name);
    return fs_write(path.text, content, err);
}

static bool write_sheet(const struct results *results, const char *folder, const char *name,
                        void (*add)(struct buf *, const struct sheet *), struct error *err)
{
    struct buf text = {0};
    add(&text, &results->records);
    const bool ok = write_file(folder, name, buf_span(&text), err);
    buf_free(&text);
    return ok;
}

static bool write_children(const struct results *results, const char *folder, struct error *err)
{
    const struct sheet *records = &results->records;
    struct buf csv = {0};
    bool ok = true;
    for (enum table table = TABLE_HOSTS; ok && table < TABLE_COUNT; table++) {
        buf_clear(&csv);
        table_csv_add_heading(&csv, table);
        for (size_t i = 0; i < records->rows.count; i++) {
            const uint64_t cell = records->rows.items[i][FIELD_CELL].integer;
            table_csv_add_rows(&csv, table, cell, child_set_find(records->children, cell));
        }
        ok = write_file(folder, results_table_file(table), buf_span(&csv), err);
    }
    buf_free(&csv);
    return ok;
}

static bool write_package(const struct results *results, const char *folder, struct error *err)
{
    struct buf json = {0};
    datapackage_add(&json, results);
    const bool ok = write_file(folder, PACKAGE, buf_span(&json), err);
    buf_free(&json);
    return ok;
}

static bool remove_file(const char *folder, const char *name, struct error *err)
{
    const struct path path = path_in(folder, name);
    return fs_remove_tree(path.text, err);
}

static bool remove_partials(const char *folder, struct error *err)
{
    static const char *const subfolders[] = {RESULTS_CHARTS, RESULTS_TABLES, RESULTS_SERIES,
                                             RESULTS_REQUESTS};
    bool ok = fs_remove_partials(folder, err);
    for (size_t i = 0; ok && i < COUNT_OF(subfolders); i++) {
        const struct path path = path_in(folder, subfolders[i]);
        ok = fs_remove_partials(path.text, err);
    }
    return ok;
}

static bool write_description(const struct results *results, const char *folder, struct error *err)
{
    const bool has_commit = *results->commit != '\0';
    json_t *json = json_pack(
        "{si ss ss? so? ss ss sI sI sI sI ss ss*}", "version", FOLDER_VERSION, "rpkisim",
        results->release, "commit", has_commit ? results->commit : NULL, "tree_changed",
        has_commit ? json_boolean(results->is_tree_changed) : NULL, "libraries", results->libraries,
        "input", results->input, "cells", (json_int_t)results->cells, "shard",
        (json_int_t)results->shard.index, "shards", (json_int_t)results->shard.count, "shard_cells",
        (json_int_t)results->shard_cells, "config", results->config, "title", results->title);
    if (json == NULL)
        return fail(err, "the title or the config is not UTF-8, so it cannot be saved");
    char *description = allocated(json_dumps(json, JSON_INDENT(2)));
    const bool ok = write_file(folder, DESCRIPTION, span_of_text(description), err);
    free(description);
    json_decref(json);
    return ok;
}

static bool write_config(const struct results *results, const char *folder, struct error *err)
{
    struct buf text = {0};
    buf_add_text(&text, results->config);
    if (*results->input != '\0')
        buf_printf(&text, CONFIG_INPUT_KEY ": \"%s\"\n", results->input);
    const bool ok = write_file(folder, CONFIG, buf_span(&text), err);
    buf_free(&text);
    return ok;
}

static bool is_described(const struct results *results, const char *folder)
{
    struct results there = results_new();
    struct error why_not;
    const bool is_same = read_description(&there, folder, &why_not) &&
                         results_check_same(results, &there, &why_not) &&
                         results->shard.index == there.shard.index;
    results_free(&there);
    return is_same;
}

static bool prepare_description(const struct results *results, const char *folder,
                                struct error *err)
{
    /* --resume needs it beside any other file. */
    if (results_find_clash(folder) == NULL)
        return write_description(results, folder, err);
    /* Records must not pass for those of the experiment that they replace. */
    return results->records.rows.count == 0 || is_described(results, folder) ||
           remove_file(folder, DESCRIPTION, err);
}

/* In this order, no interruption loses a record, or puts one under another experiment's name. */
static bool mark_unfinished(const struct results *results, const char *folder, struct error *err)
{
    /* Child rows are there before their records, and stay for as long as those do. */
    const bool has_records = results->records.rows.count > 0;
    if (!remove_partials(folder, err) || !prepare_description(results, folder, err))
        return false;
    if (has_records && !write_children(results, folder, err))
        return false;
    if (!write_sheet(results, folder, JOURNAL, sheet_add_jsonl, err))
        return false;
    for (size_t i = 0; i < FINISHED_FILES; i++) {
        if (!remove_file(folder, own_files[i], err))
            return false;
    }
    if (!has_records && !write_children(results, folder, err))
        return false;
    if (!report_files_remove(folder, err) || !results_series_replace(results, folder, err) ||
        !write_config(results, folder, err))
        return false;
    return write_description(results, folder, err);
}

/* -1 on failure. */
static int open_to_append(const char *folder, const char *name, struct error *err)
{
    const struct path path = path_in(folder, name);
    const int fd = open(path.text, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        error_set_errno(err, "%s", path.text);
    return fd;
}

int results_begin(const struct results *results, const char *folder, struct error *err)
{
    if (!mark_unfinished(results, folder, err))
        return -1;
    return open_to_append(folder, JOURNAL, err);
}

static bool append_children(const struct child_rows *rows, enum table table, uint64_t cell,
                            const char *folder, struct error *err)
{
    const int fd = open_to_append(folder, results_table_file(table), err);
    if (fd < 0)
        return false;
    struct buf csv = {0};
    table_csv_add_rows(&csv, table, cell, rows);
    bool ok = fs_write_all_or_none(fd, buf_span(&csv), err);
    buf_free(&csv);
    if (close(fd) != 0 && ok)
        ok = fail_errno(err, "cannot close it");
    if (!ok)
        error_prefix(err, "%s/%s", folder, results_table_file(table));
    return ok;
}

bool results_append(const struct results *results, const char *folder, int journal_fd,
                    const struct value *record, struct error *err)
{
    const uint64_t cell = record[FIELD_CELL].integer;
    const struct child_rows *children = child_set_find(results->records.children, cell);
    /* The record last: a cell whose record is saved does not run again. */
    for (enum table table = TABLE_HOSTS; table < TABLE_COUNT; table++) {
        if (children->count[table] > 0 && !append_children(children, table, cell, folder, err))
            return false;
    }
    if (!results_series_save(results, folder, cell, err))
        return false;
    struct buf line = {0};
    sheet_add_json_row(&line, &results->records, record);
    const bool ok = fs_write_all(journal_fd, buf_span(&line), err);
    if (!ok)
        error_prefix(err, "%s/" JOURNAL, folder);
    buf_free(&line);
    return ok;
}

bool results_finish(const struct results *results, const char *folder, struct error *err)
{
    if (!write_children(results, folder, err) ||
        !write_sheet(results, folder, results_table_file(TABLE_CELLS), sheet_add_csv, err) ||
        !write_package(results, folder, err) ||
        !write_sheet(results, folder, RECORDS, sheet_add_jsonl, err))
        return false;
    return remove_file(folder, JOURNAL, err);
}
