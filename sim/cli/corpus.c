#include "sim/cli/cli.h"

#include "sim/tools/export.h"

static bool write_corpus(const char *folder, struct repository *repository, const struct cell *cell,
                         struct error *err)
{
    const struct step *last = repository_history(repository, cell, err);
    const struct parameters parameters = cell_parameters(cell);
    if (last == NULL || !export_write(folder, repository->corpus, last, &parameters, err))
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

enum exit_status command_corpus(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    const char *folder = settings_text(settings, OPTION_OUT);
    const bool force = settings_value(settings, OPTION_FORCE).flag;
    struct matrix matrix = {0};
    struct repository repository = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    if ((folder != NULL || fail(err, "corpus needs --out DIR")) &&
        prepare_matrix(settings, &matrix, err) &&
        (export_prepare(folder, force, err) || fail_in(err, "--out")) &&
        repository_open(&repository, settings, matrix.cells.items, stderr_warner(), err))
        status = write_corpus(folder, &repository, matrix.cells.items, err) ? EXIT_DONE
                                                                            : EXIT_RUN_FAILED;
    repository_free(&repository);
    matrix_free(&matrix);
    return status;
}
