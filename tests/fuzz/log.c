/* Whatever the log, every figure must be a number, and the config must be one that run reads. */
#include "tests/fuzz/targets.h"

#include <math.h>
#include <unistd.h>

#include "sim/config/config.h"
#include "sim/tools/fit/census.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/memory_file.h"

static void check_sentence(void *context, const char *sentence)
{
    (void)context;
    EXPECT(strstr(sentence, "nan") == NULL && strstr(sentence, "inf") == NULL);
}

static void check_config(struct span yaml)
{
    const struct memory_file file = memory_file_with(yaml);
    SCOPED(settings_free) struct settings settings = {.command = COMMAND_RUN};
    struct error err;
    EXPECT_OK(config_read(file.path, &settings, &err) && settings_resolve(&settings, &err), &err);
    close(file.fd);
}

void fuzz_log(struct span input)
{
    const struct memory_file source = memory_file_with(input);
    SCOPED(census_free) struct census census = {0};
    struct error err;
    const bool ok = census_fit(&census, &(const char *){source.path}, 1, &err);
    close(source.fd);
    if (!ok)
        return;
    EXPECT(census.cold_share >= 0 && census.cold_share <= 1);
    for (size_t i = 0; i < census.kinds.count; i++)
        EXPECT(isfinite(census.kinds.items[i].clients) && isfinite(census.kinds.items[i].poll_s));
    census_warn(&census, (struct warner){check_sentence, NULL});
    SCOPED(sheet_free) struct sheet records = {0};
    census_records(&census, &records);
    SCOPED(buf_free) struct buf yaml = {0};
    if (census_add_config(&census, &yaml, &err))
        check_config(buf_span(&yaml));
}
