#include "sim/cli/cli.h"

#include "sim/tools/inspect/inspect.h"

enum exit_status command_inspect(struct invocation *invocation, struct error *err)
{
    struct description description = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    if (settings_resolve(&invocation->settings, err) &&
        inspect_path(invocation->operands.items[0],
                     settings_time_s(settings_value(&invocation->settings, OPTION_NOW)),
                     &description, err))
        status = print_sheet(&invocation->settings, &description.sheet, err) ? EXIT_DONE
                                                                             : EXIT_RUN_FAILED;
    if (status == EXIT_DONE && invocation->settings.of[OPTION_NOW].is_given &&
        !description.is_judged)
        print_notice("warning: ",
                     "--now has no effect: it applies only to a cache or a folder of RRDP files");
    sheet_free(&description.sheet);
    return status;
}
