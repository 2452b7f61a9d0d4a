/* The keys of a host in a shape file, and how their values are read. host_keys.def has the rows. */
#pragma once

#include "corpus/shape/shape.h"
#include "sim/config/event.h"
#include "sim/config/profile.h"

/* What a host that is dead for good does with a connection. */
enum death { DEATH_NONE, DEATH_REFUSES, DEATH_HANGS };

/* A host's link, limits and outages. What is 0 or NULL was not given. */
struct host_fate {
    const char *link; /* a preset's name */
    double rtt_ms;
    uint64_t rate_bps;
    uint32_t rsync_slots;
    enum death death;
    struct events outages;
};

/* All that a shape file says of one host. Its text and lists lie in the shape's arena. */
struct host_setup {
    struct host_model cas; /* first, so that a shape's hosts lead here */
    const char *parent;    /* as the file names it; NULL for none */
    const char *layout;
    struct host_fate fate;
    struct profile_changes workload; /* to the entry that the host has in any workload */
};

struct shape_key {
    /* Its name and its member. For a number or a choice, also what it takes, as in a profile. */
    struct profile_field field;
    /* For any other single value: checks the text, which lies in the arena, and sets the member. */
    bool (*parse)(const char *text, void *member, struct error *err);
    /* For a list or a mapping: starts at its first event, and stops at its last. */
    bool (*read)(struct config_reader *reader, void *member, struct arena *arena,
                 struct error *err);
};

enum { MOST_SHAPE_KEYS = 64 };

/* The keys of one kind of mapping, and where each has been given so far. */
struct shape_mapping {
    const struct shape_key *keys;
    size_t key_count;
    const char *kind; /* for messages, as in "a host" */
    void *target;
    struct arena *arena;
    struct profile_changes *workload; /* takes a workload's keys; NULL if it has none */
    size_t lines[MOST_SHAPE_KEYS];    /* 0 for a key that has not */
};

/* Gives a host the values that it has unless its entry says otherwise. */
void shape_host_start(struct host_setup *host);
struct shape_mapping shape_host_mapping(struct host_setup *host, struct arena *arena);
/* For `config_entries.read`, with a mapping as its context. */
bool shape_read_key(struct config_reader *reader, void *mapping, struct error *err);
/* 0 if the key has not been given. */
size_t shape_key_line(const struct shape_mapping *mapping, const char *key);
/* Gives a host the values of its layout, but for the keys that have been given. */
bool shape_apply_layout(const struct shape_mapping *mapping, struct error *err);
