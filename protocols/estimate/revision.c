#include "protocols/estimate/revision.h"

#include "base/zstd.h"
#include "corpus/ca/anatomy.h"
#include "corpus/catalogue/uri.h"

enum {
    /* Until so much has been compressed, there are too few revisions for errors to cancel. */
    EXACT_BYTES = 4 << 20,
    FIRST_SAMPLES = 16,
    SAMPLED_EVERY = 64,
    CLASS_BUDGET_BYTES = 2 << 20,
    /* Base64 repeats only where two versions fall in step, so wrapped ones differ by luck. */
    WRAPPED_EXACT_BYTES = 64 << 20,
    WRAPPED_SAMPLED_EVERY = 4,
    /* These three only weigh a revision against others of its class. Samples give the scale. */
    FRAME_BYTES = 64,
    MATCH_BYTES = 4,
    SHUFFLED_SHARE = 16,
};

struct revision_class {
    uint64_t key;
    uint64_t seen;
    uint64_t sampled_bytes;
    double weight;
    double sent_bytes; /* but for the random ones */
};

bool revision_of(struct file_change change, struct revision *revision, struct error *err)
{
    const struct anatomy anatomy = anatomy_of(change.after);
    SCOPED_MEMORY struct stretches shared = {.least_bytes = MATCH_BYTES};
    if (!anatomy_find_shared(change, &shared, err))
        return false;
    uint64_t fresh_bytes = change.after->size - anatomy.random_bytes;
    for (size_t i = 0; i < shared.count; i++)
        fresh_bytes -= MIN_OF(fresh_bytes, shared.items[i].end - shared.items[i].start);
    *revision = (struct revision){.change = change,
                                  .type = object_type_of(change.after->uri),
                                  .random_bytes = anatomy.random_bytes,
                                  .fresh_bytes = fresh_bytes + shared.count * MATCH_BYTES,
                                  .is_shuffled = anatomy.is_shuffled};
    return true;
}

double size_against(struct span dictionary, struct span plain)
{
    struct buf copy = {0};
    buf_add(&copy, dictionary);
    return drained_size(dcz_stream(stream_borrowing(plain), plain.len, &copy, &(struct digest){0}));
}

static double measure(const struct revision *revision, struct span held, struct span plain)
{
    if (revision->write == NULL)
        return size_against(held, plain);
    SCOPED(buf_free) struct buf patch = {0};
    revision->write(&patch, held, plain);
    return (double)patch.len;
}

static uint64_t weight_of(const struct revision *revision)
{
    const uint64_t weight = FRAME_BYTES + revision->fresh_bytes;
    if (!revision->is_shuffled)
        return weight;
    return weight + (revision->change.after->size - revision->random_bytes) / SHUFFLED_SHARE;
}

static struct revision_class *class_of(const struct body *body, const struct revision *revision)
{
    const uint64_t traits[] = {body->wrap != NULL,
                               revision->type,
                               revision->is_shuffled,
                               octave_of(revision->random_bytes),
                               octave_of(revision->change.after->size - revision->random_bytes),
                               octave_of(weight_of(revision))};
    uint64_t key = body->group;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key = key << 6 | traits[i];
    struct sampler *sampler = body->sampler;
    struct revision_class *alike = map_get(&sampler->revisions, span_of(&key, sizeof key));
    if (alike != NULL)
        return alike;
    alike = arena_alloc(&sampler->arena, 1, sizeof *alike);
    alike->key = key;
    map_put(&sampler->revisions, span_of(&alike->key, sizeof key), alike);
    return alike;
}

static bool is_due_a_sample(const struct body *body, const struct revision_class *alike)
{
    const uint64_t work_bytes = body->sampler->revision_bytes;
    if (body->wrap != NULL)
        return work_bytes < WRAPPED_EXACT_BYTES || alike->seen <= FIRST_SAMPLES ||
               alike->seen % WRAPPED_SAMPLED_EVERY == 0;
    if (work_bytes < EXACT_BYTES)
        return true;
    return alike->sampled_bytes < CLASS_BUDGET_BYTES &&
           (alike->seen <= FIRST_SAMPLES || alike->seen % SAMPLED_EVERY == 0);
}

bool revision_estimate(const struct body *body, const struct revision *revision, double *sent_bytes,
                       struct error *err)
{
    const double weight = (double)weight_of(revision);
    struct revision_class *alike = class_of(body, revision);
    alike->seen++;
    if (!is_due_a_sample(body, alike)) {
        *sent_bytes = (double)revision->random_bytes + weight * alike->sent_bytes / alike->weight;
        return true;
    }
    SCOPED(buf_free) struct buf held = {0};
    SCOPED(buf_free) struct buf plain = {0};
    if (!body_render(&held, body, &(struct file_change){.after = revision->change.before}, err) ||
        !body_render(&plain, body, &revision->change, err))
        return false;
    *sent_bytes = measure(revision, buf_span(&held), buf_span(&plain));
    body->sampler->revision_bytes += plain.len;
    alike->sampled_bytes += plain.len;
    alike->weight += weight;
    alike->sent_bytes += *sent_bytes - (double)revision->random_bytes;
    return true;
}
