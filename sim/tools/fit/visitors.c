#include "sim/tools/fit/visitors.h"

#include <ctype.h>

#include "base/text.h"

/* `word` is in lower case. */
static bool has_word(struct span text, struct span word)
{
    for (size_t at = 0; at + word.len <= text.len; at++) {
        if ((text.data[at] | 0x20U) == *word.data &&
            text_equal_fold(span_of(text.data + at, word.len), word))
            return true;
    }
    return false;
}

/* "Routinator/0.15.2" names "Routinator". */
static struct span product_of(const struct client_profile *profile)
{
    struct span product = span_of_text(profile->user_agent.text);
    while (product.len > 0 && !text_is_letter(product.data[product.len - 1]))
        product.len--;
    return product;
}

static bool names_product(struct span header, struct span product)
{
    return product.len > 0 && text_equal_fold(span_take(&header, product.len), product) &&
           (header.len == 0 || !text_is_letter(*header.data));
}

static struct agent *agent_of_role(const struct visitors *self, enum agent_role role)
{
    return self->agents.items[self->agents.count - 1 - (AGENT_UNKNOWN - role)];
}

static struct agent *find_validator(const struct visitors *self, struct span header)
{
    for (size_t i = 0; i < self->agents.count; i++) {
        struct agent *agent = self->agents.items[i];
        if (agent->role == AGENT_VALIDATOR && names_product(header, product_of(&agent->profile)))
            return agent;
    }
    return NULL;
}

static struct agent *agent_of(const struct visitors *self, const struct log_entry *entry)
{
    if (entry->event != LOG_HTTP)
        return agent_of_role(self, AGENT_RSYNC);
    struct agent *validator = find_validator(self, entry->agent);
    if (validator != NULL)
        return validator;
    const bool crawls = has_word(entry->agent, SPAN("bot")) ||
                        has_word(entry->agent, SPAN("crawl")) ||
                        has_word(entry->agent, SPAN("spider"));
    return agent_of_role(self, crawls ? AGENT_CRAWLER : AGENT_UNKNOWN);
}

static void add_agent(struct visitors *self, struct agent agent)
{
    ARRAY_PUSH(&self->agents, arena_copy(&self->arena, &agent, 1, sizeof agent));
}

/* Of profiles with one User-Agent, the one that the others extend has the shortest name. */
static bool list_agents(struct visitors *self, struct error *err)
{
    struct profiles profiles = {0};
    for (size_t i = 0; profile_client_name(i) != NULL; i++) {
        if (!profile_load(&profiles, "client", profile_client_name(i), err))
            return false;
        const struct agent agent = {.name = profile_client_name(i), .profile = profiles.client};
        struct agent *same = find_validator(self, product_of(&agent.profile));
        if (same == NULL)
            add_agent(self, agent);
        else if (strlen(agent.name) < strlen(same->name))
            *same = agent;
    }
    if (!profile_load(&profiles, "client", CLIENT_IDEAL, err))
        return false;
    static const char *const names[] = {
        [AGENT_RSYNC] = "rsync", [AGENT_CRAWLER] = "crawler", [AGENT_UNKNOWN] = "unknown"};
    for (enum agent_role role = AGENT_RSYNC; role <= AGENT_UNKNOWN; role++)
        add_agent(self,
                  (struct agent){.name = names[role], .role = role, .profile = profiles.client});
    return true;
}

enum known_kind { KNOWN_VISITOR, KNOWN_CADENCE, KNOWN_SESSION, KNOWN_SNAPSHOT };

/* What is known under a key of two parts, or else `size` new zeros. */
static void *find_or_add(struct visitors *self, enum known_kind kind, struct span first,
                         struct span second, size_t size)
{
    buf_clear(&self->key);
    buf_add_byte(&self->key, (uint8_t)kind);
    buf_add(&self->key, first);
    buf_add_byte(&self->key, '\n');
    buf_add(&self->key, second);
    void *found = map_get(&self->known, buf_span(&self->key));
    if (found != NULL)
        return found;
    found = arena_alloc(&self->arena, 1, size);
    map_put(&self->known, span_of(arena_text(&self->arena, buf_span(&self->key)), self->key.len),
            found);
    return found;
}

static struct visitor *visitor_of(struct visitors *self, const struct log_entry *entry)
{
    const bool is_forwarded = entry->forwarded_for.len > strlen("-");
    const struct span address =
        is_forwarded && self->trusts_proxy ? entry->forwarded_for : entry->address;
    self->has_forwarded_for |= is_forwarded;
    const struct span header = entry->event == LOG_HTTP ? entry->agent : SPAN("\n");
    struct visitor *visitor = find_or_add(self, KNOWN_VISITOR, address, header, sizeof *visitor);
    if (visitor->agent == NULL) {
        visitor->agent = agent_of(self, entry);
        visitor->address = span_of(arena_text(&self->arena, address), address.len);
        ARRAY_PUSH(&visitor->agent->visitors, visitor);
    }
    return visitor;
}

/* A visitor's own place in memory stands for it in a key. */
static void *find_for(struct visitors *self, enum known_kind kind, const struct visitor *visitor,
                      struct span name, size_t size)
{
    const uintptr_t place = (uintptr_t)visitor;
    return find_or_add(self, kind, span_of(&place, sizeof place), name, size);
}

static void note_poll(struct visitors *self, struct visitor *visitor, const struct log_entry *entry)
{
    struct cadence *cadence = find_for(self, KNOWN_CADENCE, visitor, entry->path, sizeof *cadence);
    cadence_add(cadence, entry->time_s);
    if (visitor->busiest == NULL || cadence->polls > visitor->busiest->polls)
        visitor->busiest = cadence;
    logged_time_add(entry->event == LOG_HTTP ? &self->http : &self->rsync, entry->time_s);
}

static struct span folders_before_serial(struct span path)
{
    size_t len = 0;
    for (struct span rest = path;; len = path.len - rest.len) {
        const struct span segment = span_take_until(&rest, '/');
        if (rest.len == 0 || text_to_uint(segment, &(uint64_t){0}))
            return span_take(&path, len);
    }
}

/* The first UUID, or else what stands where servers put that. */
static struct span session_in(struct span whole)
{
    static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (struct span path = whole; path.len >= strlen(form); span_take(&path, 1)) {
        size_t len = 0;
        while (form[len] != '\0' &&
               (form[len] == '-' ? path.data[len] == '-' : isxdigit(path.data[len]) != 0))
            len++;
        if (form[len] == '\0')
            return span_take(&path, len);
    }
    return folders_before_serial(whole);
}

static void note_snapshot(struct visitors *self, const struct visitor *visitor,
                          const struct log_entry *entry)
{
    const struct span id = session_in(entry->path);
    struct first_snapshot *first = find_for(self, KNOWN_SNAPSHOT, visitor, id, sizeof *first);
    if (first->visitor != NULL) {
        first->time_s = MIN_OF(first->time_s, entry->time_s);
        return;
    }
    *first = (struct first_snapshot){visitor, entry->time_s};
    struct rrdp_session *session = find_or_add(self, KNOWN_SESSION, id, id, sizeof *session);
    if (session->count == 0)
        ARRAY_PUSH(&self->sessions, session);
    ARRAY_PUSH(session, first);
}

static enum logged_kind kind_named_in(struct span segment)
{
    if (has_word(segment, SPAN("delta")))
        return LOGGED_DELTA;
    if (has_word(segment, SPAN("notif")))
        return LOGGED_NOTIFICATION;
    return has_word(segment, SPAN("snapshot")) ? LOGGED_SNAPSHOT : LOGGED_KIND_COUNT;
}

/* RRDP fixes no names, so this goes by the last part of the path that has a telling one. */
static enum logged_kind kind_of_file(struct span path)
{
    while (path.len > 0) {
        const uint8_t *slash = memrchr(path.data, '/', path.len);
        const size_t start = slash != NULL ? (size_t)(slash - path.data) : 0;
        const enum logged_kind kind = kind_named_in(span_of(path.data + start, path.len - start));
        if (kind != LOGGED_KIND_COUNT)
            return kind;
        path.len = start;
    }
    return LOGGED_KIND_COUNT;
}

/* LOGGED_KIND_COUNT for what is no part of a sync, as a trust anchor's certificate is not. */
static enum logged_kind kind_of(const struct log_entry *entry)
{
    const struct span path = entry->path;
    if (path.len >= 4 && span_equal(span_of(path.data + path.len - 4, 4), SPAN(".cer")))
        return LOGGED_KIND_COUNT;
    if (entry->event != LOG_HTTP)
        return LOGGED_RSYNC;
    if (!entry->is_get || (entry->status != 200 && entry->status != 304))
        return LOGGED_KIND_COUNT;
    const enum logged_kind kind = kind_of_file(path);
    if (entry->status == 200)
        return kind;
    return kind == LOGGED_NOTIFICATION ? LOGGED_UNMODIFIED : LOGGED_KIND_COUNT;
}

static void take_entry(void *context, const struct log_entry *entry)
{
    struct visitors *self = context;
    const bool is_request = entry->event == LOG_HTTP || entry->event == LOG_RSYNC_REQUEST;
    struct visitor *visitor = is_request ? visitor_of(self, entry) : NULL;
    struct agent *agent = is_request ? visitor->agent : agent_of_role(self, AGENT_RSYNC);
    const struct logged_sum cost = {is_request, (double)entry->bytes};
    const enum logged_kind kind = kind_of(entry);
    logged_sum_add(&agent->all, cost, 1);
    agent->refusals +=
        entry->event == LOG_RSYNC_REFUSAL || entry->status == 429 || entry->status >= 500;
    if (kind == LOGGED_KIND_COUNT)
        return;
    logged_sum_add(&agent->of[kind], cost, 1);
    if (!is_request || agent->role > AGENT_RSYNC || kind == LOGGED_DELTA)
        return;
    if (kind == LOGGED_SNAPSHOT)
        note_snapshot(self, visitor, entry);
    else
        note_poll(self, visitor, entry);
}

bool visitors_read(struct visitors *visitors, const char *const *paths, size_t count,
                   struct error *err)
{
    visitors->reader = (struct log_reader){.take = take_entry, .context = visitors};
    if (!list_agents(visitors, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!access_log_read(&visitors->reader, paths[i], err))
            return false;
    }
    logged_time_finish(&visitors->http);
    logged_time_finish(&visitors->rsync);
    return true;
}

void visitors_free(struct visitors *visitors)
{
    for (size_t i = 0; i < visitors->agents.count; i++)
        ARRAY_FREE(&visitors->agents.items[i]->visitors);
    for (size_t i = 0; i < visitors->sessions.count; i++)
        ARRAY_FREE(visitors->sessions.items[i]);
    ARRAY_FREE(&visitors->agents);
    ARRAY_FREE(&visitors->sessions);
    ARRAY_FREE(&visitors->http);
    ARRAY_FREE(&visitors->rsync);
    log_reader_free(&visitors->reader);
    map_free(&visitors->known);
    buf_free(&visitors->key);
    arena_free(&visitors->arena);
}
