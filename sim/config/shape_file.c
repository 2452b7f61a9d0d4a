#include "sim/config/shape_file.h"

#include "base/text.h"

enum { SHAPE_VERSION = 2, MOST_HOSTS = 1000 };

struct host_entry {
    struct host_setup *host;
    struct shape_mapping mapping;
    size_t line;   /* 0 while it is as the shape that this one extends has it */
    size_t parent; /* among the entries; or NO_HOST */
    size_t depth;
    size_t place; /* in the shape */
};

struct shape_reading {
    const char *name;
    struct arena *arena;
    ARRAY(struct host_entry) entries;
    const char *only;
    size_t only_line;
    size_t last_line; /* of the last key at the top */
    bool has_version;
    bool has_hosts;
};

const char *shape_choice(size_t index)
{
    size_t simple = 0;
    while (shape_at(simple) != NULL)
        simple++;
    if (index < simple)
        return shape_at(index)->name;
    return index == simple ? SHAPE_GLOBAL : profile_built_in("shape", index - simple - 1);
}

const char *shape_dated_name(const char *name)
{
    const char *newest = name;
    for (size_t i = 0; profile_built_in("shape", i) != NULL; i++) {
        const char *dated = profile_built_in("shape", i);
        if (strcmp(name, SHAPE_GLOBAL) == 0 &&
            span_starts_with(span_of_text(dated), SPAN(SHAPE_GLOBAL "-")) &&
            strcmp(dated, newest) > 0)
            newest = dated;
    }
    return newest;
}

const struct host_setup *shape_host_setup(const struct shape *shape, const char *name)
{
    return shape != NULL ? (const struct host_setup *)shape_host(shape, name) : NULL;
}

/* A full name outranks the others. NULL if no host is called so. */
static struct host_entry *find_entry(const struct shape_reading *reading, const char *name,
                                     bool is_in_full)
{
    struct host_entry *found = NULL;
    for (size_t i = 0; i < reading->entries.count; i++) {
        struct host_entry *entry = &reading->entries.items[i];
        if (strcmp(entry->host->cas.host, name) == 0)
            return entry;
        if (found == NULL && !is_in_full &&
            host_model_is_called(&entry->host->cas, span_of_text(name)))
            found = entry;
    }
    return found;
}

struct host_reading {
    struct shape_reading *shape;
    struct host_entry entry;
    struct host_entry *inherited; /* that it changes; or NULL */
    size_t keys;
};

static bool read_host_key(struct config_reader *reader, void *context, struct error *err)
{
    struct host_reading *reading = context;
    struct host_setup *host = reading->entry.host;
    const bool is_name = text_is_spelling_of(config_scalar(reader), "name");
    const bool is_first = reading->keys++ == 0;
    if (!shape_read_key(reader, &reading->entry.mapping, err))
        return false;
    struct host_entry *known = is_name ? find_entry(reading->shape, host->cas.host, true) : NULL;
    if (known == NULL)
        return true;
    if (known->line > 0)
        return fail(err, "%s has another entry already, at line %zu", host->cas.host, known->line);
    if (!is_first)
        return fail(err, "an entry that changes a host of another shape starts with its name");
    *host = *known->host;
    reading->inherited = known;
    return true;
}

static bool read_host(struct config_reader *reader, void *context, struct error *err)
{
    struct shape_reading *shape = context;
    struct host_setup *host = arena_alloc(shape->arena, 1, sizeof *host);
    shape_host_start(host);
    struct host_reading reading = {.shape = shape,
                                   .entry = {.host = host,
                                             .mapping = shape_host_mapping(host, shape->arena),
                                             .line = reader->line}};
    const struct config_entries entries = {read_host_key, &reading,
                                           "a host's keys, such as 'name: " GENERATED_HOST "'"};
    if (!config_read_mapping(reader, entries, err))
        return false;
    const struct shape_mapping *mapping = &reading.entry.mapping;
    reader->line = reading.entry.line;
    if (host->cas.host == NULL)
        return fail(err, "this host has no name");
    if (host->cas.cas == 0)
        return fail(err, "%s lacks cas, its number of CAs", host->cas.host);
    if ((reading.inherited == NULL || shape_key_line(mapping, "layout") > 0) &&
        !shape_apply_layout(mapping, err))
        return false;
    const size_t label_len = MIN_OF(strcspn(host->cas.host, "."), HOST_NAME_MOST_BYTES);
    host->cas.name = arena_text(shape->arena, span_of(host->cas.host, label_len));
    if (reading.inherited != NULL)
        *reading.inherited = reading.entry;
    else
        ARRAY_PUSH(&shape->entries, reading.entry);
    return shape->entries.count <= MOST_HOSTS ||
           fail(err, "a shape has more than the limit of %s hosts", format_count(MOST_HOSTS).text);
}

static bool read_hosts(struct config_reader *reader, struct shape_reading *reading,
                       struct error *err)
{
    if (reading->has_hosts)
        return fail(err, "hosts is repeated");
    reading->has_hosts = true;
    if (!config_next(reader, err))
        return false;
    const struct config_entries hosts = {
        read_host, reading, "hosts: expected a list, in which each host starts with a dash"};
    return config_read_list(reader, hosts, err);
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err);

static bool read_named(const char *name, struct shape_reading *reading, struct error *err)
{
    const struct config_entries entries = {read_entry, reading,
                                           "a shape, which starts with 'shape-version: 2'"};
    return profile_read("shape", name, entries, err);
}

/* Only a built-in one can be extended, so no chain of files can be endless. */
static bool take_base(void *context, struct span text, struct error *err)
{
    struct shape_reading *reading = context;
    if (reading->entries.count > 0 || reading->has_hosts)
        return fail(err, "extends comes once, and before the hosts");
    for (size_t i = 0; shape_choice(i) != NULL; i++) {
        if (shape_find(shape_choice(i)) != NULL || !text_is_spelling_of(text, shape_choice(i)))
            continue;
        struct shape_reading base = {.arena = reading->arena};
        const bool ok = read_named(shape_dated_name(shape_choice(i)), &base, err);
        for (size_t j = 0; j < base.entries.count; j++) {
            struct host_setup *host = base.entries.items[j].host;
            ARRAY_PUSH(
                &reading->entries,
                ((struct host_entry){host, .mapping = shape_host_mapping(host, base.arena)}));
        }
        ARRAY_FREE(&base.entries);
        if (reading->only == NULL)
            reading->only = base.only;
        return ok;
    }
    return fail(err, "extends: expected the name of a built-in shape file, such as %s",
                shape_dated_name(SHAPE_GLOBAL));
}

static bool take_only(void *context, struct span text, struct error *err)
{
    struct shape_reading *reading = context;
    if (reading->only_line > 0)
        return fail(err, "only is repeated");
    reading->only = arena_text(reading->arena, text);
    reading->only_line = reading->last_line;
    return true;
}

static bool read_entry(struct config_reader *reader, void *context, struct error *err)
{
    struct shape_reading *reading = context;
    struct span key = config_scalar(reader);
    reading->last_line = reader->line;
    if (text_is_spelling_of(key, "shape-version")) {
        reading->has_version = true;
        return config_read_version(reader, SHAPE_VERSION, err);
    }
    if (text_is_spelling_of(key, "extends"))
        return config_read_sourced(reader, "extends", take_base, reading, err);
    if (text_is_spelling_of(key, "only"))
        return config_read_sourced(reader, "only", take_only, reading, err);
    if (text_is_spelling_of(key, "hosts"))
        return read_hosts(reader, reading, err);
    key = span_take(&key, 100);
    return fail(err, "'%.*s': a shape has shape-version, extends, hosts and only", SPAN_ARGS(key));
}

/* Puts before a message the line of a host's key, or else of its entry. False. */
static bool blame(const struct shape_reading *reading, const struct host_entry *entry,
                  const char *key, struct error *err)
{
    size_t line = shape_key_line(&entry->mapping, key);
    if (line == 0)
        line = entry->line > 0 ? entry->line : reading->last_line;
    return fail_in(err, "%s:%zu: %s: %s", reading->name, line, entry->host->cas.host, key);
}

static bool find_parent(const struct shape_reading *reading, struct host_entry *entry,
                        struct error *err)
{
    entry->parent = NO_HOST;
    if (entry->host->parent == NULL)
        return true;
    const struct host_entry *parent = find_entry(reading, entry->host->parent, false);
    if (parent == NULL)
        return fail(err, "no host of this shape is called %s; leave it out for a trust anchor",
                    entry->host->parent) ||
               blame(reading, entry, "parent", err);
    entry->parent = (size_t)(parent - reading->entries.items);
    return true;
}

/* A host that merely stands below a cycle passes, so that one within it is blamed. */
static bool find_depth(const struct shape_reading *reading, struct host_entry *entry,
                       struct error *err)
{
    const struct host_entry *entries = reading->entries.items;
    size_t at = entry->parent;
    for (; at != NO_HOST && &entries[at] != entry && entry->depth < MOST_HOSTS; entry->depth++)
        at = entries[at].parent;
    if (at == NO_HOST || &entries[at] != entry || shape_key_line(&entry->mapping, "parent") == 0)
        return true;
    SCOPED(buf_free) struct buf cycle = {0};
    do {
        at = entries[at].parent;
        buf_printf(&cycle, " under %s", entries[at].host->cas.host);
    } while (&entries[at] != entry);
    error_set(err, "a cycle of parents, which reaches no trust anchor: %s%s", entry->host->cas.host,
              buf_text(&cycle));
    return blame(reading, entry, "parent", err);
}

static bool check_host(const struct shape_reading *reading, struct host_entry *entry,
                       struct error *err)
{
    /* Past what validators follow, and so that folders within folders stay short. */
    enum { MOST_DEPTH = 12 };
    struct host_model *model = &entry->host->cas;
    const char *key = NULL;
    model->parent = entry->parent;
    if (entry->depth > MOST_DEPTH)
        return fail(err, "it stands more than the limit of %d hosts below a trust anchor",
                    MOST_DEPTH) ||
               blame(reading, entry, "parent", err);
    if (!host_model_check(model, &key, err))
        return blame(reading, entry, key, err);
    for (size_t i = 0; model->stands_for != NULL && i < reading->entries.count; i++) {
        const struct host_entry *other = &reading->entries.items[i];
        if (other->line < entry->line && other->host->cas.stands_for != NULL &&
            strcmp(other->host->cas.stands_for, model->stands_for) == 0)
            return fail(err, "%s stands for %s already", other->host->cas.host,
                        model->stands_for) ||
                   blame(reading, entry, "stands-for", err);
    }
    return true;
}

static bool check_hosts(const struct shape_reading *reading, struct error *err)
{
    static bool (*const passes[])(const struct shape_reading *, struct host_entry *,
                                  struct error *) = {find_parent, find_depth, check_host};
    if (!reading->has_version)
        return fail(err, "%s:1: it lacks 'shape-version: 2'", reading->name);
    if (reading->entries.count == 0)
        return fail(err, "%s:%zu: it has no hosts", reading->name, reading->last_line);
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        for (size_t i = 0; i < reading->entries.count; i++) {
            if (!passes[pass](reading, &reading->entries.items[i], err))
                return false;
        }
    }
    if (reading->only != NULL && find_entry(reading, reading->only, false) == NULL)
        return fail(err, "%s:%zu: only: no host of this shape is called %s", reading->name,
                    reading->only_line, reading->only);
    return true;
}

/* Hosts keep their order, but that each waits for its parent. */
static const struct shape *make_shape(const struct shape_reading *reading)
{
    struct host_entry *entries = reading->entries.items;
    const size_t count = reading->entries.count;
    const struct host_model **hosts = arena_alloc(reading->arena, count, sizeof *hosts);
    for (size_t i = 0; i < count; i++)
        entries[i].place = NO_HOST;
    for (size_t placed = 0; placed < count;) {
        for (struct host_entry *entry = entries; entry < entries + count; entry++) {
            const size_t parent = entry->parent != NO_HOST ? entries[entry->parent].place : NO_HOST;
            if (entry->place != NO_HOST || (entry->parent != NO_HOST && parent == NO_HOST))
                continue;
            entry->host->cas.parent = parent;
            entry->place = placed++;
            hosts[entry->place] = &entry->host->cas;
        }
    }
    struct shape shape = {.name = arena_text(reading->arena, span_of_text(reading->name)),
                          .scales = true,
                          .hosts = hosts,
                          .host_count = count};
    if (reading->only != NULL)
        shape.only_host = &find_entry(reading, reading->only, false)->host->cas;
    return arena_copy(reading->arena, &shape, 1, sizeof shape);
}

const struct shape *shape_file_read(const char *name, struct arena *arena, struct error *err)
{
    struct shape_reading reading = {.name = shape_dated_name(name), .arena = arena};
    const struct shape *shape = NULL;
    if (read_named(reading.name, &reading, err) && check_hosts(&reading, err))
        shape = make_shape(&reading);
    ARRAY_FREE(&reading.entries);
    return shape;
}
