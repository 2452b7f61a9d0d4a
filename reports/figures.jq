# How each figure in the prose follows from reports/records/. scripts/check_figures.sh runs this.
# It prints each phrase that the prose lacks, and each figure there that no phrase accounts for.

def fixed($places):
  (. * pow(10; $places) | round | tostring) as $digits
  | ("0" * ($places + 1 - ($digits | length)) // "") + $digits
  | "\(.[:-$places]).\(.[-$places:])";
def size:
  if . < 1e9 then "\(. / 1e6 | round) MB"
  elif . < 1e10 then "\(. / 1e9 | fixed(2)) GB"
  else "\(. / 1e9 | fixed(1)) GB" end;
def percent: "\(. * 100 | round)%";
def saving($before): 1 - . / $before | percent;
def rise($before): . / $before - 1 | percent;
def span(format): "\(min | format) to \(max | format)";
def only: if length == 1 then .[0] else error("\(length) values where one was meant") end;

. as $records
| def find($run; $like):
    [$records[] | select(.run == $run and (. as $r | all($like | keys[]; $r[.] == $like[.])))] | only;
  def day($run; $suite; $protocol; $workload): find($run; {$suite, $protocol, $workload}).wire_bytes;
  def day($run; $suite; $protocol): day($run; $suite; $protocol; "measured");
  def start($suite; $client): find("day-limits"; {$suite, $client});
  def arin($suite): start($suite; "routinator").largest_snapshot_bytes;
  def snapshot($suite): arin($suite) | size;
  def fort_cap: 2e9; # configs/clients/fort.yaml
  def left($days): find("day-leaving"; {duration_s: ($days * 86400)}).final_fallback_share | percent;
  def alone($suite; $knob): find("remedies"; {$suite, $knob, on_top_of: "baseline"});
  def today($suite): find("remedies"; {$suite, knob: "baseline"}).wire_bytes;
  def cheapest($suite): [$records[] | select(.run == "remedies" and .suite == $suite).wire_bytes] | min;
  def mix($protocol; $reissue_s; $lists):
    find("remedies-validators";
         {$protocol, $reissue_s, set: ($lists + "client.max-rrdp-file=none")}).wire_bytes;
  def validated($figure):
    if $validation | contains($figure) then $figure else error("validation.md lacks \($figure)") end;
  def workloads: "quiet", "measured", "busy";

  "rsa-2048" as $rsa | "ml-dsa-65" as $pq | "publisher.max-deltas=500 " as $long
| def ten($suite; $protocol): day("day"; $suite; $protocol);
  def hourly($suite; $protocol): day("day-hourly"; $suite; $protocol);
  def patched($suite):
    [workloads as $w | 1 - day("remedies-range"; $suite; "rrdp-patch"; $w) / day("remedies-range"; $suite; "rrdp"; $w)];
  def split_adds($suite): alone($suite; "repositories-per-host=8").wire_bytes | rise(today($suite));
  def combined: day("remedies-combined"; $pq; "rrdp-patch");
  def erik_by_rrdp: [workloads as $w | day("day"; $pq; "erik"; $w) / day("day"; $pq; "rrdp"; $w)];
  def at_ten($suite; $protocol): find("day"; {$suite, $protocol, workload: "measured"});

[
  "grows from \(snapshot($rsa)) to \(snapshot("ml-dsa-44"))",
  "are \(validated("within 1.0%")) of an independent",
  "fit rpki-client if it were \(1 - start("ml-dsa-44"; "rpki-client").breaks_at_scale | percent) smaller",
  "FORT if it were \(1 - start("ml-dsa-44"; "fort").breaks_at_scale | percent) smaller",
  "ML-DSA-65 it is \(snapshot($pq))",
  "once \((fort_cap - arin($rsa)) / (arin("ml-dsa-44") - arin($rsa)) | percent) of ARIN's objects",
  "or \((fort_cap - arin($rsa)) / arin("ml-dsa-44") | percent) if they are",
  "\(left(7)) of running rpki-clients fall back to rsync within a week, and \(left(30)) within 30 days",
  # The run has 1,000 clients, and a repository that is 100 times too small.
  "made 100 times smaller",
  "about \([$records[] | select(.run == "day-cap").monthly_egress_bytes]
           | (max - min) * 100 / 1000 / 1e12 | fixed(1)) TB for each",

  "from \(ten($rsa; "rrdp") | size) to \(ten($pq; "rrdp") | size)",
  "objects grow \(at_ten($pq; "rrdp").repo_bytes / at_ten($rsa; "rrdp").repo_bytes | fixed(1)) times",
  "only \(at_ten($rsa; "rrdp") | .floor_bytes / .wire_bytes | percent) of today's traffic",
  "at worst \(validated("+2.0%") | ltrimstr("+")) off",
  "Today's day costs \([day("day"; $rsa; "rrdp"; workloads)] | span(size))",
  "adds \([workloads as $w | (day("day"; $pq; "rrdp"; $w) - day("day"; $rsa; "rrdp"; $w)) / 1e9 | fixed(1)]
          | unique | only) GB in every case",

  "At hourly polls RRDP takes \(hourly($pq; "rrdp") | size)",
  "Erik takes \(ten($pq; "erik") | size) a day, RRDP \(ten($pq; "rrdp") | size) and rsync \(ten($pq; "rsync") | size)",
  "Erik makes \(at_ten($pq; "erik").requests / at_ten($pq; "rrdp").requests | round) times as many",
  "from \(erik_by_rrdp | max | rise(1)) more than RRDP to \(erik_by_rrdp | min | saving(1)) less",
  "Erik takes \(hourly($pq; "erik") | size) a day, rsync \(hourly($pq; "rsync") | size) and RRDP \(hourly($pq; "rrdp") | size)",
  "where RRDP takes \([day("day-hourly"; $pq; "rrdp"; workloads)] | span(size))",

  "cap must be over \(snapshot($pq))",
  "largest snapshot would be \(alone($pq; "repositories-per-host=8").largest_snapshot_bytes | size)",
  "split adds \(split_adds($pq)) to a day's bytes under ML-DSA-65, and \(split_adds($rsa)) under RSA",
  "ML-DSA-65 from \(hourly($pq; "rrdp") | size) to \(day("day-long-lists"; $pq; "rrdp") | size)",
  "RSA from \(hourly($rsa; "rrdp") | size) to \(day("day-long-lists"; $rsa; "rrdp") | size)",
  "four validators saves \(mix("rrdp"; null; $long) | saving(mix("rrdp"; null; "")))",
  (find("remedies-validators"; {protocol: "rrdp", reissue_s: null, set: "client.max-rrdp-file=none"}).client_mix
   | [scan("[0-9]+")] | "\(.[0])% are Routinator, \(.[1])% rpki-client, and \(.[2:] | unique | only)% each"),

  "RSA: \(patched($rsa)[1] | percent) of a day. Under ML-DSA-65 they save \(patched($pq)[1] | percent)",
  "save \(alone($pq; "objects=irpki").wire_bytes | saving(today($pq))) under ML-DSA-65 by themselves",
  "Patches save \(patched($rsa) | span(percent)) under RSA, and \(patched($pq) | span(percent)) under ML-DSA-65",
  "validators saves \(mix("rrdp-patch"; null; "") | saving(mix("rrdp"; null; ""))), or \(
    mix("rrdp-patch"; null; $long) | saving(mix("rrdp"; null; $long))) once",

  "sizes of objects, to \(validated("within 1.6%"))",
  "down to \(combined | size)",
  "would cost \(combined | size), which is \(combined / today($rsa) | percent) of today's",
  "changes found costs \(cheapest($pq) | size)",
  "four changes cost \([day("remedies-combined"; $pq; "rrdp-patch"; workloads)] | span(size))",
  "transfers \(mix("rrdp"; 172800; "") / mix("rrdp"; null; "") | round) times as much"
] as $phrases

| ($phrases[] | . as $phrase | select($prose | contains($phrase) | not) | "The prose should say: \(.)"),
  (reduce $phrases[] as $phrase ($prose; split($phrase) | join(" "))
   | match(".{0,30}[0-9](%| [kMGT]i?B| times).{0,20}"; "g")
   | "Nothing checks: \(.string)")
