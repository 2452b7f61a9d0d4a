#include "sim/config/old_zeros.h"

#include "base/map.h"
#include "base/text.h"
#include "sim/config/clients.h"
#include "sim/config/config.h"

struct scan {
    struct warner warner;
    struct map seen_paths;
    struct arena arena;
    const char *path;
    const char *kind;
    const char *version_key;
    const struct config_reader *reader;
    const struct profile_field *field;
};

static void tell(struct warner warner, const char *path, size_t line, const char *key,
                 const char *version_key)
{
    struct error warning;
    error_set(&warning,
              "%s:%zu: %s: 0 is read as none, as in version 1; write none, or start the file "
              "with '%s: 2' for 0 to mean 0",
              path, line, key, version_key);
    warner.warn(warner.context, warning.message);
}

static bool scan_value(void *context, struct span text, struct error *err)
{
    const struct scan *scan = context;
    (void)err;
    if (profile_field_took_for_none(scan->field, text))
        tell(scan->warner, scan->path, scan->reader->line, scan->field->key, scan->version_key);
    return true;
}

static bool scan_entry(struct config_reader *reader, void *context, struct error *err);

static bool scan_node(struct config_reader *reader, void *context, struct error *err)
{
    if (reader->event.type == YAML_MAPPING_START_EVENT)
        return config_read_mapping(reader, (struct config_entries){scan_entry, context, ""}, err);
    if (reader->event.type == YAML_SEQUENCE_START_EVENT)
        return config_read_list(reader, (struct config_entries){scan_node, context, ""}, err);
    return true;
}

static bool scan_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct scan *scan = context;
    if (text_is_spelling_of(config_scalar(reader), scan->version_key))
        return config_read_version(reader, VERSION_OF_TRUE_ZERO, err);
    scan->reader = reader;
    scan->field = profile_field_in(scan->kind, config_scalar(reader));
    if (scan->field != NULL && reader->version < VERSION_OF_TRUE_ZERO)
        return config_read_sourced(reader, scan->field->key, scan_value, scan, err);
    return config_next(reader, err) && scan_node(reader, scan, err);
}

static void scan_file(struct scan *scan, const char *name, const char *kind,
                      const char *version_key)
{
    if (name == NULL || !profile_is_path(span_of_text(name)) ||
        map_get(&scan->seen_paths, span_of_text(name)) != NULL)
        return;
    scan->path = arena_text(&scan->arena, span_of_text(name));
    scan->kind = kind;
    scan->version_key = version_key;
    map_put(&scan->seen_paths, span_of_text(scan->path), scan->path);
    /* Whatever is wrong with the file is told by what reads it in earnest. */
    (void)config_read_file(name, (struct config_entries){scan_entry, scan, ""}, &(struct error){0});
}

static void scan_cell(struct scan *scan, const struct cell *cell)
{
    struct clients clients;
    scan_file(scan, cell->client, "client", "profile-version");
    if (cell->has.client_mix && cell_clients(cell, &clients, &(struct error){0})) {
        for (size_t i = 0; i < clients.count; i++)
            scan_file(scan, clients.items[i].name, "client", "profile-version");
    }
    scan_file(scan, cell->publisher, "publisher", "profile-version");
    scan_file(scan, cell->cdn, "cdn", "profile-version");
    scan_file(scan, cell->workload, "workload", "workload-version");
    if (cell->has.shape)
        scan_file(scan, cell->written[OPTION_SHAPE].text, "workload", "shape-version");
}

void old_zeros_warn(const struct settings *settings, const struct matrix *matrix,
                    struct warner warner)
{
    struct scan scan = {.warner = warner};
    bool splits_at_zero = false;
    for (size_t i = 0; i < matrix->cells.count; i++) {
        const struct cell *cell = &matrix->cells.items[i];
        scan_cell(&scan, cell);
        splits_at_zero |= cell->has.max_ca_objects && cell->max_ca_objects == 0;
    }
    map_free(&scan.seen_paths);
    arena_free(&scan.arena);
    for (size_t i = 0; i < settings->old_zero_keys.count; i++)
        tell(warner, settings->of[OPTION_SET].config_path, settings->of[OPTION_SET].config_line,
             settings->old_zero_keys.items[i], CONFIG_VERSION_KEY);
    if (splits_at_zero)
        warner.warn(warner.context,
                    "--max-ca-objects: 0 is read as no limit; write " VALUE_DEFAULT " for that");
}
