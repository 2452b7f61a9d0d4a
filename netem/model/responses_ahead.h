/*
 * A site's responses to requests that are in flight, made on another thread while the client reads
 * the ones before. They come in batches: one is being made while the last is being taken. Until
 * responses_ahead_collect has returned, nothing else may use the site or free those requests.
 */
#pragma once

#include "netem/model/http_cost.h"

struct responses_ahead;

/* NULL if there is no thread for it, and then the caller asks the site itself. */
struct responses_ahead *responses_ahead_new(struct site *site,
                                            const struct transfer_options *options);
/* Waits for the batch that is being made. NULL is allowed. */
void responses_ahead_free(struct responses_ahead *self);

enum { RESPONSES_AHEAD_BATCH = 50 };

/* Starts on up to RESPONSES_AHEAD_BATCH requests by hash. The batch before must be collected. */
void responses_ahead_start(struct responses_ahead *self, struct request *const *requests,
                           size_t count);
/* Waits for any batch that was started, whose responses are then the ones to take. */
void responses_ahead_collect(struct responses_ahead *self);
bool responses_ahead_has_next(const struct responses_ahead *self);
/*
 * As site_respond, for the oldest request. Its body lasts until the next collection. It sets the
 * request's `is_hash_checked` if the body, as it is sent, has the hash that was asked for.
 */
bool responses_ahead_take(struct responses_ahead *self, struct response *response,
                          struct error *err);
