#include "sim/cli/cli.h"

#include "sim/config/config.h"
#include "sim/tools/suite_table.h"

enum exit_status command_suites(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    if ((invocation->operands.count > 0 &&
         !config_read(invocation->operands.items[0], settings, err)) ||
        !settings_resolve(settings, err))
        return EXIT_BAD_INPUT;
    struct sheet sheet;
    const bool ok =
        suite_table_objects(settings, &sheet, err) && print_sheet(settings, &sheet, err);
    sheet_free(&sheet);
    return ok ? EXIT_DONE : EXIT_RUN_FAILED;
}
