#include "sim/tools/suite_table.h"

#include <math.h>

#include "base/clock.h"
#include "corpus/crypto/signer.h"
#include "corpus/shape/shape.h"

enum {
    NAME,
    KEY,
    SIGNATURE,
    CA_CERT,
    EE_CERT,
    CRL,
    ROA,
    MANIFEST,
    IDENTIFIERS,
    SIGN_US,
    VERIFY_US,
    WIDTH
};

static const struct column object_columns[WIDTH] = {
    {"suite", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
    {"key_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"signature_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"ca_cert_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"ee_cert_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"crl_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"roa_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"manifest_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
    {"identifiers", COLUMN_HEADLINE, VALUE_TEXT, QUANTITY_COUNT},
    {"sign_us", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_COUNT},
    {"verify_us", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_COUNT},
};

static bool measure_file(const struct product *product, struct value *row, struct error *err)
{
    const struct file *file = &product->object.file;
    const struct ca *ca = product->kind == PRODUCT_CERTIFICATE ? product->subject : product->ca;
    static const size_t columns[] = {[PRODUCT_CERTIFICATE] = CA_CERT,
                                     [PRODUCT_CRL] = CRL,
                                     [PRODUCT_MANIFEST] = MANIFEST,
                                     [PRODUCT_SIGNED] = ROA};
    if (strcmp(ca->name, "child") != 0)
        return true;
    row[columns[product->kind]] = value_integer(file->size);
    if (product->kind != PRODUCT_SIGNED)
        return true;
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_object_free) struct parsed_object parsed = {0};
    if (!object_read(file, &bytes, err) || !parse_object(buf_span(&bytes), &parsed, err))
        return false;
    row[EE_CERT] = value_integer(parsed.x509.len);
    return true;
}

static bool measure_objects(const struct suite *suite, struct value *row, struct error *err)
{
    const struct shape_request request = {.shape = shape_find("single-ca"), .roas = 1};
    const struct placement placement = {.trust_anchor = suite, .ca = suite, .ee = suite};
    SCOPED_MEMORY struct ca_outlines plans = {0};
    if (!shape_outline(&request, &plans, err))
        return false;
    struct corpus *corpus = corpus_new(1, NULL);
    bool ok = generate_baseline(corpus, &plans, &placement, err);
    for (size_t i = 0; ok && i < corpus->baseline->change_count; i++)
        ok = measure_file(product_of(corpus->baseline->changes[i].after), row, err);
    corpus_free(corpus);
    return ok;
}

struct signing_trial {
    struct signer *signer;
    struct key key;
    uint64_t message[128]; /* about as long as what a certificate's signature covers */
    struct buf signature;
    struct error *err;
};

static bool sign_once(struct signing_trial *trial)
{
    /* How long ML-DSA takes depends on the message. */
    trial->message[0]++;
    buf_clear(&trial->signature);
    return signer_sign(trial->signer, &trial->key, span_of(trial->message, sizeof trial->message),
                       &trial->signature, trial->err);
}

static bool verify_once(struct signing_trial *trial)
{
    return signer_verify(trial->signer, &trial->key, span_of(trial->message, sizeof trial->message),
                         buf_span(&trial->signature)) ||
           fail(trial->err, "a signature did not verify");
}

static bool time_operation(struct signing_trial *trial, bool (*operation)(struct signing_trial *),
                           struct value *mean_us)
{
    enum { LEAST_NS = 200 * NS_PER_MS };
    const int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t spent_ns = 0;
    double runs = 0;
    while (spent_ns < LEAST_NS) {
        if (!operation(trial))
            return false;
        runs++;
        spent_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    }
    *mean_us = value_real(round_significant((double)spent_ns / 1000 / runs, 3));
    return true;
}

static bool measure_times(const struct suite *suite, struct value *row, struct error *err)
{
    if (!signer_offers(suite))
        return true;
    struct signing_trial trial = {.signer = signer_new(1), .key = {.suite = suite}, .err = err};
    /* Asking for the public key makes the private one, before any clock starts. */
    const bool ok = signer_prepare_rsa(trial.signer, 1, 1, err) &&
                    signer_add_public_key(trial.signer, &trial.key, &trial.signature, err) &&
                    time_operation(&trial, sign_once, &row[SIGN_US]) &&
                    time_operation(&trial, verify_once, &row[VERIFY_US]);
    buf_free(&trial.signature);
    signer_free(trial.signer);
    return ok || fail_in(err, "%s", suite->name);
}

bool suite_table_objects(const struct settings *settings, struct sheet *sheet, struct error *err)
{
    const struct setting *names = &settings->of[OPTION_SUITE];
    const bool is_timed = value_equal(settings_value(settings, OPTION_BENCH), value_flag(true));
    *sheet = (struct sheet){.columns = object_columns, .column_count = is_timed ? WIDTH : SIGN_US};
    for (size_t i = 0; i < names->values.count; i++) {
        const struct suite *suite = settings_suite(settings, names->values.items[i].text);
        if (suite == NULL)
            continue;
        struct value row[WIDTH] = {
            value_text(suite->name), value_integer(suite->key_bytes),
            value_integer(suite->signature_bytes),
            [IDENTIFIERS] = value_text(
                suite->identifiers == IDENTIFIERS_STANDARD ? "standard" : "not standard")};
        if (!measure_objects(suite, row, err))
            return false;
        if (is_timed && !measure_times(suite, row, err))
            return false;
        sheet_add_row(sheet, row);
    }
    return true;
}

/* Appendix A.5: 110 certificates, 10 CRLs, 10 manifests and 100 ROAs. */
static uint64_t draft_repository_bytes(const struct suite *suite)
{
    const uint64_t signature = suite->signature_bytes;
    return 110 * (1500 + suite->key_bytes + signature) + 10 * (600 + signature) +
           10 * (1500 + signature) + 100 * (200 + signature);
}

void suite_table_draft_ratios(const struct settings *settings, struct sheet *sheet)
{
    static const struct column columns[] = {
        {"suite", COLUMN_AXIS, VALUE_TEXT, QUANTITY_COUNT},
        {"repo_bytes", COLUMN_HEADLINE, VALUE_INTEGER, QUANTITY_COUNT},
        {"ratio", COLUMN_HEADLINE, VALUE_REAL, QUANTITY_COUNT}};
    const struct setting *names = &settings->of[OPTION_SUITE];
    const double rsa_bytes = (double)draft_repository_bytes(suite_find(SUITE_RSA));
    *sheet = (struct sheet){.columns = columns, .column_count = COUNT_OF(columns)};
    for (size_t i = 0; i < names->values.count; i++) {
        const uint64_t bytes =
            draft_repository_bytes(settings_suite(settings, names->values.items[i].text));
        const struct value row[] = {names->values.items[i], value_integer(bytes),
                                    value_real(round((double)bytes / rsa_bytes * 1e4) / 1e4)};
        sheet_add_row(sheet, row);
    }
}
