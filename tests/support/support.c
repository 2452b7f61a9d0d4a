#include "tests/support/support.h"

#include <curl/curl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/rng.h"
#include "corpus/ca/edit.h"
#include "corpus/real/project.h"
#include "sim/config/profile.h"
#include "sim/input/source.h"

/* cmocka leaves a failed test by longjmp, so helpers keep what they hand out here. */
static struct {
    struct arena arena;
    struct error error;
    struct buf folder;
    struct map vault;
} kept;

int enter_scratch_folder(void **state)
{
    (void)state;
    const char *given = getenv("RPKISIM_TEST_DATA");
    char *data = realpath(given != NULL ? given : RPKISIM_SOURCE "/../shared/data", NULL);
    const int result = setenv("RPKISIM_TEST_DATA", data != NULL ? data : "", 1);
    free(data);
    umask(022);
    /* Daemons that drop their privileges must be able to read it. */
    return result != 0 || !fs_make_temporary_folder(&kept.folder, ERR) ||
           chmod(buf_text(&kept.folder), 0755) != 0 || chdir(buf_text(&kept.folder)) != 0;
}

int leave_scratch_folder(void **state)
{
    (void)state;
    return chdir("/") != 0 || !fs_remove_tree(buf_text(&kept.folder), ERR);
}

struct error *last_error(void)
{
    return &kept.error;
}

_Noreturn void stop_test(const char *file, int line, const char *message)
{
    print_error("%s\n", message);
    _fail(file, line);
    abort();
}

const char *text(const char *format, ...)
{
    char *made = NULL;
    va_list args;
    va_start(args, format);
    const int len = vasprintf(&made, format, args);
    va_end(args);
    if (len < 0)
        memory_exhausted();
    const char *copy = arena_text(&kept.arena, span_of(made, (size_t)len));
    free(made);
    return copy;
}

void check_near(const char *what, double actual, double expected, double share, double slack)
{
    print_message("%s: %.8g against %.8g (%+.2f%%)\n", what, actual, expected,
                  expected > 0 ? 100 * (actual / expected - 1) : 0);
    CHECK(fabs(actual - expected) <= fmax(share * expected, slack), "%s is too far off", what);
}

double libcurl_upward_excess(void)
{
    return curl_version_info(CURLVERSION_NOW)->version_num >= 0x080000 ? 0.25 : 0;
}

void skip_because(const char *reason)
{
    CHECK(getenv("CI") == NULL, "CI may skip nothing: %s", reason);
    print_message("skipped: %s\n", reason);
    skip();
}

void need_program(const char *name)
{
    for (struct span rest = span_of_text(getenv("PATH")); rest.len > 0;) {
        const struct span folder = span_take_until(&rest, ':');
        if (access(text("%.*s/%s", SPAN_ARGS(folder), name), X_OK) == 0)
            return;
    }
    skip_because(text("%s is not installed", name));
}

const char *data_path(const char *relative)
{
    const char *folder = getenv("RPKISIM_TEST_DATA");
    if (folder == NULL || *folder == '\0')
        skip_because("RPKISIM_TEST_DATA names no folder of real RPKI data");
    return text("%s/%s", folder, relative);
}

struct span read_whole(const char *path)
{
    struct buf bytes = {0};
    MUST(fs_read(path, sink_into(&bytes), ERR));
    const struct span copy = span_of(arena_text(&kept.arena, buf_span(&bytes)), bytes.len);
    buf_free(&bytes);
    return copy;
}

struct corpus *generated_corpus(struct shape_request request, const char *suite_name, uint64_t seed)
{
    const struct suite *suite = suite_find(suite_name);
    struct ca_outlines plans = {0};
    struct corpus *corpus = corpus_new(seed, NULL);
    MUST(corpus && shape_outline(&request, &plans, ERR) &&
         generate_baseline(corpus, &plans,
                           &(struct placement){.trust_anchor = suite, .ca = suite, .ee = suite},
                           ERR));
    ARRAY_FREE(&plans);
    return corpus;
}

struct corpus *imported_corpus(const char *const *paths, size_t count, const struct step **last)
{
    struct corpus *corpus = corpus_new(1, NULL);
    corpus->imported = corpus_new(1, NULL);
    struct importer *importer = importer_new(corpus->imported);
    SCOPED(input_plan_free) struct input_plan plan = {0};
    for (size_t i = 0; i < count; i++)
        MUST(input_list(paths[i], &plan, ERR));
    for (size_t i = 0; i < plan.count; i++) {
        struct source source = {0};
        MUST(source_read(importer, &plan.items[i], (struct state_facts){0}, &source, ERR));
        *last = source.step;
    }
    importer_free(importer);
    MUST(*last = project_history(corpus, *last, &(struct placement){0}, ERR));
    return corpus;
}

const struct step *random_step(struct corpus *corpus, const struct step *step, uint64_t most)
{
    struct rng rng = rng_for(corpus->seed, "test history", step->depth, 0);
    struct editor editor;
    struct edits edits = {0};
    struct map touched = {0};
    editor_open(&editor, corpus, step);
    for (uint64_t left = rng_below(&rng, most + 1); left > 0; left--) {
        static const enum edit_kind kinds[] = {EDIT_REPLACE_ROA, EDIT_WITHDRAW_ROA, EDIT_ADD_ROA,
                                               EDIT_REISSUE, EDIT_ROLL_KEY};
        struct edit edit = {.kind = kinds[rng_below(&rng, 13) / 3],
                            .ca = (uint32_t)rng_below(&rng, corpus->ca_count)};
        const struct issued_manifest *manifest = editor.manifests[edit.ca];
        const struct file *file = &manifest->product.object.file;
        if (edit.kind == EDIT_REPLACE_ROA || edit.kind == EDIT_WITHDRAW_ROA) {
            file = paged_at(manifest->files, rng_below(&rng, manifest->files.count));
            MUST(file != NULL);
            edit.target = product_of(file);
        }
        if ((edit.target != NULL && object_type_of(file->uri) != OBJECT_ROA) ||
            (edit.kind == EDIT_ROLL_KEY && !editor_can_roll(&editor, edit.ca)) ||
            (edit.kind != EDIT_ADD_ROA && map_get(&touched, span_of_text(file->uri))))
            continue;
        map_put(&touched, span_of_text(file->uri), file);
        ARRAY_PUSH(&edits, edit);
    }
    MUST(editor_commit(&editor, &edits, step->time_s + 600, ERR));
    map_free(&touched);
    ARRAY_FREE(&edits);
    editor_free(&editor);
    return editor.step;
}

static bool put_in_memory(void *context, const struct digest *hash, struct span bytes,
                          struct error *err)
{
    (void)context, (void)err;
    const struct span copy = span_of(arena_copy(&kept.arena, bytes.data, bytes.len, 1), bytes.len);
    map_put(&kept.vault, digest_span(arena_copy(&kept.arena, hash, 1, sizeof *hash)),
            arena_copy(&kept.arena, &copy, 1, sizeof copy));
    return true;
}

static bool get_from_memory(void *context, const struct digest *hash, struct buf *out,
                            struct error *err)
{
    (void)context;
    const struct span *bytes = map_get(&kept.vault, digest_span(hash));
    if (bytes != NULL)
        buf_add(out, *bytes);
    return bytes != NULL || fail(err, "the client never received this content");
}

struct vault memory_vault(void)
{
    map_free(&kept.vault);
    return (struct vault){put_in_memory, get_from_memory, NULL};
}

struct sync_result sync_once(struct store_set *stores, struct origin *origin, bool compresses)
{
    struct trace trace = {
        .options = {.compression = compresses ? COMPRESSION_STANDARD : COMPRESSION_NONE,
                    .version = HTTP_2,
                    .concurrency = 100}};
    struct sync_result poll = {0};
    origin->site.bodies = body_cache_new((struct body_cache_limits){0});
    MUST(sync_in_process(stores, origin, &trace, &poll, ERR));
    body_cache_free(origin->site.bodies);
    trace_free(&trace);
    return poll;
}

struct parameters random_erik(uint64_t seed)
{
    struct rng rng = rng_for(seed, "test erik", 0, 0);
    const uint64_t most = rng_below(&rng, 2) == 0 ? 8 : UINT64_C(1) << rng_below(&rng, 17);
    const uint64_t partitions = 1 + rng_below(&rng, most);
    const uint64_t depth = 1 + rng_below(&rng, 2);
    const uint64_t segment_s = 1 + rng_below(&rng, 1800);
    const uint64_t segments = 1 + rng_below(&rng, 5);
    struct profiles profiles = {0};
    MUST(profiles_override(
        &profiles,
        text("erik.partitions=%u erik.depth=%u erik.segment-length=%us erik.segments=%u",
             (unsigned)partitions, (unsigned)depth, (unsigned)segment_s, (unsigned)segments),
        ERR));
    return profiles.parameters;
}
