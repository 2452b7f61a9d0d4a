# How the public RPKI changes, as far as that is known. docs/workloads.md explains each field.
#
# Sources, as the values name them:
#   serials  RRDP serials of 2025-03-04 and 2025-08-20 (SIDN/pqc-rpki, ties/rpki-client-web)
#   VRPs     validated payloads over 30 days to 2026-08-16 (A. H. Bond, ahb-sjsu/rpki-staleness-artifact,
#            CC BY 4.0). A changed ROA here stands for an average one's payloads.
#   deltas   895 deltas of 2023 that appear to be RIPE NCC's (ties/rpki-rrdp-tools-py)
#   TWNIC    its cache of March 2026 (APNIC-net/rpki-erik-demo)
workload-version: 1
repositories:
- hosts: [arin.example.net, rpki.arin.net]
  delta-interval: {value: 5min, assumed: "two deltas were seen within 5.5 minutes"}
  rsync-interval: {value: 5min, assumed: "as its deltas"}
  delta-retention: {value: 4h, assumed: "the least that the publication server BCP draft asks for"}
  reissue: {value: 24h, measured: "about daily, from 18 manifests"}
  reissue-spread: {value: 0s, assumed: "too few manifests to tell"}
  reissue-burst: {value: 1h, measured: "on the hour, from the same manifests"}
  manifest-life: {value: 48h, assumed: "twice the timer"}
  renewal-rate: {value: 1.54%, measured: "3,000 to 3,300 ROAs a day, derived from taejoong/rpki-health"}
  renewal-interval: {value: 2h, assumed: "12 batches a day: the geometric mean of 1 and its 138 deltas"}
  largest-ca-reissues: {value: 12, assumed: "likewise"}
  roas-added: {value: 0.0783%, measured: "VRPs: 6,232 of ARIN's 265,308 were added in 30 days"}
  roas-withdrawn: {value: 0.0324%, measured: "VRPs: 2,578 were removed"}
  burst-size: {value: 1.8, assumed: "calibrated to its 138 deltas a day (serials)"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}

- hosts: [ripe.example.net, rpki.ripe.net]
  delta-interval: {value: 120s, measured: "RIPE NCC's publication server"}
  rsync-interval: {value: 15min, measured: "the same"}
  delta-retention: {value: none, measured: "it keeps deltas until they outweigh the snapshot"}
  reissue: {value: 9h, measured: "55 CAs over 107 days"}
  reissue-spread: {value: 0s, measured: "the same"}
  reissue-burst: {value: 1h, measured: "in the first minutes of the hour, by the same CAs"}
  reissue-burst-width: {value: 6min, measured: "deltas: two in five held only manifests and CRLs, so three an hour"}
  renewal-rate: {value: 0.274%, measured: "yearly"}
  renewal-interval: {value: 8766h, measured: "in one batch each January"}
  roas-added: {value: 0.113%, measured: "VRPs: 12,136 of RIPE NCC's 357,361 were added in 30 days"}
  roas-withdrawn: {value: 0.0544%, measured: "VRPs: 5,828 were removed"}
  roas-replaced: {value: 0.1%, assumed: "calibrated to its 186 deltas a day (serials)"}
  burst-size: {value: 2.5, measured: "deltas: one with ROAs held 2 or 3"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "50 a day, which would explain its deltas' bytes of January 2024"}

- hosts: [apnic.example.net, rpki.apnic.net]
  delta-interval: {value: 60s, measured: "about 1,430 deltas a day, from 49 minutes of serials"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 4h, assumed: "the least that the publication server BCP draft asks for"}
  reissue: {value: 18h, assumed: "not found; the middle one of RIPE NCC's, Krill's and ARIN's"}
  reissue-spread: {value: 2h, assumed: "as Krill's"}
  renewal-rate: {value: 0.274%, assumed: "yearly, as RIPE NCC and TWNIC do"}
  renewal-interval: {value: 8766h, assumed: "in one batch; it re-signed in bulk on 2026-03-01"}
  roas-added: {value: 0.0512%, measured: "VRPs: 4,489 of APNIC's 292,427 were added in 30 days"}
  roas-withdrawn: {value: 0.0282%, measured: "VRPs: 2,474 were removed"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}

- hosts: [br.example.net, rpki-repo.registro.br]
  delta-interval: {value: 60s, measured: "about 1,490 deltas a day, from 49 minutes of serials"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 4h, assumed: "not found; the least that the publication server BCP draft asks for"}
  reissue: {value: 18h, measured: "its members run Krill, whose default is 16 to 20 h"}
  reissue-spread: {value: 2h, measured: "the same"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  roas-added: {value: 0.165%, measured: "VRPs: 2,202 of its trust anchor's 44,408 were added in 30 days"}
  roas-withdrawn: {value: 0.103%, measured: "VRPs: 1,371 were removed"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}

- hosts: [lacnic.example.net, repository.lacnic.net]
  delta-interval: {value: 3min, assumed: "calibrated to its 502 deltas a day (serials)"}
  rsync-interval: {value: 3min, assumed: "as its deltas"}
  delta-retention: {value: 2h, assumed: "as Krill's default"}
  max-deltas: {value: 50, assumed: "as Krill's default"}
  max-deltas-lapses: {value: true, assumed: "as Krill's source"}
  min-retention: {value: 20min, assumed: "as Krill's default"}
  min-deltas: {value: 5, assumed: "as Krill's default"}
  reissue: {value: 18h, assumed: "as Krill's default, of 16 to 20 h"}
  reissue-spread: {value: 2h, assumed: "the same"}
  renewal-rate: {value: 0.298%, assumed: "as Krill renews a ROA after 48 weeks"}
  roas-added: {value: 0.165%, measured: "VRPs: 2,202 of LACNIC's 44,408 were added in 30 days"}
  roas-withdrawn: {value: 0.103%, measured: "VRPs: 1,371 were removed"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}

- hosts: [afrinic.example.net, rpki.afrinic.net]
  delta-interval: {value: 15min, assumed: "calibrated to its 100 deltas a day (serials)"}
  rsync-interval: {value: 15min, assumed: "as its deltas"}
  delta-retention: {value: 4h, assumed: "the least that the publication server BCP draft asks for"}
  reissue: {value: 18h, assumed: "not found; the middle one of RIPE NCC's, Krill's and ARIN's"}
  reissue-spread: {value: 2h, assumed: "as Krill's"}
  renewal-rate: {value: 0.274%, assumed: "yearly, as RIPE NCC and TWNIC do"}
  roas-added: {value: 0.0892%, measured: "VRPs: 806 of AFRINIC's 30,108 were added in 30 days"}
  roas-withdrawn: {value: 0.0619%, measured: "VRPs: 559 were removed"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 0%, assumed: "as at TWNIC"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}

# All others are taken to run Krill.
- hosts: ["*"]
  delta-interval: {value: 60s, assumed: "Krill makes a delta at each change"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 2h, measured: "Krill's default"}
  max-deltas: {value: 50, measured: "Krill's default"}
  max-deltas-lapses: {value: true, measured: "Krill's source"}
  min-retention: {value: 20min, measured: "Krill's default"}
  min-deltas: {value: 5, measured: "Krill's default"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h"}
  reissue-spread: {value: 2h, measured: "the same"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  reissue-burst: {value: 5min, measured: "Krill looks for due manifests every five minutes"}
  renewal-interval: {value: 1h, measured: "and for due ROAs every hour"}
  roas-added: {value: 0.0871%, measured: "VRPs: 25,865 of all 989,612 were added in 30 days"}
  roas-withdrawn: {value: 0.0431%, measured: "VRPs: 12,810 were removed"}
  burst-size: {value: 4.1, measured: "TWNIC: 502 ROAs in 122 bursts over 90 days"}
  size-bias: {value: 0%, measured: "TWNIC: its two largest CAs issued none of those"}
  certificate-changes: {value: 0.235%, assumed: "as RIPE NCC's"}
