/* Passes messages between the two ends, and charges them. */
#include "protocols/rsync/rsync.h"

#include "protocols/rsync/receiver.h"
#include "protocols/rsync/sender.h"

struct rsync_session {
    const struct rsync_setup *setup;
    struct ledger *ledger;
    struct rsync_turns *turns;
    struct rsync_sender sender;
    struct rsync_receiver receiver;
    struct buf up;
    struct buf down;
    struct rsync_folder_turn total;
    uint64_t down_bytes;
    bool has_struck;
};

/* Lets the fault act on a message from the daemon. False if only its start arrives. */
static bool arrives(struct rsync_session *session, bool is_file)
{
    const struct rsync_setup *setup = session->setup;
    struct buf *down = &session->down;
    session->down_bytes += down->len;
    if (session->has_struck || session->down_bytes <= setup->sound_bytes)
        return true;
    if (setup->fault == FAULT_CORRUPT && is_file) {
        /* Any wrong byte of a file's data fails its checksum, as a wrong checksum does. */
        down->data[down->len - 1] ^= 0x80;
        session->has_struck = true;
    } else if (fault_breaks_off(setup->fault)) {
        down->len -= session->down_bytes - setup->sound_bytes;
        session->turns->ending = setup->fault == FAULT_STALL ? RSYNC_STALLED : RSYNC_BROKEN;
    }
    return session->turns->ending == RSYNC_FINISHED;
}

/* For the file that was last asked for, if it came whole. */
static void note_arrival(struct rsync_session *session, uint64_t answer_bytes)
{
    if (!session->setup->lists_arrivals || session->receiver.is_retry ||
        session->turns->ending != RSYNC_FINISHED)
        return;
    const struct rsync_arrival arrival = {
        .file = file_set_find(session->setup->published, session->receiver.asked->file.uri),
        .answer_bytes = answer_bytes};
    ARRAY_PUSH(&session->turns->arrivals, arrival);
}

static bool exchange_folder(struct rsync_session *session, struct error *err)
{
    struct buf *up = &session->up;
    struct buf *down = &session->down;
    buf_clear(down);
    rsync_sender_list(&session->sender, down);
    if (arrives(session, false) &&
        !rsync_receiver_take_list(&session->receiver, buf_span(down), err))
        return false;
    ledger_charge(session->ledger, PURPOSE_METADATA, 0, down->len);
    struct rsync_folder_turn turn = {.entries = MAX_OF(session->receiver.listed.count, 1) - 1,
                                     .list_bytes = down->len};

    while (session->turns->ending == RSYNC_FINISHED) {
        unsigned purpose = PURPOSE_METADATA;
        buf_clear(up);
        buf_clear(down);
        if (!rsync_receiver_ask(&session->receiver, up, &purpose, err))
            return false;
        if (up->len == 0)
            break;
        if (!rsync_sender_answer(&session->sender, buf_span(up), down, err))
            return false;
        if (arrives(session, purpose != PURPOSE_METADATA) &&
            !rsync_receiver_take_answer(&session->receiver, buf_span(down), err))
            return false;
        ledger_charge(session->ledger, purpose, up->len, down->len);
        turn.requests++;
        turn.fetches_files |= purpose != PURPOSE_METADATA;
        turn.request_bytes += up->len;
        turn.answer_bytes += down->len;
        if (purpose != PURPOSE_METADATA)
            note_arrival(session, session->total.answer_bytes + turn.answer_bytes);
    }
    session->total.list_bytes += turn.list_bytes;
    session->total.request_bytes += turn.request_bytes;
    session->total.answer_bytes += turn.answer_bytes;
    ARRAY_PUSH(&session->turns->folders, turn);
    return true;
}

/* Charges what surrounds the turns, and gives the cache. */
static struct store *close_session(struct rsync_session *session)
{
    struct rsync_receiver *receiver = &session->receiver;
    struct store *store = session->turns->ending == RSYNC_FINISHED
                              ? rsync_receiver_commit(receiver)
                              : staging_commit(&receiver->staging, SPAN(""));
    const struct file_set module =
        file_set_under(session->setup->published, session->sender.module_prefix);
    const struct rsync_totals totals = {.turns = session->total,
                                        .folders = session->turns->folders.count,
                                        .deletions = receiver->deletions,
                                        .module_bytes = file_set_bytes(module),
                                        .retries = receiver->retries};
    rsync_charge_envelope(session->setup, &totals, session->ledger);
    return store;
}

bool rsync_sync(const struct rsync_setup *setup, struct ledger *ledger, struct rsync_turns *turns,
                struct store **store, struct error *err)
{
    struct rsync_session session = {.setup = setup, .ledger = ledger, .turns = turns};
    *turns = (struct rsync_turns){0};
    rsync_receiver_start(&session.receiver, setup);
    rsync_sender_start(&session.sender, setup);
    bool ok = true;
    while (ok && turns->ending == RSYNC_FINISHED && rsync_sender_has_lists(&session.sender))
        ok = exchange_folder(&session, err);
    turns->retries = session.receiver.retries;
    if (ok)
        *store = close_session(&session);

    rsync_sender_free(&session.sender);
    rsync_receiver_free(&session.receiver);
    buf_free(&session.up);
    buf_free(&session.down);
    return ok;
}

bool rsync_keep(struct store *before, const struct store *after, struct file_set arrived,
                struct store **kept, struct error *err)
{
    (void)after;
    if (arrived.count == 0) {
        *kept = store_share(before);
        return true;
    }
    SCOPED(staging_free) struct staging staging = {.base = before};
    for (size_t i = 0; i < arrived.count; i++) {
        if (!staging_put(&staging, arrived.items[i], err))
            return false;
    }
    *kept = staging_commit(&staging, SPAN(""));
    return true;
}
