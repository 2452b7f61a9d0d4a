#include "tests/support/archives.h"
#include "tests/support/forged.h"

#include "base/utc.h"
#include "corpus/ca/issue.h"

/* Three hosts. The first certifies the others, and their CAs have 6, 10 and 4 ROAs. */
#define SHAPE                                                                                      \
    "shape-version: 2\nhosts:\n- {name: a.example.net, cas: 3, roas: 6}\n"                         \
    "- {name: b.example.net, parent: a, cas: 1, roas: 10}\n"                                       \
    "- {name: c.example.net, parent: a, cas: 1, roas: 4}\n"

enum { FAR_ROAS = 10, OTHER_ROAS = 4, ALL_ROAS = 20 };

/* A repository whose CAs can be made to do what no workload does. */
struct world {
    struct generated_history *history;
    struct issuance issuance;
    struct listing listing;
    struct file_changes changes;
    const struct ca *far; /* the CA on the second host */
};

static const struct issued_manifest *manifest_of(const struct world *world, uint32_t ca)
{
    const struct issued_manifest *found = NULL;
    for (size_t i = 0; i < world->listing.files.count; i++) {
        const struct file *file = world->listing.files.items[i];
        if (object_of(file)->manifest != NULL && product_of(file)->ca->index == ca)
            found = (const void *)file;
    }
    MUST(found != NULL);
    return found;
}

static struct world open_world(void)
{
    write_text("shape.yaml", SHAPE);
    must_run("rm -rf 0 1 2 3");
    struct world world = {
        .history = generate_history("--shape ./shape.yaml --suite p256 --scenario initial")};
    world.issuance.corpus = world.history->repository.corpus;
    listing_seek(&world.listing, world.issuance.corpus->baseline);
    world.far =
        product_of(file_set_under(listing_files(&world.listing), SPAN("rsync://b.")).items[0])->ca;
    write_cache(world.listing.step, "0");
    return world;
}

static void close_world(struct world *world)
{
    issuance_free(&world->issuance);
    listing_free(&world->listing);
    free_history(world->history);
}

static int64_t next_time_s(const struct world *world)
{
    return world->listing.step->time_s + 600;
}

static void publish(struct world *world, const struct product *product)
{
    const struct file *file = &product->object.file;
    const struct file_change change = {file_set_find(listing_files(&world->listing), file->uri),
                                       file};
    ARRAY_PUSH(&world->changes, change);
}

/* What a CA does besides reissuing its manifest and CRL. */
struct deed {
    const struct product *revokes;
    const struct product *unlists;  /* though it stays published */
    const struct product *replaces; /* the file of that name */
    const struct ca *renamed;       /* the CA with a new name for its manifest, which starts at 1 */
};

static void reissue(struct world *world, uint32_t index, struct deed deed)
{
    const struct issued_manifest *old = manifest_of(world, index);
    const struct crl_time when = {.time_s = next_time_s(world), .clock_s = 1};
    const struct revocation *newest = old->crl->newest;
    if (deed.revokes != NULL)
        MUST(product_revoke(deed.revokes, when, &world->issuance.corpus->arena, &newest, ERR));
    const struct issued_crl *crl =
        issue_crl(&world->issuance, deed.renamed != NULL ? deed.renamed : old->product.ca, NULL,
                  deed.renamed != NULL ? 1 : old->crl->number + 1, newest, when, DAY_S);
    SCOPED_MEMORY struct file_list files = {0};
    for (size_t i = 0; i < old->files.count; i++) {
        const struct product *listed = product_of(paged_at(old->files, i));
        if (listed->kind == PRODUCT_CRL)
            listed = &crl->product;
        if (deed.replaces != NULL &&
            strcmp(listed->object.file.uri, deed.replaces->object.file.uri) == 0)
            listed = deed.replaces;
        if (&listed->object.file != paged_at(old->files, i))
            publish(world, listed);
        if (listed != deed.unlists)
            ARRAY_PUSH(&files, &listed->object.file);
    }
    publish(world,
            &issue_manifest(&world->issuance, deed.renamed != NULL ? NULL : old, crl,
                            paged_keep(file_list_view(&files), &world->issuance.corpus->arena), 0)
                 ->product);
}

/* Writes the new state to a folder that is named after its depth. */
static void commit(struct world *world)
{
    const struct step *step = issuance_commit(&world->issuance, world->listing.step,
                                              next_time_s(world), &world->changes, ERR);
    MUST(step != NULL);
    listing_seek(&world->listing, step);
    write_cache(step, text("%u", step->depth));
}

static const struct product *far_roa(const struct world *world, size_t place)
{
    const struct paged_set files = manifest_of(world, world->far->index)->files;
    size_t at = 0;
    while (!product_is_roa_of(product_of(paged_at(files, at)), world->far) || place-- > 0)
        at++;
    return product_of(paged_at(files, at));
}

static const struct product *far_certificate(const struct world *world)
{
    return manifest_certificate(manifest_of(world, world->far->parent), world->far);
}

static const struct product *expiring(struct world *world, const struct product *product,
                                      int64_t expires_s)
{
    struct product draft = *product;
    draft.expires_s = expires_s;
    return issuance_draft(&world->issuance, &draft, sizeof draft);
}

static double payloads(const char *options)
{
    must_run(text("rpkisim corpus %s --force --out out", options));
    const json_t *row = json_array_get(records_of("compare out/expected.ccr out/expected.ccr"), 1);
    assert_string_equal(text_in(row, "state"), "ROA payloads");
    return number_in(row, "in_both");
}

/* Each ROA has one payload. No projection or reshaping may change their number. */
static void check_payloads(const char *states, double expected)
{
    static const char *const options[] = {"--seed 1", "--suite ed25519 --migration parallel",
                                          "--aggregate-roas by-as", "--max-ca-objects 5"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *line = text("%s %s", states, options[i]);
        check_near(line, payloads(line), expected, 0, 0);
    }
}

TEST(a_roa_that_is_revoked_or_expired_has_no_payload)
{
    struct world world = open_world();
    check_payloads("--from 0", ALL_ROAS);
    reissue(&world, world.far->index, (struct deed){.revokes = far_roa(&world, 7)});
    commit(&world);
    check_payloads("--from 1", ALL_ROAS - 1);
    check_payloads("--from 0 --from 1", ALL_ROAS - 1);
    const struct product *roa = expiring(&world, far_roa(&world, 0), next_time_s(&world) + 1);
    reissue(&world, world.far->index, (struct deed){.replaces = roa});
    commit(&world);
    reissue(&world, world.far->parent, (struct deed){0});
    commit(&world);
    check_payloads("--from 2", ALL_ROAS - 1);
    check_payloads("--from 2 --from 3", ALL_ROAS - 2);
    close_world(&world);
}

TEST(a_ca_that_lacks_a_file_has_none_until_it_is_back)
{
    struct world world = open_world();
    write_cache(world.listing.step, "1");
    write_text(text("1/%s", far_roa(&world, 7)->object.file.uri + strlen("rsync://")), "spoilt");
    check_payloads("--from 1", ALL_ROAS - FAR_ROAS);
    check_payloads("--from 0 --from 1", ALL_ROAS - FAR_ROAS);
    check_payloads("--from 0 --from 1 --from 0", ALL_ROAS);
    close_world(&world);
}

static void check_unpolled(const char *states, const char *like)
{
    static const char *const fidelities[] = {"bytes", "sizes"};
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *run =
            text("run --jobs 1 --protocol rrdp,rsync,erik --fidelity %s", fidelities[i]);
        const json_t *got = records_of(text("%s %s", run, states));
        const json_t *wanted = records_of(text("%s %s", run, like));
        assert_int_equal(json_array_size(got), 3);
        for (size_t j = 0; j < 3; j++) {
            const json_t *record = json_array_get(got, j);
            assert_string_equal(text_in(record, "outcome"), "ok");
            assert_int_equal(number_in(record, "requests"),
                             number_in(json_array_get(wanted, j), "requests"));
            assert_int_equal(number_in(record, "connections"),
                             number_in(json_array_get(wanted, j), "connections"));
        }
    }
}

TEST(a_disowned_ca_has_none_and_is_not_polled)
{
    enum { REVOKED, UNLISTED, EXPIRED, WITHDRAWN, WAYS };
    for (int way = 0; way < WAYS; way++) {
        struct world world = open_world();
        const struct product *certificate = far_certificate(&world);
        struct deed deed = {.unlists = certificate};
        if (way == REVOKED)
            deed = (struct deed){.revokes = certificate};
        if (way == EXPIRED)
            deed =
                (struct deed){.replaces = expiring(&world, certificate, next_time_s(&world) - 1)};
        if (way == WITHDRAWN)
            ARRAY_PUSH(&world.changes, ((struct file_change){.before = &certificate->object.file}));
        reissue(&world, world.far->parent, deed);
        commit(&world);
        check_payloads("--from 1", ALL_ROAS - FAR_ROAS);
        check_payloads("--from 0 --from 1", ALL_ROAS - FAR_ROAS);
        must_run("cp -r 0 2");
        must_run("cp -r 1 3");
        must_run("rm -r 2/b.example.net 3/b.example.net");
        check_unpolled("--from 0 --from 1", "--from 2 --from 3");
        CONTAINS(run_program("rpkisim run --protocol rrdp --from 1").errors,
                 "1 of 3, the first on b.example.net");
        close_world(&world);
    }
}

TEST(hosts_whose_parent_was_never_seen_count)
{
    struct world world = open_world();
    must_run("rm -r 0/a.example.net");
    check_payloads("--from 0", FAR_ROAS + OTHER_ROAS);
    assert_int_equal(
        number_in(only_record("run --from 0 --protocol rrdp --scenario initial"), "connections"),
        2);
    close_world(&world);
}

TEST(the_manifest_that_the_certificate_names_is_current)
{
    struct world world = open_world();
    struct ca renamed = *world.far;
    renamed.authority.manifest_uri = text("%srenamed.mft", renamed.authority.folder_uri);
    renamed.authority.crl_uri = text("%srenamed.crl", renamed.authority.folder_uri);
    struct product like = *far_certificate(&world);
    like.subject = &renamed;
    reissue(&world, renamed.index,
            (struct deed){.unlists = far_roa(&world, 0), .renamed = &renamed});
    commit(&world);
    check_payloads("--from 1", ALL_ROAS);
    assert_int_equal(number_in(only_record("run --from 1 --protocol erik --scenario initial"),
                               "unreachable_objects"),
                     2);
    const struct product *certificate =
        issue_certificate(&world.issuance, like.ca, &renamed, &like, next_time_s(&world));
    reissue(&world, like.ca->index, (struct deed){.replaces = certificate});
    commit(&world);
    check_payloads("--from 2", ALL_ROAS - 1);
    check_payloads("--from 1 --from 2", ALL_ROAS - 1);
    /* The parent's three files, and the new manifest and CRL, which had been there all along. */
    const json_t *record = only_record("run --from 1 --from 2 --protocol erik");
    assert_string_equal(text_in(record, "outcome"), "ok");
    assert_int_equal(number_in(record, "needed_objects"), 5);
    close_world(&world);
}

RUN_TESTS(T(a_roa_that_is_revoked_or_expired_has_no_payload),
          T(a_ca_that_lacks_a_file_has_none_until_it_is_back),
          T(a_disowned_ca_has_none_and_is_not_polled), T(hosts_whose_parent_was_never_seen_count),
          T(the_manifest_that_the_certificate_names_is_current))
