/* Experiments in YAML: one mapping, whose keys are the options of `run`. */
#pragma once

#include "sim/config/matrix.h"

#define CONFIG_VERSION_KEY "config-version"
/* A saved config ends with this key, and the hash of the files that it was run on, if any. */
#define CONFIG_INPUT_KEY "input-hash"
enum { CONFIG_VERSION = 2 };

/* The names of the configs that are built in for a command. NULL past the last. */
const char *config_built_in(enum command command, size_t index);
/* Appends them all, with commas. */
void config_add_built_in(struct buf *out, enum command command);
/*
 * Gives a value to each option that has none yet. `name` is a path or a built-in config, and is
 * refused if it is both. Errors name the file and the line.
 */
bool config_read(const char *name, struct settings *settings, struct error *err);
/* Appends the config that gives exactly this matrix: every axis that it uses, and nothing else. */
bool config_add(struct buf *out, const struct settings *settings, const struct matrix *matrix,
                struct error *err);
