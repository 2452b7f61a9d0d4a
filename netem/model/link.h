/* A link between a client and its servers: one description, for the model and for the shapers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A full packet: its TCP payload, and what Ethernet, IPv4 and TCP with timestamps add to any. */
enum { SEGMENT_BYTES = 1448, ETHERNET_HEADER_BYTES = 14, PACKET_HEADER_BYTES = 14 + 20 + 32 };

/* Each direction has this rate, jitter, loss and queue, and half of the round trip. */
struct link {
    double rtt_ms;
    uint64_t rate_bps; /* of Ethernet frames */
    double loss;       /* the chance that any one packet is dropped */
    double jitter_ms;  /* a packet's delay varies evenly by up to this much, without reordering */
    uint64_t queue_bytes;
};

/* NULL past the last. */
const char *link_preset_name(size_t index);
/* The link of that name, without its queue; for NULL, 100 Mbit/s and nothing else. */
struct link link_preset(const char *name);

uint64_t link_bandwidth_delay_bytes(const struct link *link);
/* One bandwidth-delay product, but room for TCP's first flight at least. */
uint64_t link_usual_queue_bytes(const struct link *link);
