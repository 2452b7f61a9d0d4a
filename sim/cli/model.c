#include "sim/cli/cli.h"

#include "sim/tools/draft_model.h"
#include "sim/tools/suite_table.h"

static bool make_records(const struct settings *settings, const struct matrix *matrix,
                         struct sheet *records, struct error *err)
{
    if (!settings_include(settings, OPTION_TABLE, "size"))
        return draft_model_run(matrix, records, err);
    suite_table_draft_ratios(settings, records);
    return true;
}

enum exit_status command_model(struct invocation *invocation, struct error *err)
{
    struct matrix matrix = {0};
    struct sheet records = record_sheet();
    enum exit_status status = EXIT_BAD_INPUT;
    if (prepare_matrix(&invocation->settings, &matrix, err) &&
        make_records(&invocation->settings, &matrix, &records, err))
        status = print_sheet(&invocation->settings, &records, err) ? EXIT_DONE : EXIT_RUN_FAILED;
    sheet_free(&records);
    matrix_free(&matrix);
    return status;
}
