/* The command that `measure` runs: its placeholders, and the defaults that follow from them. */
#pragma once

#include "protocols/protocol.h"
#include "sim/config/settings.h"

enum placeholder {
    /* These three stand for a URL of each repository, in the order of a profile's sections. */
    PLACEHOLDER_RSYNC,
    PLACEHOLDER_RRDP,
    PLACEHOLDER_ERIK,
    PLACEHOLDER_TAL,  /* each locator */
    PLACEHOLDER_TALS, /* their folder */
    PLACEHOLDER_CA_FILE,
    PLACEHOLDER_CA_PATH,
    PLACEHOLDER_CACHE,
    PLACEHOLDER_OUTPUT,
    PLACEHOLDER_COUNT
};

/* With its braces. */
const char *placeholder_text(enum placeholder placeholder);

static inline enum placeholder placeholder_of_protocol(const struct protocol *protocol)
{
    return (enum placeholder)protocol->family;
}

bool command_uses(const struct settings *settings, enum placeholder placeholder);
/* Whether it takes the locators, in either way. */
bool command_is_validator(const struct settings *settings);
/* The protocol whose URL it takes, or else RRDP. */
const char *command_usual_protocol(const struct settings *settings);
/* With a TAL: real signatures where validators can check them, and otherwise a valid anchor. */
const char *command_usual_signing(const struct settings *settings);
/* The file of payloads within {output}; NULL if there is none. */
const char *command_payloads_name(const struct settings *settings);
/* Once the defaults are filled in: checks that it exists, and goes with the other options. */
bool command_check(const struct settings *settings, struct error *err);
