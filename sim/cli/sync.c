#include "sim/cli/cli.h"

#include <signal.h>

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "protocols/erik/erik.h"
#include "sim/report/text/format.h"
#include "sim/tools/mirror/mirror.h"

/* The URL shows the protocol; --protocol can only choose a variant. NULL on failure. */
static const struct protocol *choose_protocol(const char *url, const char *asked, struct error *err)
{
    struct uri uri;
    const bool is_erik = strstr(url, ERIK_INDEX_PATH) != NULL;
    const struct protocol *protocol =
        protocol_find(asked != NULL ? asked : (is_erik ? "erik" : "rrdp"));
    if (!uri_split(span_of_text(url), &uri) || !text_is_printable(span_of_text(url)) ||
        !(span_equal(uri.scheme, SPAN("https")) || span_equal(uri.scheme, SPAN("http"))))
        error_set(err, "'%s' is not the https or http URL of an RRDP notification or an Erik index",
                  url);
    else if (protocol->sync_new == NULL || protocol->follows_manifests != is_erik)
        error_set(
            err, "--protocol %s does not fit this URL; an Erik index has " ERIK_INDEX_PATH " in it",
            asked);
    else
        return protocol;
    return NULL;
}

static bool print_record(const struct settings *settings, const struct record *record,
                         struct error *err)
{
    struct sheet sheet = record_sheet();
    sheet_add_row(&sheet, record->of);
    bool ok;
    if (settings_format(settings) == FORMAT_TABLE) {
        struct buf text = {0};
        format_add_list(&text, &sheet);
        ok = print_text(&text, err);
    } else {
        ok = print_sheet(settings, &sheet, err);
    }
    sheet_free(&sheet);
    return ok;
}

static void print_detours(const struct detours *detours)
{
    struct error warning;
    for (struct span rest = buf_span(&detours->sentences); rest.len > 0;) {
        const struct span sentence = span_take_until(&rest, '\n');
        error_set(&warning, "%.*s", SPAN_ARGS(sentence));
        print_notice("warning: ", warning.message);
    }
    if (detours->count <= MOST_DETOURS_TOLD)
        return;
    error_set(&warning, "and %s more like these",
              format_count(detours->count - MOST_DETOURS_TOLD).text);
    print_notice("warning: ", warning.message);
}

static enum exit_status sync_cache(const struct settings *settings, const struct cell *cell,
                                   const struct protocol *protocol, const char *url,
                                   struct span trusted_pem, struct error *err)
{
    struct cache_folder cache;
    enum exit_status status = EXIT_BAD_INPUT;
    if (cache_folder_open(&cache, settings_text(settings, OPTION_CACHE), url, err) ||
        fail_in(err, "--cache")) {
        cache.takes_over = value_equal(settings_value(settings, OPTION_FORCE), value_flag(true));
        if (cache.lost_state)
            print_notice("warning: ",
                         "the cache's state file is damaged, so this sync starts afresh");
        if (cache.damaged_files > 0)
            print_notice("warning: ", "files in the cache have gone or changed since the last "
                                      "sync, so this one starts afresh");
        struct record record = cell_record(cell);
        record.of[FIELD_FROM] = value_text(url);
        record.of[FIELD_MODE] = value_text("sync");
        record.of[FIELD_PROTOCOL] = value_text(protocol->name);
        if (protocol->is_nonstandard)
            record.of[FIELD_NONSTANDARD] = value_flag(true);
        const struct fetch_setup setup = {
            .options = cell_transfer_options(cell, (struct transfer_options){0}),
            .trusted_pem = trusted_pem};
        struct detours detours = {0};
        const bool synced = mirror_sync(&cache, protocol, &setup, &record, &detours, err);
        print_detours(&detours);
        buf_free(&detours.sentences);
        status = print_record(settings, &record, err) && synced ? EXIT_DONE : EXIT_RUN_FAILED;
    }
    cache_folder_close(&cache);
    return status;
}

enum exit_status command_sync(struct invocation *invocation, struct error *err)
{
    struct settings *settings = &invocation->settings;
    struct buf normal_url = {0};
    uri_add_normal(&normal_url, span_of_text(invocation->operands.items[0]));
    const char *url = buf_text(&normal_url);
    const struct protocol *protocol = NULL;
    struct matrix matrix = {0};
    struct buf trusted_pem = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    (void)signal(SIGPIPE, SIG_IGN);
    if ((settings_text(settings, OPTION_CACHE) != NULL || fail(err, "sync needs --cache DIR")) &&
        prepare_matrix(settings, &matrix, err) &&
        (protocol = choose_protocol(url, settings_text(settings, OPTION_PROTOCOL), err)) != NULL &&
        read_ca_file(settings_text(settings, OPTION_CA_FILE), &trusted_pem, err))
        status =
            sync_cache(settings, matrix.cells.items, protocol, url, buf_span(&trusted_pem), err);
    buf_free(&trusted_pem);
    buf_free(&normal_url);
    matrix_free(&matrix);
    return status;
}
