# FORT over RRDP, run once and not as a server.
protocol: rrdp
command:
  - fort
  - --mode=standalone
  - "--tal={tals}"
  - "--local-repository={cache}"
  - "--http.ca-path={ca-path}"
  - "--output.roa={output}/csv"
payloads: csv
