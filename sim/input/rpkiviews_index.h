/*
 * What the names and logs of RPKIViews trees tell, without reading a delta. A tree holds
 * YYYY/MM/YYYYMMDD.log and YYYY/MM/HOST/[PATH/]SESSION/SERIAL-SHA256.xml.
 */
#pragma once

#include "base/map.h"
#include "sim/input/input.h"

/* A delta, or a notification. */
struct tree_file {
    const char *path;
    uint64_t serial;
    struct digest hash; /* that its name gives */
    uint64_t bytes;
};

/* A line of a log. Its time is as written, in an unknown zone. */
struct sighting {
    uint64_t serial;
    int64_t time_s;
};

/* Its lists are by serial. Months that overlap give it a file twice. */
struct tree_session {
    const char *repository; /* HOST/PATH */
    struct rrdp_position position;
    ARRAY(struct tree_file) deltas;
    ARRAY(struct tree_file) notifications;
    ARRAY(struct sighting) sightings;
};

/* Start it with the arena, which takes its text. */
struct tree_index {
    struct arena *arena;
    ARRAY(struct tree_session *) sessions;
    struct map by_folder;
    ARRAY(const char *) strays;
    int64_t first_month_s; /* when the earliest month's folder begins; 0 if the path shows none */
};

/* It adds one that is new. */
struct tree_session *tree_index_session(struct tree_index *index, struct span repository,
                                        struct span name);
/* Adds a tree, or any folder of one. */
bool tree_index_add(struct tree_index *index, const char *path, struct error *err);
void tree_index_free(struct tree_index *index);
