# One raw file in, one report folder out, in four steps.
#
# Each `fingerprint` covers the file's content, settings, code and libraries up to that step, because
# modification times miss changes. For the same reason the raw file's own time is ignored. `plan.records`
# is new whenever .snakemake/, where the fingerprints are remembered, has been lost. A fingerprint also
# changes when an output's stamp shows that it was made from something else: see pipeline/stamps.py.


rule ingest:
    input:
        lambda wildcards: ancient(plan.raw_input(wildcards.folder)),
        plan.records,
    output:
        **outputs("ingest"),
    localrule: IN_CLUSTER_JOB
    threads: claimed_cores
    params:
        fingerprint=lambda wildcards: plan.fingerprint("ingest", wildcards.folder),
    run:
        runner.dataset_step("ingest", wildcards.folder, output)


rule fit:
    input:
        dataset=rules.ingest.output.dataset,
    output:
        **outputs("fit"),
    localrule: IN_CLUSTER_JOB
    threads: claimed_cores
    params:
        fingerprint=lambda wildcards: plan.fingerprint("fit", wildcards.folder),
    run:
        runner.dataset_step("fit", wildcards.folder, output, input)


rule figures:
    input:
        analysis=rules.fit.output.analysis,
    output:
        **outputs("figures"),
    localrule: IN_CLUSTER_JOB
    threads: claimed_cores
    params:
        fingerprint=lambda wildcards: plan.fingerprint("figures", wildcards.folder),
    run:
        runner.dataset_step("figures", wildcards.folder, output, input)


rule report:
    input:
        analysis=rules.fit.output.analysis,
        table=rules.ingest.output.table,
        fit=rules.figures.output.fit,
        diagnostics=rules.figures.output.diagnostics,
    output:
        **listed(outputs("report")),
    localrule: IN_CLUSTER_JOB
    threads: claimed_cores
    params:
        fingerprint=lambda wildcards: plan.fingerprint("report", wildcards.folder),
    run:
        runner.dataset_step("report", wildcards.folder, output, input)
