#include "sim/input/source.h"

#include "base/units.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "sim/input/validator_cache.h"

struct source_reader {
    struct importer *importer;
    struct source *source;
    struct state_facts facts;
    struct loose_objects *spooled; /* NULL but in an rpkispool */
    bool is_delta;
    bool is_in_session; /* of the state before */
    bool is_hearsay;    /* the delta need not fit, as it tells what the state before it held */
};

struct state_facts source_facts(const struct input_plan *plan, size_t part, int64_t now_s)
{
    const bool is_last = part + 1 == plan->count;
    if (plan->has_rpkispool || plan->archive.deltas > 0)
        return (struct state_facts){.start_s = now_s, .is_last = is_last};
    return (struct state_facts){.now_s = now_s, .is_last = is_last};
}

static bool begin_spool(struct source_reader *reader, struct error *err)
{
    if (!importer_has_state(reader->importer))
        return fail(err, "this is an rpkispool, which holds only what was new on one day; give "
                         "that day's initstate before it, or a folder with both");
    reader->spooled = loose_objects_new(reader->importer);
    return true;
}

static bool take_spooled(void *context, struct span bytes, struct error *err)
{
    return loose_objects_add(((struct source_reader *)context)->spooled, bytes, err);
}

static bool end_spool(const struct source_reader *reader, struct error *err)
{
    struct source *source = reader->source;
    const int64_t start_s = reader->facts.start_s;
    source->step = loose_objects_replay(reader->spooled, start_s, &source->spooled, err);
    if (source->step == NULL)
        return false;
    const int64_t first_s = step_at_depth(source->step, 0)->time_s;
    if (start_s > 0 && first_s > start_s)
        return fail(err, "--now is outside the archive, which starts at %s", utc_iso(first_s).text);
    if (reader->facts.is_last && start_s >= source->step->time_s)
        return fail(err, "--now is outside the archive, which ends at %s",
                    utc_iso(source->step->time_s).text);
    return true;
}

static bool begin_event(void *context, const struct input_event *event, struct error *err)
{
    struct source_reader *reader = context;
    const char *before = reader->source->position.session;
    const char *session = event->position.session;
    reader->facts.starts_session =
        *before != '\0' && *session != '\0' && strcmp(before, session) != 0;
    reader->is_in_session = *session != '\0' && strcmp(before, session) == 0;
    const bool follows_snapshot = reader->source->is_exact && event->repository == NULL;
    *reader->source = (struct source){.progress = reader->source->progress,
                                      .position = event->position,
                                      .spooled.last_s = reader->source->spooled.last_s};
    if (event->kind == INPUT_SPOOL)
        return begin_spool(reader, err);
    reader->is_delta = event->kind == INPUT_DELTA;
    reader->source->is_exact = *session != '\0' && (!reader->is_delta || follows_snapshot);
    if (!reader->is_delta)
        return true;
    reader->is_hearsay = !follows_snapshot;
    if (!importer_has_state(reader->importer) &&
        importer_end_state(reader->importer, (struct state_facts){0}, err) == NULL)
        return false;
    importer_keep_others(reader->importer);
    return true;
}

static bool take_item(void *context, const struct rrdp_item *item, const char *path,
                      struct error *err)
{
    const struct source_reader *reader = context;
    if (reader->is_delta && !importer_wants(reader->importer, item->uri))
        return true;
    const struct file *held =
        reader->is_delta ? file_set_find(importer_files(reader->importer), item->uri) : NULL;
    if (reader->is_hearsay)
        importer_claim(reader->importer, item->uri, item->has_hash ? &item->hash : NULL);
    else if (reader->is_delta &&
             (item->has_hash ? held == NULL || !digest_equal(&held->hash, &item->hash)
                             : held != NULL))
        return fail(err, "the delta does not fit the state before it, at %s", item->uri);
    if (item->kind == RRDP_WITHDRAW)
        return held == NULL || importer_withdraw(reader->importer, held, err);
    return importer_add(reader->importer, item->uri, item->content, path, err);
}

/* If no manifest is where it belongs, the files were renamed or moved. */
static bool check_is_cache(const struct source *source, struct error *err)
{
    const struct survey *survey = &source->survey;
    if (survey->objects == survey->objects_by_type[OBJECT_OTHER] &&
        survey->objects == survey->unparsed + survey->empty)
        return fail(err, "it holds no RPKI objects; a cache has them under HOST/MODULE/");
    if (survey->current_manifests > 0 || survey->misplaced == NULL)
        return true;
    return fail(err, "no manifest is where it belongs: %s should be %s",
                uri_cache_path(survey->misplaced->uri), survey->misplaced_location);
}

static bool end_event(void *context, const struct input_event *event, struct error *err)
{
    const struct source_reader *reader = context;
    struct source *source = reader->source;
    if (event->kind == INPUT_SPOOL)
        return end_spool(reader, err);
    source->omissions = event->omissions;
    const bool is_snapshot = event->position.serial > 0;
    if (!reader->is_delta && !reader->is_in_session &&
        !importer_carry_over(reader->importer, is_snapshot, &source->absences, err))
        return false;
    source->step = importer_end_state(reader->importer, reader->facts, err);
    if (source->step == NULL)
        return false;
    /* A server starts with an empty snapshot, but that alone is no repository. */
    const bool is_alone = reader->facts.is_last && source->step->parent == NULL;
    const bool is_empty = importer_files(reader->importer).count == 0;
    if (reader->is_delta || (is_empty && is_snapshot && !is_alone))
        return true;
    /* The chosen host may yet appear. */
    if (is_empty && !importer_check_host(reader->importer, &(struct error){0}))
        return true;
    if (!survey_take(importer_files(reader->importer), source->step->time_s, &source->survey, err))
        return false;
    return check_is_cache(source, err);
}

bool source_read(struct importer *importer, const struct input_part *part, struct state_facts facts,
                 struct source *source, struct error *err)
{
    struct source_reader reader = {.importer = importer, .source = source, .facts = facts};
    const struct input_sink sink = {.context = &reader,
                                    .begin = begin_event,
                                    .take = take_item,
                                    .end = end_event,
                                    .take_spooled = take_spooled,
                                    .progress = source->progress};
    const bool ok = part->read(part, &sink, err);
    loose_objects_free(reader.spooled);
    return ok;
}

bool source_add_folder(struct importer *importer, const char *folder, struct error *err)
{
    struct source_reader reader = {.importer = importer};
    const struct input_sink sink = {.context = &reader, .take = take_item};
    return validator_cache_read(&sink, folder, SOURCE_FOLDER, &(struct omissions){0}, err);
}

static void add_absences(struct buf *out, size_t start, const struct absences *absences)
{
    if (absences->carried_files > 0)
        buf_printf(out,
                   "%sabsent, but kept from the state before, as nothing withdrew them: files %s, "
                   "whole CAs %s",
                   out->len > start ? "; " : "", format_count(absences->carried_files).text,
                   format_count(absences->carried_cas).text);
    if (absences->late_cas > 0)
        buf_printf(out, "%sCAs that the state before certified but lacked count as new: %s",
                   out->len > start ? "; " : "", format_count(absences->late_cas).text);
}

void source_add_warning(struct buf *out, const struct source *source)
{
    const struct survey *survey = &source->survey;
    const struct {
        uint64_t count;
        const char *noun;
        const char *remark;
    } findings[] = {
        {survey->ber, "object", "in BER"},
        {survey->empty, "empty file", NULL},
        {survey->unparsed, "file", "that cannot be parsed"},
        {survey->unlisted, "unlisted file", "(on no current manifest, so out of Erik's reach)"},
        {survey->missing, "missing file", "(on a manifest, but absent or different)"},
        {source->spooled.absent, "missing file", "(on a manifest, but never logged)"},
        {survey->expired_manifests, "manifest", "expired by the data's time"},
        {survey->misplaced_manifests, "manifest", "in another place than its certificate names"},
        {survey->small_manifests, "manifest", "under the 1,000 B that Erik's syntax asks for"},
    };
    const size_t start = out->len;
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        if (findings[i].count > 0)
            buf_printf(out, "%s%s %s%s%s%s", out->len > start ? "; " : "carried as found: ",
                       format_count(findings[i].count).text, findings[i].noun,
                       findings[i].count > 1 ? "s" : "", findings[i].remark ? " " : "",
                       findings[i].remark ? findings[i].remark : "");
    }
    if (survey->early_manifests > 0)
        buf_printf(out, "%sthe data is judged at %s (--now sets that), before the date of ",
                   out->len > start ? "; " : "", utc_iso(source->step->time_s).text);
    for (size_t i = 0; i < MIN_OF(survey->early_manifests, COUNT_OF(survey->first_early)); i++)
        buf_printf(out, "%s%s (%s)", i > 0 ? ", " : "", survey->first_early[i]->uri,
                   utc_iso(object_of(survey->first_early[i])->manifest->this_update_s).text);
    if (survey->early_manifests > COUNT_OF(survey->first_early))
        buf_printf(out, " and %s more",
                   format_count(survey->early_manifests - COUNT_OF(survey->first_early)).text);
    if (survey->refused_manifest != NULL)
        buf_printf(out, "%s%s: %s", out->len > start ? "; " : "", survey->refused_manifest->uri,
                   survey->refusal.message);
    add_absences(out, start, &source->absences);
    const uint64_t strays = source->omissions.strays;
    const uint64_t older = source->omissions.older_copies;
    if (strays > 0)
        buf_printf(out, "%sleft out: %s link%s or stray file%s (no object under HOST/MODULE/)",
                   out->len > start ? "; " : "", format_count(strays).text, strays > 1 ? "s" : "",
                   strays > 1 ? "s" : "");
    if (source->spooled.unplaced > 0)
        buf_printf(out, "%sleft out, as no current manifest leads to them: %s of its objects",
                   out->len > start ? "; " : "", format_count(source->spooled.unplaced).text);
    if (older > 0)
        buf_printf(out, "%sleft out: %s older cop%s (for successive states, give --from for each)",
                   out->len > start ? "; " : "", format_count(older).text, older > 1 ? "ies" : "y");
}
