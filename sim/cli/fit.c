#include "sim/cli/cli.h"

#include "base/fs.h"
#include "base/text.h"
#include "sim/cli/progress.h"
#include "sim/report/text/format.h"
#include "sim/report/text/grid.h"
#include "sim/tools/fit/census.h"
#include "sim/tools/fit/fit.h"
#include "sim/tools/fit/intake.h"

/* An archive can take minutes to read, so this comes first. */
static bool check_out(const struct settings *settings, struct error *err)
{
    const char *path = settings_text(settings, OPTION_OUT);
    const bool force = settings_value(settings, OPTION_FORCE).flag;
    struct stat status;
    if (path == NULL && force)
        print_notice("warning: ", "--force has no effect without --out");
    if (path == NULL || stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return fail(err, "--out: %s is not a regular file; name one, such as workload.yaml", path);
    return force || fail(err, "--out: %s exists; give --force to replace it", path);
}

static void add_cell(struct grid *grid, const struct column *column, const struct value *value)
{
    struct buf *text = grid_cell(grid, column->kind == VALUE_TEXT ? ALIGN_LEFT : ALIGN_RIGHT);
    const size_t unit = text_ends_with(column->name, "_s") ? strlen("_s") : 0;
    if (value == NULL)
        buf_add(text, span_of(column->name, strlen(column->name) - unit));
    else if (value->kind == VALUE_NULL)
        buf_add_byte(text, '-');
    else
        format_add_readable(text, column, *value);
    if (column->role == COLUMN_AXIS)
        grid->label_count = grid->next_column;
}

static void add_table(struct buf *out, const struct sheet *sheet)
{
    struct grid grid = {0};
    for (size_t line = 0; line <= sheet->rows.count; line++) {
        for (size_t i = 0; i < sheet->column_count; i++) {
            if (format_is_worth_reading(sheet, i))
                add_cell(&grid, &sheet->columns[i],
                         line > 0 ? &sheet->rows.items[line - 1][i] : NULL);
        }
        grid_end_row(&grid);
    }
    grid_finish_fitted(&grid, out);
}

static bool print_tables(const struct fit *fit, const struct sheet *records, struct error *err)
{
    struct sheet cas;
    struct buf text = {0};
    fit_largest_cas(fit, &cas);
    add_table(&text, records);
    if (cas.rows.count > 0) {
        buf_add_text(&text, "\nThe CAs with the largest manifests:\n\n");
        add_table(&text, &cas);
    }
    if (basis_shows_roas(fit->hosts.items[0].history.basis))
        buf_add_text(&text, "\nroa_rate: the share of ROAs that change in a day. bursts: times "
                            "that one CA changed ROAs.\n");
    sheet_free(&cas);
    return print_text(&text, err);
}

static bool print_records(const struct settings *settings, const struct fit *fit, struct error *err)
{
    struct sheet records;
    fit_records(fit, &records);
    const bool ok = settings_format(settings) == FORMAT_TABLE
                        ? print_tables(fit, &records, err)
                        : print_sheet(settings, &records, err);
    sheet_free(&records);
    return ok;
}

static bool write_workload(const char *path, const struct fit *fit, struct error *err)
{
    struct buf yaml = {0};
    size_t assumed = 0;
    const bool ok =
        fit_add_workload(fit, &yaml, &assumed, err) && fs_write(path, buf_span(&yaml), err);
    buf_free(&yaml);
    if (ok && assumed > 0) {
        struct error warning;
        error_set(&warning, "%s: %zu of its %zu values are assumed, and each says why", path,
                  assumed, fit->hosts.count * FIGURE_KEY_COUNT);
        print_notice("warning: ", warning.message);
    }
    return ok;
}

static bool print_census(const struct settings *settings, const struct census *census,
                         struct error *err)
{
    SCOPED(sheet_free) struct sheet records = {0};
    census_records(census, &records);
    if (settings_format(settings) != FORMAT_TABLE)
        return print_sheet(settings, &records, err);
    struct buf text = {0};
    add_table(&text, &records);
    census_add_summary(census, &text);
    return print_text(&text, err);
}

static enum exit_status fit_logs(const struct invocation *invocation, struct error *err)
{
    const char *path = settings_text(&invocation->settings, OPTION_OUT);
    SCOPED(census_free) struct census census = {0};
    SCOPED(buf_free) struct buf config = {0};
    if (!census_fit(&census, invocation->operands.items, invocation->operands.count, err))
        return EXIT_BAD_INPUT;
    census_warn(&census, stderr_warner());
    if (path != NULL && !census_add_config(&census, &config, err))
        return EXIT_BAD_INPUT;
    if (path != NULL && !fs_write(path, buf_span(&config), err))
        return EXIT_RUN_FAILED;
    return print_census(&invocation->settings, &census, err) ? EXIT_DONE : EXIT_RUN_FAILED;
}

static enum exit_status fit_repositories(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct fit fit = {0};
    SCOPED(input_plan_free)
    struct input_plan plan = {.needs_no_order = true, .show_progress = progress_show_reading};
    enum exit_status status = EXIT_BAD_INPUT;
    bool ok = true;
    for (size_t i = 0; ok && i < invocation->operands.count; i++)
        ok = input_list(invocation->operands.items[i], &plan, err);
    ok = ok && input_finish(&plan, &(struct input_choice){0}, err);
    for (size_t i = 0; ok && i < plan.warnings.count; i++)
        print_notice("warning: ", plan.warnings.items[i]);
    if (ok && intake_read(&fit.evidence, &plan, err) && fit_hosts(&fit, err)) {
        const char *path = settings_text(settings, OPTION_OUT);
        fit_warn(&fit, stderr_warner());
        ok =
            (path == NULL || write_workload(path, &fit, err)) && print_records(settings, &fit, err);
        status = ok ? EXIT_DONE : EXIT_RUN_FAILED;
    }
    fit_free(&fit);
    return status;
}

enum exit_status command_fit(struct invocation *invocation, struct error *err)
{
    if (!settings_resolve(&invocation->settings, err) || !check_out(&invocation->settings, err))
        return EXIT_BAD_INPUT;
    for (size_t i = 0; i < invocation->operands.count; i++) {
        if (access_log_recognises(invocation->operands.items[i]))
            return fit_logs(invocation, err);
    }
    return fit_repositories(invocation, err);
}
