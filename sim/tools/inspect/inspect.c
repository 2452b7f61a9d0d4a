#include "sim/tools/inspect/inspect.h"

#include "base/utc.h"
#include "sim/tools/inspect/files.h"
#include "sim/workload/import/source.h"

static bool describe_cache(struct description *description, const char *path, struct error *err)
{
    struct corpus *corpus = corpus_new(0, NULL, err);
    struct importer *importer = corpus != NULL ? importer_new(corpus) : NULL;
    struct source source;
    const bool ok = importer != NULL ? source_read(importer, path, &source, err) : fail_memory(err);
    if (ok) {
        const struct survey *survey = &source.survey;
        description_add_text(description, "kind", "cache");
        description_add_text(description, "time", utc_iso(source.step->time_s).text);
        description_add_count(description, "hosts", corpus->hosts.count);
        description_add_count(description, "modules", corpus->modules.count);
        description_add_count(description, "objects", survey->objects);
        description_add_count(description, "object_bytes", survey->bytes);
        description_add_counts_by_type(description, survey->objects_by_type, survey->bytes_by_type);
        description_add_count(description, "current_manifests", survey->current_manifests);
        description_add_count(description, "expired_manifests", survey->expired_manifests);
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

bool inspect_path(const char *path, struct description *description, struct error *err)
{
    enum source_form form;
    description->sheet.columns = description->columns;
    description_add_text(description, "path", path);
    if (!source_form_of(path, &form, err))
        return false;
    bool ok = false;
    if (form == SOURCE_XML)
        ok = describe_rrdp(description, path, err);
    else if (form == SOURCE_CCR)
        ok = describe_ccr(description, path, err);
    else if (form == SOURCE_OTHER || form == SOURCE_ZSTD)
        ok = describe_der_file(description, path, err);
    else
        ok = describe_cache(description, path, err);
    return ok && (!description->ran_out_of_memory || fail_memory(err)) &&
           sheet_add_row(&description->sheet, description->values, err);
}
