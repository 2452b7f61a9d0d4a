include "page";

def workloads: "quiet", "measured", "busy";

def cold_start:
    if .cold_start == "ok" then "ok, \(.cold_start_ms | milliseconds)"
    else "**\(if .cold_start == "fallback" then "only by rsync" else "fails" end)**" end;

def day_table:
    table(2; ["suite", "workload", protocols];
        each("suite") as $suite | workloads as $workload | where({$suite, $workload})
        | [$suite, "`\($workload)`", ranked(.wire_bytes; bytes)]);

def range_of(figure; format): map(figure) | "\(min | format) to \(max | format)";

# The first size in a reason is the snapshot's, and the second the cap.
def margin:
    [.cold_start_reason | scan("([0-9.]+) (GB|GiB)") | (.[0] | tonumber) * (if .[1] == "GB" then 1e9 else 1073741824 end)]
    | .[0] / .[1] - 1;

def headline:
    { day: day_table,
      "rrdp-rsa": (where({protocol: "rrdp", suite: "rsa-2048"}) | range_of(.wire_bytes; bytes)),
      "rrdp-growth": ([workloads as $workload | where({protocol: "rrdp", $workload}) | .[1].wire_bytes - .[0].wire_bytes]
          | range_of(.; bytes)),
      "erik-requests": (where({protocol: "erik"}) | range_of(.requests / 1000; count)),
      "rrdp-requests": (one({protocol: "rrdp", suite: "rsa-2048", workload: "measured"}).requests / 1000 | count) };

def limits:
    . as $limits
    | def first_broken($client):
          first($limits[] | select(.client == $client and .cold_start != "ok").suite) // "none of these suites";
    { "prover-breaks": first_broken("rpki-prover"),
      "fort-breaks": first_broken("fort"),
      "client-breaks": first_broken("rpki-client"),
      "routinator-breaks": first_broken("routinator"),
      "cold-starts": table(1; ["suite", "repository", each("client")];
          each("suite") as $suite | where({$suite}) | [$suite, (.[0].repo_bytes | bytes), (.[] | cold_start)]),
      limits: table(3; ["validator", "first broken under", "why", "over the cap by"];
          each("client") as $client | first(where({$client})[] | select(.cold_start != "ok"))
          | [.client, .suite, .cold_start_reason, if .breaks_by == "max-rrdp-file" then margin | percent else "–" end]) };

def validators:
    { validators: table(1; ["workload", each("client")];
          workloads as $workload | where({$workload})
          | ["`\($workload)`", (.[] | "\(.wire_bytes | bytes)\(
              if .failed_polls > 0 then ", some polls fail" elif .fallback_polls > 0 then ", some by rsync" else "" end)")]) };

# The polls that fall back in one more hour.
def leaving:
    def after($hours): one({duration_s: (($hours + 1) * 3600)}).fallback_polls - one({duration_s: ($hours * 3600)}).fallback_polls;
    { "left-day": (after(24) | percent), "left-week": (after(168) | percent), "left-month": (after(720) | percent) };

def left:
    def day($cap; $fallback):
        map(select(.set | endswith("max-rrdp-file=\($cap) client.fallback=\($fallback)")))
        | { bytes: (.[1].wire_bytes - .[0].wire_bytes),
            ms: ((.[1].time_ms * .[1].polls - .[0].time_ms * .[0].polls) / 24) };
    day("none"; "rsync") as $in_sync | day("2GiB"; "rsync") as $left | day("2GiB"; "none") as $rrdp
    | { "in-sync-bytes": ($in_sync.bytes | bytes), "in-sync-time": ($in_sync.ms | milliseconds),
        "left-bytes": ($left.bytes | bytes), "left-time": ($left.ms | milliseconds),
        "left-rsync": ($left.bytes - $rrdp.bytes | bytes), "left-rsync-time": ($left.ms - $rrdp.ms | milliseconds) };

# A check has only the headline's records, and leaves the other figures as they are.
if has("day-hourly") then
    (.day | headline) + {hourly: (.["day-hourly"] | day_table)} + (.["day-limits"] | limits)
    + (.["day-validators"] | validators) + (.["day-leaving"] | leaving) + (.["day-left"] | left)
else
    ([$page | scan("<!--([a-z-]+)-->([^<]*)<!--/-->") | {(.[0]): .[1]}] | add) + (.day | headline)
end
| fill($page)
