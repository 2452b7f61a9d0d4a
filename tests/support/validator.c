#include "tests/support/validator.h"

#include <signal.h>
#include <unistd.h>

void need_validators(void)
{
    if (access("/usr/sbin/rpki-client", X_OK) != 0 || access("/usr/bin/fort", X_OK) != 0)
        skip_because("the packages rpki-client and fort-validator are not installed");
}

struct served serve_signed(const char *flags)
{
    need_validators();
    struct served served = {.program = start_program(text("rpkisim serve --sign real %s", flags))};
    await_line(&served.program, "step    0");
    served.ca_file = await_line(&served.program, "ca-file ");
    served.tal = await_line(&served.program, "tal     ");
    const char *module = await_line(&served.program, "rsync   rsync://");
    served.rsync_host = text("%.*s", (int)strcspn(module, "/"), module);
    return served;
}

void served_advance(struct served *served)
{
    assert_int_equal(write(served->program.input, "\n", 1), 1);
    await_line(&served->program, text("step    %u", ++served->step));
}

void served_stop(struct served *served)
{
    kill(served->program.pid, SIGTERM);
    assert_int_equal(finish_program(served->program).status, 0);
}

const char *validate(enum validator validator, const struct served *served, bool uses_rrdp,
                     const char *cache)
{
    /* As root, rpki-client drops to a user of its own. */
    must_run(text("mkdir -p -m 777 %s %s/objects %s/out %s/trust", cache, cache, cache, cache));
    must_run(text("rm -f %s/out/csv", cache));
    const char *path = "PATH=/usr/sbin:/usr/bin";
    /* With RRDP, rsync does not work, so that no fallback hides a fault. */
    const bool has_rsync = !uses_rrdp;
    if (validator == VALIDATOR_RPKI_CLIENT) {
        must_run(
            text("env -i %s SSL_CERT_FILE=%s rpki-client -c %s -e %s -t %s -d %s/objects %s/out",
                 path, served->ca_file, uses_rrdp ? "-r" : "-R", has_rsync ? "rsync" : "false",
                 served->tal, cache, cache));
    } else {
        must_run(text("cp %s %s/trust/ca.pem", served->ca_file, cache));
        must_run(text("openssl rehash %s/trust", cache));
        must_run(text(
            "env -i %s fort --mode=standalone --tal=%s --local-repository=%s/objects "
            "--http.ca-path=%s/trust --rsync.enabled=%s --http.enabled=%s --output.roa=%s/out/csv",
            path, served->tal, cache, cache, has_rsync ? "true" : "false",
            uses_rrdp ? "true" : "false", cache));
    }
    const char *lines = must_run(text("cut -d, -f1-3 %s/out/csv", cache));
    MUST(fs_write("payloads", span_of_text(strchr(lines, '\n') + 1), ERR));
    return must_run("sort -u payloads");
}
