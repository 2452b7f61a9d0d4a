include "page";

def cold_start:
    if .cold_start == "ok" then "ok, \(.cold_start_ms | milliseconds)"
    else "**\(if .cold_start == "fallback" then "only by rsync" else "fails" end)**" end;

.["day-limits"] as $limits
| def first_broken($client):
      first($limits[] | select(.client == $client and .cold_start != "ok").suite) // "none of these suites";
  {
    "prover-breaks": first_broken("rpki-prover"),
    "fort-breaks": first_broken("fort"),
    "client-breaks": first_broken("rpki-client"),
    "routinator-breaks": first_broken("routinator"),
    "cold-starts": ($limits | table(1; ["suite", "repository", each("client")];
        each("suite") as $suite | where({$suite}) | [$suite, (.[0].repo_bytes | bytes), (.[] | cold_start)])),
    limits: ($limits | table(4; ["validator", "first broken under", "limit", "why"];
        each("client") as $client | first(where({$client})[] | select(.cold_start != "ok"))
        | [.client, .suite, "`\(.breaks_by)`", .cold_start_reason]))
  }
| fill($page)
