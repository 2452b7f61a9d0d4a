/* Words that records hold, and that mean something to those who read them. */
#pragma once

#include <stddef.h>

#define OUTCOME_NOT_VERIFIED "not verified"
/* The `protocol` of a record that has a mix of them. */
#define PROTOCOL_MIXED "mix"
/* The `knob` of the record that the others of --vary each are set against. */
#define KNOB_BASELINE "baseline"
/* In a list of values, and in a label, it stands for leaving the option out. */
#define VALUE_DEFAULT "default"
/* The `repository` that stands for the Erik relay. */
#define REPOSITORY_RELAY "Erik relay"
/* The `client` that has no validator's habits. */
#define CLIENT_IDEAL "ideal"
/* The `mode` of a client that `measure` ran. */
#define MODE_EXTERNAL "external"
/* The `suite` that leaves a real repository as it is. */
#define SUITE_ORIGINAL "original"

/* Its place among all protocols, whichever were run. Any other name comes after the last. */
size_t protocol_place(const char *name);
