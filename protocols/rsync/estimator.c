#include <math.h>

#include "corpus/uri.h"
#include "protocols/estimate/estimator.h"
#include "protocols/rsync/match_estimate.h"
#include "protocols/rsync/sender.h"

enum {
    ENTRY_BYTES = 10,  /* beside its name: flags, two lengths, size and time */
    FLAGS_BYTES = 2,   /* after each index */
    BLOCKS_BYTES = 16, /* that say how the old file is cut up */
    TOKEN_BYTES = 4,
    TOKEN_CHUNK_BYTES = 32 << 10,
    TURN_ENTRIES = 500, /* small folders make one turn together, which the time model allows */
};

/* A module's list as the real sender made it, and how it has changed since. */
struct module {
    bool is_listed;
    ARRAY(struct rsync_folder_turn) turns;
    uint64_t folders;
    uint64_t entries;
    size_t entries_seen;
    uint64_t files_changed;
    int64_t list_growth_bytes;
};

struct rsync {
    struct estimator estimator;
    struct module *modules;
};

static bool publish(struct estimator *estimator, struct error *err)
{
    struct rsync *self = (struct rsync *)estimator;
    if (self->modules == NULL)
        self->modules = calloc(estimator->setup.corpus->modules.count + 1, sizeof *self->modules);
    return self->modules != NULL || fail_memory(err);
}

static bool list_module(struct module *module, const struct rsync_setup *setup, struct error *err)
{
    struct rsync_sender sender;
    struct buf list = {0};
    struct rsync_folder_turn turn = {0};
    *module = (struct module){.is_listed = true,
                              .turns = {module->turns.items, 0, module->turns.capacity},
                              .entries_seen = module->entries_seen};
    bool ok = rsync_sender_start(&sender, setup, err);
    while (ok && rsync_sender_has_lists(&sender)) {
        const size_t before = sender.by_index.count;
        buf_clear(&list);
        ok = rsync_sender_list(&sender, &list, err);
        module->folders++;
        turn.entries += sender.by_index.count - before - 1;
        turn.list_bytes += list.len;
        if (ok && (turn.entries >= TURN_ENTRIES || !rsync_sender_has_lists(&sender))) {
            module->entries += turn.entries;
            ok = ARRAY_PUSH(&module->turns, turn) || fail_memory(err);
            turn = (struct rsync_folder_turn){0};
        }
    }
    rsync_sender_free(&sender);
    buf_free(&list);
    return ok;
}

static bool update_module(struct rsync *self, size_t index, struct rsync_setup *setup,
                          struct error *err)
{
    enum { RELISTED_SHARE = 20 };
    struct module *module = &self->modules[index];
    const struct journal *journal = &self->estimator.setup.journals->items[index];
    for (; module->entries_seen < journal->entries.count; module->entries_seen++) {
        const struct file_change *change = &journal->entries.items[module->entries_seen]->change;
        if ((change->before == NULL) == (change->after == NULL))
            continue;
        const int64_t bytes = ENTRY_BYTES + (int64_t)strlen(uri_name(file_change_uri(change)));
        module->list_growth_bytes += change->after != NULL ? bytes : -bytes;
        module->files_changed++;
    }
    return (module->is_listed && module->files_changed * RELISTED_SHARE <= module->entries) ||
           (journals_files(self->estimator.setup.journals, index, &setup->published, err) &&
            list_module(module, setup, err));
}

struct transfers {
    struct ledger *ledger;
    struct body body;
    double index_bytes;
    struct rsync_totals totals;
    double down_bytes[PURPOSE_COUNT];
    double up_bytes[PURPOSE_COUNT];
};

static bool measure_last(const struct span *files, size_t count, double *bytes, struct error *err)
{
    struct rsync_tokens tokens = {.compresses = true};
    struct buf packed = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct rsync_pieces whole = {.items = &(struct rsync_piece){.literal = files[i]},
                                           .count = files[i].len > 0};
        buf_clear(&packed);
        ok = rsync_put_tokens(&packed, &tokens, &whole, err);
    }
    *bytes = (double)packed.len;
    buf_free(&packed);
    rsync_tokens_free(&tokens);
    return ok;
}

/* Keys and signatures are never found in the old file, and never shrink. */
static double random_bytes(const struct product *product)
{
    if (product->ca == NULL)
        return 0;
    const double issuers = product->ca->authority.key.suite->signature_bytes;
    return product->kind == PRODUCT_MANIFEST || product->kind == PRODUCT_SIGNED
               ? issuers + product->key.suite->key_bytes + product->key.suite->signature_bytes
               : issuers;
}

static bool add_transfer(struct transfers *transfers, struct file_change change, struct error *err)
{
    const struct rsync_blocks blocks = change.before != NULL
                                           ? rsync_blocks_for(change.before->size, false)
                                           : (struct rsync_blocks){0};
    const struct rsync_match match = rsync_match_estimate(change, blocks.length);
    const uint64_t size = change.after->size;
    const uint64_t literal = size - MIN_OF(size, match.blocks * blocks.length);
    const uint64_t chunks =
        MAX_OF((literal + TOKEN_CHUNK_BYTES - 1) / TOKEN_CHUNK_BYTES, match.runs + 1);
    const struct body_part part = body_part_of((struct file_change){.after = change.after}, size);
    double tokens = (double)(literal + TOKEN_BYTES * (chunks + match.blocks + 1));
    if (transfers->body.compressor != COMPRESSOR_NONE) {
        /* Each further literal has a token and a zstd block of its own, and each run a token. */
        enum { RUN_BYTES = 8 };
        const double before = transfers->body.sent_bytes;
        if (!body_add(&transfers->body, &part, err))
            return false;
        tokens = transfers->body.sent_bytes - before;
        const double fixed = fmin(random_bytes(product_of(change.after)), (double)literal);
        if (match.blocks > 0)
            tokens = fixed + (tokens - fixed) * ((double)literal - fixed) / ((double)size - fixed) +
                     (double)(RUN_BYTES * match.runs);
    }
    const double both_ways = transfers->index_bytes + FLAGS_BYTES + BLOCKS_BYTES;
    transfers->up_bytes[part.type] += both_ways + (double)blocks.count * (4 + blocks.strong_length);
    transfers->down_bytes[part.type] += both_ways + tokens + RSYNC_CHECKSUM_BYTES;
    transfers->totals.turns.requests++;
    return true;
}

static int compare_changes(const void *left, const void *right)
{
    return strcmp(file_change_uri(left), file_change_uri(right));
}

static bool add_transfers(struct rsync *self, const struct estimate *estimate,
                          struct transfers *transfers, struct error *err)
{
    struct journals *journals = self->estimator.setup.journals;
    const struct journal *journal = &journals->items[estimate->first_source];
    struct file_set all = {0};
    struct file_changes changes = {0};
    bool ok =
        !estimate->from->is_empty || journals_files(journals, estimate->first_source, &all, err);
    for (size_t i = 0; ok && i < all.count; i++)
        ok = add_transfer(transfers, (struct file_change){.after = all.items[i]}, err);
    for (size_t i = journal_since(journal, estimate->from->depth);
         ok && !estimate->from->is_empty && i < journal->entries.count; i++) {
        struct file_change net;
        if (!journal_net_change(journal->entries.items[i], estimate->from->depth, &net))
            continue;
        transfers->totals.deletions += net.after == NULL;
        ok = net.after == NULL || ARRAY_PUSH(&changes, net) || fail_memory(err);
    }
    /* Only compression depends on the order. */
    if (transfers->body.compressor != COMPRESSOR_NONE)
        ARRAY_SORT(&changes, compare_changes);
    for (size_t i = 0; ok && i < changes.count; i++)
        ok = add_transfer(transfers, changes.items[i], err);
    ARRAY_FREE(&changes);
    return ok;
}

/* Spreads the transfers over the folders, by their entries. */
static bool add_turns(const struct module *module, const struct rsync_folder_turn *total,
                      struct trace *trace)
{
    if (!ARRAY_PUSH(&trace->rsync_connections, (struct rsync_turns){0}))
        return false;
    struct rsync_turns *turns = &trace->rsync_connections.items[trace->rsync_connections.count - 1];
    struct rsync_folder_turn given = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < module->turns.count; i++) {
        struct rsync_folder_turn turn = module->turns.items[i];
        given.entries += turn.entries;
        const uint64_t requests = total->requests * given.entries / MAX_OF(module->entries, 1);
        const double share = (double)requests / (double)MAX_OF(total->requests, 1);
        given.requests += turn.requests = requests - given.requests;
        given.request_bytes += turn.request_bytes =
            (uint64_t)(share * (double)total->request_bytes) - given.request_bytes;
        given.answer_bytes += turn.answer_bytes =
            (uint64_t)(share * (double)total->answer_bytes) - given.answer_bytes;
        ok = ARRAY_PUSH(&turns->folders, turn);
    }
    return ok;
}

static void charge(struct transfers *transfers, const struct module *module)
{
    struct rsync_folder_turn *total = &transfers->totals.turns;
    struct ledger *ledger = transfers->ledger;
    for (size_t i = 0; i < module->turns.count; i++)
        total->list_bytes += module->turns.items[i].list_bytes;
    total->list_bytes = (uint64_t)((int64_t)total->list_bytes + module->list_growth_bytes);
    ledger->payload_by_purpose[PURPOSE_METADATA] += total->list_bytes;
    for (size_t i = 0; i < PURPOSE_COUNT; i++) {
        const uint64_t up = (uint64_t)llround(transfers->up_bytes[i]);
        const uint64_t down = (uint64_t)llround(transfers->down_bytes[i]);
        total->request_bytes += up;
        total->answer_bytes += down;
        ledger->payload_by_purpose[i] += up + down;
    }
    ledger->up.payload += total->request_bytes;
    ledger->down.payload += total->list_bytes + total->answer_bytes;
}

static bool sync(struct estimator *estimator, const struct estimate *estimate, struct error *err)
{
    enum { LONGEST_SHORT_STEP = 254, FILES_TOGETHER = 2 };
    struct rsync *self = (struct rsync *)estimator;
    const struct module *module = &self->modules[estimate->first_source];
    struct rsync_setup setup = {.module =
                                    &estimator->setup.corpus->modules.items[estimate->first_source],
                                .order = {.seed = estimator->setup.corpus->seed},
                                .compresses = estimate_compressor(estimate) != COMPRESSOR_NONE,
                                .filters = estimate->rules->rsync_filters};
    if (!update_module(self, estimate->first_source, &setup, err))
        return false;
    estimator_count(estimator, estimate->first_source, estimate);
    /* An index takes one byte, or three after a long step. A manifest and its CRL are one step. */
    const double steps_per_entry = (double)estimate->result->contents.needed.objects /
                                   FILES_TOGETHER / (double)(module->entries + module->folders);
    struct transfers transfers = {
        .ledger = &estimate->result->ledger,
        .body = {.sampler = &estimator->sampler,
                 .measure_last = measure_last,
                 .compressor = setup.compresses ? COMPRESSOR_RSYNC : COMPRESSOR_NONE,
                 .group = estimator_group(estimator, estimate->first_source)},
        .index_bytes = 1 + 2.0 / FILES_TOGETHER * exp(-LONGEST_SHORT_STEP * steps_per_entry),
        .totals = {.folders = module->folders,
                   .module_bytes = estimate->result->contents.published.bytes}};
    if (estimate->from->is_empty || estimate->rules->recreates_folders) {
        transfers.up_bytes[PURPOSE_METADATA] = transfers.down_bytes[PURPOSE_METADATA] =
            (double)module->folders * (1 + FLAGS_BYTES);
        transfers.totals.turns.requests = module->folders;
    }
    if (!add_transfers(self, estimate, &transfers, err))
        return false;
    charge(&transfers, module);
    return (add_turns(module, &transfers.totals.turns, estimate->trace) || fail_memory(err)) &&
           rsync_charge_envelope(&setup, &transfers.totals, transfers.ledger, err);
}

static struct server_storage storage(const struct estimator *estimator)
{
    struct server_storage all = {0};
    for (size_t i = 0; i < estimator->setup.corpus->modules.count; i++)
        all.bytes += estimator->setup.journals->items[i].inventory.bytes;
    return all;
}

static void release(struct estimator *estimator)
{
    struct rsync *self = (struct rsync *)estimator;
    for (size_t i = 0; self->modules != NULL && i < estimator->setup.corpus->modules.count; i++)
        ARRAY_FREE(&self->modules[i].turns);
    free(self->modules);
}

const struct estimator_ops rsync_estimator = {.size = sizeof(struct rsync),
                                              .publish = publish,
                                              .sync = sync,
                                              .storage = storage,
                                              .restart = NULL,
                                              .free = release};
