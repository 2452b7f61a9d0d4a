# One page for the operator of a repository: the month's bill under each suite, what breaks first,
# and which change saves most.
#
#   rpkisim run operator --from YOUR-CACHE --out mine
#
# A flag replaces a key, as in --clients 8000. With "vary: each", the first value of each list is the
# baseline, and each later one is tried alone against it.
vary: each
suite: [ml-dsa-44, rsa-2048, fn-dsa-512, ml-dsa-65]
fidelity: sizes
duration: 48h     # a longer one leaves less to chance
seed: 1..3        # a few busy CAs make a small repository vary; --seed 1 is enough for a large one
workload: [measured, quiet, busy]   # no knobs: they give the range of the bill

# These are assumptions, and the bill depends on each. Your server's log knows better: see rpkisim fit.
clients: 5000                       # the addresses that fetch your notification in a day
client-mix: routinator:70,rpki-client:20,fort:10   # by User-Agent; each polls as its profile does
cold-starts: 0.1%                   # snapshot requests, as a share of notification requests
price-per-gb: 0.05                  # an example, which your price for a GB or a Mbit/s replaces
# A CDN can save money only once you give its cdn-price-per-gb.

# The knobs.
protocol: [rrdp, erik-adaptive]
aggregate-roas: [none, by-as]
max-ca-objects: [default, 1000]
reissue: [default, 48h]
repositories-per-host: [default, 8]   # smaller snapshots, for cold starts and validators' caps
cdn: [none, generic]
set:
  publisher.delta-interval: [default, 10min]
  publisher.delta-retention: [default, 24h]
