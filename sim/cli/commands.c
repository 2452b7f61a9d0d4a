/* The table of commands, with the words of their help. */
#include "sim/cli/cli.h"

#include "corpus/format/web.h"

/* clang-format off */
static const struct command_entry commands[] = {
    {"run", COMMAND_RUN, "[CONFIG...] [OPTIONS]",
     "Run an experiment, and print what each sync cost.",
     "With no options, it compares four transports under three sets of algorithms, on a small "
     "generated repository. Give an option a list or a range (1%,5% or 10ms..50ms:lin5), and it "
     "runs every combination. A config is a file of options, which flags and later configs "
     "override.",
     "  rpkisim run\n"
     "  rpkisim run --link intercontinental,satellite --suite ml-dsa-65\n"
     "  rpkisim run --suite ml-dsa-65 --scenario churn --churn 0.1%..100%:log20 --rtt 150ms --out sweep\n"
     "  rpkisim run --shape global --scale 0.01 --duration 2h --client all --fidelity sizes\n"
     "  rpkisim run --from my-cache --suite original,fn-dsa-512\n"
     "  rpkisim run operator --from my-cache --out mine\n",
     0, SIZE_MAX, command_run},
    {"measure", COMMAND_MEASURE, "[CONFIG] [OPTIONS] -- COMMAND...",
     "Run your own client against a repository, and compare it with the ideal one.",
     "The command runs without a shell, in a network that has only the repository. In its words, "
     "{rrdp}, {erik} and {rsync} become URLs, {tal} each trust anchor locator, and {tals} the folder "
     "of those. {ca-file} and "
     "{ca-path} hold the CA to trust. {cache} is the folder that it keeps from run to run, and "
     "{output} an empty one. For an update, it first runs unmeasured on the baseline. Its cache is "
     "then checked against what was published; a wrong one, a crash or a hang exits 1.",
     "  rpkisim measure --rtt 150ms -- rsync -rtz --delete {rsync} {cache}\n"
     "  rpkisim measure rpki-client --link intercontinental --out today\n"
     "  rpkisim measure fort --duration 24h --client fort --event rrdp-reset@6h\n"
     "  rpkisim measure --fault cut -- rpkisim sync {rrdp} --cache {cache} --ca-file {ca-file}\n",
     0, 1, command_run},
    {"model", COMMAND_MODEL, "[OPTIONS]",
     "Print the closed-form accounting behind the draft's Tables 9 and 6.",
     "The draft is draft-yoshikawa-sidrops-pqc-rpki-02. Its model adds up file sizes, and leaves "
     "out headers, TLS and compression; run gives what the protocols really cost.",
     "  rpkisim model\n"
     "  rpkisim model --suite ml-dsa-65 --roas 10000 --churn 5% --format csv\n"
     "  rpkisim model --table size\n",
     0, 0, command_model},
    {"corpus", COMMAND_CORPUS, "--out DIR [OPTIONS]",
     "Write a repository to a folder, as it stands after a scenario.",
     "DIR/cache holds the objects, as HOST/MODULE/... DIR/www holds the RRDP and Erik files, for "
     "any web server. A generated repository also gets its TALs in DIR/" WEB_TALS ", which validators accept "
     "only with --sign real. DIR/expected.ccr is what a validator should arrive at. With --duration, DIR/cache is a timeline's first state, and DIR/rpkiviews holds its deltas, for run --from.",
     "  rpkisim corpus --out repo\n"
     "  rpkisim corpus --out day --shape many-cas --duration 24h\n"
     "  rpkisim corpus --out big --suite ml-dsa-65 --base-url http://localhost:8080\n",
     0, 0, command_corpus},
    {"serve", COMMAND_SERVE, "[OPTIONS]",
     "Serve a repository to any client, over RRDP, Erik and rsync.",
     "It prints its URLs and the file of its throwaway CA, and then what each connection cost. Enter "
     "publishes the next step: the scenario once more, the next --from state, or with --duration a minute of a timeline. It listens on "
     "loopback only, unless --listen says otherwise. With --sign real it prints its TALs too.",
     "  rpkisim serve --port 8443\n"
     "  rpkisim serve --suite ml-dsa-65 --churn 1% --interval 30s\n"
     "  rpkisim serve --sign real --scenario rollover\n"
     "  rpkisim serve --sign real --duration 6h --event rrdp-reset@2h --interval 1s\n",
     0, 0, command_serve},
    {"sync", COMMAND_SYNC, "URL --cache DIR [OPTIONS]",
     "Sync a cache from an RRDP server or an Erik relay, and print what it cost.",
     "URL is an RRDP notification or an Erik index, and shows the protocol. Objects land in "
     "DIR/HOST/..., and dot-files in DIR make the next call incremental. Only a verified update is "
     "committed.",
     "  rpkisim sync https://localhost:8443/rrdp/notification.xml --cache cache --ca-file ca.pem\n"
     "  rpkisim sync http://localhost:8080/.well-known/erik/index/rpki.example.net --cache cache\n",
     1, 1, command_sync},
    {"load", COMMAND_LOAD, "URL [CONFIG] --dir DIR [OPTIONS]",
     "Try your own web server or rsync daemon with a population's polls.",
     "It publishes a timeline into DIR, an empty folder that your server serves at URL, and empties "
     "it again at the end. One request for a random file must first prove that. An https or http "
     "URL gets RRDP, and an rsync URL gets rsync. It prints what the server did beside what the "
     "model does. The options for links and servers shape nothing; they describe yours to the model.",
     "  rpkisim load http://localhost:8080 --dir www --clients 500 --speed 10\n"
     "  rpkisim load https://localhost:8443/test site.yaml --dir www/test --ca-file ca.pem\n"
     "  rpkisim load rsync://localhost:8873/test --dir tree --suite ml-dsa-65 --rsync-slots 20\n",
     1, 2, command_load},
    {"report", COMMAND_REPORT, "DIR... [--out DIR] [OPTIONS]",
     "Merge saved results, and render them.",
     "Give one finished results folder, or all the shards of one experiment in any order. --out "
     "gets what an unsharded run would have saved.",
     "  rpkisim report wan-1 wan-2 wan-3 wan-4 --out wan\n"
     "  rpkisim report sweep --format markdown\n",
     1, SIZE_MAX, command_report},
    {"compare", COMMAND_COMPARE, "OLD NEW [OPTIONS]",
     "Show what changed between two results folders, or two CCRs.",
     "Cases with the same options are compared seed by seed. Runs that differ in an option are set side by side. It exits 1 if a run is unfinished, a case stops being ok, more polls fail, or a figure rises past --max-increase. Of two CCRs it compares each state apart, and exits 1 if "
     "their payloads differ.",
     "  rpkisim compare yesterday today --max-increase 5%\n"
     "  rpkisim compare repo/expected.ccr rpki.ccr\n",
     2, 2, command_compare},
    {"inspect", COMMAND_INSPECT, "PATH [OPTIONS]",
     "Describe an object, an RRDP or Erik file, a CCR, or a whole cache.",
     "It goes by the content, not the name. Any file may be gzipped, and a cache may be a tar.",
     "  rpkisim inspect repo/cache\n"
     "  rpkisim inspect repo/www/rrdp/notification.xml --format jsonl\n",
     1, 1, command_inspect},
    {"fit", COMMAND_FIT, "PATH... [--out FILE.yaml] [OPTIONS]",
     "Measure how repositories change, or who polls a server, and write that for run.",
     "Give one cache or several, RRDP deltas with or without a snapshot, CCR files, or an rpkispool, "
     "in any order. It prints a record for each host. Where the evidence is too little, it warns "
     "and gives no figure; the file then holds an assumed value, and says why. "
     "Or give the access logs of nginx, Apache, CloudFront or rsyncd: it prints a record for each "
     "kind of client, and the file is a config.",
     "  rpkisim fit access.log access.log.1.gz --out site.yaml\n"
     "  rpkisim fit my-cache\n"
     "  rpkisim fit rrdp-files --out mine.yaml\n"
     "  rpkisim fit 20260301-initstate.tar.zst 20260301-rpkispool.tar.zst --out march.yaml\n",
     1, SIZE_MAX, command_fit},
    {"suites", COMMAND_SUITES, "[CONFIG] [OPTIONS]",
     "List the algorithm suites, and the sizes of their objects.",
     "The objects are those of a CA with one ROA. A config adds nothing but its suites. Times are "
     "processor time for one operation, in microseconds.",
     "  rpkisim suites\n"
     "  rpkisim suites --suite ml-dsa-44+ed25519,mine:1200:600\n"
     "  rpkisim suites --bench --format csv\n",
     0, 1, command_suites},
};
/* clang-format on */

const struct command_entry *command_at(size_t index)
{
    return index < COUNT_OF(commands) ? &commands[index] : NULL;
}
