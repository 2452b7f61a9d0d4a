/* A link between a client and its servers: one description, for the model and for the shapers. */
#pragma once

#include <stdbool.h>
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
    /* What the two ends let a connection have in flight; 0 is the usual value below. */
    uint64_t tcp_window_bytes;
    uint64_t send_buffer_bytes;
};

/* libcurl 7.88's HTTP/2 window, and a server that is tuned to more than fill it. */
enum { USUAL_TCP_WINDOW_BYTES = 32 << 20, USUAL_SEND_BUFFER_BYTES = 64 << 20 };

/* NULL past the last. */
const char *link_preset_name(size_t index);
/* The link of that name, without its queue; for NULL, 100 Mbit/s and nothing else. */
struct link link_preset(const char *name);

bool link_equal(const struct link *a, const struct link *b);
/* The bytes of TCP payload that it carries in a second, in full packets. */
double link_payload_rate(const struct link *link);
/* The most payload that a connection has in flight. */
uint64_t link_window_bytes(const struct link *link);
/* One bandwidth-delay product, but room for TCP's first flight at least. */
uint64_t link_usual_queue_bytes(const struct link *link);
