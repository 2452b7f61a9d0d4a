/*
 * What validators do of their own accord over many polls: they adapt how often they sync a source,
 * back off, take snapshots at random, and fall back at a random time. A profile says which.
 */
#pragma once

#include "sim/actors/relying_party.h"

/* Sets the timers that take longer to settle than any rehearsal, as if it had always run. */
void habits_start(struct relying_party *rp);

/* The least time from the start of one poll to the next. */
int64_t habits_least_gap_ns(const struct poll_setup *setup);
/* The most time from the start of one poll to the next, while nothing fails or overruns. */
int64_t habits_most_gap_ns(const struct poll_setup *setup);
/* How many polls it takes for the intervals to adapt; 0 if they never do. */
int64_t habits_settling_polls(const struct poll_setup *setup);
/* When its next poll should start, given that one has just ended. */
int64_t habits_next_poll_ns(const struct relying_party *rp, int64_t now_ns);
/* Whether the poll in hand is to sync a source. */
bool habits_is_due(const struct relying_party *rp, size_t source);

/* Why it is to take a source's snapshot in the poll in hand, if at all. */
enum cause habits_snapshot_cause(const struct relying_party *rp, size_t source);
/* Whether it holds a source's present notification without the snapshot, and so wants no more. */
bool habits_has_lost(const struct relying_party *rp, size_t source);
/* How long RRDP must have failed for a source before it falls back. */
int64_t habits_fallback_wait_ns(const struct relying_party *rp, size_t source);

/* These set a source's timers after its last attempt in a poll, and after its fallback brought
 * news. */
void habits_note_sync(struct relying_party *rp, size_t source, const struct sync_result *result,
                      bool has_failed);
void habits_note_fallback_news(struct relying_party *rp, size_t source);

/* The share of a client's polls that take a snapshot: by habit, or as `cold_share` (over 0, under
 * 1) start cold. */
double habits_snapshot_share(const struct client_profile *profile, double interval_s,
                             double cold_share);
