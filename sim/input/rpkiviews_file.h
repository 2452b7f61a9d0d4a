/* Looks into the files of an RPKIViews tree. */
#pragma once

#include "sim/input/rpkiviews_index.h"

struct delta_facts {
    char host[256];   /* of its first rsync URI */
    int64_t newest_s; /* the date of its newest object; 0 if none has one */
};

/* Reads just enough of a delta for its host. False if it is damaged before that. */
bool tree_file_peek(const struct tree_file *file, struct delta_facts *facts);
/*
 * Reads all of a delta, and checks it against its name. With `facts` it parses it too. The error
 * names the file.
 */
bool tree_file_check(const struct tree_file *file, struct delta_facts *facts, struct error *err);
/* Whether the session's newest notification that lists this serial gives it this hash. */
bool tree_file_is_listed(const struct tree_session *session, const struct tree_file *delta);
/* How many deltas a notification lists. It is checked as a delta is. */
bool tree_file_count_listed(const struct tree_file *notification, uint64_t *count,
                            struct error *err);
