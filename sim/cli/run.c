#include "sim/cli/cli.h"

#include <unistd.h>

#include "sim/cli/build.h"
#include "sim/cli/progress.h"
#include "sim/config/config.h"
#include "sim/config/shape_file.h"
#include "sim/experiment/experiment.h"
#include "sim/experiment/search.h"
#include "sim/experiment/sharding.h"
#include "sim/results/shard.h"

struct run_state {
    const struct settings *settings;
    const char *folder; /* NULL without --out */
    struct matrix matrix;
    struct search *search;     /* NULL without --vary greedy */
    struct cell_indexes cells; /* that are still to run */
    struct experiment experiment;
    struct buf config;
    struct buf libraries;
    struct buf input;
    struct results results;
    struct results saved; /* that --resume found */
    int lock_fd;
    int journal_fd;
    struct progress progress;
};

static bool is_on(const struct run_state *run, enum option_id id)
{
    return value_equal(settings_value(run->settings, id), value_flag(true));
}

static bool start_search(struct run_state *run, struct error *err)
{
    if (run->results.shard.count > 1)
        return fail(err, "a search cannot be split, as each round needs the results of the last; "
                         "give each machine its own --suite") ||
               settings_blame(run->settings, OPTION_SHARD, err);
    run->search = search_new(&run->matrix, err);
    return run->search != NULL;
}

static bool choose_cells(struct run_state *run, struct error *err)
{
    struct results *results = &run->results;
    const char *shard = settings_text(run->settings, OPTION_SHARD);
    if (shard != NULL && !shard_parse(shard, &results->shard, err))
        return settings_blame(run->settings, OPTION_SHARD, err);
    if (is_on(run, OPTION_RESUME) && (run->folder == NULL || is_on(run, OPTION_FORCE)))
        return fail(err, "--resume needs --out DIR, and cannot go with --force");
    if (settings_search(run->settings) && !start_search(run, err))
        return false;
    sharding_select(&run->matrix, results->shard, &run->cells);
    results->cells = run->matrix.cells.count;
    results->shard_cells = run->cells.count;
    take_title(run->settings, results);
    if (run->folder == NULL)
        return true;
    if (!config_add(&run->config, run->settings, &run->matrix, err))
        return false;
    experiment_add_libraries(&run->libraries);
    results->config = buf_text(&run->config);
    results->libraries = buf_text(&run->libraries);
    results->commit = build_commit();
    results->is_tree_changed = build_is_of_changed_tree();
    return true;
}

static bool check_resumable(const struct run_state *run, struct error *err)
{
    if (results_check_same(&run->results, &run->saved, err)) {
        if (run->results.shard.index == run->saved.shard.index)
            return true;
        error_set(err, "it is another shard");
    }
    return fail_in(err, "--resume: %s holds another experiment", run->folder);
}

/* A folder's figures are all of one release, which it names. */
static bool keep_release(struct run_state *run, struct error *err)
{
    const struct results *saved = &run->saved;
    struct results *results = &run->results;
    if (saved->records.rows.count == 0 || results_are_of_this_release(saved))
        return true;
    if (!results_are_finished(saved))
        return fail(err,
                    "--resume: %s was begun by another release, whose figures must not be mixed "
                    "with this one's; finish it with rpkisim %s, or start again with --force in "
                    "place of --resume",
                    run->folder, saved->release);
    results->release = saved->release;
    results->commit = saved->commit;
    results->is_tree_changed = saved->is_tree_changed;
    results->libraries = saved->libraries;
    return true;
}

static void take_saved_cells(struct run_state *run)
{
    run->cells.count = 0;
    for (size_t i = 0; i < run->matrix.cells.count; i++) {
        if (results_has_cell(&run->saved, i))
            ARRAY_PUSH(&run->cells, i);
    }
    run->results.shard_cells = run->cells.count;
}

/* Takes over what the folder has finished, if it is to be resumed. */
static bool claim_folder(struct run_state *run, struct error *err)
{
    if ((run->lock_fd = results_lock(run->folder, err)) < 0)
        return fail_in(err, "--out");
    const char *clash = results_find_clash(run->folder);
    if (clash == NULL || is_on(run, OPTION_FORCE))
        return true;
    if (!is_on(run, OPTION_RESUME))
        return fail(err,
                    "--out: %s already has %s; choose another folder, or add --resume to continue "
                    "it, or --force to replace it",
                    run->folder, clash);
    if (!results_load(&run->saved, run->folder, err) || !check_resumable(run, err) ||
        !keep_release(run, err))
        return false;
    /* Another release may have given this shard other cells. */
    if (run->search == NULL && !results_are_of_this_release(&run->results))
        take_saved_cells(run);
    size_t left = 0;
    for (size_t i = 0; i < run->cells.count; i++) {
        if (!results_has_cell(&run->saved, run->cells.items[i]))
            run->cells.items[left++] = run->cells.items[i];
    }
    struct error note;
    if (run->search != NULL)
        error_set(&note, "resuming the search: %zu cases are done", run->saved.records.rows.count);
    else
        error_set(&note, "resuming: %zu of %zu cases are done", run->cells.count - left,
                  run->cells.count);
    print_notice("", note.message);
    run->cells.count = left;
    results_add_all(&run->results, &run->saved);
    return true;
}

/* A flag that names other files is no surprise to its user. */
static void warn_of_changed_input(const struct run_state *run)
{
    const struct settings *settings = run->settings;
    bool is_news = settings->input_hash != NULL && run->input.len > 0 &&
                   !span_equal(buf_span(&run->input), span_of_text(settings->input_hash));
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (id == OPTION_FROM || option_of(id)->takes_files)
            is_news &= !settings->of[id].is_given || settings->of[id].config_line > 0;
    }
    if (!is_news)
        return;
    const char *from = run->matrix.cells.items[0].from;
    struct error warning;
    error_set(
        &warning, "%s was saved with other input: %s has changed since, so the results may differ",
        settings->input_hash_path, from != NULL ? from : "a profile or workload that it names");
    print_notice("warning: ", warning.message);
}

/* A config that is saved today names the dated shape, so one that does not is older. */
static void warn_of_changed_shape(const struct run_state *run)
{
    const struct setting *shape = &run->settings->of[OPTION_SHAPE];
    if (run->cells.count == 0 || !shape->is_undated || shape->config_line == 0 ||
        !results_is_saved_config(shape->config_path))
        return;
    struct error warning;
    error_set(&warning,
              "%s was saved by an earlier release, whose shape " SHAPE_GLOBAL " had other hosts; "
              "it now runs on %s, so the results will differ",
              shape->config_path, shape_dated_name(SHAPE_GLOBAL));
    print_notice("warning: ", warning.message);
}

static bool prepare(struct run_state *run, struct error *err)
{
    run->experiment = (struct experiment){
        .settings = run->settings, .matrix = &run->matrix, .warner = stderr_warner()};
    if (run->folder != NULL && !claim_folder(run, err))
        return false;
    /* Even a folder with nothing left to run must still be of the same input. */
    struct experiment first_cell = run->experiment;
    const bool only_checks = run->cells.count == 0 && *run->saved.input != '\0';
    const bool is_prepared =
        experiment_prepare(&run->experiment, run->cells.items, run->cells.count, err) &&
        (!only_checks || experiment_prepare(&first_cell, &(size_t){0}, 1, err));
    if (is_prepared)
        experiment_add_input_hash(&run->input, only_checks ? &first_cell : &run->experiment);
    plan_free(&first_cell.plan);
    if (!is_prepared)
        return false;
    warn_of_changed_input(run);
    warn_of_changed_shape(run);
    run->results.input = run->input.len > 0 ? buf_text(&run->input) : run->saved.input;
    return run->saved.cells == 0 || check_resumable(run, err);
}

static bool take_record(void *context, size_t cell_index, const struct record *given,
                        struct error *err)
{
    struct run_state *run = context;
    struct record record = *given;
    record.of[FIELD_CELL] = value_integer(cell_index);
    progress_step(&run->progress);
    const struct sheet *records = &run->results.records;
    results_add(&run->results, record.of);
    for (enum table table = TABLE_HOSTS; record.children != NULL && table < TABLE_COUNT; table++) {
        /* Polls are many, and no report reads them. */
        if (table != TABLE_POLLS || run->folder != NULL || table == settings_table(run->settings))
            child_set_add(records->children, cell_index, record.children, table);
    }
    if (run->journal_fd < 0)
        return true;
    series_set_add(&run->results.series, cell_index, record.series);
    return results_append(&run->results, run->folder, run->journal_fd,
                          records->rows.items[records->rows.count - 1], err);
}

/* Saves the records so far, and says how many there are to be. */
static bool open_journal(struct run_state *run, uint64_t cells, struct error *err)
{
    if (run->search != NULL)
        run->results.cells = run->results.shard_cells = cells;
    if (run->folder == NULL)
        return true;
    if (run->journal_fd >= 0)
        close(run->journal_fd);
    run->journal_fd = results_begin(&run->results, run->folder, err);
    return run->journal_fd >= 0;
}

static bool run_planned(struct run_state *run, struct error *err)
{
    /* A search always expects one more, so that an interrupted one never passes for finished. */
    if (!open_journal(run, MAX_OF(run->matrix.cells.count + 1, run->saved.cells), err))
        return false;
    run->progress = progress_start(run->cells.count);
    const bool ok = experiment_run(&run->experiment, (struct record_sink){take_record, run}, err);
    progress_end(&run->progress);
    return ok;
}

/* Plans the cells from `first` on that --resume did not find. */
static bool plan_more(struct run_state *run, size_t first, struct error *err)
{
    run->cells.count = 0;
    for (size_t i = first; i < run->matrix.cells.count; i++) {
        if (!results_has_cell(&run->results, i))
            ARRAY_PUSH(&run->cells, i);
    }
    plan_free(&run->experiment.plan);
    run->experiment = (struct experiment){.settings = run->settings, .matrix = &run->matrix};
    return experiment_prepare(&run->experiment, run->cells.items, run->cells.count, err);
}

static bool run_search(struct run_state *run, struct error *err)
{
    /* Another release might search on, and mix its figures with those. */
    if (!results_are_of_this_release(&run->results))
        return open_journal(run, run->saved.cells, err);
    for (bool has_more = true; has_more;) {
        if (run->cells.count > 0 && !run_planned(run, err))
            return false;
        const size_t first = run->matrix.cells.count;
        has_more = search_extend(run->search, &run->results);
        if (!plan_more(run, first, err))
            return false;
    }
    search_warn_of_untried(run->search, stderr_warner());
    return open_journal(run, run->results.records.rows.count, err);
}

static bool execute(struct run_state *run, struct error *err)
{
    const bool ok = run->search != NULL ? run_search(run, err) : run_planned(run, err);
    results_sort(&run->results);
    if (!ok || !publish_results(run->settings, &run->results, err))
        return false;
    size_t failures = 0;
    for (size_t i = 0; i < run->results.records.rows.count; i++)
        failures += record_is_wrong(run->results.records.rows.items[i]);
    return failures == 0 ||
           fail(err, "%zu of %zu syncs failed", failures, run->results.records.rows.count);
}

static enum exit_status run_chosen_cells(struct run_state *run, struct error *err)
{
    if (is_on(run, OPTION_DRY_RUN)) {
        struct buf text = {0};
        buf_printf(&text, "%zu cell%s", run->cells.count, run->cells.count == 1 ? "" : "s");
        if (run->search != NULL)
            buf_add_text(&text, " in the first round; its results decide the rest");
        buf_add_byte(&text, '\n');
        return print_text(&text, err) ? EXIT_DONE : EXIT_RUN_FAILED;
    }
    if (!prepare(run, err))
        return EXIT_BAD_INPUT;
    return execute(run, err) ? EXIT_DONE : EXIT_RUN_FAILED;
}

/* A config fills in only what has no value yet, so the last comes first. */
static bool read_configs(struct invocation *invocation, struct error *err)
{
    for (size_t i = invocation->operands.count; i > 0; i--) {
        if (!config_read(invocation->operands.items[i - 1], &invocation->settings, err))
            return false;
    }
    return true;
}

enum exit_status command_run(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct run_state run = {.settings = settings,
                            .results = results_new(),
                            .saved = results_new(),
                            .lock_fd = -1,
                            .journal_fd = -1};
    enum exit_status status = EXIT_BAD_INPUT;
    if (read_configs(invocation, err) && prepare_matrix(settings, &run.matrix, err)) {
        run.folder = settings_text(settings, OPTION_OUT);
        if (choose_cells(&run, err))
            status = run_chosen_cells(&run, err);
    }
    if (run.journal_fd >= 0)
        close(run.journal_fd);
    if (run.lock_fd >= 0)
        close(run.lock_fd);
    results_free(&run.results);
    results_free(&run.saved);
    buf_free(&run.config);
    buf_free(&run.libraries);
    buf_free(&run.input);
    plan_free(&run.experiment.plan);
    ARRAY_FREE(&run.cells);
    search_free(run.search);
    matrix_free(&run.matrix);
    return status;
}
