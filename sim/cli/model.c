#include "sim/cli/cli.h"

#include "sim/tools/draft_model.h"
#include "sim/tools/suite_table.h"

enum exit_status command_model(struct invocation *invocation, struct error *err)
{
    struct matrix matrix = {0};
    struct sheet records = record_sheet();
    enum exit_status status = EXIT_BAD_INPUT;
    if (prepare_matrix(&invocation->settings, &matrix, err) &&
        (settings_include(&invocation->settings, OPTION_TABLE, "size")
             ? suite_table_draft_ratios(&invocation->settings, &records, err)
             : draft_model_run(&matrix, &records, err)))
        status = print_sheet(&invocation->settings, &records, err) ? EXIT_DONE : EXIT_RUN_FAILED;
    sheet_free(&records);
    matrix_free(&matrix);
    return status;
}
