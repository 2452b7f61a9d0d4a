/* rsync on sizes alone: the real sender's lists, and an estimate of each file's transfer. */
#include <math.h>

#include "corpus/ca/anatomy.h"
#include "corpus/ca/product.h"
#include "corpus/catalogue/uri.h"
#include "protocols/estimate/estimator.h"
#include "protocols/rsync/sender.h"

enum {
    ENTRY_BYTES = 10,  /* beside its name: flags, two lengths, size and time */
    FLAGS_BYTES = 2,   /* after each index */
    BLOCKS_BYTES = 16, /* that say how the old file is cut up */
    TOKEN_BYTES = 4,
    TOKEN_CHUNK_BYTES = 32 << 10,
    /* In a larger module, small folders make one turn together, which the time model allows. */
    SMALL_MODULE_FILES = 1000,
    TURN_ENTRIES = 500,
};
/* A module is listed anew once this share of it has changed. */
#define LIST_DRIFT 0.05
/* A long list is slow to make, and its many replacements hardly change its length. */
#define LONG_LIST_DRIFT 0.5
enum { LONG_LIST_ENTRIES = 10000 };

/* Folders that follow one another in the list. */
struct listed_turn {
    struct span first_folder;
    uint64_t folders;
    struct rsync_folder_turn list;
};

/* A module's list as the real sender made it, and how it has changed since. */
struct module {
    struct journal_stamp stamp;
    ARRAY(struct listed_turn) turns;
    uint64_t folders;
    uint64_t entries;
    uint64_t list_bytes;
    size_t entries_seen; /* of its journal */
    int64_t list_growth_bytes;
};

struct rsync_estimator {
    struct estimator estimator;
    struct module *modules;
};

static bool publish(struct estimator *estimator, int64_t now_s, struct error *err)
{
    (void)now_s, (void)err;
    struct rsync_estimator *self = (struct rsync_estimator *)estimator;
    if (self->modules == NULL)
        self->modules = xcalloc(estimator->setup.corpus->modules.count, sizeof *self->modules);
    return true;
}

static void list_module(struct module *module, const struct rsync_setup *setup)
{
    const uint64_t turn_entries = setup->published.count > SMALL_MODULE_FILES ? TURN_ENTRIES : 0;
    struct rsync_sender sender;
    SCOPED(buf_free) struct buf list = {0};
    struct listed_turn turn = {0};
    rsync_sender_start(&sender, setup);
    while (rsync_sender_has_lists(&sender)) {
        const size_t before = sender.by_index.count;
        if (turn.folders++ == 0)
            turn.first_folder = sender.unlisted.items[sender.unlisted.count - 1].prefix;
        buf_clear(&list);
        rsync_sender_list(&sender, &list);
        turn.list.entries += sender.by_index.count - before - 1;
        turn.list.list_bytes += list.len;
        if (turn.list.entries >= turn_entries || !rsync_sender_has_lists(&sender)) {
            module->folders += turn.folders;
            module->entries += turn.list.entries;
            module->list_bytes += turn.list.list_bytes;
            ARRAY_PUSH(&module->turns, turn);
            turn = (struct listed_turn){0};
        }
    }
    rsync_sender_free(&sender);
}

static bool is_due_a_list(const struct module *module, struct journal_stamp now)
{
    if (module->entries < LONG_LIST_ENTRIES)
        return journal_has_drifted(module->stamp, now, LIST_DRIFT);
    return journal_has_drifted(module->stamp, now, LONG_LIST_DRIFT) ||
           (double)llabs(module->list_growth_bytes) > LIST_DRIFT * (double)module->list_bytes;
}

static void update_module(struct module *module, struct journals *journals, size_t index,
                          struct rsync_setup *setup)
{
    const struct journal *journal = &journals->items[index];
    const struct journal_stamp now = journals_stamp(journals, index, 1);
    if (is_due_a_list(module, now)) {
        ARRAY_FREE(&module->turns);
        *module = (struct module){.stamp = now, .entries_seen = journal->entries.count};
        setup->published = journals_files(journals, index);
        list_module(module, setup);
        return;
    }
    for (; module->entries_seen < journal->entries.count; module->entries_seen++) {
        const struct file_change *change = &journal->entries.items[module->entries_seen]->change;
        if ((change->before == NULL) == (change->after == NULL))
            continue;
        const int64_t bytes = ENTRY_BYTES + (int64_t)strlen(uri_name(file_change_uri(change)));
        module->list_growth_bytes += change->after != NULL ? bytes : -bytes;
    }
}

static bool measure_last(const struct span *files, size_t count, double *bytes, struct error *err)
{
    SCOPED(rsync_tokens_free) struct rsync_tokens tokens = {.compresses = true};
    SCOPED(buf_free) struct buf packed = {0};
    for (size_t i = 0; i < count; i++) {
        const struct rsync_pieces whole = {.items = &(struct rsync_piece){.literal = files[i]},
                                           .count = files[i].len > 0};
        buf_clear(&packed);
        if (!rsync_put_tokens(&packed, &tokens, &whole, err))
            return false;
    }
    *bytes = (double)packed.len;
    return true;
}

/* How much of an old file rsync finds in its successor. */
struct match {
    uint64_t blocks;
    uint64_t runs;                  /* of blocks, between which literals stand */
    uint64_t blocks_of_revocations; /* in a manifest */
};

/* Counts the old file's whole blocks within the stretches that the two versions share. */
static bool estimate_match(struct file_change change, uint32_t block_bytes, struct match *match,
                           struct error *err)
{
    SCOPED_MEMORY struct stretches shared = {.least_bytes = block_bytes};
    if (block_bytes == 0)
        return true;
    if (!anatomy_find_shared(change, &shared, err))
        return false;
    const struct stretch revocations = anatomy_listed_revocations(change.before);
    for (size_t i = 0; i < shared.count; i++) {
        const uint64_t first = (shared.items[i].start + block_bytes - 1) / block_bytes;
        const uint64_t end = shared.items[i].end / block_bytes;
        if (end > first) {
            match->blocks += end - first;
            match->runs++;
        }
        const uint64_t first_revoked = MAX_OF(first, revocations.start / block_bytes);
        const uint64_t end_revoked = MIN_OF(end, revocations.end / block_bytes);
        if (end_revoked > first_revoked)
            match->blocks_of_revocations += end_revoked - first_revoked;
    }
    return true;
}

/* Some bytes of a file: how many they are, what they compress to, and how many must be sent. */
struct portion {
    double plain_bytes;
    double packed_bytes;
    double literal_bytes;
};

static double packed_literal_bytes(struct portion portion)
{
    return portion.packed_bytes * portion.literal_bytes / fmax(portion.plain_bytes, 1);
}

struct excerpt {
    struct object object;
    const struct file *whole;
    struct stretch place;
};

static bool render_excerpt(const struct object *object, struct buf *out, struct error *err)
{
    const struct excerpt *excerpt = (const struct excerpt *)object;
    SCOPED(buf_free) struct buf whole = {0};
    if (!object_read(excerpt->whole, &whole, err))
        return false;
    buf_add(out,
            span_of(whole.data + excerpt->place.start, excerpt->place.end - excerpt->place.start));
    return true;
}

/* A manifest's revocations neither compress nor change as its hashes do, so they count apart. */
static bool estimate_revocations(const struct body *body, const struct file *manifest,
                                 uint64_t matched_bytes, struct portion *portion, struct error *err)
{
    const struct excerpt excerpt = {
        {.render = render_excerpt}, manifest, anatomy_listed_revocations(manifest)};
    const uint64_t size = excerpt.place.end - excerpt.place.start;
    if (size < LONG_PART_BYTES)
        return true;
    const struct body_part part = {.change = {.after = &excerpt.object.file},
                                   .plain_bytes = size,
                                   .type = OBJECT_CRL,
                                   .issuer = product_of(manifest)->ca};
    uint64_t packed_bytes = 0;
    if (!body_estimate_alone(body, &part, &packed_bytes, err))
        return false;
    *portion = (struct portion){(double)size, (double)packed_bytes,
                                (double)(size - MIN_OF(size, matched_bytes))};
    return true;
}

/* The tokens that send a file, from the anatomy of both versions. */
static bool estimate_tokens(struct body *body, struct file_change change,
                            const struct rsync_blocks *blocks, double *bytes, struct error *err)
{
    /* Each further literal has a token and a zstd block of its own, and each run a token. */
    enum { RUN_BYTES = 8 };
    struct match match = {0};
    if (!estimate_match(change, blocks->length, &match, err))
        return false;
    const uint64_t size = change.after->size;
    const uint64_t literal = size - MIN_OF(size, match.blocks * blocks->length);
    const uint64_t chunks =
        MAX_OF((literal + TOKEN_CHUNK_BYTES - 1) / TOKEN_CHUNK_BYTES, match.runs + 1);
    *bytes = (double)(literal + TOKEN_BYTES * (chunks + match.blocks + 1));
    if (body->compressor == COMPRESSOR_NONE)
        return true;
    struct portion revocations = {0};
    if (match.blocks > 0 &&
        !estimate_revocations(body, change.after, match.blocks_of_revocations * blocks->length,
                              &revocations, err))
        return false;
    const struct body_part part = body_part_of((struct file_change){.after = change.after}, size);
    const double before = body->sent_bytes;
    if (!body_add(body, &part, err))
        return false;
    *bytes = body->sent_bytes - before;
    if (match.blocks == 0)
        return true;
    const double fixed = (double)MIN_OF(anatomy_of(change.after).random_bytes, literal);
    const struct portion rest = {(double)size - fixed - revocations.plain_bytes,
                                 *bytes - fixed - revocations.packed_bytes,
                                 fmax((double)literal - fixed - revocations.literal_bytes, 0)};
    *bytes = fixed + packed_literal_bytes(revocations) + packed_literal_bytes(rest) +
             (double)(RUN_BYTES * match.runs);
    return true;
}

/* As estimate_tokens, by really matching the two. */
static bool make_tokens(struct rsync_tokens *tokens, struct file_change change,
                        const struct rsync_blocks *blocks, double *bytes, struct error *err)
{
    SCOPED(buf_free) struct buf old = {0};
    SCOPED(buf_free) struct buf content = {0};
    SCOPED(buf_free) struct buf signature = {0};
    SCOPED(buf_free) struct buf out = {0};
    SCOPED_MEMORY struct rsync_pieces pieces = {0};
    if (change.before != NULL && !object_read(change.before, &old, err))
        return false;
    if (!rsync_add_signature(&signature, buf_span(&old), blocks, err) ||
        !object_read(change.after, &content, err) ||
        !rsync_match(buf_span(&content), blocks, buf_span(&signature), &pieces, err) ||
        !rsync_put_tokens(&out, tokens, &pieces, err))
        return false;
    *bytes = (double)out.len;
    return true;
}

struct file_transfer {
    struct file_change change;
    struct span folder;
};

struct estimated_connection {
    const struct estimate *estimate;
    ARRAY(struct file_transfer) transfers;
    struct body body;
    bool is_exact;
    struct rsync_tokens tokens;
    double index_bytes;
    struct rsync_totals totals;
    struct rsync_turns *turns;
};

/* The sender goes depth first, which is the order of the folders' URIs. */
static int compare_folders(struct span a, struct span b)
{
    const int order = memcmp(a.data, b.data, MIN_OF(a.len, b.len));
    return order != 0 ? order : ORDER_OF(a.len, b.len);
}

static int compare_transfers(const void *left, const void *right)
{
    const struct file_transfer *a = left;
    const struct file_transfer *b = right;
    const int order = compare_folders(a->folder, b->folder);
    return order != 0
               ? order
               : strcmp(a->change.after->uri + a->folder.len, b->change.after->uri + b->folder.len);
}

static void find_transfers(struct estimated_connection *self, size_t source,
                           const struct cache_position *from)
{
    SCOPED_MEMORY struct file_changes changes = {0};
    estimator_changes(self->estimate->estimator, source, from, &changes);
    for (size_t i = 0; i < changes.count; i++) {
        const struct file *file = changes.items[i].after;
        self->totals.deletions += file == NULL;
        if (file == NULL)
            continue;
        inventory_add(&self->estimate->result->contents.needed, file);
        ARRAY_PUSH(&self->transfers, ((struct file_transfer){.change = changes.items[i],
                                                             .folder = uri_folder(file->uri)}));
    }
    ARRAY_SORT(&self->transfers, compare_transfers);
}

static void charge(struct estimated_connection *self, struct rsync_folder_turn *turn,
                   unsigned purpose, uint64_t up_bytes, uint64_t down_bytes)
{
    ledger_charge(&self->estimate->result->ledger, purpose, up_bytes, down_bytes);
    turn->request_bytes += up_bytes;
    turn->answer_bytes += down_bytes;
    self->totals.turns.request_bytes += up_bytes;
    self->totals.turns.answer_bytes += down_bytes;
}

static bool transfer_file(struct estimated_connection *self, size_t number,
                          struct rsync_folder_turn *turn, struct error *err)
{
    const struct file_change change = self->transfers.items[number].change;
    const struct rsync_blocks blocks = change.before != NULL
                                           ? rsync_blocks_for(change.before->size, false)
                                           : (struct rsync_blocks){0};
    double tokens = 0;
    if (!(self->is_exact ? make_tokens(&self->tokens, change, &blocks, &tokens, err)
                         : estimate_tokens(&self->body, change, &blocks, &tokens, err)))
        return false;
    const uint64_t index_bytes = (uint64_t)(self->index_bytes * (double)(number + 1)) -
                                 (uint64_t)(self->index_bytes * (double)number);
    const uint64_t both_ways = index_bytes + FLAGS_BYTES + BLOCKS_BYTES;
    turn->requests++;
    turn->fetches_files = true;
    charge(self, turn, object_type_of(change.after->uri),
           both_ways + (uint64_t)blocks.count * (4 + blocks.strong_length),
           both_ways + (uint64_t)(fmax(tokens, 0) + 0.5) + RSYNC_CHECKSUM_BYTES);
    const struct rsync_arrival arrival = {.file = change.after,
                                          .answer_bytes = self->totals.turns.answer_bytes};
    if (self->estimate->trace->lists_objects)
        ARRAY_PUSH(&self->turns->arrivals, arrival);
    return true;
}

static bool take_turns(struct estimated_connection *self, const struct module *module,
                       const struct cache_position *from, struct error *err)
{
    const size_t count = module->turns.count;
    const double growth = 1 + (double)module->list_growth_bytes / (double)module->list_bytes;
    ARRAY_RESERVE(&self->turns->folders, count);
    for (size_t i = 0, next = 0, listed_bytes = 0; i < count; i++) {
        const struct listed_turn *listed = &module->turns.items[i];
        struct rsync_folder_turn turn = listed->list;
        listed_bytes += turn.list_bytes;
        turn.list_bytes =
            (uint64_t)((double)listed_bytes * growth + 0.5) - self->totals.turns.list_bytes;
        self->totals.turns.list_bytes += turn.list_bytes;
        if (self->estimate->rules->compares_dest ||
            (from->is_empty && file_set_under(from->kept, listed->first_folder).count == 0)) {
            turn.requests += listed->folders;
            charge(self, &turn, PURPOSE_METADATA, listed->folders * (1 + FLAGS_BYTES),
                   listed->folders * (1 + FLAGS_BYTES));
        }
        for (; next < self->transfers.count; next++) {
            if (i + 1 < count &&
                compare_folders(self->transfers.items[next].folder, listed[1].first_folder) >= 0)
                break;
            if (!transfer_file(self, next, &turn, err))
                return false;
        }
        ARRAY_PUSH(&self->turns->folders, turn);
    }
    ledger_charge(&self->estimate->result->ledger, PURPOSE_METADATA, 0,
                  self->totals.turns.list_bytes);
    return true;
}

static bool sync(const struct estimate *estimate, size_t source, const struct cache_position *from,
                 struct error *err)
{
    enum { LONGEST_SHORT_STEP = 254, FILES_TOGETHER = 2 };
    struct estimator *estimator = estimate->estimator;
    struct module *module = &((struct rsync_estimator *)estimator)->modules[source];
    const struct sync_contents *contents = &estimate->result->contents;
    struct trace *trace = estimate->trace;
    struct rsync_setup setup = {.module = &estimator->setup.corpus->modules.items[source],
                                .order = {.seed = estimator->setup.corpus->seed},
                                .compresses = trace->options.compression != COMPRESSION_NONE,
                                .filters = estimate->rules->rsync_filters};
    update_module(module, estimator->setup.journals, source, &setup);
    ARRAY_PUSH(&trace->rsync_connections, (struct rsync_turns){0});
    struct estimated_connection self = {
        .estimate = estimate,
        .body = estimate_body(estimate, source),
        .tokens = {.compresses = setup.compresses},
        .totals = {.folders = module->folders, .module_bytes = contents->published.bytes},
        .turns = &trace->rsync_connections.items[trace->rsync_connections.count - 1]};
    self.body.compressor = setup.compresses ? COMPRESSOR_RSYNC : COMPRESSOR_NONE;
    self.body.measure_last = measure_last;
    find_transfers(&self, source, from);
    self.is_exact = sampler_affords(&estimator->sampler, contents->needed.bytes);
    /* An index takes one byte, or three after a long step. A manifest and its CRL are one step. */
    const double steps_per_entry = (double)contents->needed.objects / FILES_TOGETHER /
                                   (double)(module->entries + module->folders);
    self.index_bytes = 1 + 2.0 / FILES_TOGETHER * exp(-LONGEST_SHORT_STEP * steps_per_entry);
    const bool ok = take_turns(&self, module, from, err);
    if (ok)
        rsync_charge_envelope(&setup, &self.totals, &estimate->result->ledger);
    ARRAY_FREE(&self.transfers);
    body_free(&self.body);
    rsync_tokens_free(&self.tokens);
    return ok;
}

static struct server_storage storage(const struct estimator *estimator, size_t source,
                                     int64_t now_s)
{
    (void)now_s;
    return (struct server_storage){.tree_bytes =
                                       estimator->setup.journals->items[source].inventory.bytes};
}

static void release(struct estimator *estimator)
{
    struct rsync_estimator *self = (struct rsync_estimator *)estimator;
    for (size_t i = 0; self->modules != NULL && i < estimator->setup.corpus->modules.count; i++)
        ARRAY_FREE(&self->modules[i].turns);
    free(self->modules);
}

const struct estimator_ops rsync_estimator = {.size = sizeof(struct rsync_estimator),
                                              .is_slow_when_cold = true,
                                              .publish = publish,
                                              .sync = sync,
                                              .storage = storage,
                                              .free = release};
