#include "sim/actors/publishers.h"

static bool open_offer(struct offer *offer, const struct published_setup *setup, struct error *err)
{
    return (offer->published = published_new(setup, err)) != NULL &&
           (offer->memo = sync_memo_new(offer->published, err)) != NULL;
}

struct publishers *publishers_new(const struct published_setup *setup, struct error *err)
{
    struct publishers *publishers = calloc(1, sizeof *publishers);
    if (publishers != NULL ? !open_offer(&publishers->offers[ROUTE_USUAL], setup, err)
                           : !fail_memory(err)) {
        publishers_free(publishers);
        return NULL;
    }
    publishers->fallback_step = setup->corpus->baseline;
    return publishers;
}

void publishers_free(struct publishers *publishers)
{
    for (size_t i = 0; publishers != NULL && i < ROUTE_COUNT; i++) {
        sync_memo_free(publishers->offers[i].memo);
        published_free(publishers->offers[i].published);
    }
    free(publishers);
}

bool publishers_show(struct publishers *publishers, const struct step *step,
                     const struct step *fallback_step, int64_t now_s, struct error *err)
{
    publishers->fallback_step = fallback_step;
    return published_advance(publishers_usual(publishers), step, now_s, err);
}

bool publishers_open_fallback(struct publishers *publishers, struct error *err)
{
    const struct published *usual = publishers_usual(publishers);
    struct offer *offer = &publishers->offers[ROUTE_FALLBACK];
    if (offer->published == NULL) {
        struct published_setup setup = usual->setup;
        setup.protocol = protocol_find(setup.protocol->fallback);
        setup.expected_fault = FAULT_NONE;
        if (!open_offer(offer, &setup, err))
            return false;
    }
    return published_advance(offer->published, publishers->fallback_step, usual->now_s, err);
}
