# rpki-client over RRDP. -c writes its payloads as CSV.
protocol: rrdp
command: [rpki-client, -c, -t, "{tal}", -d, "{cache}", "{output}"]
payloads: csv
