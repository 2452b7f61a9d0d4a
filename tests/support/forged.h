/* Input that no encoder here would write. */
#pragma once

#include "tests/support/support.h"

#define RRDP_ROOT(kind)                                                                            \
    "<" kind " xmlns='http://www.ripe.net/rpki/rrdp' version='1' session_id='1' serial='1'>"

void write_text(const char *path, const char *content);
/* Rewrites a manifest, unsigned, so that it lists one name so many times. */
void forge_manifest(const char *path, const char *name, size_t count);
/* The path of the one file under `folder` that fits a pattern of find's -path. */
const char *find_file(const char *folder, const char *pattern);
/* The outcome must be exit 2, with this in the message. */
void check_refusal(struct outcome outcome, const char *reason);
/* Rewrites a manifest, unsigned: adds to its number's last byte, and moves both of its times. */
void shift_manifest(const char *path, int number_change, int64_t time_change_s);
/* Replaces the first occurrence of some text in a file. */
void replace_in_file(const char *path, const char *from, const char *to);
