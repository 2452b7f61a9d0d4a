#include "sim/cli/cli.h"

#include <math.h>
#include <signal.h>

#include "sim/cli/load_report.h"
#include "sim/config/config.h"
#include "sim/config/protocol_mix.h"

enum { MODEL_BODY_BYTES = 256 << 20, MOST_CLIENTS = 100000 };

/* A config may be run's. What load has no use for is left out, and the URL names the protocol. */
static bool read_config(const char *path, struct settings *settings, struct value *protocol_mix,
                        struct error *err)
{
    if (!config_read(path, settings, err))
        return false;
    if (settings->of[OPTION_PROTOCOL_MIX].values.count == 1)
        *protocol_mix = settings->of[OPTION_PROTOCOL_MIX].values.items[0];
    SCOPED(buf_free) struct buf unused = {0};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!settings->of[id].is_given || (option_of(id)->commands & COMMAND_LOAD))
            continue;
        if (id != OPTION_PROTOCOL_MIX || protocol_mix->kind == VALUE_NULL)
            buf_printf(&unused, "%s%s", unused.len > 0 ? ", " : "", option_of(id)->name);
        ARRAY_FREE(&settings->of[id].values);
        settings->of[id] = (struct setting){0};
    }
    if (unused.len > 0)
        print_notice("warning: load leaves out these keys of the config: ", buf_text(&unused));
    return true;
}

static bool imply(struct settings *settings, enum option_id id, const char *text, struct error *err)
{
    return settings->of[id].is_given || settings_add(settings, id, span_of_text(text), err);
}

static bool settle_target(struct settings *settings, struct load_target *target, const char *url,
                          struct error *err)
{
    const char *ca_file = settings_text(settings, OPTION_CA_FILE);
    if (!load_target_find(target, url, err) || !read_ca_file(ca_file, &target->trusted_pem, err))
        return false;
    if (ca_file != NULL && !target->has_tls)
        print_notice("warning: ", "--ca-file has no effect: it applies only to an https URL");
    if (protocol_is_http(target->protocol) && !imply(settings, OPTION_BASE_URL, target->url, err))
        return false;
    if (target->is_loopback && !settings->of[OPTION_LINK].is_given &&
        !(imply(settings, OPTION_RTT_MS, "0ms", err) &&
          imply(settings, OPTION_RATE_BPS, "10Gbit", err)))
        return false;
    return imply(settings, OPTION_PROTOCOL, target->protocol->name, err);
}

/* Of a config's clients, only those of the URL's protocol come, unless it has none of those. */
static bool take_own_part(struct cell *cell, struct value protocol_mix, struct error *err)
{
    struct cell mixed = *cell;
    struct protocol_parts parts;
    cell_set(&mixed, OPTION_PROTOCOL_MIX, protocol_mix);
    if (!cell_protocol_parts(&mixed, &parts, err))
        return fail_in(err, "protocol-mix");
    for (size_t i = 0; i < parts.count; i++) {
        const struct protocol_part *part = &parts.items[i];
        if (part->cell.protocol != cell->protocol)
            continue;
        const double clients = fmax(round(part->share * (double)cell->clients), 1);
        cell_set(cell, OPTION_POLL_S, part->cell.written[OPTION_POLL_S]);
        if (cell->settings->of[OPTION_CLIENTS].config_path != NULL)
            cell_set(cell, OPTION_CLIENTS, value_integer((uint64_t)clients));
    }
    return true;
}

static bool check_cell(const struct cell *cell, struct error *err)
{
    if (cell->clients > MOST_CLIENTS)
        return fail(err, "load has at most %s", format_count(MOST_CLIENTS).text) ||
               settings_blame(cell->settings, OPTION_CLIENTS, err);
    if (cell->compression == COMPRESSION_DICTIONARY)
        return fail(err, "load's clients keep no files to use as dictionaries") ||
               settings_blame(cell->settings, OPTION_COMPRESSION, err);
    return true;
}

static void announce_start(double length_s)
{
    struct error notice;
    error_set(&notice, "sending polls for %s",
              quantity_format(QUANTITY_PERIOD, ceil(length_s)).text);
    print_notice("", notice.message);
}

static enum exit_status send_load(const struct cell *cell, const struct load_target *target,
                                  struct load_folder *folder, struct error *err)
{
    struct repository repository = {0};
    struct load_result result = {0};
    struct timeline timeline = {.cell = cell,
                                .bodies = body_cache_new((struct body_cache_limits){
                                    MODEL_BODY_BYTES, KEEP_SMALL_COMPRESSED})};
    const struct step *last = NULL;
    if (repository_open(&repository, cell->settings, cell, stderr_warner(), err))
        last = repository_history(&repository, cell, err);
    timeline.corpus = repository.corpus;
    bool ok = last != NULL && repository_show(&repository, cell, last, &timeline.history, err);
    if (ok)
        ok = timeline_run_load(&timeline, &(struct load_setup){target, folder, announce_start},
                               &result, err);
    enum exit_status status = result.real.polls > 0 ? EXIT_RUN_FAILED : EXIT_BAD_INPUT;
    if (ok) {
        ok = print_load(cell, target->url, &result, err) && check_load_outcome(&result, err);
        status = ok ? EXIT_DONE : EXIT_RUN_FAILED;
    }
    load_result_free(&result);
    body_cache_free(timeline.bodies);
    repository_free(&repository);
    return status;
}

static enum exit_status use_folder(const struct cell *cell, const struct load_target *target,
                                   struct error *err)
{
    struct load_folder folder;
    enum exit_status status = EXIT_BAD_INPUT;
    if (!load_folder_open(&folder, settings_text(cell->settings, OPTION_DIR), err))
        settings_blame(cell->settings, OPTION_DIR, err);
    else if (load_target_prove(target, &folder, err))
        status = send_load(cell, target, &folder, err);
    struct error leftover;
    if (!load_folder_close(&folder, &leftover))
        print_notice("warning: ", leftover.message);
    return status;
}

enum exit_status command_load(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct load_target target = {0};
    struct matrix matrix = {0};
    struct value protocol_mix = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    (void)signal(SIGPIPE, SIG_IGN);
    bool ok = settings_text(settings, OPTION_DIR) != NULL ||
              fail(err, "load needs --dir DIR, an empty folder that your server serves at the URL");
    if (ok && invocation->operands.count > 1)
        ok = read_config(invocation->operands.items[1], settings, &protocol_mix, err);
    if (ok && settle_target(settings, &target, invocation->operands.items[0], err) &&
        prepare_matrix(settings, &matrix, err) &&
        take_own_part(matrix.cells.items, protocol_mix, err) && check_cell(matrix.cells.items, err))
        status = use_folder(matrix.cells.items, &target, err);
    matrix_free(&matrix);
    load_target_free(&target);
    return status;
}
