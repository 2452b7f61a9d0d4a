/* The sink that imports events, for --from and inspect. */
#pragma once

#include "corpus/real/loose_objects.h"
#include "corpus/real/survey.h"
#include "sim/input/input.h"

struct source {
    struct input_progress *progress; /* the caller's, or NULL */
    const struct step *step;
    struct rrdp_position position; /* of an RRDP file; otherwise `{0}` */
    bool is_exact;                 /* it is a snapshot, or follows from one */
    struct survey survey;          /* empty for a delta */
    struct omissions omissions;
    struct absences absences;
    struct loose_outcome spooled; /* of the last rpkispool */
};

/* For a plan's part. `now_s` dates the last state, but is the start of an archive's replay. */
struct state_facts source_facts(const struct input_plan *plan, size_t part, int64_t now_s);

/*
 * Adds a part's states to the importer. `source` starts as `{0}`, and is then that of the state
 * before. `facts` need not say whether it starts a session. Every error names the path.
 */
bool source_read(struct importer *importer, const struct input_part *part, struct state_facts facts,
                 struct source *source, struct error *err);

/* Adds a cache's objects to the state in progress, and leaves it to the caller to end that. */
bool source_add_folder(struct importer *importer, const char *folder, struct error *err);

/* Appends a sentence on what is irregular in it; nothing if all is in order. */
void source_add_warning(struct buf *out, const struct source *source);
