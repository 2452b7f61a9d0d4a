/* Shares a total among ranks by Zipf's law, with the same result on every machine. */
#pragma once

#include <stdint.h>

struct zipf {
    uint32_t ranks;
    uint32_t total;
    uint32_t most;     /* that any count comes to, unless the total needs more */
    uint8_t steepness; /* in eighths: a rank's part falls as RANK ^ -(1 + steepness / 8) */
};

/* Adds each rank's part to `counts`, largest first. The parts sum to the total exactly. */
void zipf_share(struct zipf law, uint32_t *counts);
