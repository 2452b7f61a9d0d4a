#include "sim/config/command.h"

#include "base/text.h"
#include "corpus/design/design.h"
#include "netem/io/process.h"

_Static_assert((int)PLACEHOLDER_RSYNC == FAMILY_RSYNC && (int)PLACEHOLDER_RRDP == FAMILY_RRDP &&
                   (int)PLACEHOLDER_ERIK == FAMILY_ERIK,
               "each section has a placeholder");

const char *placeholder_text(enum placeholder placeholder)
{
    static const char *const texts[PLACEHOLDER_COUNT] = {"{rsync}",   "{rrdp}",  "{erik}",
                                                         "{tal}",     "{tals}",  "{ca-file}",
                                                         "{ca-path}", "{cache}", "{output}"};
    return texts[placeholder];
}

bool command_uses(const struct settings *settings, enum placeholder placeholder)
{
    const struct setting *words = &settings->of[OPTION_COMMAND];
    bool is_used = false;
    for (size_t i = 0; i < words->values.count; i++)
        is_used |= strstr(words->values.items[i].text, placeholder_text(placeholder)) != NULL;
    return is_used;
}

bool command_is_validator(const struct settings *settings)
{
    return command_uses(settings, PLACEHOLDER_TAL) || command_uses(settings, PLACEHOLDER_TALS);
}

/* An HTTP protocol outranks rsync, which may be there as its fallback. NULL if it takes no URL. */
static const struct protocol *protocol_of_urls(const struct settings *settings)
{
    const struct protocol *found = NULL;
    for (size_t i = 0; protocol_at(i) != NULL; i++) {
        if ((found == NULL || !protocol_is_http(found)) &&
            command_uses(settings, placeholder_of_protocol(protocol_at(i))))
            found = protocol_at(i);
    }
    return found;
}

const char *command_usual_protocol(const struct settings *settings)
{
    const struct protocol *protocol = protocol_of_urls(settings);
    return protocol != NULL ? protocol->name : "rrdp";
}

const char *command_usual_signing(const struct settings *settings)
{
    if (!command_is_validator(settings) || settings->states.count > 0)
        return option_of(OPTION_SIGN)->fallback;
    bool is_verifiable = settings->of[OPTION_OBJECTS].values.count ==
                         (size_t)settings_include(settings, OPTION_OBJECTS, standard_design.name);
    for (enum option_id id = 0; id < AXIS_COUNT; id++) {
        if (option_of(id)->kind == OPTION_IS_SUITE)
            is_verifiable &=
                settings->of[id].values.count == (size_t)settings_include(settings, id, SUITE_RSA);
    }
    return is_verifiable ? "real" : "anchor";
}

const char *command_payloads_name(const struct settings *settings)
{
    const char *name = settings_text(settings, OPTION_PAYLOADS);
    const struct span folder = SPAN("{output}/");
    return name != NULL && span_starts_with(span_of_text(name), folder) ? name + folder.len : name;
}

static bool check_program(const struct settings *settings, struct error *err)
{
    const char *program = settings_text(settings, OPTION_COMMAND);
    if (program == NULL)
        return fail(err, "measure needs a command, as in: rpkisim measure -- rsync -rt --delete "
                         "{rsync} {cache}");
    struct buf path = {0};
    const bool is_found = process_find(program, &path);
    buf_free(&path);
    if (!is_found && strchr(program, ' ') != NULL)
        return fail(err,
                    "there is no program '%s'; the command runs without a shell, so give its words "
                    "one by one",
                    program);
    return is_found || fail(err, "the program '%s' is missing, or may not be run", program);
}

static bool check_words(const struct settings *settings, struct error *err)
{
    const struct setting *words = &settings->of[OPTION_COMMAND];
    for (size_t i = 0; i < words->values.count; i++) {
        const char *word = words->values.items[i].text;
        for (enum placeholder each = 0; each < PLACEHOLDER_COUNT; each++) {
            const char *name = placeholder_text(each);
            /* Other braces belong to the command, so only a word that is nearly one is refused. */
            if (strcmp(word, name) != 0 && text_is_spelling_of(span_of_text(word), name))
                return fail(err, "there is no placeholder %s; did you mean %s?", word, name);
        }
    }
    return true;
}

static bool check_protocols(const struct settings *settings, struct error *err)
{
    const struct setting *protocols = &settings->of[OPTION_PROTOCOL];
    for (size_t i = 0; protocol_of_urls(settings) != NULL && i < protocols->values.count; i++) {
        const struct protocol *protocol = protocol_find(protocols->values.items[i].text);
        const enum placeholder url = placeholder_of_protocol(protocol);
        if (!command_uses(settings, url))
            return fail(err, "'%s': the command has no %s", protocol->name,
                        placeholder_text(url)) ||
                   settings_blame(settings, OPTION_PROTOCOL, err);
    }
    return true;
}

bool command_check(const struct settings *settings, struct error *err)
{
    const char *payloads = command_payloads_name(settings);
    if (!check_program(settings, err) || !check_words(settings, err) ||
        !check_protocols(settings, err))
        return false;
    if (command_is_validator(settings) && settings->states.count > 0)
        return fail(err, "{tal} and {tals} need a generated repository, as no trust anchor is made "
                         "for a real one; with --from, give the client {rrdp}, {erik} or {rsync}");
    if (command_is_validator(settings) && settings_include(settings, OPTION_SIGN, "filler"))
        return fail(err, "'filler': {tal} needs real or anchor") ||
               settings_blame(settings, OPTION_SIGN, err);
    return payloads == NULL || (command_uses(settings, PLACEHOLDER_OUTPUT) && payloads[0] != '/') ||
           fail(err, "the command must write this file in {output}") ||
           settings_blame(settings, OPTION_PAYLOADS, err);
}
