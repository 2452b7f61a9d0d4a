#include "sim/tools/inspect/inspect.h"

#include "base/utc.h"
#include "sim/input/source.h"
#include "sim/tools/inspect/files.h"

/* Reads every state of a plan, and surveys the last. */
static bool read_states(struct importer *importer, const struct input_plan *states, int64_t now_s,
                        struct source *source, struct error *err)
{
    for (size_t i = 0; i < states->count; i++) {
        const struct state_facts facts = source_facts(states, i, now_s);
        source->progress->part = i;
        if (!source_read(importer, &states->items[i], facts, source, err))
            return false;
    }
    if (source->step == NULL)
        return false;
    return states->count == 1 ||
           survey_take(importer_files(importer), source->step->time_s, &source->survey, err);
}

static bool describe_cache(struct description *description, const struct input_plan *states,
                           int64_t now_s, struct error *err)
{
    struct corpus *corpus = corpus_new(0, NULL);
    struct importer *importer = importer_new(corpus);
    SCOPED(input_progress_end)
    struct input_progress progress = {.show = states->show_progress, .parts = states->count};
    struct source source = {.progress = &progress};
    const bool ok = read_states(importer, states, now_s, &source, err);
    if (ok) {
        const struct survey *survey = &source.survey;
        description->is_judged = true;
        description_add_text(description, "kind",
                             source.position.serial > 0 ? "RRDP history" : "cache");
        if (source.position.serial > 0)
            description_add_count(description, "states", states->count);
        description_add_text(description, "time", utc_iso(source.step->time_s).text);
        description_add_count(description, "hosts", corpus->hosts.count);
        description_add_count(description, "modules", corpus->modules.count);
        description_add_count(description, "objects", survey->objects);
        description_add_count(description, "object_bytes", survey->bytes);
        description_add_counts_by_type(description, survey->objects_by_type, survey->bytes_by_type);
        description_add_count(description, "current_manifests", survey->current_manifests);
        description_add_count(description, "expired_manifests", survey->expired_manifests);
        description_add_count(description, "early_manifests", survey->early_manifests);
        description_add_count(description, "in_ber", survey->ber);
        description_add_count(description, "empty", survey->empty);
        description_add_count(description, "unparsed", survey->unparsed);
        description_add_count(description, "unlisted", survey->unlisted);
        description_add_count(description, "missing", survey->missing);
        description_add_count(description, "left_out", source.omissions.strays);
        description_add_count(description, "copies", source.omissions.copies);
        description_add_count(description, "older_copies", source.omissions.older_copies);
    }
    importer_free(importer);
    corpus_free(corpus);
    return ok;
}

static bool describe_plan(struct description *description, const char *path, int64_t now_s,
                          struct input_plan *plan, struct error *err)
{
    if (!input_list(path, plan, err) || !input_finish(plan, &(struct input_choice){0}, err))
        return false;
    if (plan->archive.deltas == 0)
        return describe_cache(description, plan, now_s, err);
    describe_tree(description, plan);
    return true;
}

bool inspect_path(const char *path, int64_t now_s, struct input_plan *plan,
                  struct description *description, struct error *err)
{
    enum source_form form;
    description->sheet.columns = description->columns;
    description_add_text(description, "path", path);
    if (!source_form_of(path, &form, err))
        return false;
    bool ok = false;
    if (form == SOURCE_XML)
        ok = describe_rrdp(description, path, err) || source_blame_damage(path, err);
    else if (form == SOURCE_CCR)
        ok = describe_ccr(description, path, err);
    else if (form == SOURCE_OTHER)
        ok = describe_der_file(description, path, err);
    else
        ok = describe_plan(description, path, now_s, plan, err);
    if (ok)
        sheet_add_row(&description->sheet, description->values);
    return ok;
}
