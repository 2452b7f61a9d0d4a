# Routinator over RRDP, run once and not as a server.
# Its home is an empty folder, so that no ~/.routinator.conf adds TALs, exceptions or limits.
protocol: rrdp
command:
  - env
  - "HOME={output}"
  - routinator
  - --no-rir-tals
  - "--extra-tals-dir={tals}"
  - "--repository-dir={cache}"
  - "--rrdp-root-cert={ca-file}"
  - vrps
  - "--output={output}/csv"
payloads: csv
