#include "corpus/shape/measured.h"

#include <math.h>

#include "corpus/shape/host_outline.h"

#define DOMAIN_NAME ".example.net"
#define HEX_8 "%%%%%%%%"
#define HEX_32 HEX_8 HEX_8 HEX_8 HEX_8

/* Fitted to the bytes of all CRLs. ARIN's own is fitted to the largest. */
#define REVOKED_PER_OBJECT 0.88

enum large_host { RIPE, ARIN, APNIC, LACNIC, AFRINIC, BRAZIL, LARGE_HOSTS };

/*
 * Measured: RIPE NCC's 21,240 CAs, the 231,951 objects of the largest repository and the 48,949 of
 * its largest CA, and the 16,501 of the sixth. All other counts are fitted.
 */
static const struct host_model large_hosts[LARGE_HOSTS] = {
    [RIPE] = {.name = "ripe",
              .host = "ripe" DOMAIN_NAME,
              .stands_for = "ripe.net",
              .anchor_folder = "repository/",
              .hub_folder = "^*/",
              .member_folder = "^##/######-####-####-####-############/1/",
              .layout = LAYOUT_RIPE,
              .members = 21238,
              .roas = 60800,
              .aspas = 1525,
              .revoked_per_object = REVOKED_PER_OBJECT},
    [ARIN] = {.name = "arin",
              .host = "arin" DOMAIN_NAME,
              .stands_for = "arin.net",
              .anchor_folder = "repository/arin-ta/",
              .hub_folder = "^@/",
              .member_folder = "^@/",
              .layout = LAYOUT_ARIN,
              .branches = 8,
              .members = 8900,
              .roas = 204698,
              .aspas = 500,
              .steepness = 1,
              .largest_roas = 48947,
              .revoked_per_object = 0.92535},
    [APNIC] = {.name = "apnic",
               .host = "apnic" DOMAIN_NAME,
               .stands_for = "apnic.net",
               .anchor_folder = "member_repository/",
               .hub_folder = "^" HEX_32 "/",
               .member_folder = "member_repository/A91%%%%%/" HEX_32 "/",
               .layout = LAYOUT_APNIC,
               .members = 9000,
               .roas = 26900,
               .aspas = 100,
               .stranded = 600,
               .revoked_per_object = REVOKED_PER_OBJECT},
    [LACNIC] = {.name = "lacnic",
                .host = "lacnic" DOMAIN_NAME,
                .stands_for = "lacnic.net",
                .anchor_folder = "rpki/",
                .hub_folder = "^*/",
                .member_folder = "^" HEX_32 HEX_32 "/0/",
                .layout = LAYOUT_KRILL,
                .members = 4100,
                .roas = 21500,
                .aspas = 50,
                .stranded = 300,
                .revoked_per_object = REVOKED_PER_OBJECT},
    [AFRINIC] = {.name = "afrinic",
                 .host = "afrinic" DOMAIN_NAME,
                 .stands_for = "afrinic.net",
                 .anchor_folder = "repository/",
                 .hub_folder = "^" HEX_32 "/",
                 .member_folder = "repository/member_repository/F36%%%%%/" HEX_32 "/",
                 .layout = LAYOUT_APNIC,
                 .members = 1200,
                 .roas = 12896,
                 .revoked_per_object = REVOKED_PER_OBJECT},
    [BRAZIL] = {.name = "br",
                .host = "br" DOMAIN_NAME,
                .stands_for = "registro.br",
                .anchor_folder = NULL,
                .hub_folder = "repo/*/0/",
                .member_folder = "repo/" HEX_32 HEX_8 "%%%%/0/",
                .layout = LAYOUT_KRILL,
                .members = 8180,
                .roas = 16180,
                .aspas = 100,
                .stranded = 920,
                .revoked_per_object = REVOKED_PER_OBJECT},
};

const char *measured_stands_for(const char *host)
{
    for (size_t i = 0; i < LARGE_HOSTS; i++) {
        if (strcmp(large_hosts[i].host, host) == 0)
            return large_hosts[i].stands_for;
    }
    return NULL;
}

/* Assumed: who certifies the other repositories, in turn. */
static const enum large_host small_host_parents[] = {RIPE, ARIN, RIPE, APNIC, RIPE, ARIN};

#define SMALL(number)                                                                              \
    {                                                                                              \
        "repo" #number, "repo" #number DOMAIN_NAME                                                 \
    }
#define EIGHT_SMALL(letter)                                                                        \
    SMALL(letter##1), SMALL(letter##2), SMALL(letter##3), SMALL(letter##4), SMALL(letter##5),      \
        SMALL(letter##6), SMALL(letter##7), SMALL(letter##8)

/* Largest first. Outlines borrow their host's name, so these are spelt out. */
static const struct {
    const char *name;
    const char *host;
} small_hosts[] = {EIGHT_SMALL(a), EIGHT_SMALL(b), EIGHT_SMALL(c), EIGHT_SMALL(d),
                   EIGHT_SMALL(e), EIGHT_SMALL(f), EIGHT_SMALL(g), EIGHT_SMALL(h),
                   EIGHT_SMALL(i), EIGHT_SMALL(j), EIGHT_SMALL(k), EIGHT_SMALL(l)};
_Static_assert(LARGE_HOSTS + COUNT_OF(small_hosts) == 102, "the measured number of repositories");

/*
 * Fitted: their objects fall with the cube of their rank, through the measured median of 24 to the
 * measured least of 3.
 */
#define SMALL_MOST_OBJECTS 13600.0
#define SMALL_RANK_OFFSET 6.12
enum { OBJECTS_PER_MEMBER = 18, MEMBERS_PER_ASPA = 9 };
/* Assumed: every so many of them, one is certified by a larger one. */
enum { NESTED_EVERY = 12 };

static struct host_model small_host(uint32_t rank)
{
    const double fall = SMALL_RANK_OFFSET / (SMALL_RANK_OFFSET + rank);
    const uint32_t objects = (uint32_t)lround(SMALL_MOST_OBJECTS * fall * fall * fall);
    const uint32_t members = objects / OBJECTS_PER_MEMBER;
    const uint32_t aspas = members / MEMBERS_PER_ASPA;
    /* Every CA has a manifest and a CRL, and a member's certificate is on this host too. */
    return (struct host_model){.name = small_hosts[rank].name,
                               .host = small_hosts[rank].host,

                               .hub_folder = "repo/*/0/",
                               .member_folder = "repo/" HEX_32 "/0/",
                               .layout = LAYOUT_KRILL,
                               .members = members,
                               .roas = objects - 2 - 3 * members - aspas,
                               .aspas = aspas,
                               .steepness = 1,
                               .revoked_per_object = REVOKED_PER_OBJECT};
}

void measured_outline_ripe(double scale, struct ca_outlines *outlines)
{
    host_outline(&large_hosts[RIPE], scale, NO_CA, outlines);
}

void measured_outline_global(double scale, struct ca_outlines *outlines)
{
    uint32_t large_hubs[LARGE_HOSTS] = {0};
    uint32_t small_hubs[COUNT_OF(small_hosts)] = {0};
    for (enum large_host i = 0; i < LARGE_HOSTS; i++)
        large_hubs[i] = host_outline(&large_hosts[i], scale,
                                     i == BRAZIL ? large_hubs[LACNIC] : NO_CA, outlines);
    for (uint32_t i = 0; i < COUNT_OF(small_hosts); i++) {
        const struct host_model model = small_host(i);
        const uint32_t parent =
            i % NESTED_EVERY == NESTED_EVERY - 1
                ? small_hubs[i / NESTED_EVERY]
                : large_hubs[small_host_parents[i % COUNT_OF(small_host_parents)]];
        small_hubs[i] = host_outline(&model, scale, parent, outlines);
    }
}
