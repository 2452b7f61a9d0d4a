# Routinator over RRDP, run once and not as a server. It also reads any ~/.routinator.conf.
protocol: rrdp
command:
  - routinator
  - --no-rir-tals
  - "--extra-tals-dir={tals}"
  - "--repository-dir={cache}"
  - "--rrdp-root-cert={ca-file}"
  - vrps
  - "--output={output}/csv"
payloads: csv
