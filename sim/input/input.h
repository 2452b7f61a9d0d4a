/*
 * The one reader for --from, fit and inspect. Listing tells by its content what a path holds, and
 * plans the parts. Reading a part streams its events into a sink.
 */
#pragma once

#include "base/arena.h"
#include "corpus/format/ccr.h"
#include "protocols/rrdp/xml.h"
#include "sim/input/members.h"

enum input_kind {
    INPUT_STATE, /* all that is published: a cache, or an RRDP snapshot */
    INPUT_DELTA, /* a change to what came before */
    INPUT_SPOOL  /* a day's new objects, which go to take_spooled; only for a sink that needs order
                  */
};

/* What an archive lacks of a repository's history. `{0}` is no gap. */
struct input_gap {
    uint64_t serials;
    int64_t length_s; /* not observed, up to the event that follows */
};

/* What was left out of a cache. */
struct omissions {
    uint64_t strays;       /* links, devices, trust anchors, and files that are not objects */
    uint64_t copies;       /* of an object that is kept elsewhere too */
    uint64_t older_copies; /* of an object that is newer elsewhere */
};

struct input_event {
    enum input_kind kind;
    const char *path;
    const char *repository;        /* its notification's URL, or NULL if that is not known */
    struct rrdp_position position; /* `{0}` unless it is RRDP's */
    int64_t time_s;                /* 0 if only its objects tell */
    struct input_gap gap;          /* before it */
    struct omissions omissions;    /* known by its end */
};

/* How far a long read has come. */
struct input_progress {
    /* NULL for no report. It is called now and then, and with NULL when reading ends. */
    void (*show)(const struct input_progress *progress);
    size_t part; /* from 0 */
    size_t parts;
    uint64_t files; /* counted again in each pass over a cache */
};

/* Arguments last only for the call. An event is not ended if reading it fails. */
struct input_sink {
    void *context;
    bool (*begin)(void *context, const struct input_event *event, struct error *err);
    /* A publish or withdraw. `path` is where the content can be read again, or NULL. */
    bool (*take)(void *context, const struct rrdp_item *item, const char *path, struct error *err);
    bool (*end)(void *context, const struct input_event *event, struct error *err);

    /*
     * A sink that has take_cached needs no URIs and no order. A folder or tar is then read in one
     * pass: its manifests and ROAs are a state, and the events of any other inputs lie within that.
     */
    bool (*take_cached)(void *context, enum object_type type, struct span bytes, struct error *err);
    bool (*take_spooled)(void *context, struct span bytes, struct error *err);
    void (*take_ccr)(void *context, const struct ccr *ccr);

    struct input_progress *progress; /* may be NULL */
};

struct input_part {
    struct input_event event; /* as far as listing tells */
    /* Tells the sink of that event, or of several. Every error names the path. */
    bool (*read)(const struct input_part *part, const struct input_sink *sink, struct error *err);
    const void *detail; /* for `read`, in the plan's arena */
};

/* The deltas of an RPKIViews tree, which are a plan's last parts. `{0}` is none. */
struct input_archive {
    size_t deltas;
    size_t steps; /* how many of them follow the start, but at least one */
    int64_t start_s;
    int64_t earliest_s; /* a state from this time on leads into it without a gap */
    int64_t end_s;
    bool has_notifications; /* which tell how many deltas were listed */
};

struct input_names {
    ARRAY_MEMBERS(const char *);
};

/* What is wanted of an archive, so that the rest need not be read. `{0}` is all. */
struct input_choice {
    struct input_names hosts;
    /* The earliest and the latest start; 0 leaves it to the tree, or to the state before it. */
    int64_t first_now_s;
    int64_t last_now_s;
    int64_t length_s;
};

/* Parts in the order in which they happened. `{0}` has none. */
struct input_plan {
    ARRAY_MEMBERS(struct input_part);
    struct input_archive archive;
    struct input_names trees; /* whose parts input_finish appends */
    bool has_rpkispool;
    bool needs_no_order;          /* set by the caller, if its sink needs none */
    ARRAY(const char *) warnings; /* sentences on what listing left out */
    void (*show_progress)(const struct input_progress *progress); /* the caller's, or NULL */
    struct arena arena;
};

/* Appends the parts of a path. Every error names it. */
bool input_list(const char *path, struct input_plan *plan, struct error *err);
/* Once all paths are listed, joins those that are of one moment, or that run side by side. */
bool input_finish(struct input_plan *plan, const struct input_choice *choice, struct error *err);
void input_warn(struct input_plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
void input_plan_free(struct input_plan *plan);

/* How many successive states a replay of it has. */
static inline size_t input_plan_states(const struct input_plan *plan)
{
    return plan->archive.deltas > 0 ? 1 + plan->archive.steps : plan->count;
}

/* Counts one file or element for the sink's progress. */
void input_count_file(const struct input_sink *sink);
void input_progress_end(struct input_progress *progress);

/* A part's `read`, for an RRDP file. The file gives the event its kind and position. */
bool input_read_rrdp(const struct input_part *part, const struct input_sink *sink,
                     struct error *err);
/* An RRDP file or a CCR that is in memory, for a sink that needs no order. */
bool input_parse(const struct input_sink *sink, struct span bytes, struct error *err);
