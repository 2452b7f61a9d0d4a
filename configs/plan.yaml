# An operator's plan: the snapshot, storage and bill year by year, and the month in which the
# snapshot passes each validator's cap.
#
#   rpkisim run plan --from YOUR-CACHE --out plan
#
# Without a cache, name a shape, as in --shape ripe. A flag replaces a key, as in --growth 10%.
year: [0, 1, 2, 3, 3.92, 4, 5]   # 3.92 is the last month with both suites, and so a peak
growth: 20%           # an assumption; your own repository's last years know better
suite: ml-dsa-44
migration: parallel   # CAs start to publish under both suites, one after another
migration-years: 3    # until all do
retire-year: 4        # and then RSA goes

protocol: rrdp
fidelity: sizes
workload: measured
duration: 24h         # a year in which clients are leaving over a cap has a bill only with 30d

# These are assumptions too, and the bill depends on each.
clients: 5000
client-mix: routinator:70,rpki-client:20,fort:9,rpki-prover:1
cold-starts: 0.1%
price-per-gb: 0.05    # an example, in any currency
