#include "sim/cli/manual/manual.h"

#include "base/text.h"
#include "sim/cli/cli.h"
#include "sim/cli/manual/option_words.h"

/* mandoc's limit for a line of source, and what fits under an indent on 80 columns. */
enum { SOURCE_COLUMNS = 80, EXAMPLE_COLUMNS = 66 };

/* Left bare, these would be commands, or be typeset as characters that a shell does not know. */
static void add_escaped(struct buf *out, struct span text)
{
    static const char *const escapes[UINT8_MAX + 1] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    if (text.len > 0 && text.data[0] == '.')
        buf_add_text(out, "\\&");
    for (size_t i = 0; i < text.len; i++) {
        if (escapes[text.data[i]] != NULL)
            buf_add_text(out, escapes[text.data[i]]);
        else
            buf_add_byte(out, text.data[i]);
    }
}

/* A flag is bold. `word` may have punctuation around it. */
static void add_word(struct buf *out, struct span word)
{
    const uint8_t *flag = memmem(word.data, word.len, "--", 2);
    if (flag != NULL) {
        add_escaped(out, span_take(&word, (size_t)(flag - word.data)));
        size_t len = 0;
        while (len < word.len && strchr(".,;:)]", word.data[len]) == NULL)
            len++;
        buf_add_text(out, "\\fB");
        add_escaped(out, span_take(&word, len));
        buf_add_text(out, "\\fR");
    }
    add_escaped(out, word);
}

static void add_prose(struct buf *out, const char *text)
{
    size_t column = 0;
    struct buf word = {0};
    for (struct span rest = span_of_text(text); rest.len > 0;) {
        buf_clear(&word);
        add_word(&word, span_take_until(&rest, ' '));
        if (column > 0) {
            const bool fits = column + 1 + word.len < SOURCE_COLUMNS;
            buf_add_byte(out, fits ? ' ' : '\n');
            column = fits ? column + 1 : 0;
        }
        buf_add(out, buf_span(&word));
        column += word.len;
    }
    buf_add_byte(out, '\n');
    buf_free(&word);
}

/* This frees `text`. */
static void add_built_prose(struct buf *out, struct buf *text)
{
    add_prose(out, buf_text(text));
    buf_free(text);
}

/* A long command is continued as a shell would have it, before a flag. */
static void add_example(struct buf *out, struct span line)
{
    for (size_t column = 0; line.len > 0;) {
        const uint8_t *next = memmem(line.data + 1, line.len - 1, " --", 3);
        const struct span piece =
            span_take(&line, next != NULL ? (size_t)(next - line.data) : line.len);
        if (column > 0 && column + piece.len > EXAMPLE_COLUMNS) {
            buf_add_text(out, " \\e\n   ");
            column = 3;
        }
        add_escaped(out, piece);
        column += piece.len;
    }
    buf_add_byte(out, '\n');
}

void man_add_synopsis(struct buf *out)
{
    for (size_t i = 0; command_at(i) != NULL; i++) {
        buf_printf(out, ".B rpkisim %s\n", command_at(i)->name);
        add_prose(out, command_at(i)->synopsis);
        buf_add_text(out, ".br\n");
    }
}

static void add_command(struct buf *out, const struct command_entry *command)
{
    buf_printf(out, ".SS %s\n", command->name);
    add_prose(out, command->summary);
    add_prose(out, command->details);

    struct buf flags = {0};
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->commands & command->id)
            buf_printf(&flags, "%s --%s", flags.len == 0 ? "Options:" : ",", option_of(id)->name);
    }
    buf_add_text(out, ".PP\n");
    add_built_prose(out, &flags);

    buf_add_text(out, ".PP\n.RS 2\n.EX\n");
    for (struct span rest = span_of_text(command->examples); rest.len > 0;)
        add_example(out, text_trim(span_take_until(&rest, '\n')));
    buf_add_text(out, ".EE\n.RE\n");
}

void man_add_commands(struct buf *out)
{
    for (size_t i = 0; command_at(i) != NULL; i++)
        add_command(out, command_at(i));
}

static void add_option(struct buf *out, enum option_id id)
{
    const struct option *option = option_of(id);
    buf_add_text(out, ".TP\n\\fB\\-\\-");
    add_escaped(out, span_of_text(option->name));
    if (option->placeholder != NULL) {
        buf_add_text(out, " \\fI");
        add_escaped(out, span_of_text(option->placeholder));
    }
    buf_add_text(out, "\\fR\n");

    struct buf text = {0};
    option_add_meaning(&text, id);
    add_prose(out, buf_text(&text));
    buf_clear(&text);
    option_add_uses(&text, id);
    buf_add_text(out, ".br\n");
    add_built_prose(out, &text);
}

void man_add_options(struct buf *out)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (option_of(id)->commands != 0)
            add_option(out, id);
    }
}
