# The Null Scheme, against EE keys of the CA's own suite, and of the other one.
shape: many-cas
suite: [fn-dsa-512, ml-dsa-65]
ee-suite: [fn-dsa-512, ml-dsa-65, null-scheme]
scenario: [initial, churn]
