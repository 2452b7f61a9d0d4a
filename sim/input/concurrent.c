#include "sim/input/concurrent.h"

#include "base/fs.h"
#include "sim/input/rpkiviews_file.h"

static bool has_several_sessions(const struct input_plan *plan)
{
    bool has_several = false;
    for (size_t i = 0; i < plan->count; i++) {
        const char *session = plan->items[i].event.position.session;
        if (*session == '\0')
            return false;
        has_several |= strcmp(session, plan->items[0].event.position.session) != 0;
    }
    return has_several;
}

struct file_measure {
    struct digester digester;
    uint64_t bytes;
};

static bool measure_chunk(void *context, struct span chunk, struct error *err)
{
    (void)err;
    struct file_measure *measure = context;
    digester_add(&measure->digester, chunk);
    measure->bytes += chunk.len;
    return true;
}

static bool add_delta(struct tree_session *session, const struct input_event *event,
                      struct error *err)
{
    struct file_measure measure = {0};
    digester_start(&measure.digester);
    if (!fs_read_plain(event->path, (struct sink){measure_chunk, &measure}, err))
        return false;
    const struct tree_file file = {event->path, event->position.serial,
                                   digester_finish(&measure.digester), measure.bytes};
    ARRAY_PUSH(&session->deltas, file);
    return true;
}

/* 0 if nothing dates it. */
static int64_t date_of(const struct tree_file *file)
{
    struct delta_facts facts = {0};
    struct error ignored;
    tree_file_check(file, &facts, &ignored);
    return facts.newest_s;
}

static bool all_overlap(const struct tree_index *index)
{
    int64_t last_start_s = 0;
    int64_t first_end_s = INT64_MAX;
    for (size_t i = 0; i < index->sessions.count; i++) {
        const struct tree_session *session = index->sessions.items[i];
        if (session->deltas.count == 0)
            return false;
        const int64_t start_s = date_of(&session->deltas.items[0]);
        const int64_t end_s = date_of(&session->deltas.items[session->deltas.count - 1]);
        last_start_s = MAX_OF(last_start_s, start_s);
        first_end_s = MIN_OF(first_end_s, end_s);
    }
    return last_start_s < first_end_s;
}

bool concurrent_merge(const struct input_choice *choice, struct input_plan *plan, struct error *err)
{
    const bool is_lone = plan->count == 1 && plan->items[0].event.kind == INPUT_DELTA;
    if (!is_lone && !has_several_sessions(plan))
        return true;
    SCOPED(tree_index_free) struct tree_index index = {.arena = &plan->arena};
    SCOPED_MEMORY ARRAY(struct input_part) snapshots = {0};
    for (size_t i = 0; i < plan->count; i++) {
        const struct input_event *event = &plan->items[i].event;
        const struct span name = span_of_text(event->position.session);
        struct tree_session *session = tree_index_session(&index, name, name);
        if (event->kind == INPUT_STATE && session->deltas.count == 0)
            ARRAY_PUSH(&snapshots, plan->items[i]);
        if (event->kind == INPUT_DELTA && !add_delta(session, event, err))
            return false;
    }
    if (!is_lone && !all_overlap(&index))
        return true;
    for (plan->count = 0; plan->count < snapshots.count; plan->count++)
        plan->items[plan->count] = snapshots.items[plan->count];
    return rpkiviews_list_index(&index, choice, plan, err);
}
