# Akamai, caching whole objects. Caching in parts lifts the limit, but needs ranges and strong tags.
max-object:
  value: 1800MB
  measured: "Akamai's documentation, Large File Optimization."
