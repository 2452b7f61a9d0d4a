# Cloudflare's Enterprise plan at its default limit, with a cache rule for .xml.
max-object:
  value: 5GB
  measured: "Cloudflare's documentation, Default Cache Behavior."
