# Reads the course folder once, and makes the runner that the rules hand their work to.

import json

from labreport.pipeline.overrides import given
from labreport.pipeline.plan import load_plan, outputs
from labreport.pipeline.runner import Runner
from labreport.pipeline.workers import loader

loader()

overrides = given(workflow.config_settings.configfiles, workflow.config_settings.config)
plan = load_plan(config, overrides, workflow.is_main_process)
runner = Runner(plan)

# Inside a cluster job the steps are local. Otherwise Slurm's executor would start each one cold.
IN_CLUSTER_JOB = workflow.remote_exec


def claimed_cores(wildcards):
    """None, when jobs are threads that only wait for one of the `--cores` warm workers.

    That keeps the workers fed, and Snakemake's cost per job flat however many jobs are ready.
    """
    settings = workflow.execution_settings
    return 0 if settings is not None and settings.use_threads and workflow.local_exec else 1


def listed(files):
    """Puts the PDF in `snakemake --report`, which alone calls these functions."""

    def lab(wildcards):
        *folders, _ = Path(wildcards.folder).parts
        return folders[0] if folders else "data"

    def labels(wildcards):
        result = Path(outputs("fit")["result"].format(folder=wildcards.folder))
        return {"File": wildcards.folder, "Status": json.loads(result.read_bytes())["status"]}

    return files | {"pdf": report(files["pdf"], category="Reports", subcategory=lab, labels=labels)}


wildcard_constraints:
    lab="[^/]+(/[^/]+)?",
