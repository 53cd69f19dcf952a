# Snakemake applies this profile by itself. Without it the results are the same, only slower.

cores: all
quiet: host

# Run jobs as threads that hand their work to warm workers, not as a new process each.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 64
# The fingerprints already cover each file's content.
max-checksum-file-size: 0
# No rate limit. Any span above zero also delays the exit by that long.
max-jobs-per-timespan: 100000/0s

# labreport holds a lock that ends with its process, so a killed run needs no --unlock.
nolock: true
rerun-incomplete: true
keep-going: true
