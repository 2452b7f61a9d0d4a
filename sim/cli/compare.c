#include "sim/cli/cli.h"

#include <math.h>
#include <sys/stat.h>

#include "sim/tools/compare/changes.h"

static bool find_changes(const struct invocation *invocation, struct differences *changes,
                         struct error *err)
{
    const char *const *paths = invocation->operands.items;
    const struct value limit = settings_value(&invocation->settings, OPTION_MAX_INCREASE);
    bool is_folder[2];
    for (size_t i = 0; i < 2; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0)
            return fail_errno(err, "%s", paths[i]);
        is_folder[i] = S_ISDIR(status.st_mode);
    }
    if (is_folder[0] != is_folder[1])
        return fail(err, "give two results folders, or two CCR files, and not one of each");
    if (is_folder[0])
        return compare_results(paths[0], paths[1], limit.kind != VALUE_NULL ? limit.real : INFINITY,
                               changes, err);
    if (limit.kind != VALUE_NULL)
        print_notice("warning: ",
                     "--max-increase has no effect: it applies only to results folders");
    return compare_ccrs(paths[0], paths[1], changes, err);
}

static bool print_changes(const struct settings *settings, struct differences *changes,
                          struct error *err)
{
    const bool ok = settings_format(settings) == FORMAT_TABLE
                        ? print_text(&changes->table, err)
                        : print_sheet(settings, &changes->sheet, err);
    for (struct span rest = buf_span(&changes->notes); ok && rest.len > 0;) {
        const struct span line = span_take_until(&rest, '\n');
        struct error note;
        error_set(&note, "%.*s", SPAN_ARGS(line));
        print_notice("", note.message);
    }
    return ok;
}

enum exit_status command_compare(struct invocation *invocation, struct error *err)
{
    struct differences changes = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    if (settings_resolve(&invocation->settings, err) && find_changes(invocation, &changes, err)) {
        *err = changes.regression;
        status = print_changes(&invocation->settings, &changes, err) && !changes.has_regressed
                     ? EXIT_DONE
                     : EXIT_RUN_FAILED;
    }
    changes_free(&changes);
    return status;
}
