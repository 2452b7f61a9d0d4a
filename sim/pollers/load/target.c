#include "sim/pollers/load/target.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/random.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "netem/io/process.h"

enum { PROOF_RANDOM_BYTES = 16, PROOF_TIMEOUT_S = 20, MOST_PROOF_BYTES = 1024 };

static bool is_ipv4_loopback(const struct addrinfo *address)
{
    struct sockaddr_in ipv4;
    if (address->ai_family != AF_INET)
        return false;
    memcpy(&ipv4, address->ai_addr, sizeof ipv4);
    return ntohl(ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

/* IPv4's loopback comes first, as only that has an address for each client. */
static bool look_up(struct load_target *target, struct span host, struct error *err)
{
    const size_t bracket = host.data[0] == '[';
    const char *name =
        arena_text(&target->arena, span_of(host.data + bracket, host.len - 2 * bracket));
    struct addrinfo *found = NULL;
    int status = getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return fail(err, "cannot find %s: %s", name, gai_strerror(status));
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *at = found; at != NULL && !is_ipv4_loopback(chosen);
         at = at->ai_next) {
        if (is_ipv4_loopback(at))
            chosen = at;
    }
    status = getnameinfo(chosen->ai_addr, chosen->ai_addrlen, target->place.address,
                         sizeof target->place.address, NULL, 0, NI_NUMERICHOST);
    target->is_loopback = is_ipv4_loopback(chosen) || strcmp(target->place.address, "::1") == 0;
    freeaddrinfo(found);
    return status == 0 || fail(err, "cannot find %s: %s", name, gai_strerror(status));
}

/* rsync would take a pattern in it for many paths. */
static bool is_plain_path(struct span path)
{
    for (size_t i = 0; i < path.len; i++) {
        const uint8_t byte = path.data[i];
        if (!text_is_letter(byte) && !text_is_digit(byte) && strchr("/-._~", byte) == NULL)
            return false;
    }
    return true;
}

/* 0 if the scheme is none of the three, or the port is out of range. */
static uint16_t port_of(const struct uri *uri)
{
    static const struct {
        const char *scheme;
        uint16_t port;
    } usual[] = {{"https", 443}, {"http", 80}, {"rsync", 873}};
    struct span digits = uri->authority;
    span_take(&digits, uri->host.len + 1);
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        uint64_t port = usual[i].port;
        if (span_equal(uri->scheme, span_of_text(usual[i].scheme)) &&
            (digits.len == 0 || text_to_uint(digits, &port)) && port <= UINT16_MAX)
            return (uint16_t)port;
    }
    return 0;
}

bool load_target_find(struct load_target *target, const char *url, struct error *err)
{
    SCOPED(buf_free) struct buf normal = {0};
    uri_add_normal(&normal, span_of_text(url));
    while (normal.len > 0 && normal.data[normal.len - 1] == '/')
        normal.len--;
    target->url = arena_text(&target->arena, buf_span(&normal));
    struct uri uri;
    if (!uri_split(span_of_text(target->url), &uri) || port_of(&uri) == 0 ||
        !is_plain_path(uri.path))
        return fail(err,
                    "'%s' is not the plain URL of a folder, such as https://localhost:8443/test or "
                    "rsync://localhost/test",
                    url);
    const bool is_rsync = span_equal(uri.scheme, SPAN("rsync"));
    if (is_rsync && uri.path.len == 0)
        return fail(err, "'%s' names no module", url);
    if (is_rsync && !process_check_installed("rsync", "rsync", err))
        return false;
    target->protocol = protocol_find(is_rsync ? "rsync" : "rrdp");
    target->has_tls = span_equal(uri.scheme, SPAN("https"));
    target->place.port = port_of(&uri);
    if (!look_up(target, uri.host, err))
        return false;
    const char *address = target->place.address;
    if (strchr(address, ':') != NULL)
        address = arena_printf(&target->arena, "[%s]", address);
    target->rsync_url = arena_printf(&target->arena, RSYNC_SCHEME "%s:%u%.*s", address,
                                     target->place.port, SPAN_ARGS(uri.path));
    return true;
}

void load_target_free(struct load_target *target)
{
    buf_free(&target->trusted_pem);
    arena_free(&target->arena);
}

struct fetch_setup load_target_fetch_setup(const struct load_target *target,
                                           struct transfer_options options)
{
    return (struct fetch_setup){.options = options,
                                .trusted_pem = buf_span(&target->trusted_pem),
                                .connect_to = &target->place,
                                .is_users_server = true};
}

/* A sync of one request. */
struct proof {
    struct http_sync sync;
    struct request request;
    bool was_asked;
    int status;
    struct buf *answer;
};

static struct request *next_request(struct http_sync *sync)
{
    struct proof *proof = (struct proof *)sync;
    if (proof->was_asked)
        return NULL;
    proof->was_asked = true;
    return &proof->request;
}

static void take_head(struct http_sync *sync, struct request *request,
                      const struct response_head *head)
{
    (void)request;
    ((struct proof *)sync)->status = head->status;
}

static bool take_data(struct http_sync *sync, struct request *request, struct span data)
{
    (void)request;
    struct buf *answer = ((struct proof *)sync)->answer;
    buf_add(answer, data);
    return answer->len <= MOST_PROOF_BYTES;
}

static void take_end(struct http_sync *sync, struct request *request, const char *failure)
{
    (void)request;
    const struct proof *proof = (struct proof *)sync;
    struct error reason;
    if (proof->status != 0 && proof->status != 200)
        error_set(&reason, "HTTP status %d", proof->status);
    else if (failure != NULL && proof->answer->len <= MOST_PROOF_BYTES)
        error_set(&reason, "%s", failure);
    else
        return;
    http_sync_fail(sync, &reason);
}

static bool ask_over_http(const struct load_target *target, const char *name, struct buf *answer,
                          struct error *err)
{
    static const struct http_sync_ops ops = {.next_request = next_request,
                                             .take_head = take_head,
                                             .take_data = take_data,
                                             .take_end = take_end};
    SCOPED(buf_free) struct buf url = {0};
    buf_printf(&url, "%s/%s", target->url, name);
    struct proof proof = {.sync = {.ops = &ops}, .request.url = buf_text(&url), .answer = answer};
    struct http_sync *sync = &proof.sync;
    struct fetch_setup setup = load_target_fetch_setup(
        target, (struct transfer_options){.version = HTTP_1_1, .concurrency = 1});
    setup.patience.timeout_s = PROOF_TIMEOUT_S;
    if (!fetch_http(&setup, (struct sync_set){&sync, 1}, &(struct ledger){0},
                    &(struct fetch_result){0}, err))
        return false;
    return !sync->failed || fail(err, "%s", sync->error.message);
}

static bool ask_over_rsync(const struct load_target *target, const struct load_folder *folder,
                           const char *name, struct buf *answer, struct error *err)
{
    SCOPED(arena_free) struct arena text = {0};
    const char *copy = arena_printf(&text, "%s/" LOAD_SCRATCH "/proof", folder->root);
    const char *const command[] = {"rsync",
                                   "--no-motd",
                                   arena_printf(&text, "--max-size=%d", MOST_PROOF_BYTES),
                                   arena_printf(&text, "--contimeout=%d", PROOF_TIMEOUT_S),
                                   arena_printf(&text, "--timeout=%d", PROOF_TIMEOUT_S),
                                   "--",
                                   arena_printf(&text, "%s/%s", target->rsync_url, name),
                                   copy,
                                   NULL};
    if (!fs_make_parents(copy, err) || !process_run(command, SPAN(""), err))
        return false;
    return fs_is_vacant(copy) || fs_read(copy, sink_into(answer), err);
}

static bool add_random_text(struct buf *out, struct error *err)
{
    uint8_t bytes[PROOF_RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return fail_errno(err, "cannot get random bytes");
    hex_encode(out, span_of(bytes, sizeof bytes));
    return true;
}

bool load_target_prove(const struct load_target *target, struct load_folder *folder,
                       struct error *err)
{
    SCOPED(buf_free) struct buf name_text = {0};
    SCOPED(buf_free) struct buf secret = {0};
    SCOPED(buf_free) struct buf path = {0};
    SCOPED(buf_free) struct buf answer = {0};
    buf_add_text(&name_text, "proof-");
    if (!add_random_text(&name_text, err) || !add_random_text(&secret, err))
        return false;
    const char *name = buf_text(&name_text);
    if (!load_folder_claim(folder, name, err) ||
        !fs_write(load_folder_path(folder, name, &path), buf_span(&secret), err))
        return false;
    const bool has_answer = protocol_is_http(target->protocol)
                                ? ask_over_http(target, name, &answer, err)
                                : ask_over_rsync(target, folder, name, &answer, err);
    if (has_answer && span_equal(buf_span(&answer), buf_span(&secret)))
        return load_folder_remove(folder, name, err);
    if (has_answer)
        error_set(err, "other content came");
    return fail_in(err,
                   "%s does not serve the folder %s, so it gets no load. The request for a random "
                   "file put there failed",
                   target->url, folder->root);
}
