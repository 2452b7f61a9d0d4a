#include "sim/pollers/command_line.h"

#include "corpus/format/web.h"

struct filling {
    const struct corpus *corpus;
    const char *texts[PLACEHOLDER_COUNT];
    ARRAY(const char *) words;
    struct arena *arena;
};

/* The protocol whose URL a word has; NULL if it has none. */
static const struct protocol *protocol_in(const char *word)
{
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if (strstr(word, placeholder_text(placeholder_of_protocol(protocol_at(i)))) != NULL)
            return protocol_at(i);
    }
    return NULL;
}

static void add_filled(struct filling *filling, const char *word)
{
    const char *const *texts = filling->texts;
    SCOPED(buf_free) struct buf out = {0};
    for (struct span rest = span_of_text(word); rest.len > 0;) {
        enum placeholder found = 0;
        while (found < PLACEHOLDER_COUNT &&
               (texts[found] == NULL ||
                !span_starts_with(rest, span_of_text(placeholder_text(found)))))
            found++;
        const struct span taken =
            span_take(&rest, found < PLACEHOLDER_COUNT ? strlen(placeholder_text(found)) : 1);
        buf_add(&out, found < PLACEHOLDER_COUNT ? span_of_text(texts[found]) : taken);
    }
    ARRAY_PUSH(&filling->words, arena_text(filling->arena, buf_span(&out)));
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

static void add_for_each_url(struct filling *filling, const char *word, const struct step *step)
{
    const struct protocol *lead = protocol_in(word);
    const struct locations *sources = protocol_sources(lead, filling->corpus);
    for (size_t i = 0; i < locations_known(sources, step); i++) {
        if (location_is_rsync_only(&sources->items[i]))
            continue;
        find_urls(lead, filling->corpus, i, filling->texts, filling->arena);
        add_filled(filling, word);
    }
}

static void find_tal(struct filling *filling, size_t anchor)
{
    SCOPED(buf_free) struct buf path = {0};
    buf_printf(&path, "%s/", filling->texts[PLACEHOLDER_TALS]);
    web_add_tal_name(&path, filling->corpus, anchor);
    filling->texts[PLACEHOLDER_TAL] = arena_text(filling->arena, buf_span(&path));
}

/* "-t {tal}" becomes "-t A -t B". */
static void add_for_each_tal(struct filling *filling, const char *word, const char *previous)
{
    const bool follows_option = previous[0] == '-' && strcmp(previous, "--") != 0 &&
                                strcmp(word, placeholder_text(PLACEHOLDER_TAL)) == 0;
    for (size_t i = 0; i < filling->corpus->trust_anchors.count; i++) {
        if (i > 0 && follows_option)
            add_filled(filling, previous);
        find_tal(filling, i);
        add_filled(filling, word);
    }
}

const char **command_line_fill(const struct settings *settings,
                               const char *const paths[PLACEHOLDER_COUNT],
                               const struct corpus *corpus, const struct step *step,
                               struct arena *arena)
{
    const struct setting *given = &settings->of[OPTION_COMMAND];
    struct filling filling = {.corpus = corpus, .arena = arena};
    memcpy(filling.texts, paths, sizeof filling.texts);
    if (paths[PLACEHOLDER_TALS] != NULL)
        find_tal(&filling, 0);
    const char *previous = "";
    for (size_t i = 0; i < given->values.count; i++) {
        const char *word = given->values.items[i].text;
        if (protocol_in(word) != NULL)
            add_for_each_url(&filling, word, step);
        else if (strstr(word, placeholder_text(PLACEHOLDER_TAL)) != NULL)
            add_for_each_tal(&filling, word, previous);
        else
            add_filled(&filling, word);
        previous = word;
    }
    ARRAY_PUSH(&filling.words, NULL);
    const char **line = arena_copy(arena, filling.words.items, filling.words.count, sizeof *line);
    ARRAY_FREE(&filling.words);
    return line;
}
