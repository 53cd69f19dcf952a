# Turns the lab files in data/ into reports in results/. Run: snakemake --cores 4

from snakemake.utils import min_version

min_version("9.27")


report: "workflow/rules/about.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/dataset.smk"
include: "workflow/rules/course.smk"


rule all:
    default_target: True
    input:
        plan.targets(),


onstart:
    runner.start(workflow.cores)


onsuccess:
    runner.succeed()


onerror:
    runner.fail()
