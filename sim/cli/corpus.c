#include "sim/cli/cli.h"

#include "base/utc.h"
#include "sim/tools/export.h"

static bool write_timeline(const char *folder, struct repository *repository,
                           const struct cell *cell, const struct step *last, struct error *err)
{
    SCOPED(workload_free) struct workload workload = {0};
    struct shown_history shown;
    if (!workload_open(&workload, cell, repository->corpus, err) ||
        !repository_show(repository, cell, last, &shown, err) ||
        !export_write_timeline(folder, repository->corpus, shown.over[TRANSPORT_HTTP], &workload,
                               err))
        return false;
    struct error summary;
    error_set(&summary, "wrote the first state to %s/cache, and the deltas to %s/" EXPORT_ARCHIVE,
              folder, folder);
    print_notice("", summary.message);
    if (workload.warm_up_s == 0)
        return true;
    error_set(&summary, "they start with the warm-up, so replay them with --warm-up %dh",
              (int)(workload.warm_up_s / HOUR_S));
    print_notice("", summary.message);
    return true;
}

static bool write_corpus(const char *folder, struct repository *repository, const struct cell *cell,
                         struct error *err)
{
    const struct step *last = repository_history(repository, cell, err);
    if (last == NULL)
        return false;
    if (cell_is_timeline(cell))
        return write_timeline(folder, repository, cell, last, err);
    const struct parameters parameters = cell_parameters(cell);
    if (!export_write(folder, repository->corpus, last, &parameters, err))
        return false;
    struct listing listing = {0};
    listing_seek(&listing, last);
    struct error summary;
    error_set(&summary, "wrote %s objects (%s) to %s/cache, and RRDP and Erik files to %s/www",
              format_count(listing.files.count).text,
              quantity_format(QUANTITY_SIZE, (double)file_set_bytes(listing_files(&listing))).text,
              folder, folder);
    print_notice("", summary.message);
    listing_free(&listing);
    return true;
}

/* An archive has no snapshots, so it would lose what a real history's new sessions bring. */
static bool check_history(const struct cell *cell, struct error *err)
{
    return !cell_is_timeline(cell) || !cell_has_real_history(cell) ||
           fail(err, "--from: corpus generates the timeline that it writes, so give one state");
}

enum exit_status command_corpus(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const char *folder = settings_text(settings, OPTION_OUT);
    const bool force = settings_value(settings, OPTION_FORCE).flag;
    struct matrix matrix = {0};
    struct repository repository = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    if ((folder != NULL || fail(err, "corpus needs --out DIR")) &&
        prepare_matrix(settings, &matrix, err) && check_history(matrix.cells.items, err) &&
        (export_prepare(folder, force, err) || fail_in(err, "--out")) &&
        repository_open(&repository, settings, matrix.cells.items, stderr_warner(), err))
        status = write_corpus(folder, &repository, matrix.cells.items, err) ? EXIT_DONE
                                                                            : EXIT_RUN_FAILED;
    repository_free(&repository);
    matrix_free(&matrix);
    return status;
}
