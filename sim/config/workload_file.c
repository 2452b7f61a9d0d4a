#include "sim/config/workload_file.h"

#include "base/text.h"

enum { WORKLOAD_VERSION = 2 };

struct workload_reading {
    struct workload_file *file;
    struct profiles defaults;
    bool has_version;
    size_t inherited; /* entries, from the workload that it extends */
};

/* One entry as it is written. */
struct entry_reading {
    struct workload_reading *workload;
    ARRAY(size_t) targets; /* the file's entries that it changes; new names join the first */
    struct profile_changes changes;
};

struct workload_entry *workload_file_find(const struct workload_file *file, struct span host)
{
    for (size_t i = 0; i < file->entries.count; i++) {
        struct workload_entry *entry = &file->entries.items[i];
        for (size_t j = 0; j < entry->hosts.count; j++) {
            if (text_equal_fold(host, span_of_text(entry->hosts.items[j])))
                return entry;
        }
    }
    return NULL;
}

/* For a host of the workload that this one extends, it changes that host's entry. */
static bool read_host(struct config_reader *reader, void *context, struct error *err)
{
    struct entry_reading *reading = context;
    struct workload_file *file = reading->workload->file;
    if (reader->event.type != YAML_SCALAR_EVENT || config_scalar(reader).len == 0)
        return fail(err, "hosts: expected a name, or a list of names");
    const struct span host = text_trim_typed(config_scalar(reader));
    const struct workload_entry *known = workload_file_find(file, host);
    if (known != NULL) {
        const size_t index = (size_t)(known - file->entries.items);
        ARRAY_PUSH(&reading->targets, index);
        return index < reading->workload->inherited ||
               fail(err, "%.*s has another entry already", SPAN_ARGS(host));
    }
    if (reading->targets.count == 0) {
        ARRAY_PUSH(&reading->targets, file->entries.count);
        ARRAY_PUSH(&file->entries,
                   (struct workload_entry){.profiles = reading->workload->defaults});
    }
    struct workload_entry *first = &file->entries.items[reading->targets.items[0]];
    ARRAY_PUSH(&first->hosts, arena_text(&file->arena, host));
    return true;
}

static bool read_hosts(struct config_reader *reader, struct entry_reading *reading,
                       struct error *err)
{
    if (reading->targets.count > 0)
        return fail(err, "hosts is repeated; each repository's entry starts with a dash");
    if (!config_next(reader, err))
        return false;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return read_host(reader, reading, err);
    return config_read_list(reader, (struct config_entries){.read = read_host, .context = reading},
                            err);
}

static bool read_field(struct config_reader *reader, void *context, struct error *err)
{
    struct entry_reading *reading = context;
    if (text_is_spelling_of(config_scalar(reader), "hosts"))
        return read_hosts(reader, reading, err);
    if (reading->targets.count == 0)
        return fail(err, "a repository's entry starts with its hosts");
    return profile_read_field(reader, "workload", &reading->changes.values, &reading->changes.seen,
                              err);
}

/* In version 1 a burst cut timers short, and fit made up for that, with a note that says so. */
static void undo_fitted_allowance(const struct config_reader *reader,
                                  struct publisher_profile *publisher)
{
    const struct span note = SPAN("that a burst cuts");
    const double allowance_s =
        (double)(publisher->reissue_burst_s - publisher->reissue_burst_width_s) / 2;
    if (reader->version == 1 && allowance_s > 0 && publisher->reissue_s > allowance_s &&
        memmem(reader->text.data, reader->text.len, note.data, note.len) != NULL)
        publisher->reissue_s -= allowance_s;
}

static bool read_repository(struct config_reader *reader, void *context, struct error *err)
{
    struct workload_reading *workload = context;
    struct entry_reading reading = {.workload = workload};
    const struct config_entries fields = {read_field, &reading,
                                          "a repository's fields, such as 'reissue: 9h'"};
    const bool ok = config_read_mapping(reader, fields, err);
    undo_fitted_allowance(reader, &reading.changes.values.publisher);
    for (size_t i = 0; i < reading.targets.count; i++)
        profiles_change(&workload->file->entries.items[reading.targets.items[i]].profiles,
                        &reading.changes);
    ARRAY_FREE(&reading.targets);
    return ok;
}

static bool read_repositories(struct config_reader *reader, struct workload_reading *reading,
                              struct error *err)
{
    if (!config_next(reader, err))
        return false;
    const struct config_entries repositories = {read_repository, reading,
                                                "repositories: expected a list"};
    return config_read_list(reader, repositories, err);
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err);

static bool read_named(const char *name, struct workload_reading *reading, struct error *err)
{
    return profile_read(
        "workload", name,
        (struct config_entries){read_entry, reading,
                                "a workload, which starts with 'workload-version: 2'"},
        err);
}

/* Only a built-in one can be extended, so no chain of files can be endless. */
static bool read_base(struct config_reader *reader, struct workload_reading *reading,
                      struct error *err)
{
    if (reading->file->entries.count > 0)
        return fail(err, "extends comes once, and before the repositories");
    if (!config_next(reader, err))
        return false;
    for (size_t i = 0; reader->event.type == YAML_SCALAR_EVENT && profile_workload_name(i) != NULL;
         i++) {
        if (!text_is_spelling_of(config_scalar(reader), profile_workload_name(i)))
            continue;
        struct workload_reading base = {.file = reading->file, .defaults = reading->defaults};
        const bool ok = read_named(profile_workload_name(i), &base, err);
        reading->inherited = reading->file->entries.count;
        return ok;
    }
    return fail(err,
                "extends: expected the name of a built-in workload, such as " WORKLOAD_MEASURED);
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct workload_reading *reading = context;
    const struct span key = config_scalar(reader);
    if (text_is_spelling_of(key, "workload-version")) {
        reading->has_version = true;
        return config_read_version(reader, WORKLOAD_VERSION, err);
    }
    if (text_is_spelling_of(key, "extends"))
        return read_base(reader, reading, err);
    if (text_is_spelling_of(key, "repositories"))
        return read_repositories(reader, reading, err);
    return fail(err, "'%.*s': a workload has workload-version, extends and repositories",
                SPAN_ARGS(key));
}

bool workload_file_read(const char *name, struct workload_file *file, struct error *err)
{
    *file = (struct workload_file){0};
    struct workload_reading reading = {.file = file};
    if (!profile_load(&reading.defaults, "publisher", PUBLISHER_BCP, err) ||
        !read_named(name, &reading, err))
        return false;
    if (!reading.has_version)
        return fail(err, "%s: it lacks 'workload-version: 2'", name);
    return file->entries.count > 0 || fail(err, "%s: it names no repository", name);
}

void workload_file_free(struct workload_file *file)
{
    for (size_t i = 0; i < file->entries.count; i++)
        ARRAY_FREE(&file->entries.items[i].hosts);
    ARRAY_FREE(&file->entries);
    arena_free(&file->arena);
}
