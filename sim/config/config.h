/* Experiments in YAML: one mapping, whose keys are the options of `run`. */
#pragma once

#include "sim/config/matrix.h"

#define CONFIG_VERSION_KEY "config-version"
/* A saved config ends with this key, and the hash of the files that it was run on, if any. */
#define CONFIG_INPUT_KEY "input-hash"
enum { CONFIG_VERSION = 2 };

/* Gives a value to each option that has none yet. Errors name the file and the line. */
bool config_read(const char *path, struct settings *settings, struct error *err);
/* Appends the config that gives exactly this matrix: every axis that it uses, and nothing else. */
bool config_add(struct buf *out, const struct settings *settings, const struct matrix *matrix,
                struct error *err);
