#include "sim/pollers/command_line.h"

/* The protocol whose URL a word has; NULL if it has none. */
static const struct protocol *protocol_in(const char *word)
{
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if (strstr(word, placeholder_text(placeholder_of_protocol(protocol_at(i)))) != NULL)
            return protocol_at(i);
    }
    return NULL;
}

static void add_filled(struct buf *out, const char *word,
                       const char *const texts[PLACEHOLDER_COUNT])
{
    for (struct span rest = span_of_text(word); rest.len > 0;) {
        enum placeholder found = 0;
        while (found < PLACEHOLDER_COUNT &&
               (texts[found] == NULL ||
                !span_starts_with(rest, span_of_text(placeholder_text(found)))))
            found++;
        const struct span taken =
            span_take(&rest, found < PLACEHOLDER_COUNT ? strlen(placeholder_text(found)) : 1);
        buf_add(out, found < PLACEHOLDER_COUNT ? span_of_text(texts[found]) : taken);
    }
}

/* Fills in each protocol's URL for one source of `lead`: its own, or that of its host. */
static void find_urls(const struct protocol *lead, const struct corpus *corpus, size_t source,
                      const char *texts[PLACEHOLDER_COUNT], struct arena *arena)
{
    const struct location *own = &protocol_sources(lead, corpus)->items[source];
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        const struct protocol *protocol = protocol_at(i);
        struct buf url = {0};
        if (protocol->add_url != NULL)
            protocol->add_url(&url, corpus,
                              protocol->covers == lead->covers ? own
                                                               : &corpus->hosts.items[own->host]);
        else
            buf_add_text(&url, own->prefix);
        texts[placeholder_of_protocol(protocol)] = arena_text(arena, buf_span(&url));
        buf_free(&url);
    }
}

const char **command_line_fill(const struct settings *settings,
                               const char *const paths[PLACEHOLDER_COUNT],
                               const struct corpus *corpus, const struct step *step,
                               struct arena *arena)
{
    const struct setting *given = &settings->of[OPTION_COMMAND];
    const char *texts[PLACEHOLDER_COUNT];
    ARRAY(const char *) words = {0};
    struct buf word = {0};
    memcpy(texts, paths, sizeof texts);
    for (size_t i = 0; i < given->values.count; i++) {
        const char *pattern = given->values.items[i].text;
        const struct protocol *lead = protocol_in(pattern);
        const size_t copies =
            lead != NULL ? locations_known(protocol_sources(lead, corpus), step) : 1;
        for (size_t source = 0; source < copies; source++) {
            if (lead != NULL &&
                location_is_rsync_only(&protocol_sources(lead, corpus)->items[source]))
                continue;
            if (lead != NULL)
                find_urls(lead, corpus, source, texts, arena);
            buf_clear(&word);
            add_filled(&word, pattern, texts);
            ARRAY_PUSH(&words, arena_text(arena, buf_span(&word)));
        }
    }
    ARRAY_PUSH(&words, NULL);
    const char **line = arena_copy(arena, words.items, words.count, sizeof *words.items);
    ARRAY_FREE(&words);
    buf_free(&word);
    return line;
}
