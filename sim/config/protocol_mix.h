/* A cell's population, taken apart by protocol. */
#pragma once

#include "sim/config/matrix.h"
#include "sim/config/mix.h"

struct protocol_part {
    struct cell cell; /* the whole one, with this part's protocol */
    double share;     /* of all clients */
};

struct protocol_parts {
    struct protocol_part items[MOST_MIX_PARTS];
    size_t count;
};

/* Without --protocol-mix there is one part, which is the cell itself. */
bool cell_protocol_parts(const struct cell *cell, struct protocol_parts *parts, struct error *err);
/* Always true outside an experiment, where the clients are not known. */
bool cell_has_part_that_meets(const struct cell *cell, enum need need);
/* 0 if none of its clients uses RRDP: rsync and Erik are then to see the hosts as they are. */
uint32_t cell_repositories_per_host(const struct cell *cell);
