#include "sim/cli/cli.h"

#include "sim/cli/progress.h"
#include "sim/tools/inspect/inspect.h"

enum exit_status command_inspect(struct invocation *invocation, struct error *err)
{
    struct description description = {0};
    SCOPED(input_plan_free) struct input_plan plan = {.show_progress = progress_show_reading};
    enum exit_status status = EXIT_BAD_INPUT;
    if (settings_resolve(&invocation->settings, err) &&
        inspect_path(invocation->operands.items[0],
                     settings_time_s(settings_value(&invocation->settings, OPTION_NOW)), &plan,
                     &description, err))
        status = print_sheet(&invocation->settings, &description.sheet, err) ? EXIT_DONE
                                                                             : EXIT_RUN_FAILED;
    for (size_t i = 0; i < plan.warnings.count; i++)
        print_notice("warning: ", plan.warnings.items[i]);
    if (status == EXIT_DONE && invocation->settings.of[OPTION_NOW].is_given &&
        !description.is_judged)
        print_notice("warning: ",
                     "--now has no effect: it applies only to a cache or a folder of RRDP files");
    sheet_free(&description.sheet);
    return status;
}
